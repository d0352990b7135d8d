// Decodes three LZ4 blocks in one call. One is damaged, and its neighbours still decode.
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>

#include <cstddef>
#include <cudec/cudec.hpp>
#include <exception>
#include <iostream>
#include <string>
#include <string_view>

#include "compress.hpp"

int main() try {
  constexpr std::size_t count = 3;
  constexpr std::size_t capacity = 64;
  const std::string blocks[count] = {
      compress("one fish, two fish, red fish, blue fish"),
      compress("a block that has lost its end").substr(0, 10),
      compress("to and fro and to and fro and to and fro"),
  };

  // The chunks, and the arrays that describe them, all live in device memory.
  thrust::device_vector<char> encoded[count];
  thrust::device_vector<char> decoded(count * capacity);
  thrust::device_vector<const void*> pointers;
  thrust::device_vector<std::size_t> sizes;
  for (std::size_t i = 0; i < count; ++i) {
    encoded[i].assign(blocks[i].begin(), blocks[i].end());
    pointers.push_back(encoded[i].data().get());
    sizes.push_back(blocks[i].size());
  }
  thrust::device_vector<cudec::result> results(count);

  cudaStream_t stream = nullptr;
  const cudec::batch_decoder<cudec::lz4_block> decoder;
  const cudec::status launched =
      decoder.decode(cudec::chunks(pointers.data().get(), sizes.data().get(), count),
                     cudec::equal_chunks(decoded.data().get(), decoded.size(), capacity),
                     results.data().get(), stream);
  if (launched != cudec::status::ok) {
    std::cerr << "the batch was not launched: " << cudec::to_string(launched) << '\n';
    return 1;
  }

  const thrust::host_vector<char> text = decoded;
  for (std::size_t i = 0; i < count; ++i) {
    const cudec::result outcome = results[i];
    if (outcome.status == cudec::status::ok) {
      std::cout << std::string_view{&text[i * capacity], outcome.bytes} << '\n';
    } else {
      std::cout << cudec::to_string(outcome.status) << ": " << cudec::to_string(outcome.cause)
                << '\n';
    }
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
