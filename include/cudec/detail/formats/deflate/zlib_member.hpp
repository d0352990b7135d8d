// The zlib format (RFC 1950). Its numbers are big-endian.
//
//   method and window | flags | Adler-32 of the dictionary, if flagged | Deflate | Adler-32
#pragma once

#include <cudec/core/byte_reader.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/checksum/adler32.hpp>
#include <cudec/detail/formats/deflate/stored.hpp>
#include <cudec/detail/formats/deflate/stream.hpp>
#include <cudec/detail/lz/output.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

struct zlib_header {
  std::uint32_t dictionary_name; ///< Its Adler-32.
  bool names_dictionary;

  /// Moves `input` past it.
  CUDEC_DETAIL_INLINE cause read(const_byte_span& input) noexcept {
    // Method 8, and a window of at most 32 KiB.
    if (!input.empty() && (input.front() & 0x8f) != 8) return cause::unknown_magic;
    byte_reader reader{input};
    std::uint16_t fields = 0;
    if (!reader.read_big_endian(fields)) return cause::truncated;
    if (fields % 31 != 0) return cause::unknown_magic;
    names_dictionary = (fields & 0x20) != 0;
    if (names_dictionary && !reader.read_big_endian(dictionary_name)) return cause::truncated;
    input = reader.rest();
    return cause::none;
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE cause check_dictionary(const_byte_span given,
                                                           std::uint32_t name) const noexcept {
    if (name == dictionary_name) return cause::none;
    return given.empty() ? cause::missing_dictionary : cause::wrong_dictionary;
  }
};

/// Moves `input` past the trailer of a stream whose Adler-32 is `checksum()`.
template <class Checksum>
CUDEC_DETAIL_INLINE cause read_zlib_trailer(const_byte_span& input, bool verify_checksum,
                                            Checksum checksum) noexcept {
  byte_reader reader{input};
  std::uint32_t stated = 0;
  if (!reader.read_big_endian(stated)) return cause::truncated;
  input = reader.rest();
  return verify_checksum && checksum() != stated ? cause::checksum_mismatch : cause::none;
}

/// A `deflate::member_reader`.
class zlib_reader {
 public:
  static constexpr cause foreign = cause::trailing_bytes;

  template <class Group>
  using storage = deflate::stream_storage<Group>;

  CUDEC_DETAIL_INLINE zlib_reader(const_byte_span dictionary, bool verify_checksum) noexcept
      : dictionary_{dictionary}, verify_checksum_{verify_checksum} {}

  template <bool Write, class Group, class Storage>
  CUDEC_DETAIL_INLINE cause read(Group group, const_byte_span& input, lz::long_output& out,
                                 Storage& memory) noexcept {
    cause broken = read_header(group, input, out, memory);
    if (broken == cause::none) broken = deflate::inflate<Write>(group, input, out, memory);
    if (broken != cause::none) return broken;
    return read_zlib_trailer(input, Write && verify_checksum_, [&] {
      group.sync();
      return adler32(group, out.written(), memory.sums);
    });
  }

 private:
  static constexpr std::uint32_t unknown = UINT32_MAX; // no Adler-32 is

  template <class Group, class Storage>
  CUDEC_DETAIL_INLINE cause read_header(Group group, const_byte_span& input, lz::long_output& out,
                                        Storage& memory) noexcept {
    zlib_header header{};
    const cause broken = header.read(input);
    if (broken != cause::none || !header.names_dictionary) return broken;
    if (name_ == unknown) name_ = adler32(group, dictionary_, memory.sums);
    out.dictionary = dictionary_;
    return header.check_dictionary(dictionary_, name_);
  }

  const_byte_span dictionary_;
  bool verify_checksum_;
  std::uint32_t name_ = unknown; // of the dictionary, which is summed once for all streams
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
