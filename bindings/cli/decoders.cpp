#include "decoders.hpp"

#include <c/byte_formats.hpp>

#include "gpu.hpp"

namespace tool {
namespace {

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
    check_host(batch_.decoded_sizes(view_of(from), results.data(), cudec::on_host));
    return results;
  }

  std::vector<cudec::result> decode(inputs from, outputs to) override {
    std::vector<cudec::result> results(from.size());
    check_host(
        batch_.decode(view_of(from), view_of(to), results.data(), {.exact = true}, cudec::on_host));
    return results;
  }

  [[nodiscard]] std::uint64_t memory_for(std::uint64_t encoded,
                                         std::uint64_t decoded) const override {
    return encoded + decoded;
  }

 private:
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
      dictionary_ = allocate_on_gpu(dictionary.size());
      dictionary_size_ = dictionary.size();
      stream_ = cudec::stream_decoder{
          with_dictionary<Codec>({static_cast<std::uint8_t*>(dictionary_.get()), dictionary_size_}),
          options_};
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

  [[nodiscard]] std::uint64_t memory_for(std::uint64_t encoded,
                                         std::uint64_t decoded) const override {
    using namespace cudec::detail::streaming;
    return input_slot_for(encoded) + slot_for(decoded) + wave::array_bytes +
           cudec::batch_decoder<Codec>{}.workspace_bytes({1, decoded, decoded});
  }

 private:
  cudec::stream_options options_;
  cudec::stream_decoder<Codec> stream_;
  device_buffer dictionary_{nullptr, cudaFree};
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

} // namespace tool
