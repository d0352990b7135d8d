// What lies around the blocks of a long frame, and what a frame in a run of them looks like.
#pragma once

#include <cudec/core/byte_reader.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/checksum/running.hpp>
#include <cudec/detail/formats/padding.hpp>
#include <cudec/detail/formats/zstd/dictionary.hpp>
#include <cudec/detail/formats/zstd/headers.hpp>
#include <cudec/detail/formats/zstd/slicer.hpp>
#include <cudec/detail/slicing/slices.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::zstd {

/// A `stream_wrapper` for a chunk of one frame among any skippable ones, with no dictionary.
struct wrapper {
  using slicer = zstd::slicer;

  static constexpr std::uint32_t least_bytes = 256 << 10;
  static constexpr std::uint32_t most_chunks = 40;

  CUDEC_DETAIL_INLINE static bool open(const auto& engine, slicing::task<slicer>& job) noexcept {
    byte_reader input{job.input};
    frame_header& frame = job.state.frame;
    CUDEC_DETAIL_NO_UNROLL
    for (frame_kind kind = frame_kind::skipped; kind != frame_kind::standard;) {
      if (read_magic(input, kind) != cause::none) return false;
    }
    if (!engine.history.empty() || read_frame_header(input, frame) != cause::none ||
        frame.dictionary_id != 0)
      return false;
    if (frame.content_size != frame_header::no_size) {
      // A size query takes the stated size on trust.
      if (job.output == nullptr || frame.content_size > job.capacity) return false;
      job.capacity = frame.content_size;
    }
    if (frame.has_checksum && engine.verify_checksum && job.output != nullptr)
      job.checksum.kind = checksum_kind::xxhash;
    job.state.position = job.input.size() - input.remaining();
    job.state.offsets = first_offsets();
    return true;
  }

  template <class Team>
  CUDEC_DETAIL_INLINE static bool close(const auto& /*engine*/, Team team,
                                        slicing::task<slicer>& job) noexcept {
    if (job.state.frame.content_size != frame_header::no_size && job.produced != job.capacity)
      return false;
    byte_reader rest{job.input.subspan(job.state.position)};
    CUDEC_DETAIL_NO_UNROLL
    for (bool may_pad = job.state.may_pad;;) {
      if (may_pad) rest = byte_reader{skip_zeros(team, rest.rest())};
      if (rest.empty()) break;
      frame_kind kind{};
      if (read_magic(rest, kind) != cause::none || kind == frame_kind::standard) return false;
      may_pad = kind == frame_kind::skipped_before_padding;
    }
    if (job.checksum.kind == checksum_kind::none) return true;
    xxhash64& hash = job.checksum.hash;
    const const_byte_span tail =
        hash.add_stripes(team, const_byte_span{job.output, job.produced}.subspan(hash.size()));
    return static_cast<std::uint32_t>(hash.with_tail(tail)) == job.state.checksum;
  }
};

/// `member_marks`. Each piece of a batch gets scratch, so there are fewer than for gzip.
struct frame_marks {
  static constexpr std::uint32_t magic = frame_magic;
  static constexpr std::uint32_t mask = 0xffff'ffff;
  static constexpr std::size_t piece_bytes = 256 << 10;
  static constexpr std::size_t least_pieces = 64;
  static constexpr bool states_sizes = false;

  /// Its first few headers are valid.
  CUDEC_DETAIL_INLINE static bool is_likely(const_byte_span rest) noexcept {
    byte_reader input{rest.subspan(sizeof(magic))};
    frame_header frame{};
    block_header block{};
    cause broken = read_frame_header(input, frame);
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t i = 0; i < 3 && broken == cause::none && !block.is_last; ++i)
      broken = read_block_header(input, frame, block);
    frame_kind kind{};
    return broken == cause::none && (!block.is_last || input.empty() || input.rest().front() == 0 ||
                                     read_magic(input, kind) == cause::none);
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::zstd
