// A page of Parquet's old codec `LZ4`: Hadoop's framing, or a bare block.
//
// The first byte tells them apart. A bare block that is not empty begins with literals, so it is 16
// or more. In Hadoop's framing it is the top of a size, and so less, unless that is 256 MiB.
#pragma once

#include <cudec/core/byte_reader.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/formats/lz4/sized_block.hpp>
#include <cudec/detail/framing/block_list.hpp>
#include <cudec/formats/hadoop.hpp>
#include <cudec/formats/lz4_block.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

struct lz4_parquet_list : framing::lone_block {
  template <template <class...> class List>
  using codecs = List<lz4_block, hadoop<lz4_block>>;

  [[nodiscard]] CUDEC_HOST_DEVICE static constexpr std::size_t max_encoded_bytes(
      std::size_t plain) noexcept {
    return hadoop_engine<lz4_block>::max_encoded_bytes(plain);
  }

  CUDEC_DETAIL_INLINE lz4_parquet_list(const_byte_span input, parameters /*none*/) noexcept {
    byte_reader reader{input};
    std::uint32_t size = 0;
    std::uint32_t block_bytes = 0;
    const bool has_one_block =
        reader.read_big_endian(size) && reader.read_big_endian(block_bytes) &&
        block_bytes == reader.remaining() && check_declared(reader.rest(), size) == cause::none;
    if (has_one_block) {
      hold({reader.rest(), 0, size}); // as most pages are, which then go as bare blocks do
    } else {
      hold({input, input.size() > 1 && input.front() < 16 ? 1U : 0U});
    }
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
