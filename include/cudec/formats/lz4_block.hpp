// The LZ4 block format.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/decoder.hpp>
#include <cudec/core/encoder.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/base/scheduling.hpp>
#include <cudec/detail/formats/lz4/block_grammar.hpp>
#include <cudec/detail/formats/lz4/block_writer.hpp>
#include <cudec/detail/lz/engine.hpp>
#include <cudec/detail/matches/encoding.hpp>
#include <cudec/detail/slicing/token_wrapper.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI {

/// One bare LZ4 block, as `LZ4_compress_default` writes it and Parquet's `LZ4_RAW` stores it.
struct lz4_block {
  /// The bytes that the encoder saw before the block, if any; only the last 65,535 matter. They
  /// must be readable where the codec runs, and must not overlap the output.
  const_byte_span dictionary = {};

  /// How hard encoding looks for matches: up to `max_level`.
  int level = 0;

  /// Whether encoding takes matches from the `dictionary`, which decoding then needs.
  bool use_dictionary = false;

  template <class Group>
  using storage = detail::lz::storage<Group>;

  /// As `LZ4_compressBound`.
  [[nodiscard]] CUDEC_HOST_DEVICE static constexpr std::size_t max_encoded_bytes(
      std::size_t bytes) noexcept {
    return detail::saturating_add(bytes, bytes / 255 + 16);
  }

  template <thread_group Group>
  CUDEC_DETAIL_INLINE result decode(Group group, const_byte_span input, byte_span output,
                                    storage<Group>& memory) const noexcept {
    return detail::lz::decode<detail::lz4_grammar>(group, input, dictionary, output, memory);
  }

  /// A block does not record its size, so this walks all tokens, and checks them as `decode` does.
  template <thread_group Group>
  CUDEC_DETAIL_INLINE result decoded_size(Group group, const_byte_span input,
                                          storage<Group>& memory) const noexcept {
    return detail::lz::decoded_size<detail::lz4_grammar>(group, input, dictionary, memory);
  }

  using writer_type = detail::lz4_writer;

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

template <>
struct scheduler_of<lz4_block, operation::decode>
    : scheduled_by<sliced<slicing::token_wrapper<lz4_grammar>, multi_block>> {};

template <>
struct scheduler_of<lz4_block, operation::size>
    : scheduled_by<sliced<slicing::token_wrapper<lz4_grammar>, single_group<>>> {};

template <>
struct scheduler_of<lz4_block, operation::encode> : scheduled_by<ordered> {};

} // namespace detail
} // namespace cudec::inline CUDEC_DETAIL_ABI
