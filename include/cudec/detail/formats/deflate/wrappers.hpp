// What lies around a long Deflate stream: nothing, zlib's wrapper, or gzip's. Each takes a chunk of
// one member, with no dictionary.
#pragma once

#include <cudec/core/byte_reader.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/base/scheduling.hpp>
#include <cudec/detail/checksum/running.hpp>
#include <cudec/detail/formats/deflate/gzip_member.hpp>
#include <cudec/detail/formats/deflate/parser.hpp>
#include <cudec/detail/formats/deflate/places.hpp>
#include <cudec/detail/formats/deflate/search.hpp>
#include <cudec/detail/formats/deflate/stored.hpp>
#include <cudec/detail/formats/deflate/zlib_member.hpp>
#include <cudec/detail/formats/padding.hpp>
#include <cudec/detail/slicing/slices.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::deflate {

struct wrapper {
  using slicer = deflate::slicer;
  using task = slicing::task<slicer>;

  static constexpr std::uint32_t least_bytes = 128 << 10;
  static constexpr std::uint32_t most_chunks = 36;

 protected:
  CUDEC_DETAIL_INLINE static bool open_body(task& job, bool verifies, checksum_kind kind) noexcept {
    job.state.at = {0, mode::between_blocks};
    if (verifies && job.output != nullptr) job.checksum = running_checksum::of(kind);
    return true;
  }

  CUDEC_DETAIL_INLINE static const_byte_span after_body(const task& job) noexcept {
    return job.input.subspan((job.state.at.position + 7) / 8);
  }

  CUDEC_DETAIL_INLINE static bool verifies(const task& job) noexcept {
    return job.checksum.kind != checksum_kind::none;
  }
};

/// Whether `tail` may follow a bare stream: the start of the Adler-32 of its output.
CUDEC_DETAIL_INLINE bool begins_checksum(const_byte_span tail, std::uint32_t checksum) noexcept {
  if (tail.size() > sizeof(checksum)) return false;
  CUDEC_DETAIL_NO_UNROLL
  for (const std::uint8_t byte : tail) {
    if (byte != checksum >> 24) return false;
    checksum <<= 8;
  }
  return true;
}

struct bare_wrapper : wrapper {
  CUDEC_DETAIL_INLINE static bool open(const auto& codec, task& job) noexcept {
    return codec.dictionary.empty() && open_body(job, true, checksum_kind::adler);
  }

  template <class Team>
  CUDEC_DETAIL_INLINE static bool close(const auto& /*codec*/, Team /*team*/,
                                        const task& job) noexcept {
    const const_byte_span tail = after_body(job);
    return verifies(job) ? begins_checksum(tail, job.checksum.value)
                         : tail.size() <= sizeof(std::uint32_t);
  }
};

struct zlib_wrapper : wrapper {
  CUDEC_DETAIL_INLINE static bool open(const auto& codec, task& job) noexcept {
    zlib_header header{};
    return header.read(job.input) == cause::none && !header.names_dictionary &&
           open_body(job, codec.verify_checksum, checksum_kind::adler);
  }

  template <class Team>
  CUDEC_DETAIL_INLINE static bool close(const auto& /*codec*/, Team team,
                                        const task& job) noexcept {
    const_byte_span rest = after_body(job);
    return read_zlib_trailer(rest, verifies(job), [&] { return job.checksum.value; }) ==
               cause::none &&
           skip_zeros(team, rest).empty();
  }
};

struct gzip_wrapper : wrapper {
  CUDEC_DETAIL_INLINE static bool open(const auto& codec, task& job) noexcept {
    return gzip::skip_header(job.input, codec.verify_checksum) == cause::none &&
           open_body(job, codec.verify_checksum, checksum_kind::crc);
  }

  template <class Team>
  CUDEC_DETAIL_INLINE static bool close(const auto& /*codec*/, Team team,
                                        const task& job) noexcept {
    const_byte_span rest = after_body(job);
    return gzip::read_trailer(rest, static_cast<std::uint32_t>(job.produced), verifies(job),
                              [&] { return job.checksum.value; }) == cause::none &&
           skip_zeros(team, rest).empty();
  }
};

/// `member_marks`. A zlib header is too short to search for.
struct gzip_marks {
  static constexpr std::uint32_t magic = 0x08'8b'1f;
  static constexpr std::uint32_t mask = 0xe0ff'ffff; ///< With the reserved flags.
  static constexpr std::size_t piece_bytes = 32 << 10;
  static constexpr std::size_t least_pieces = 8192;
  static constexpr bool states_sizes = true;

  /// Its effort and its system have the values that writers use.
  CUDEC_DETAIL_INLINE static bool is_likely(const_byte_span rest) noexcept {
    constexpr std::size_t least_member = 20;
    return rest.size() >= least_member && rest[8] <= 4 && (rest[9] < 20 || rest[9] == 255);
  }

  /// As in a `.gz` inside a `.gz`.
  template <class Group>
  CUDEC_DETAIL_INLINE static bool seems_stored(Group group, const_byte_span input,
                                               std::size_t at) noexcept {
    return header_search::finds_stored_around(group, input, at);
  }

  CUDEC_DETAIL_INLINE static std::uint32_t size_before(const_byte_span input,
                                                       std::size_t at) noexcept {
    std::uint32_t size = 0;
    return at >= sizeof(size) && byte_reader{input.subspan(at - sizeof(size))}.read(size) ? size
                                                                                          : 0;
  }
};

/// The scheduler of chunks that get one group each.
template <operation Op, class Shape = stored_shape>
using by_groups = std::conditional_t<Op == operation::decode,
                                     stored_first<stored_pass<Shape>, bottleneck::lookups>,
                                     single_group<bottleneck::lookups>>;

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::deflate
