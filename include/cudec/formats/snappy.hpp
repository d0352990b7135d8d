// The raw Snappy format.
#pragma once

#include <cudec/core/byte_reader.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/decoder.hpp>
#include <cudec/core/encoder.hpp>
#include <cudec/core/result.hpp>
#include <cudec/core/varint.hpp>
#include <cudec/detail/base/scheduling.hpp>
#include <cudec/detail/formats/snappy/grammar.hpp>
#include <cudec/detail/formats/snappy/writer.hpp>
#include <cudec/detail/lz/engine.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI {

/// One raw Snappy stream, as `snappy::RawCompress` writes it and Parquet and ORC store it.
struct snappy {
  static constexpr bool declares_size = true;

  template <class Group>
  using storage = detail::lz::storage<Group>;

  /// As `snappy::MaxCompressedLength`.
  [[nodiscard]] CUDEC_HOST_DEVICE static constexpr std::size_t max_encoded_bytes(
      std::size_t bytes) noexcept {
    return detail::saturating_add(bytes, bytes / 6 + 32);
  }

  template <thread_group Group>
  CUDEC_DETAIL_INLINE result decode(Group group, const_byte_span input, byte_span output,
                                    storage<Group>& memory) const noexcept {
    byte_reader reader{input};
    const result declared = read_header(reader);
    if (declared.status != status::ok) return declared;
    if (declared.bytes > output.size()) return failure(cause::output_full);

    const result decoded = detail::lz::decode<detail::snappy_grammar>(
        group, reader.rest(), {}, output.first(declared.bytes), memory);
    // The engine's only limit was the header's, so whatever is not corrupt yet disagrees with it.
    return decoded == declared || decoded.status == status::corrupt_input
               ? decoded
               : failure(cause::size_mismatch);
  }

  /// Reads the header alone.
  template <thread_group Group>
  CUDEC_DETAIL_INLINE result decoded_size(Group /*group*/, const_byte_span input,
                                          storage<Group>& /*memory*/) const noexcept {
    byte_reader reader{input};
    return read_header(reader);
  }

  template <class Group>
  using encode_storage = detail::matches::storage_with_table<detail::snappy_writer, Group>;

  [[nodiscard]] CUDEC_HOST_DEVICE static constexpr detail::snappy_writer writer() noexcept {
    return {};
  }

  template <thread_group Group>
  CUDEC_DETAIL_INLINE result encode(Group group, const_byte_span input, byte_span output,
                                    encode_storage<Group>& memory) const noexcept {
    return detail::matches::encode(writer(), group, input, output, memory);
  }

 private:
  CUDEC_DETAIL_INLINE static result read_header(byte_reader& input) noexcept {
    std::uint64_t size = 0;
    const cause broken = read_leb128(input, size, 5);
    if (broken != cause::none) return failure(broken);
    if (size > UINT32_MAX) return failure(cause::invalid_varint);
    return size > max_decoded_bytes ? failure(cause::size_limit) : success(size);
  }
};

namespace detail {

template <>
struct scheduler_of<snappy, operation::decode> : scheduled_by<multi_block> {};

template <>
struct scheduler_of<snappy, operation::encode> : scheduled_by<ordered> {};

} // namespace detail
} // namespace cudec::inline CUDEC_DETAIL_ABI
