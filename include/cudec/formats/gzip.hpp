// The gzip format (RFC 1952): members, one after another. Each is
//
//   1F 8B 08 | flags | 6 bytes | the fields that are flagged | Deflate | CRC-32 | size modulo 2^32
#pragma once

#include <cstddef>
#include <cstdint>
#include <cudec/checksum/crc32.hpp>
#include <cudec/checksum/crc_copier.hpp>
#include <cudec/core/byte_reader.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/decoder.hpp>
#include <cudec/core/result.hpp>
#include <cudec/formats/deflate/members.hpp>
#include <cudec/formats/deflate/stored.hpp>
#include <cudec/formats/deflate/stream.hpp>
#include <cudec/lz/output.hpp>
#include <type_traits>

namespace cudec {
namespace detail::gzip {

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
  CUDEC_DETAIL_INLINE cause read(Group group, const_byte_span& input, lz::output& out,
                                 Storage& memory) const noexcept {
    const cause broken = skip_header(input, verify_checksum);
    return broken != cause::none ? broken : read_body<Write>(group, input, out, memory);
  }

 private:
  template <bool Write, class Group>
  CUDEC_DETAIL_INLINE cause read_body(Group group, const_byte_span& input, lz::output& out,
                                      storage<Group>& memory) const noexcept {
    const cause broken = deflate::inflate<Write>(group, input, out, memory.stream);
    if (broken != cause::none) return broken;
    return read_trailer(input, out.size, Write && verify_checksum,
                        [&] { return crc32::of(group, {out.data, out.size}, memory.checksum); });
  }

  /// The same for stored blocks alone, which are summed as they are copied.
  template <bool Write, class Group>
    requires Write
  CUDEC_DETAIL_INLINE cause read_body(Group group, const_byte_span& input, lz::output& out,
                                      crc32::storage<Group>& memory) const noexcept {
    crc32::copier<Group> copier{group, out.data, input};
    const cause broken = deflate::read_stored_stream(
        input, out, [&](const_byte_span bytes) { copier.append(bytes); });
    if (broken != cause::none) return broken;
    return read_trailer(input, out.size, verify_checksum, [&] { return copier.checksum(memory); });
  }
};

} // namespace detail::gzip

/// Any run of gzip members, whose contents are joined. Zeros may follow each. BGZF is such a run.
struct gzip {
  /// Whether each member is held to its CRC-32, and to its header's if it has one.
  bool verify_checksum = true;

  template <class Group>
  using storage = detail::gzip::member_storage<Group>;

  /// Of one member with no optional field.
  [[nodiscard]] CUDEC_HOST_DEVICE static constexpr std::size_t max_encoded_bytes(
      std::size_t bytes) noexcept {
    return detail::saturating_add(detail::deflate::max_stream_bytes(bytes), 18);
  }

  template <thread_group Group>
  CUDEC_DETAIL_INLINE result decode(Group group, const_byte_span input, byte_span output,
                                    storage<Group>& memory) const noexcept {
    return run<true>(group, input, output, memory);
  }

  /// The last size field covers only the last member, so this reads all tokens.
  template <thread_group Group>
  CUDEC_DETAIL_INLINE result decoded_size(Group group, const_byte_span input,
                                          storage<Group>& memory) const noexcept {
    return run<false>(group, input, {}, memory);
  }

 private:
  friend detail::stored_form<gzip>;

  template <bool Write, class Group, class Storage>
  CUDEC_DETAIL_INLINE result run(Group group, const_byte_span input, byte_span output,
                                 Storage& memory) const noexcept {
    return detail::deflate::read_members<Write>(detail::gzip::member_reader{verify_checksum}, group,
                                                input, output, memory);
  }
};

template <>
struct detail::stored_form<gzip> : std::true_type {
  template <class Group>
  using storage = crc32::storage<Group>;

  template <class Group>
  CUDEC_DETAIL_INLINE static result copy(const cudec::gzip& codec, Group group,
                                         const_byte_span input, byte_span output,
                                         storage<Group>& memory) noexcept {
    return codec.run<true>(group, input, output, memory);
  }
};

} // namespace cudec
