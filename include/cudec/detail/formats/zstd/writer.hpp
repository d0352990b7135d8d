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

namespace cudec::inline CUDEC_DETAIL_ABI::detail::zstd {

template <class Group>
struct writer_storage {
  lz::list_storage<Group> list;
  expand_storage<Group> expansion;
};

/// How far a chunk's output has got.
struct chunk_output {
  std::uint8_t* data;
  std::uint64_t frame_at;
  std::uint64_t frame_bytes;
  repeats offsets;
  bool verifies_checksum;

  /// Moves past a block of so many `bytes`.
  CUDEC_DETAIL_INLINE void advance(const block_job& job, std::uint32_t bytes) noexcept {
    frame_at += job.is_last ? frame_bytes + bytes : 0;
    frame_bytes = job.is_last ? 0 : frame_bytes + bytes;
  }
};

/// The size that a frame's next block may have, and the rule that a larger one breaks.
struct block_limit {
  std::uint32_t bytes;
  cause rule;

  /// Of equal limits, it names the one that more capacity would not lift.
  CUDEC_DETAIL_INLINE static block_limit of(const frame_header& frame, const chunk_output& so_far,
                                            std::size_t capacity) noexcept {
    block_limit limit{frame.block_limit, cause::block_too_large};
    const auto lower_to = [&](std::uint64_t of_frame, cause rule) {
      if (const std::uint64_t bytes = of_frame - so_far.frame_bytes; bytes < limit.bytes)
        limit = {static_cast<std::uint32_t>(bytes), rule};
    };
    lower_to(frame.content_size, cause::size_mismatch);
    lower_to(capacity - so_far.frame_at, cause::output_full);
    return limit;
  }
};

/// Counts a block whose size is known, with one thread.
CUDEC_DETAIL_INLINE cause count_block(const block_job& job, chunk_output& so_far) noexcept {
  const bool has_sequences = job.parts.sequence_count != 0;
  if (has_sequences && job.sequences_fault != cause::none) return job.sequences_fault;
  const std::uint32_t bytes = has_sequences ? job.decoded_bytes : job.parts.literal_count;
  const block_limit limit = block_limit::of(job.frame, so_far, SIZE_MAX);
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

    lz::output out = output_for(job);
    broken = write_content(job, out);
    if (broken == cause::output_full) return limit(job).rule;
    if (broken != cause::none) return broken;

    group.sync();
    const std::uint32_t bytes = out.size - near_bytes();
    if (job.is_last) {
      broken =
          check_frame(job, {placed(so_far.data + so_far.frame_at), so_far.frame_bytes + bytes});
    }
    group.sync();
    if (group.rank() == 0) so_far.advance(job, bytes);
    group.sync();
    return broken;
  }

 private:
  template <class Byte>
  CUDEC_DETAIL_INLINE static Byte* placed(Byte* pointer) noexcept {
    return Global ? as_global(pointer) : pointer;
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE block_limit limit(const block_job& job) const noexcept {
    return block_limit::of(job.frame, so_far, chunk.capacity);
  }

  /// What the LZ engine sees of the frame so far. With any sequence after it, that stays below
  /// `max_decoded_bytes`.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t near_bytes() const noexcept {
    return static_cast<std::uint32_t>(
        min<std::uint64_t>(so_far.frame_bytes, max_decoded_bytes - 8 * max_block_bytes));
  }

  /// In a longer frame, the bytes before those take the dictionary's place.
  [[nodiscard]] CUDEC_DETAIL_INLINE lz::output output_for(const block_job& job) const noexcept {
    const std::uint32_t near = near_bytes();
    const std::uint64_t far = so_far.frame_bytes - near;
    std::uint8_t* const data = so_far.data + so_far.frame_at + far;
    section history = chunk.history.content;
    if (far != 0) {
      history.size = static_cast<std::uint32_t>(min<std::uint64_t>(far, max_dictionary_bytes));
      history.data = data - history.size;
    }
    return {placed(data), near + limit(job).bytes, {placed(history.data), history.size}, near};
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

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::zstd
