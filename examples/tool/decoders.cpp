#include "decoders.hpp"

#include <cuda_runtime_api.h>

#include <cudec/c_api/byte_formats.hpp>
#include <string>

#include "error.hpp"

namespace tool {
namespace {

void check_gpu(cudaError_t error) {
  if (error != cudaSuccess) throw gpu_failure{cudaGetErrorString(error)};
}

void check_gpu(cudec::status ran) {
  if (ran == cudec::status::ok) return;
  check_gpu(cudaGetLastError());
  throw gpu_failure{cudec::to_string(ran)};
}

template <class Codec>
Codec with_dictionary([[maybe_unused]] cudec::const_byte_span dictionary) {
  if constexpr (requires { Codec{}.dictionary; }) {
    return {.dictionary = dictionary};
  } else {
    return {};
  }
}

template <class Spans>
auto view_of(Spans spans) {
  return cudec::chunks(spans.data(), spans.size());
}

template <class Codec>
class on_host final : public decoder {
 public:
  void use_dictionary(cudec::const_byte_span dictionary) override {
    batch_ = cudec::batch_decoder{with_dictionary<Codec>(dictionary)};
  }

  std::vector<cudec::result> sizes(inputs from) override {
    std::vector<cudec::result> results(from.size());
    check_memory(batch_.decoded_sizes(view_of(from), results.data(), cudec::on_host));
    return results;
  }

  std::vector<cudec::result> decode(inputs from, outputs to) override {
    std::vector<cudec::result> results(from.size());
    check_memory(
        batch_.decode(view_of(from), view_of(to), results.data(), {.exact = true}, cudec::on_host));
    return results;
  }

 private:
  /// With valid arguments, nothing else can fail.
  static void check_memory(cudec::status ran) {
    if (ran != cudec::status::ok) throw std::bad_alloc{};
  }

  cudec::batch_decoder<Codec> batch_;
};

template <class Codec>
class on_gpu final : public decoder {
 public:
  explicit on_gpu(std::size_t memory)
      : options_{.memory_budget = memory, .exact = true}, stream_{{}, options_} {}

  /// One of the same size takes the last one's place, so the decoder keeps its buffers.
  void use_dictionary(cudec::const_byte_span dictionary) override {
    if (dictionary.size() != dictionary_size_) {
      void* memory = nullptr;
      check_gpu(cudaMalloc(&memory, dictionary.size()));
      dictionary_.reset(memory);
      dictionary_size_ = dictionary.size();
      stream_ = cudec::stream_decoder{
          with_dictionary<Codec>({static_cast<std::uint8_t*>(memory), dictionary_size_}), options_};
    }
    if (dictionary.empty()) return;
    check_gpu(
        cudaMemcpy(dictionary_.get(), dictionary.data(), dictionary_size_, cudaMemcpyHostToDevice));
  }

  std::vector<cudec::result> sizes(inputs from) override {
    std::vector<cudec::result> results(from.size());
    check_gpu(stream_.decoded_sizes(view_of(from), results.data()));
    return results;
  }

  std::vector<cudec::result> decode(inputs from, outputs to) override {
    std::vector<cudec::result> results(from.size());
    check_gpu(
        stream_.decode(view_of(from), view_of(to), results.data(), cudec::memory_space::host));
    return results;
  }

 private:
  cudec::stream_options options_;
  cudec::stream_decoder<Codec> stream_;
  std::unique_ptr<void, cudaError_t (*)(void*)> dictionary_{nullptr, cudaFree};
  std::size_t dictionary_size_ = 0;
};

template <template <class> class Decoder, class... Arguments>
std::unique_ptr<decoder> make(cudec_format format, Arguments... arguments) {
  std::unique_ptr<decoder> made;
  cudec::detail::with_format(format, {}, [&]<class Codec>(Codec /*codec*/) {
    made = std::make_unique<Decoder<Codec>>(arguments...);
    return cudec::status::ok;
  });
  return made;
}

} // namespace

bool takes_dictionary(cudec_format format) {
  const std::uint8_t byte = 0;
  const auto accept = [](auto /*codec*/) { return cudec::status::ok; };
  return cudec::detail::with_format(format, {.dictionary = {&byte, 1}}, accept) ==
         cudec::status::ok;
}

std::unique_ptr<decoder> host_decoder(cudec_format format) { return make<on_host>(format); }

std::unique_ptr<decoder> gpu_decoder(cudec_format format, std::size_t memory) {
  return make<on_gpu>(format, memory);
}

std::size_t free_gpu_memory() {
  int devices = 0;
  if (const cudaError_t error = cudaGetDeviceCount(&devices); error != cudaSuccess) {
    throw gpu_failure{std::string{"no GPU was found ("} + cudaGetErrorString(error) + ")"};
  }
  std::size_t free = 0;
  std::size_t total = 0;
  check_gpu(cudaMemGetInfo(&free, &total));
  return free - free / 8;
}

} // namespace tool
