// Each format's calls, from nvCOMP's own headers, and the order in which cuDF makes them.
#pragma once

#include <nvcomp.h>
#include <nvcomp/deflate.h>
#include <nvcomp/gdeflate.h>
#include <nvcomp/gzip.h>
#include <nvcomp/lz4.h>
#include <nvcomp/snappy.h>
#include <nvcomp/zstd.h>

#include <algorithm>
#include <numeric>
#include <tuple>

#include "formats/deflate.hpp"
#include "formats/gdeflate.hpp"
#include "formats/lz4.hpp"
#include "formats/snappy.hpp"
#include "formats/zstd.hpp"
#include "memory.hpp"

namespace test {

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names
#define CUDEC_NVCOMP_FORMAT(type, Name, reference)                                               \
  struct type : reference {                                                                      \
    static constexpr const char* name = #Name;                                                   \
    nvcompBatched##Name##CompressOpts_t compressing = nvcompBatched##Name##CompressDefaultOpts;  \
    nvcompBatched##Name##DecompressOpts_t decompressing =                                        \
        nvcompBatched##Name##DecompressDefaultOpts;                                              \
    static constexpr auto compress_alignments =                                                  \
        nvcompBatched##Name##CompressGetRequiredAlignments;                                      \
    static constexpr auto compress_bound = nvcompBatched##Name##CompressGetMaxOutputChunkSize;   \
    static constexpr auto compress_temp = nvcompBatched##Name##CompressGetTempSizeAsync;         \
    static constexpr auto compress_temp_sync = nvcompBatched##Name##CompressGetTempSizeSync;     \
    static constexpr auto compress = nvcompBatched##Name##CompressAsync;                         \
    static constexpr auto decompress_alignments =                                                \
        nvcompBatched##Name##DecompressGetRequiredAlignments;                                    \
    static constexpr auto decompress_temp = nvcompBatched##Name##DecompressGetTempSizeAsync;     \
    static constexpr auto decompress_temp_sync = nvcompBatched##Name##DecompressGetTempSizeSync; \
    static constexpr auto decompressed_sizes = nvcompBatched##Name##GetDecompressSizeAsync;      \
    static constexpr auto decompress = nvcompBatched##Name##DecompressAsync;                     \
  }
// NOLINTEND(bugprone-macro-parentheses)

CUDEC_NVCOMP_FORMAT(lz4_calls, LZ4, lz4_format);
CUDEC_NVCOMP_FORMAT(snappy_calls, Snappy, snappy_format);
CUDEC_NVCOMP_FORMAT(zstd_calls, Zstd, zstd_format);
CUDEC_NVCOMP_FORMAT(deflate_calls, Deflate, deflate_format);
CUDEC_NVCOMP_FORMAT(gzip_calls, Gzip, gzip_format);
CUDEC_NVCOMP_FORMAT(gdeflate_calls, Gdeflate, gdeflate_format);

using all_calls =
    std::tuple<lz4_calls, snappy_calls, zstd_calls, deflate_calls, gzip_calls, gdeflate_calls>;

using size_list = std::vector<std::size_t>;
using status_list = std::vector<nvcompStatus_t>;

inline size_list sizes_of(const std::vector<bytes>& list) {
  size_list sizes(list.size());
  std::ranges::transform(list, sizes.begin(), &bytes::size);
  return sizes;
}

inline std::size_t sum(const size_list& sizes) { return std::reduce(sizes.begin(), sizes.end()); }

inline std::vector<bytes> room_for(const size_list& sizes) { return {sizes.begin(), sizes.end()}; }

struct outputs {
  std::vector<bytes> chunks;
  status_list statuses;

  [[nodiscard]] const std::vector<bytes>& require_success() const {
    REQUIRE(statuses == status_list(statuses.size(), nvcompSuccess));
    return chunks;
  }
};

/// Each output has the bound of its own input, as in cuDF's Parquet writer.
template <class Calls>
outputs compress(const Calls& calls, const std::vector<bytes>& plain, space where = space::device) {
  const size_list sizes = sizes_of(plain);
  const std::size_t largest = std::ranges::max(sizes);
  nvcompAlignmentRequirements_t needed{};
  REQUIRE(Calls::compress_alignments(calls.compressing, &needed) == nvcompSuccess);
  size_list bounds = sizes;
  for (std::size_t& each : bounds)
    REQUIRE(Calls::compress_bound(each, calls.compressing, &each) == nvcompSuccess);
  const chunks from{plain, needed.input, where};
  const chunks to{room_for(bounds), needed.output, where};
  std::size_t temp_bytes = 0;
  REQUIRE(Calls::compress_temp(sizes.size(), largest, calls.compressing, &temp_bytes, sum(sizes)) ==
          nvcompSuccess);
  const array<std::uint8_t> temp{bytes(temp_bytes)};
  const array<std::size_t> written{size_list(sizes.size(), SIZE_MAX), where};
  const array<nvcompStatus_t> statuses{status_list(sizes.size(), nvcompErrorInternal), where};
  REQUIRE(Calls::compress(from.pointers.data(), from.sizes.data(), largest, sizes.size(),
                          temp.data(), temp_bytes, to.pointers.data(), written.data(),
                          calls.compressing, statuses.data(), stream()) == nvcompSuccess);
  return {to.read(written.read()), statuses.read()};
}

/// Only for Zstandard does cuDF let the library look at the chunks to size its temporary buffer.
template <class Calls>
outputs decompress(const Calls& calls, const std::vector<bytes>& streams,
                   const size_list& capacities, space where = space::device) {
  const std::size_t count = streams.size();
  const std::size_t largest = std::ranges::max(capacities);
  nvcompAlignmentRequirements_t needed{};
  REQUIRE(Calls::decompress_alignments(calls.decompressing, &needed) == nvcompSuccess);
  const chunks from{streams, needed.input, where};
  const chunks to{room_for(capacities), needed.output, where};
  std::size_t temp_bytes = 0;
  if constexpr (std::is_same_v<Calls, zstd_calls>) {
    const array<nvcompStatus_t> parsed{status_list(count, nvcompErrorInternal), where};
    REQUIRE(Calls::decompress_temp_sync(from.pointers.data(), from.sizes.data(), count, largest,
                                        &temp_bytes, sum(capacities), calls.decompressing,
                                        parsed.data(), stream()) == nvcompSuccess);
    REQUIRE(parsed.read() == status_list(count, nvcompSuccess));
  } else {
    REQUIRE(Calls::decompress_temp(count, largest, calls.decompressing, &temp_bytes,
                                   sum(capacities)) == nvcompSuccess);
  }
  const array<std::uint8_t> temp{bytes(temp_bytes)};
  const array<std::size_t> written{size_list(count, SIZE_MAX), where};
  const array<nvcompStatus_t> statuses{status_list(count, nvcompErrorInternal), where};
  REQUIRE(Calls::decompress(from.pointers.data(), from.sizes.data(), to.sizes.data(),
                            written.data(), count, temp.data(), temp_bytes, to.pointers.data(),
                            calls.decompressing, statuses.data(), stream()) == nvcompSuccess);
  return {to.read(written.read()), statuses.read()};
}

} // namespace test
