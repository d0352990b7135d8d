// A codec as a user would write it, on the public API alone.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cudec/cudec.hpp>

namespace test {

/// Pairs of a count and a byte.
struct run_length {
  std::uint8_t bias = 0; ///< Added to every byte.

  template <class Group>
  struct storage {};

  template <cudec::thread_group Group>
  CUDEC_HOST_DEVICE cudec::result decode(Group group, cudec::const_byte_span input,
                                         cudec::byte_span output,
                                         storage<Group>& /*memory*/) const {
    std::size_t size = 0;
    for (cudec::byte_reader reader{input}; !reader.empty();) {
      std::uint8_t count = 0;
      std::uint8_t byte = 0;
      if (!reader.read(count) || !reader.read(byte)) return cudec::failure(cudec::cause::truncated);
      if (count > output.size() - size) return cudec::failure(cudec::cause::output_full);
      for (std::size_t i = group.rank(); i < count; i += Group::size) {
        output[size + i] = static_cast<std::uint8_t>(byte + bias);
      }
      size += count;
    }
    return cudec::success(size);
  }

  template <cudec::thread_group Group>
  CUDEC_HOST_DEVICE cudec::result decoded_size(Group /*group*/, cudec::const_byte_span input,
                                               storage<Group>& /*memory*/) const {
    std::size_t size = 0;
    for (std::size_t i = 0; i < input.size(); i += 2) size += input[i];
    return cudec::success(size);
  }
};

/// The same with an encoder, from a user who writes no parallel code.
struct serial_run_length {
  run_length pairs;

  template <class Group>
  using storage = run_length::storage<Group>;

  CUDEC_HOST_DEVICE cudec::result decode(cudec::thread group, cudec::const_byte_span input,
                                         cudec::byte_span output,
                                         storage<cudec::thread>& memory) const {
    return pairs.decode(group, input, output, memory);
  }

  CUDEC_HOST_DEVICE cudec::result decoded_size(cudec::thread group, cudec::const_byte_span input,
                                               storage<cudec::thread>& memory) const {
    return pairs.decoded_size(group, input, memory);
  }

  CUDEC_HOST_DEVICE cudec::result encode(cudec::thread /*group*/, cudec::const_byte_span input,
                                         cudec::byte_span output,
                                         storage<cudec::thread>& /*memory*/) const {
    std::size_t size = 0;
    for (std::size_t i = 0; i < input.size(); ++i) {
      if (i == 0 || input[i] != input[i - 1] || output[size - 2] == 255) {
        if (output.size() - size < 2) return cudec::failure(cudec::cause::output_full);
        output[size++] = 0;
        output[size++] = static_cast<std::uint8_t>(input[i] - pairs.bias);
      }
      ++output[size - 2];
    }
    return cudec::success(size);
  }

  CUDEC_HOST_DEVICE static constexpr std::size_t max_encoded_bytes(std::size_t size) {
    return size > SIZE_MAX / 2 ? SIZE_MAX : 2 * size;
  }
};

} // namespace test
