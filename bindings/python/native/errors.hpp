// Failures that become Python's exceptions. A `std::invalid_argument` becomes a `ValueError`.
#pragma once

#include <cudec.h>

#include <stdexcept>
#include <string>

namespace native {

struct cuda_error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct out_of_memory : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct file_error {
  int code; ///< An `errno`, or 0 if the file has changed.
  std::string path;
};

[[noreturn]] inline void fail(cudec_status kind, const std::string& message) {
  if (kind == CUDEC_ERR_OUT_OF_MEMORY)
    throw out_of_memory{message + "; free some memory, or pass less at a time"};
  if (kind != CUDEC_ERR_CUDA) throw std::invalid_argument{message};
  const bool lacks_kernel = message.find("no kernel image") != std::string::npos;
  throw cuda_error{message + (lacks_kernel ? "; build cudec with CUDAARCHS set for this GPU" : "")};
}

inline void check(cudec_status ran) {
  if (ran != CUDEC_OK) fail(ran, cudec_last_error());
}

} // namespace native
