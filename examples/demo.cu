// Compresses files with liblz4, decodes them as one batch, verifies the bytes and prints the speed.
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstdio>
#include <cudec/cudec.hpp>
#include <exception>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "compress.hpp"

namespace {

constexpr std::size_t chunk_bytes = std::size_t{64} << 10;

std::string read_files(std::span<char*> paths) {
  std::string data;
  for (const std::string path : paths) {
    std::ifstream file{path, std::ios::binary};
    if (!file || std::filesystem::is_directory(path))
      throw std::runtime_error{"cannot read " + path};
    data.append(std::istreambuf_iterator<char>{file}, {});
  }
  if (data.empty()) throw std::runtime_error{"there are no bytes to compress"};
  return data;
}

/// Chunks laid end to end, as in Arrow.
struct column {
  std::vector<char> data;
  std::vector<std::size_t> offsets{0};

  void append(std::string_view chunk) {
    data.insert(data.end(), chunk.begin(), chunk.end());
    offsets.push_back(data.size());
  }
};

/// Decodes with all arrays in a `Vector`, and returns the least seconds of a few runs.
template <template <class...> class Vector, class Where>
double time_decoding(const column& encoded, const column& plain, Where where) {
  const auto raw = [](auto& vector) { return thrust::raw_pointer_cast(vector.data()); };
  const std::size_t count = plain.offsets.size() - 1;
  const Vector<char> input = encoded.data;
  const Vector<std::size_t> input_offsets = encoded.offsets;
  const Vector<std::size_t> output_offsets = plain.offsets;
  Vector<char> output(plain.data.size());
  Vector<cudec::result> results(count);

  const cudec::batch_decoder<cudec::lz4_block> decoder;
  double best = HUGE_VAL;
  for (int run = 0; run < 3; ++run) {
    const auto start = std::chrono::steady_clock::now();
    const cudec::status launched =
        decoder.decode(cudec::offset_chunks(raw(input), raw(input_offsets), count),
                       cudec::offset_chunks(raw(output), raw(output_offsets), count), raw(results),
                       {.exact = true}, where);
    if (launched != cudec::status::ok) throw std::runtime_error{cudec::to_string(launched)};
    if constexpr (std::is_same_v<Where, cudaStream_t>) {
      if (cudaStreamSynchronize(where) != cudaSuccess) throw std::runtime_error{"the GPU failed"};
    }
    best = std::min(
        best, std::chrono::duration<double>{std::chrono::steady_clock::now() - start}.count());
  }

  for (const cudec::result& outcome : thrust::host_vector<cudec::result>{results}) {
    if (outcome.status != cudec::status::ok)
      throw std::runtime_error{cudec::to_string(outcome.cause)};
  }
  if (output != Vector<char>(plain.data)) throw std::runtime_error{"the decoded bytes are wrong"};
  return best;
}

__global__ void probe() {}

/// Why this program cannot use the first GPU, or else nothing.
std::string obstacle(cudaDeviceProp& gpu) {
  cudaError_t error = cudaGetDeviceProperties(&gpu, 0);
  [[maybe_unused]] const bool is_found = error == cudaSuccess;
  cudaFuncAttributes loaded{};
  if (is_found) error = cudaFuncGetAttributes(&loaded, reinterpret_cast<const void*>(probe));
#ifdef CUDART_VERSION
  const auto version = [](int major, int minor) {
    return std::to_string(major) + '.' + std::to_string(minor);
  };
  int driver = 0;
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) return "No GPU driver was found";
  if (is_found && gpu.major * 10 + gpu.minor < 75) {
    return std::string{gpu.name} + " has compute capability " + version(gpu.major, gpu.minor) +
           ", and cudec needs 7.5";
  }
  if (error == cudaErrorInsufficientDriver || error == cudaErrorUnsupportedPtxVersion) {
    return "The driver is for CUDA " + version(driver / 1000, driver % 1000 / 10) +
           ", which is too old for the toolkit's " +
           version(CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10);
  }
#endif
  return error == cudaSuccess ? ""
                              : std::string{"No usable GPU ("} + cudaGetErrorString(error) + ")";
}

void run(const std::string& data) {
  cudaDeviceProp gpu{};
  const std::string reason = obstacle(gpu);
  const bool has_gpu = reason.empty();
  if (!has_gpu) std::printf("%s: using cudec::on_host.\n", reason.c_str());

  column plain;
  column encoded;
  // One small file cannot fill a GPU, or last long enough to time.
  const std::size_t enough_bytes = std::size_t{has_gpu ? 512U : 32U} << 20;
  constexpr std::size_t enough_chunks = 1 << 20;
  std::size_t copies = 0;
  for (; plain.data.size() < enough_bytes && plain.offsets.size() <= enough_chunks; ++copies) {
    for (std::size_t at = 0; at < data.size(); at += chunk_bytes) {
      const std::string chunk = data.substr(at, chunk_bytes);
      plain.append(chunk);
      encoded.append(compress(chunk));
    }
  }
  std::printf(
      "liblz4 compressed %zu bytes to %zu. The batch holds that %zu times, in %zu chunks.\n",
      data.size(), encoded.data.size() / copies, copies, plain.offsets.size() - 1);

  const double seconds = has_gpu
                             ? time_decoding<thrust::device_vector>(encoded, plain, cudaStream_t{})
                             : time_decoding<std::vector>(encoded, plain, cudec::on_host);
  std::printf("Decoded and verified on %s: %.2f GB/s\n", has_gpu ? gpu.name : "one CPU thread",
              static_cast<double>(plain.data.size()) / seconds / 1e9);
}

} // namespace

int main(int argc, char** argv) try {
  run(read_files({argv + 1, argv + argc}));
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "cudec_demo: %s\n", error.what());
  return 1;
}
