// SELECT SUM(price) WHERE price > 1100, on a FastLanes column that is never stored decoded.
#include <thrust/device_vector.h>

#include <cstddef>
#include <cstdint>
#include <cudec/cudec.hpp>
#include <exception>
#include <iostream>
#include <stdexcept>
#include <vector>

namespace {

namespace fastlanes = cudec::fastlanes;
using codec = cudec::serial<fastlanes::frame_of_reference<std::uint32_t>,
                            fastlanes::bitpacked<std::uint32_t>>;
using group = cudec::block<128>;

constexpr std::uint32_t threshold = 1100;

struct answer {
  unsigned long long sum;
  cudec::cause fault;
};

/// Each block takes a share of the column.
__global__ void filter_and_sum(codec column, cuda::std::span<const std::uint8_t> packed,
                               answer* total) {
  __shared__ cudec::storage_t<codec, group> storage;
  unsigned long long sum = 0;
  const cudec::result read =
      cudec::for_each(column, group{}, packed, {blockIdx.x, gridDim.x}, storage,
                      [&](std::size_t /*row*/, std::uint32_t price) {
                        if (price > threshold) sum += price;
                      });
  if (read.status != cudec::status::ok) total->fault = read.cause;
  atomicAdd(&total->sum, sum);
}

} // namespace

int main() try {
  std::vector<std::uint32_t> prices;
  unsigned long long expected = 0;
  for (std::uint32_t row = 0; row < 1'000'000; ++row) {
    prices.push_back(1000 + row * 7 % 200);
    if (prices.back() > threshold) expected += prices.back();
  }

  // On the host, `fit` finds the reference and the width. The same value then decodes.
  const cuda::std::span values{prices.data(), prices.size()};
  cudec::encode_storage_t<codec, cudec::thread> storage;
  const codec column = fastlanes::fit(codec{}, cudec::thread{}, values, storage);
  std::vector<std::uint8_t> bytes(column.stage<1>().packed_bytes());
  const cudec::result encoded = cudec::encode(column, cudec::thread{}, values,
                                              cuda::std::span{bytes.data(), bytes.size()}, storage);
  if (encoded.status != cudec::status::ok)
    throw std::runtime_error{cudec::to_string(encoded.cause)};

  const thrust::device_vector<std::uint8_t> packed = bytes;
  thrust::device_vector<answer> total(1);
  filter_and_sum<<<64, group::size>>>(column, {packed.data().get(), packed.size()},
                                      total.data().get());

  const answer found = total[0];
  if (found.fault != cudec::cause::none) throw std::runtime_error{cudec::to_string(found.fault)};
  std::cout << "the sum is " << found.sum << ", from " << column.stage<1>().width
            << " bits per row\n";
  return found.sum == expected ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
