// Two stages of your own in a chain with the library's: a map of values, and a codec of bytes.
#include <thrust/device_vector.h>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cudec/cudec.hpp>
#include <exception>
#include <iostream>
#include <stdexcept>
#include <vector>

namespace {

/// Prices as whole cents. It fuses with the integer stages after it.
struct cents {
  using value_type = double;
  using encoded_type = std::int32_t;

  CUDEC_HOST_DEVICE static double decode_value(std::int32_t whole) { return whole / 100.0; }
  CUDEC_HOST_DEVICE static std::int32_t encode_value(double price) {
    return static_cast<std::int32_t>(std::lround(price * 100));
  }
};

/// A 32-bit size, then the bytes without the zeros at their end.
struct trimmed {
  template <class Group>
  struct storage {};

  template <cudec::thread_group Group>
  CUDEC_HOST_DEVICE static cudec::result decoded_size(Group /*group*/, cudec::const_byte_span input,
                                                      storage<Group>& /*memory*/) {
    std::uint32_t size = 0;
    if (!cudec::byte_reader{input}.read(size)) return cudec::failure(cudec::cause::truncated);
    return input.size() - 4 <= size ? cudec::success(size)
                                    : cudec::failure(cudec::cause::size_mismatch);
  }

  template <cudec::thread_group Group>
  CUDEC_HOST_DEVICE static cudec::result decode(Group group, cudec::const_byte_span input,
                                                cudec::byte_span output, storage<Group>& memory) {
    const cudec::result size = decoded_size(group, input, memory);
    if (size.bytes > output.size()) return cudec::failure(cudec::cause::output_full);
    for (std::size_t i = group.rank(); i < size.bytes; i += Group::size) {
      output[i] = 4 + i < input.size() ? input[4 + i] : 0;
    }
    return size;
  }

  /// This one is written for a single thread, so a group's first runs it.
  CUDEC_HOST_DEVICE static cudec::result encode(cudec::thread /*group*/,
                                                cudec::const_byte_span input,
                                                cudec::byte_span output,
                                                storage<cudec::thread>& /*memory*/) {
    if (input.size() > UINT32_MAX) return cudec::failure(cudec::cause::size_limit);
    std::size_t kept = input.size();
    while (kept > 0 && input[kept - 1] == 0) --kept;
    if (4 + kept > output.size()) return cudec::failure(cudec::cause::output_full);
    for (std::size_t i = 0; i < 4; ++i)
      output[i] = static_cast<std::uint8_t>(input.size() >> 8 * i);
    for (std::size_t i = 0; i < kept; ++i) output[4 + i] = input[i];
    return cudec::success(4 + kept);
  }

  CUDEC_HOST_DEVICE static constexpr std::size_t max_encoded_bytes(std::size_t bytes) {
    return bytes > UINT32_MAX ? SIZE_MAX : 4 + bytes;
  }
};

// Small steps have zeros in their high bytes, which the shuffle moves to the end.
using codec = cudec::serial<cents, cudec::delta<std::int32_t>, cudec::zigzag<std::int32_t>,
                            cudec::byte_shuffle<4>, trimmed>;

void check(cudec::status launched) {
  if (launched != cudec::status::ok) throw std::runtime_error{cudec::to_string(launched)};
}

} // namespace

int main() try {
  constexpr std::size_t count = 1000;
  constexpr std::size_t bytes = count * sizeof(double);
  std::vector<double> series(count);
  for (std::size_t i = 0; i < count; ++i) series[i] = static_cast<double>(1999 + i % 50) / 100;
  const thrust::device_vector<double> prices = series;

  const cudec::batch_encoder<codec> encoder;
  thrust::device_vector<std::uint8_t> stream(encoder.max_encoded_bytes(bytes));
  thrust::device_vector<cudec::result> results(1);
  check(encoder.encode(cudec::equal_chunks(prices.data().get(), bytes, bytes),
                       cudec::equal_chunks(stream.data().get(), stream.size(), stream.size()),
                       results.data().get(), cudaStream_t{}));
  const cudec::result encoded = results[0];
  check(encoded.status);

  thrust::device_vector<double> decoded(count);
  check(cudec::batch_decoder<codec>{}.decode(
      cudec::equal_chunks(stream.data().get(), encoded.bytes, encoded.bytes),
      cudec::equal_chunks(decoded.data().get(), bytes, bytes), results.data().get(),
      cudaStream_t{}));

  std::cout << count << " prices in " << encoded.bytes << " bytes\n";
  return decoded == prices ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
