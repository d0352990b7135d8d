// One thread's way through the frames of a chunk, which turns its blocks into independent jobs.
#pragma once

#include <cudec/core/byte_reader.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/formats/padding.hpp>
#include <cudec/detail/formats/zstd/dictionary.hpp>
#include <cudec/detail/formats/zstd/expand.hpp>
#include <cudec/detail/formats/zstd/headers.hpp>
#include <cudec/detail/formats/zstd/sequences.hpp>
#include <cudec/group/thread.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::zstd {

/// A block on its way through a wave.
struct block_job {
  block_parts parts;
  frame_header frame;
  const std::uint8_t* chunk; ///< Where its input begins.
  std::uint32_t checksum;
  std::uint32_t scratch_at; ///< Its records lie there, and then any literals that are not raw.
  bool is_first;
  bool is_last;

  // What the entropy stages find.
  bool has_tree;
  bool is_valid[literal_streams];
  section stream;
  noted_sequences noted;
  std::uint32_t decoded_bytes; ///< In place of `noted`, if only the size is wanted.
  cause sequences_fault;

  /// Leaves the entropy stages nothing to do.
  CUDEC_DETAIL_INLINE void clear() noexcept {
    parts.type = literals_type::raw;
    parts.literal_count = parts.sequence_count = 0;
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t record_bytes() const noexcept {
    return static_cast<std::uint32_t>(parts_of(parts.sequence_count, record::per_step) *
                                      record::per_step * sizeof(record));
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t scratch_bytes() const noexcept {
    const bool holds_literals =
        parts.has_huffman() || (parts.type == literals_type::rle && parts.sequence_count != 0);
    const std::size_t sectors = parts_of(holds_literals ? parts.literal_count : 0, sector_bytes);
    return record_bytes() + static_cast<std::uint32_t>(sectors * sector_bytes);
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE bool has_code() const noexcept {
    return parts.has_huffman() && has_tree;
  }
  [[nodiscard]] CUDEC_DETAIL_INLINE bool has_tables() const noexcept {
    return parts.sequence_count != 0 && sequences_fault == cause::none;
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE cause literals_fault() const noexcept {
    if (!parts.has_huffman()) return cause::none;
    if (!has_tree) return cause::invalid_huffman_code;
    const bool are_valid = is_valid[0] && is_valid[1] && is_valid[2] && is_valid[3];
    return are_valid ? cause::none : cause::invalid_literals;
  }
};

struct chunk_cursor {
  const std::uint8_t* begin;
  const std::uint8_t* next;
  std::size_t remaining;
  std::size_t capacity;
  std::uint64_t declared_bytes; ///< Of the frames that were skipped because they state their size.
  dictionary history;
  frame_header frame;
  table_sources sources;
  cause fault; ///< It comes after any fault in the blocks so far.
  bool in_frame;
  bool at_first_block;
  bool may_pad;          ///< Whether zeros may come next.
  block_type last_block; ///< Of this frame, or else `raw`.

  [[nodiscard]] CUDEC_DETAIL_INLINE bool has_ended() const noexcept {
    return fault != cause::none || (!in_frame && remaining == 0);
  }

  /// Goes on, `skipped` bytes further, with a later block of a frame.
  CUDEC_DETAIL_INLINE void resume(std::size_t skipped, const frame_header& header,
                                  const table_sources& latest) noexcept {
    next += skipped;
    remaining -= skipped;
    frame = header;
    sources = latest;
    in_frame = true;
    at_first_block = false;
    last_block = block_type::raw;
  }

  /// Fills up to `count` jobs, and returns how many. With `Write`, it stops at a block for which
  /// `reserve(bytes, place)` finds no room in the `scratch_bytes`.
  template <bool Write, class Reserve>
  CUDEC_DETAIL_INLINE std::uint32_t list_blocks(block_job* jobs, std::uint32_t count,
                                                std::uint32_t scratch_bytes,
                                                Reserve reserve) noexcept {
    std::uint32_t listed = 0;
    CUDEC_DETAIL_NO_UNROLL
    while (listed < count && !has_ended()) {
      byte_reader input{{next, remaining}};
      if (!in_frame) {
        fault = open_frame<Write>(input);
      } else {
        block_job& job = jobs[listed];
        block_header header{};
        fault = read_block<Write>(input, header, job);
        if (Write && fault == cause::none && job.scratch_bytes() > scratch_bytes) {
          fault = cause::scratch_too_small;
        }
        if (fault != cause::none || (Write && !reserve(job.scratch_bytes(), job.scratch_at))) break;
        sources = job.parts.sources;
        in_frame = !job.is_last;
        at_first_block = false;
        may_pad = job.is_last && allows_padding(frame, header, last_block);
        last_block = header.type;
        ++listed;
      }
      next = input.rest().data();
      remaining = input.remaining();
    }
    return listed;
  }

 private:
  /// Moves past padding, a skippable frame, or a standard frame's header.
  template <bool Write>
  CUDEC_DETAIL_INLINE cause open_frame(byte_reader& input) noexcept {
    if (may_pad && input.rest().front() == 0) {
      input = byte_reader{skip_zeros(thread{}, input.rest())};
      return cause::none;
    }
    frame_kind kind{};
    cause broken = read_magic(input, kind);
    in_frame = kind == frame_kind::standard;
    may_pad = kind == frame_kind::skipped_before_padding;
    if (broken == cause::none && in_frame) broken = read_frame_header(input, frame);
    if (broken != cause::none || !in_frame) return broken;
    if (broken = history.check(frame); broken != cause::none) return broken;
    sources = history.sources;
    at_first_block = true;
    last_block = block_type::raw;
    if (frame.content_size == frame_header::no_size) return cause::none;
    if constexpr (Write) {
      return frame.content_size > capacity ? cause::output_full : cause::none;
    } else {
      declared_bytes += frame.content_size;
      if (declared_bytes > frame_header::max_size) return cause::size_limit;
      in_frame = false;
      block_header header{};
      while (broken == cause::none && !header.is_last) {
        broken = read_block_header(input, frame, header);
      }
      may_pad = allows_padding(frame, header, last_block);
      return broken;
    }
  }

  template <bool Write>
  CUDEC_DETAIL_INLINE cause read_block(byte_reader& input, block_header& header,
                                       block_job& job) const noexcept {
    job.parts.sources = sources;
    cause broken = read_block_header(input, frame, header);
    if (broken == cause::none) broken = split_block(header, job.parts);
    if (broken != cause::none) return broken;
    job.frame = frame;
    job.chunk = begin;
    job.checksum = header.checksum;
    job.is_first = at_first_block;
    job.is_last = header.is_last;

    // These also bound its scratch.
    if (job.parts.least_bytes() > frame.block_limit) return cause::block_too_large;
    if (job.parts.least_bytes() > frame.content_size) return cause::size_mismatch;
    return Write && job.parts.least_bytes() > capacity ? cause::output_full : cause::none;
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::zstd
