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

namespace cudec::detail {

/// A `deflate::member_reader`.
class zlib_reader {
 public:
  static constexpr cause foreign = cause::trailing_bytes;

  template <class Group>
  using storage = deflate::stream_storage<Group>;

  CUDEC_DETAIL_INLINE zlib_reader(const_byte_span dictionary, bool verify_checksum) noexcept
      : dictionary_{dictionary}, verify_checksum_{verify_checksum} {}

  template <bool Write, class Group, class Storage>
  CUDEC_DETAIL_INLINE cause read(Group group, const_byte_span& input, lz::output& out,
                                 Storage& memory) noexcept {
    cause broken = read_header(group, input, out, memory);
    if (broken == cause::none) broken = deflate::inflate<Write>(group, input, out, memory);
    if (broken != cause::none) return broken;

    byte_reader trailer{input};
    std::uint32_t stated = 0;
    if (!trailer.read_big_endian(stated)) return cause::truncated;
    input = trailer.rest();
    if constexpr (Write) {
      group.sync();
      if (verify_checksum_ && adler32(group, {out.data, out.size}, memory.sums) != stated) {
        return cause::checksum_mismatch;
      }
    }
    return cause::none;
  }

 private:
  static constexpr std::uint32_t names_dictionary = 0x20;
  static constexpr std::uint32_t unknown = UINT32_MAX; // no Adler-32 is

  template <class Group, class Storage>
  CUDEC_DETAIL_INLINE cause read_header(Group group, const_byte_span& input, lz::output& out,
                                        Storage& memory) noexcept {
    // Method 8, and a window of at most 32 KiB.
    if (!input.empty() && (input.front() & 0x8f) != 8) return cause::unknown_magic;
    byte_reader reader{input};
    std::uint16_t header = 0;
    if (!reader.read_big_endian(header)) return cause::truncated;
    if (header % 31 != 0) return cause::unknown_magic;
    if ((header & names_dictionary) != 0) {
      std::uint32_t name = 0;
      if (!reader.read_big_endian(name)) return cause::truncated;
      if (name_ == unknown) name_ = adler32(group, dictionary_, memory.sums);
      if (name != name_) {
        return dictionary_.empty() ? cause::missing_dictionary : cause::wrong_dictionary;
      }
      out.dictionary = dictionary_;
    }
    input = reader.rest();
    return cause::none;
  }

  const_byte_span dictionary_;
  bool verify_checksum_;
  std::uint32_t name_ = unknown; // of the dictionary, which is summed once for all streams
};

} // namespace cudec::detail
