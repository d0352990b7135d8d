// GDeflate: Deflate64's symbols, with their bits dealt over 32 lanes.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/decoder.hpp>
#include <cudec/core/encoder.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/base/scheduling.hpp>
#include <cudec/detail/formats/gdeflate/page.hpp>
#include <cudec/detail/formats/gdeflate/page_writer.hpp>
#include <cudec/detail/lz/output.hpp>
#include <cudec/detail/matches/encoding.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI {

/// One bare GDeflate page, as nvCOMP writes a chunk.
struct gdeflate {
  /// How hard encoding looks for matches: up to `max_level`, or `entropy_only`.
  int level = 0;

  template <class Group>
  using storage = detail::gdeflate::page_storage<Group>;

  [[nodiscard]] CUDEC_HOST_DEVICE static constexpr std::size_t max_encoded_bytes(
      std::size_t bytes) noexcept {
    return detail::gdeflate::max_page_bytes(bytes);
  }

  template <thread_group Group>
  CUDEC_DETAIL_INLINE result decode(Group group, const_byte_span input, byte_span output,
                                    storage<Group>& memory) const noexcept {
    return detail::gdeflate::decode_page<true>(group, input, detail::lz::output::into(output, {}),
                                               memory);
  }

  /// A page does not record its size, so this reads all tokens, and checks them as `decode` does.
  template <thread_group Group>
  CUDEC_DETAIL_INLINE result decoded_size(Group group, const_byte_span input,
                                          storage<Group>& memory) const noexcept {
    return detail::gdeflate::decode_page<false>(group, input, detail::lz::output::nowhere({}),
                                                memory);
  }

  using writer_type = detail::gdeflate::page_writer;

  template <class Group>
  using encode_storage = detail::matches::encode_storage<writer_type, Group>;

  [[nodiscard]] CUDEC_HOST_DEVICE constexpr writer_type writer() const noexcept {
    return {detail::matches::settings::of(*this)};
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

} // namespace cudec::inline CUDEC_DETAIL_ABI

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

template <>
struct scheduler_of<cudec::gdeflate, operation::encode> : scheduled_by<ordered> {};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
