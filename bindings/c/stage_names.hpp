// Every stage that a description can name.
#pragma once

#include <cstdint>
#include <string_view>
#include <tuple>

#include "kernels.hpp"

namespace cudec::inline CUDEC_DETAIL_ABI::detail::c_api {

template <class Codec>
struct named {
  std::string_view name;
};

/// The first are in the order of `cudec_format`. Those of one name differ in their integers.
inline constexpr std::tuple stage_names{
    named<lz4_block>{"lz4-block"},
    named<lz4_frame>{"lz4-frame"},
    named<hadoop<lz4_block>>{"lz4-hadoop"},
    named<snappy>{"snappy-raw"},
    named<snappy_framed>{"snappy-framed"},
    named<snappy_xerial>{"snappy-xerial"},
    named<hadoop<snappy>>{"snappy-hadoop"},
    named<cudec::deflate>{"deflate"},
    named<zlib>{"zlib"},
    named<cudec::gzip>{"gzip"},
    named<cudec::gdeflate>{"gdeflate-page"},
    named<gdeflate_tiles>{"gdeflate-tiles"},
    named<cudec::zstd>{"zstd"},
    named<blosc>{"blosc"},
    named<lz4_java>{"lz4-java"},
    named<lz4_sized>{"lz4-sized"},
    named<lz4_parquet>{"lz4-parquet"},
    named<orc<cudec::deflate>>{"orc-deflate"},
    named<orc<snappy>>{"orc-snappy"},
    named<orc<lz4_block>>{"orc-lz4"},
    named<orc<cudec::zstd>>{"orc-zstd"},
    named<bit_shuffle_lz4<>>{"bitshuffle-lz4"},
    named<copy>{"copy"},
    named<byte_shuffle<>>{"shuffle"},
    named<bit_shuffle<>>{"bitshuffle"},
    named<cudec::fletcher32>{"fletcher32"},
    named<cudec::crc32c>{"crc32c"},
    named<vbyte>{"vbyte"},
    named<bp32>{"bp32"},
    named<delta<std::uint8_t>>{"delta"},
    named<delta<std::uint16_t>>{"delta"},
    named<delta<std::uint32_t>>{"delta"},
    named<delta<std::uint64_t>>{"delta"},
    named<zigzag<std::uint8_t>>{"zigzag"},
    named<zigzag<std::uint16_t>>{"zigzag"},
    named<zigzag<std::uint32_t>>{"zigzag"},
    named<zigzag<std::uint64_t>>{"zigzag"},
    named<leb128<std::uint8_t>>{"leb128"},
    named<leb128<std::uint16_t>>{"leb128"},
    named<leb128<std::uint32_t>>{"leb128"},
    named<leb128<std::uint64_t>>{"leb128"},
};

using stage_types = std::remove_const_t<decltype(stage_names)>;

/// `max_encoded_bytes` of the stage with that index, which no parameter changes.
template <class... Codecs>
CUDEC_HOST_DEVICE std::size_t bound_of(const std::tuple<named<Codecs>...>* /*types*/,
                                       std::size_t index, std::size_t bytes) noexcept {
  std::size_t bound = 0;
  static_cast<void>(
      ((index-- == 0 && (bound = cudec::max_encoded_bytes(Codecs{}, bytes), true)) || ...));
  return bound;
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::c_api
