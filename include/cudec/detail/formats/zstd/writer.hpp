// Writes the blocks of one chunk in order, with a whole group, and checks each frame at its end.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/atomics.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/checksum/xxhash64.hpp>
#include <cudec/detail/collective/copy.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/formats/zstd/codes.hpp>
#include <cudec/detail/formats/zstd/cursor.hpp>
#include <cudec/detail/formats/zstd/expand.hpp>
#include <cudec/detail/formats/zstd/headers.hpp>
#include <cudec/detail/formats/zstd/repeats.hpp>
#include <cudec/detail/lz/list.hpp>
#include <cudec/detail/lz/output.hpp>

namespace cudec::detail::zstd {

template <class Group>
struct writer_storage {
  lz::list_storage<Group> list;
  expand_storage<Group> expansion;
};

/// How far a chunk's output has got.
struct chunk_output {
  std::uint8_t* data;
  std::uint64_t frame_at;
  std::uint32_t frame_bytes;
  repeats offsets;
  bool verifies_checksum;

  /// Moves past a block, after which its frame has `bytes`.
  CUDEC_DETAIL_INLINE void advance(const block_job& job, std::uint32_t bytes) noexcept {
    frame_at += job.is_last ? bytes : 0;
    frame_bytes = job.is_last ? 0 : bytes;
  }
};

/// The size that a frame may reach in its next block, and the rule that a larger one breaks.
struct frame_limit {
  std::uint32_t bytes;
  cause rule;

  /// Of equal limits, it names the one that more capacity would not lift.
  CUDEC_DETAIL_INLINE static frame_limit of(const frame_header& frame, const chunk_output& so_far,
                                            std::size_t capacity) noexcept {
    frame_limit limit{so_far.frame_bytes + frame.block_limit, cause::block_too_large};
    const auto lower_to = [&](std::size_t bytes, cause rule) {
      if (bytes < limit.bytes) limit = {static_cast<std::uint32_t>(bytes), rule};
    };
    lower_to(frame.content_size, cause::size_mismatch);
    lower_to(max_decoded_bytes, cause::size_limit);
    lower_to(capacity - so_far.frame_at, cause::output_full);
    return limit;
  }
};

/// Counts a block whose size is known, with one thread.
CUDEC_DETAIL_INLINE cause count_block(const block_job& job, chunk_output& so_far) noexcept {
  const bool has_sequences = job.parts.sequence_count != 0;
  if (has_sequences && job.sequences_fault != cause::none) return job.sequences_fault;
  const std::uint32_t bytes =
      so_far.frame_bytes + (has_sequences ? job.decoded_bytes : job.parts.literal_count);
  const frame_limit limit = frame_limit::of(job.frame, so_far, SIZE_MAX);
  if (bytes > limit.bytes) return limit.rule;
  so_far.advance(job, bytes);
  return cause::none;
}

/// `Global` promises that all memory but the storage is global.
template <class Group, bool Global>
struct block_writer {
  Group group;
  const chunk_cursor& chunk;
  chunk_output& so_far;
  const code_table& codes;
  std::uint8_t* scratch;
  writer_storage<Group>& memory;

  /// Needs a barrier before it, and after it if it fails.
  [[nodiscard]] CUDEC_DETAIL_INLINE cause write(block_job& job) const noexcept {
    cause broken = job.literals_fault();
    if (broken == cause::none && job.parts.sequence_count != 0) broken = job.sequences_fault;
    if (broken != cause::none) return broken;
    if (job.is_first && group.rank() == 0) so_far.offsets = chunk.history.offsets;

    const section history = chunk.history.content;
    lz::output out{placed(so_far.data + so_far.frame_at),
                   limit(job).bytes,
                   {placed(history.data), history.size},
                   so_far.frame_bytes};
    broken = write_content(job, out);
    if (broken == cause::output_full || broken == cause::size_limit) return limit(job).rule;
    if (broken != cause::none) return broken;

    group.sync();
    if (job.is_last) broken = check_frame(job, {out.data, out.size});
    if (group.rank() == 0) so_far.advance(job, out.size);
    group.sync();
    return broken;
  }

 private:
  template <class Byte>
  CUDEC_DETAIL_INLINE static Byte* placed(Byte* pointer) noexcept {
    return Global ? as_global(pointer) : pointer;
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE frame_limit limit(const block_job& job) const noexcept {
    return frame_limit::of(job.frame, so_far, chunk.capacity);
  }

  CUDEC_DETAIL_INLINE cause write_content(block_job& job, lz::output& out) const noexcept {
    const block_parts& parts = job.parts;
    if (parts.literal_count > out.capacity - out.size) return cause::output_full;
    std::uint8_t* const decoded = scratch + job.scratch_at + job.record_bytes();
    if (parts.type == literals_type::rle) {
      const bool is_all = parts.sequence_count == 0;
      fill_bytes(group, placed(is_all ? out.data + out.size : decoded), *parts.literals.data,
                 parts.literal_count);
      if (is_all) {
        out.size += parts.literal_count;
        return cause::none;
      }
    }

    const_byte_span literals{
        placed(parts.type == literals_type::raw ? parts.literals.data : decoded),
        parts.literal_count};
    if (parts.sequence_count != 0) {
      group.sync();
      lz::list_writer<Group, Global> list{group, literals, out, memory.list};
      const cause broken = list.write([&](lz::listed_sequences& own) {
        return expand<Global>(group, job.noted, so_far.offsets, codes, own, memory.expansion);
      });
      if (broken != cause::none) return broken;
      literals = list.literals();
    }
    const auto left = static_cast<std::uint32_t>(literals.size());
    if (left > out.capacity - out.size) return cause::output_full;
    copy_bytes(group, out.data + out.size, literals.data(), left);
    out.size += left;
    return cause::none;
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE cause check_frame(const block_job& job,
                                                      const_byte_span content) const noexcept {
    if (job.frame.content_size != frame_header::no_size &&
        job.frame.content_size != content.size()) {
      return cause::size_mismatch;
    }
    if (!job.frame.has_checksum || !so_far.verifies_checksum) return cause::none;
    const bool differs = team_index(group) == 0 && static_cast<std::uint32_t>(xxhash64::of(
                                                       team_of(group), content)) != job.checksum;
    return any_of(group, differs) ? cause::checksum_mismatch : cause::none;
  }
};

} // namespace cudec::detail::zstd
