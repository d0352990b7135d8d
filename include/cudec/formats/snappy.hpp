// The raw Snappy format.
#pragma once

#include <cudec/core/byte_reader.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/decoder.hpp>
#include <cudec/core/encoder.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/base/scheduling.hpp>
#include <cudec/detail/formats/snappy/grammar.hpp>
#include <cudec/detail/formats/snappy/writer.hpp>
#include <cudec/detail/lz/engine.hpp>
#include <cudec/detail/matches/encoding.hpp>
#include <cudec/detail/slicing/token_wrapper.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI {

/// One raw Snappy stream, as `snappy::RawCompress` writes it and Parquet and ORC store it.
struct snappy {
  static constexpr bool declares_size = true;

  /// How hard encoding looks for matches: up to `max_level`.
  int level = 0;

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
    const result declared = detail::snappy_grammar::read_header(reader);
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
    return detail::snappy_grammar::read_header(reader);
  }

  using writer_type = detail::snappy_writer;

  template <class Group>
  using encode_storage = detail::matches::encode_storage<writer_type, Group>;

  [[nodiscard]] CUDEC_HOST_DEVICE constexpr writer_type writer() const noexcept {
    return {{detail::matches::settings::of(*this)}};
  }

  [[nodiscard]] CUDEC_HOST_DEVICE constexpr std::size_t encode_scratch_bytes(
      std::size_t bytes) const noexcept {
    return detail::matches::scratch_bytes(writer(), bytes);
  }

  template <thread_group Group>
  CUDEC_DETAIL_INLINE result encode(Group group, const_byte_span input, byte_span output,
                                    encode_storage<Group>& memory,
                                    byte_span scratch = {}) const noexcept {
    return detail::matches::encode(writer(), group, input, output, memory, scratch);
  }
};

namespace detail {

struct snappy_wrapper : slicing::token_wrapper<snappy_grammar> {
  CUDEC_DETAIL_INLINE static bool open(const snappy& /*codec*/,
                                       slicing::task<slicer>& job) noexcept {
    byte_reader reader{job.input};
    const result declared = snappy_grammar::read_header(reader);
    if (declared.status != status::ok || declared.bytes > job.capacity) return false;
    job.input = reader.rest();
    job.capacity = declared.bytes;
    return open_tokens(job);
  }

  template <class Team>
  CUDEC_DETAIL_INLINE static bool close(const snappy& /*codec*/, Team /*team*/,
                                        const slicing::task<slicer>& job) noexcept {
    return job.produced == job.capacity;
  }
};

template <>
struct scheduler_of<snappy, operation::decode> : scheduled_by<sliced<snappy_wrapper, multi_block>> {
};

template <>
struct scheduler_of<snappy, operation::encode> : scheduled_by<ordered> {};

} // namespace detail
} // namespace cudec::inline CUDEC_DETAIL_ABI
