// GDeflate: Deflate64's symbols, with their bits dealt over 32 lanes.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/decoder.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/formats/gdeflate/page.hpp>
#include <cudec/detail/lz/output.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI {

/// One bare GDeflate page, as nvCOMP writes a chunk.
struct gdeflate {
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
};

} // namespace cudec::inline CUDEC_DETAIL_ABI
