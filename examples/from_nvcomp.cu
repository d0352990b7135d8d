// A round trip with the arrays that nvCOMP's batched API takes. Each step names the calls that it
// replaces; docs/guides/from-nvcomp.md has the whole map.
#include <thrust/device_vector.h>
#include <thrust/sequence.h>

#include <cstddef>
#include <cudec/cudec.hpp>
#include <exception>
#include <iostream>
#include <stdexcept>

namespace {

void check(cudec::status launched) {
  if (launched != cudec::status::ok) throw std::runtime_error{cudec::to_string(launched)};
}

template <class T>
T* raw(thrust::device_vector<T>& values) {
  return values.data().get();
}

/// A pointer to each of `count` equal parts of a buffer.
thrust::device_vector<void*> parts_of(thrust::device_vector<char>& buffer, std::size_t count) {
  thrust::device_vector<void*> pointers;
  for (std::size_t i = 0; i < count; ++i)
    pointers.push_back(raw(buffer) + buffer.size() / count * i);
  return pointers;
}

} // namespace

int main() try {
  constexpr std::size_t count = 100;
  constexpr std::size_t chunk_bytes = 65'536;
  cudaStream_t stream = nullptr;
  thrust::device_vector<char> plain(count * chunk_bytes);
  thrust::sequence(plain.begin(), plain.end());
  auto plain_ptrs = parts_of(plain, count);
  thrust::device_vector<std::size_t> plain_sizes(count, chunk_bytes);

  // CompressGetMaxOutputChunkSize and CompressGetTempSizeAsync
  const cudec::batch_encoder<cudec::zstd> encoder;
  const std::size_t capacity = encoder.max_encoded_bytes(chunk_bytes);
  thrust::device_vector<char> temp(encoder.workspace_bytes({count, chunk_bytes, plain.size()}));
  thrust::device_vector<char> encoded(count * capacity);
  auto encoded_ptrs = parts_of(encoded, count);
  thrust::device_vector<std::size_t> capacities(count, capacity);
  const auto outputs = cudec::chunks(raw(encoded_ptrs), raw(capacities), count);

  // CompressAsync. A result holds both the size and the status.
  thrust::device_vector<cudec::result> results(count);
  check(encoder.encode(cudec::chunks(raw(plain_ptrs), raw(plain_sizes), count), outputs,
                       raw(results), {.workspace = {raw(temp), temp.size()}}, stream));

  // Closes the gaps, for one write or one send.
  thrust::device_vector<char> packed(encoded.size());
  thrust::device_vector<std::size_t> offsets(count + 1);
  check(cudec::pack(outputs, raw(results), {raw(packed), packed.size()}, raw(offsets), stream));
  const auto inputs = cudec::offset_chunks(raw(packed), raw(offsets), count);

  // GetDecompressSizeAsync
  const cudec::batch_decoder<cudec::zstd> decoder;
  check(decoder.decoded_sizes(inputs, raw(results), stream));
  const cudec::result first = results.front();

  // DecompressAsync. With no workspace, the call allocates its own on the stream.
  thrust::device_vector<char> decoded(count * first.bytes);
  check(decoder.decode(inputs, cudec::equal_chunks(raw(decoded), decoded.size(), first.bytes),
                       raw(results), stream));

  if (decoded != plain) throw std::runtime_error{"the round trip changed the data"};
  std::cout << plain.size() << " bytes went into " << offsets.back() << ", and came back\n";
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
