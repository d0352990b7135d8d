// Sums the values in a range: fused with decoding, and after it with CUB.
#include <thrust/iterator/transform_iterator.h>

#include <cub/device/device_reduce.cuh>
#include <cub/warp/warp_reduce.cuh>

#include "integers/packed_array.cuh"

namespace bench {
namespace {

using codec = fastlanes::bitpacked<std::uint32_t>;
using total = unsigned long long;
constexpr unsigned warps_per_block = 4;

/// Keeps half of the values of a byte.
struct filter {
  __host__ __device__ total operator()(std::uint32_t value) const {
    return value >= 64 && value < 192 ? value : 0;
  }
};

__global__ void filter_and_sum(const __grid_constant__ codec array,
                               cuda::std::span<const std::uint32_t> packed, total* sum) {
  __shared__ cudec::storage_t<codec, cudec::warp> storage[warps_per_block];
  __shared__ cub::WarpReduce<total>::TempStorage reduction[warps_per_block];
  const unsigned warp = threadIdx.x / 32;
  const cudec::share mine{blockIdx.x * warps_per_block + warp, gridDim.x * warps_per_block};
  total own = 0;
  const cudec::result read =
      cudec::for_each(array, cudec::warp{}, packed, mine, storage[warp],
                      [&](std::size_t /*index*/, std::uint32_t value) { own += filter{}(value); });
  own = cub::WarpReduce<total>{reduction[warp]}.Sum(own);
  if (read.status == cudec::status::ok && threadIdx.x % 32 == 0) atomicAdd(sum, own);
}

} // namespace

table measure_filter(harness& bench) {
  constexpr std::size_t count = output_bytes / 4;
  const packed_array<std::uint32_t> array{count, 8, false};
  array.unpack(bench.expected<std::uint32_t>());
  const double decoding = bench.time_decoding(array.codec, array.input());

  device_array<total> sums(2);
  const auto kept = thrust::make_transform_iterator(bench.output<std::uint32_t>(), filter{});
  std::size_t scratch_bytes = 0;
  check(cub::DeviceReduce::Sum(nullptr, scratch_bytes, kept, raw(sums), int{count}));
  device_array<char> scratch(scratch_bytes);
  const double filtering = median_seconds(bench.runs, [&] {
    check(cub::DeviceReduce::Sum(raw(scratch), scratch_bytes, kept, raw(sums), int{count}));
  });

  const double fused = median_seconds(bench.runs, [&] {
    check(cudaMemsetAsync(raw(sums) + 1, 0, sizeof(total)));
    filter_and_sum<<<4096, 32 * warps_per_block>>>(
        array.codec, {raw(array.packed), array.packed.size()}, raw(sums) + 1);
    check(cudaGetLastError());
  });
  if (total{sums[0]} != total{sums[1]}) throw std::runtime_error{"the fused sum is wrong"};

  const double apart = decoding + filtering;
  return {"FastLanes",
          "filter and sum",
          1,
          {"fused", "then_CUB", "times"},
          {{"u32 in 8",
            {gigabytes_per_second(output_bytes, fused), gigabytes_per_second(output_bytes, apart),
             apart / fused}}}};
}

} // namespace bench
