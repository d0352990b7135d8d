// A codec of the C library's, which does all the tool's decoding and encoding.
#pragma once

#include <cudec.h>

#include <cstdint>
#include <cudec/core/bytes.hpp>
#include <cudec/core/result.hpp>
#include <memory>
#include <new>
#include <stdexcept>
#include <string>

#include "error.hpp"

namespace tool {

class codec {
 public:
  /// Throws `std::invalid_argument` for a bad description. Frames that it writes have checksums,
  /// and take matches from any dictionary.
  explicit codec(const std::string& description, cudec::const_byte_span dictionary = {},
                 int level = 0) {
    const cudec_codec_options options{sizeof(options), dictionary.data(), dictionary.size(),
                                      CUDEC_WRITE_CHECKSUM | CUDEC_USE_DICTIONARY, level};
    cudec_codec* made = nullptr;
    const cudec_status outcome = cudec_codec_create(description.c_str(), &options, &made);
    if (outcome == CUDEC_ERR_OUT_OF_MEMORY) throw std::bad_alloc{};
    if (outcome != CUDEC_OK) throw std::invalid_argument{cudec_last_error()};
    handle_.reset(made);
  }

  [[nodiscard]] const cudec_codec* get() const { return handle_.get(); }
  [[nodiscard]] bool encodes() const { return (cudec_codec_abilities(get()) & CUDEC_ENCODES) != 0; }
  [[nodiscard]] bool takes_dictionary() const {
    return (cudec_codec_abilities(get()) & CUDEC_TAKES_DICTIONARY) != 0;
  }

 private:
  std::unique_ptr<cudec_codec, void (*)(cudec_codec*)> handle_{nullptr, cudec_codec_destroy};
};

/// With valid arguments, a call on the host can only run out of memory.
inline void check_host(cudec_status ran) {
  if (ran != CUDEC_OK) throw std::bad_alloc{};
}

inline void check_gpu(cudec_status ran) {
  if (ran != CUDEC_OK) throw gpu_failure{cudec_last_error()};
}

/// A failure with no cause is a stage of a chain that found no memory on the host.
inline cudec::result result_of(const cudec_result& done) {
  if (done.status == CUDEC_OK) return cudec::success(done.bytes);
  if (done.cause == 0) throw std::bad_alloc{};
  return cudec::failure(static_cast<cudec::cause>(done.cause));
}

} // namespace tool
