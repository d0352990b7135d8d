// What HDF5's bitshuffle filter writes with LZ4. Numbers are big-endian:
//
//   64-bit decoded size | 32-bit block size | blocks, each a 32-bit size and LZ4 | the last
//   elements
//
// A block decodes to bit planes. The last is cut to a multiple of 8 elements, and the rest are
// stored.
#pragma once

#include <cudec/core/byte_reader.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/formats/shuffle/bit_planes.hpp>
#include <cudec/detail/framing/block_list.hpp>
#include <cudec/formats/lz4_block.hpp>
#include <cudec/integers/copy.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

class bit_shuffle_lz4_list : public framing::list_header {
 public:
  struct parameters {
    std::size_t width;
  };

  static constexpr bool declares_size = true;
  static constexpr bool shuffles = true;
  static constexpr std::size_t usual_blocks = 2;
  static constexpr std::size_t usual_block_bytes = 8 << 10;
  static constexpr std::uint32_t usual_codec = 1;

  template <template <class...> class List>
  using codecs = List<copy, lz4_block>;

  /// Of a stream whose blocks hold at least 128 bytes.
  [[nodiscard]] CUDEC_HOST_DEVICE static constexpr std::size_t max_encoded_bytes(
      std::size_t plain) noexcept {
    return saturating_add(lz4_block::max_encoded_bytes(plain), plain / 128 * 20 + 16);
  }

  CUDEC_DETAIL_INLINE bit_shuffle_lz4_list(const_byte_span input, parameters given) noexcept
      : rest_{input}, width_{static_cast<std::uint32_t>(given.width)} {
    fault = given.width == 0 || given.width > most_width ? cause::invalid_parameter : read_header();
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE bool empty() const noexcept { return left_ == 0; }

  CUDEC_DETAIL_INLINE cause read(framing::block& next) noexcept {
    const bool is_stored = left_ == stored_bytes_;
    next.bytes = is_stored ? left_ : min<std::uint64_t>(block_bytes_, left_ - stored_bytes_);
    std::uint32_t size = stored_bytes_;
    if ((!is_stored && !rest_.read_big_endian(size)) || !rest_.take(size, next.data))
      return cause::truncated;
    if (!is_stored) {
      next.codec = 1;
      next.run = {static_cast<std::uint32_t>(next.bytes), width_, true};
    }
    left_ -= next.bytes;
    return check_end();
  }

 private:
  /// So that a default block is within `max_decoded_bytes`.
  static constexpr std::size_t most_width = max_decoded_bytes / 128;

  [[nodiscard]] CUDEC_DETAIL_INLINE cause check_end() const noexcept {
    return empty() && !rest_.empty() ? cause::trailing_bytes : cause::none;
  }

  CUDEC_DETAIL_INLINE cause read_header() noexcept {
    if (!rest_.read_big_endian(left_) || !rest_.read_big_endian(block_bytes_))
      return cause::truncated;
    const std::uint32_t stated = block_bytes_ / width_;
    if (left_ % width_ != 0 || stated % 8 != 0) return cause::partial_element;
    block_bytes_ =
        width_ * (stated != 0 ? stated : static_cast<std::uint32_t>(default_bit_block(width_)));
    stored_bytes_ = static_cast<std::uint32_t>(left_ % (8 * width_));
    if (min<std::uint64_t>(block_bytes_, left_) > max_decoded_bytes) return cause::size_limit;
    bytes = left_;
    blocks = parts_of(left_ - stored_bytes_, block_bytes_) + (stored_bytes_ != 0 ? 1 : 0);
    return left_ / 255 > rest_.remaining() ? cause::truncated : check_end();
  }

  byte_reader rest_;
  std::uint32_t width_;
  std::uint32_t block_bytes_ = 0;
  std::uint32_t stored_bytes_ = 0;
  std::uint64_t left_ = 0;
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
