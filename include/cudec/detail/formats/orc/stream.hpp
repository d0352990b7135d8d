// A stream of ORC's: blocks that each follow a 24-bit little-endian header. That is twice the
// block's size, plus 1 if it is stored. Nothing declares a decoded size.
#pragma once

#include <cudec/core/byte_reader.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/codec.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/framing/block_list.hpp>
#include <cudec/detail/framing/writer.hpp>
#include <cudec/integers/copy.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

template <class Codec, bool MeasuresSlowly = false>
class orc_list : public framing::list_header {
 public:
  static constexpr bool sizes_blocks = false;
  static constexpr bool measures_slowly = MeasuresSlowly;
  static constexpr std::size_t usual_block_bytes = 64 << 10;
  static constexpr std::uint32_t usual_codec = 1;

  template <template <class...> class List>
  using codecs = List<copy, Codec>;

  /// Of a stream whose blocks hold at least 1 KiB. One that does not shrink is stored.
  [[nodiscard]] CUDEC_HOST_DEVICE static constexpr std::size_t max_encoded_bytes(
      std::size_t plain) noexcept {
    return saturating_add(plain, plain / 1024 * 3 + 3);
  }

  CUDEC_DETAIL_INLINE orc_list(const_byte_span input, parameters /*none*/) noexcept
      : rest_{input} {}

  [[nodiscard]] CUDEC_DETAIL_INLINE bool empty() const noexcept { return rest_.empty(); }

  CUDEC_DETAIL_INLINE cause read(framing::block& next) noexcept {
    std::uint16_t low = 0;
    std::uint8_t high = 0;
    if (!rest_.read(low) || !rest_.read(high) || !rest_.take(high * 32'768U + low / 2U, next.data))
      return cause::truncated;
    if (low % 2 != 0) {
      next.bytes = next.data.size();
      return cause::none;
    }
    next.codec = 1;
    return next.data.empty() ? cause::truncated : cause::none;
  }

 private:
  byte_reader rest_;
};

struct orc_layout : framing::bare_layout {
  static constexpr std::uint32_t header_bytes = 3;
  static constexpr bool stores = true;

  CUDEC_DETAIL_INLINE static void write_header(std::uint8_t* to,
                                               framing::written_block block) noexcept {
    store_number(to, 2 * block.size + (block.is_stored ? 1 : 0), header_bytes);
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
