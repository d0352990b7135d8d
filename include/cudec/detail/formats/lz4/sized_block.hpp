// An LZ4 block after its decoded size, which is 32-bit and little-endian.
#pragma once

#include <cudec/core/byte_reader.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/formats/lz4/block_writer.hpp>
#include <cudec/detail/framing/block_list.hpp>
#include <cudec/detail/matches/pieces.hpp>
#include <cudec/formats/lz4_block.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

/// The rule that an LZ4 block breaks by any bytes, if it is declared to decode to `size`.
CUDEC_DETAIL_INLINE cause check_declared(const_byte_span block, std::uint32_t size) noexcept {
  if (size > max_decoded_bytes) return cause::size_limit;
  if (block.empty()) return cause::truncated;
  return size / 255 > block.size() ? cause::size_mismatch : cause::none;
}

struct lz4_sized_list : framing::lone_block {
  static constexpr bool declares_size = true;

  template <template <class...> class List>
  using codecs = List<lz4_block>;

  [[nodiscard]] CUDEC_HOST_DEVICE static constexpr std::size_t max_encoded_bytes(
      std::size_t plain) noexcept {
    return saturating_add(lz4_block::max_encoded_bytes(plain), 4);
  }

  CUDEC_DETAIL_INLINE lz4_sized_list(const_byte_span input, parameters /*none*/) noexcept {
    byte_reader reader{input};
    std::uint32_t size = 0;
    fault = reader.read(size) ? check_declared(reader.rest(), size) : cause::truncated;
    hold({reader.rest(), 0, size});
  }
};

struct lz4_sized_writer : lz4_writer {
  template <class Group>
  CUDEC_DETAIL_INLINE static void open(Group group, const_byte_span input,
                                       matches::stream& out) noexcept {
    out.put(group, input.size(), 4);
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
