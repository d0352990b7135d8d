// The gzip format (RFC 1952): members, one after another. Each is
//
//   1F 8B 08 | flags | 6 bytes | the fields that are flagged | Deflate | CRC-32 | size modulo 2^32
#pragma once

#include <cudec/core/byte_reader.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/checksum/crc32.hpp>
#include <cudec/detail/checksum/crc_copier.hpp>
#include <cudec/detail/formats/deflate/members.hpp>
#include <cudec/detail/formats/deflate/stored.hpp>
#include <cudec/detail/formats/deflate/stream.hpp>
#include <cudec/detail/lz/output.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::gzip {

inline constexpr std::uint8_t has_header_crc = 0x02;
inline constexpr std::uint8_t has_extra = 0x04;
inline constexpr std::uint8_t has_name = 0x08;
inline constexpr std::uint8_t has_comment = 0x10;
inline constexpr std::uint8_t reserved_flags = 0xe0;

CUDEC_DETAIL_INLINE bool skip_text(byte_reader& reader) noexcept {
  for (std::uint8_t letter = 0; reader.read(letter);) {
    if (letter == 0) return true;
  }
  return false;
}

/// Moves `input` past a member's header.
CUDEC_DETAIL_INLINE cause skip_header(const_byte_span& input, bool verify_checksum) noexcept {
  byte_reader reader{input};
  std::uint8_t byte = 0;
  CUDEC_DETAIL_NO_UNROLL
  for (std::uint32_t magic = 0x08'8b'1f; magic != 0; magic >>= 8) {
    if (!reader.read(byte)) return cause::truncated;
    if (byte != magic % 256) return cause::unknown_magic;
  }
  std::uint8_t flags = 0;
  if (!reader.read(flags)) return cause::truncated;
  if ((flags & reserved_flags) != 0) return cause::reserved_field;

  const_byte_span skipped;
  std::uint16_t field = 0;
  const bool whole =
      reader.take(6, skipped) &&
      ((flags & has_extra) == 0 || (reader.read(field) && reader.take(field, skipped))) &&
      ((flags & has_name) == 0 || skip_text(reader)) &&
      ((flags & has_comment) == 0 || skip_text(reader));
  if (!whole) return cause::truncated;
  if ((flags & has_header_crc) != 0) {
    const const_byte_span header = input.first(input.size() - reader.remaining());
    if (!reader.read(field)) return cause::truncated;
    if (verify_checksum && crc32::of_few(header) % 65536 != field) return cause::checksum_mismatch;
  }
  input = reader.rest();
  return cause::none;
}

/// Moves `input` past the trailer of a member of `size` bytes, whose CRC is `checksum()`.
template <class Checksum>
CUDEC_DETAIL_INLINE cause read_trailer(const_byte_span& input, std::uint32_t size,
                                       bool verify_checksum, Checksum checksum) noexcept {
  byte_reader reader{input};
  std::uint32_t stated_checksum = 0;
  std::uint32_t stated_size = 0;
  if (!reader.read(stated_checksum) || !reader.read(stated_size)) return cause::truncated;
  input = reader.rest();
  if (verify_checksum && checksum() != stated_checksum) return cause::checksum_mismatch;
  return stated_size == size ? cause::none : cause::size_mismatch;
}

template <class Group>
union member_storage {
  deflate::stream_storage<Group> stream;
  crc32::storage<Group> checksum;
};

/// A `deflate::member_reader`.
struct member_reader {
  static constexpr cause foreign = cause::unknown_magic;

  template <class Group>
  using storage = member_storage<Group>;

  bool verify_checksum;

  template <bool Write, class Group, class Storage>
  CUDEC_DETAIL_INLINE cause read(Group group, const_byte_span& input, lz::long_output& out,
                                 Storage& memory) const noexcept {
    const cause broken = skip_header(input, verify_checksum);
    return broken != cause::none ? broken : read_body<Write>(group, input, out, memory);
  }

 private:
  template <bool Write, class Group>
  CUDEC_DETAIL_INLINE cause read_body(Group group, const_byte_span& input, lz::long_output& out,
                                      storage<Group>& memory) const noexcept {
    const cause broken = deflate::inflate<Write>(group, input, out, memory.stream);
    if (broken != cause::none) return broken;
    return read_trailer(input, static_cast<std::uint32_t>(out.total()), Write && verify_checksum,
                        [&] { return crc32::of(group, out.written(), memory.checksum); });
  }

  /// The same for stored blocks alone, which are summed as they are copied.
  template <bool Write, class Group>
    requires Write
  CUDEC_DETAIL_INLINE cause read_body(Group group, const_byte_span& input, lz::long_output& out,
                                      crc32::storage<Group>& memory) const noexcept {
    crc32::copier<Group> copier{group, out.data, input};
    const cause broken = deflate::read_stored_stream(
        input, out, [&](const_byte_span bytes) { copier.append(bytes); });
    if (broken != cause::none) return broken;
    return read_trailer(input, out.size, verify_checksum, [&] { return copier.checksum(memory); });
  }
};

/// The pass over stored chunks sums as it copies. Many small blocks hide each CRC's serial end.
struct stored_shape {
  static constexpr std::uint32_t threads = 128;
  static constexpr std::uint32_t blocks_per_sm = 10;
  static constexpr std::uint32_t prefetch_bytes = 2 << 10;

  template <class Group>
  using storage = crc32::storage<Group>;
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::gzip
