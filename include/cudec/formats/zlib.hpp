// The zlib format (RFC 1950). Its numbers are big-endian.
//
//   method and window | flags | Adler-32 of the dictionary, if flagged | Deflate | Adler-32
#pragma once

#include <cstddef>
#include <cstdint>
#include <cudec/checksum/adler32.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/decoder.hpp>
#include <cudec/core/result.hpp>
#include <cudec/formats/deflate/stored.hpp>
#include <cudec/formats/deflate/stream.hpp>
#include <cudec/lz/output.hpp>
#include <type_traits>

namespace cudec {

/// One zlib stream, as `compress` writes it and PNG and HDF5 store it.
struct zlib {
  /// For a stream that names a dictionary: all that the encoder was given. It must be readable
  /// where the codec runs, and must not overlap the output.
  const_byte_span dictionary = {};

  /// Whether the output is held to the stream's Adler-32.
  bool verify_checksum = true;

  template <class Group>
  using storage = detail::deflate::stream_storage<Group>;

  [[nodiscard]] CUDEC_HOST_DEVICE static constexpr std::size_t max_encoded_bytes(
      std::size_t bytes) noexcept {
    return detail::saturating_add(detail::deflate::max_stream_bytes(bytes), 10);
  }

  template <thread_group Group>
  CUDEC_DETAIL_INLINE result decode(Group group, const_byte_span input, byte_span output,
                                    storage<Group>& memory) const noexcept {
    return run<true>(group, input, detail::lz::output::into(output, {}), memory);
  }

  /// Reads all tokens, and checks all but the checksum as `decode` does.
  template <thread_group Group>
  CUDEC_DETAIL_INLINE result decoded_size(Group group, const_byte_span input,
                                          storage<Group>& memory) const noexcept {
    return run<false>(group, input, detail::lz::output::nowhere({}), memory);
  }

 private:
  friend detail::stored_form<zlib>;

  static constexpr std::uint32_t names_dictionary = 0x20;

  template <std::uint32_t Bytes>
  CUDEC_DETAIL_INLINE static bool read_big_endian(const_byte_span& input,
                                                  std::uint32_t& value) noexcept {
    if (input.size() < Bytes) return false;
    value = 0;
    for (const std::uint8_t byte : input.first(Bytes)) value = value << 8 | byte;
    input = input.subspan(Bytes);
    return true;
  }

  template <class Group, class Storage>
  CUDEC_DETAIL_INLINE cause read_header(Group group, const_byte_span& input,
                                        detail::lz::output& out, Storage& memory) const noexcept {
    std::uint32_t header = 0;
    if (!read_big_endian<2>(input, header)) return cause::truncated;
    // Method 8, a window of at most 32 KiB, and the check bits.
    if ((header & 0x8f00) != 0x0800 || header % 31 != 0) return cause::unknown_magic;
    if ((header & names_dictionary) == 0) return cause::none;

    std::uint32_t name = 0;
    if (!read_big_endian<4>(input, name)) return cause::truncated;
    out.dictionary = dictionary;
    if (detail::adler32(group, dictionary, memory.sums) == name) return cause::none;
    return dictionary.empty() ? cause::missing_dictionary : cause::wrong_dictionary;
  }

  template <bool Write, class Group, class Storage>
  CUDEC_DETAIL_INLINE result run(Group group, const_byte_span input, detail::lz::output out,
                                 Storage& memory) const noexcept {
    cause broken = read_header(group, input, out, memory);
    if (broken == cause::none) broken = detail::deflate::inflate<Write>(group, input, out, memory);
    if (broken != cause::none) return failure(broken);

    std::uint32_t stated = 0;
    if (!read_big_endian<4>(input, stated)) return failure(cause::truncated);
    if (Write && verify_checksum) {
      group.sync();
      if (detail::adler32(group, {out.data, out.size}, memory.sums) != stated) {
        return failure(cause::checksum_mismatch);
      }
    }
    return input.empty() ? success(out.size) : failure(cause::trailing_bytes);
  }
};

template <>
struct detail::stored_form<zlib> : std::true_type {
  template <class Group>
  using storage = deflate::stored_storage<Group>;

  template <class Group>
  CUDEC_DETAIL_INLINE static result copy(const zlib& codec, Group group, const_byte_span input,
                                         byte_span output, storage<Group>& memory) noexcept {
    return codec.run<true>(group, input, lz::output::into(output, {}), memory);
  }
};

} // namespace cudec
