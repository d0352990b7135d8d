// The runtime's errors, and device memory whose life is ordered on a stream. Empty in plain C++.
//
// `CUDEC_DETAIL_API(Malloc)` is `cudaMalloc` or `hipMalloc`.
#pragma once

#include <cudec/batch/stream_ref.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/cuda/runtime.hpp>
#include <cudec/detail/arch/hip/runtime.hpp>

#ifdef CUDEC_DETAIL_GPU_COMPILER

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

using api_error = CUDEC_DETAIL_API(Error_t);

inline status status_of(api_error error) noexcept {
  if (error == CUDEC_DETAIL_API(Success)) return status::ok;
  return error == backend::out_of_memory ? status::out_of_memory : status::cuda_error;
}

/// The text of the runtime's last error, which it then forgets. Null if there is none.
inline const char* take_last_error() noexcept {
  const api_error error = CUDEC_DETAIL_API(GetLastError)();
  return status_of(error) != status::ok ? CUDEC_DETAIL_API(GetErrorString)(error) : nullptr;
}

[[nodiscard]] inline status current_device(int& device) noexcept {
  return status_of(CUDEC_DETAIL_API(GetDevice)(&device));
}

/// Returns once all work that is on the stream is done.
[[nodiscard]] inline status wait_for(stream_ref stream) noexcept {
  return status_of(CUDEC_DETAIL_API(StreamSynchronize)(stream.get()));
}

[[nodiscard]] inline status allocate_on(stream_ref stream, void** memory, std::size_t bytes,
                                        bool is_kept = false) noexcept {
  return status_of(backend::allocate_on(stream.get(), memory, bytes, is_kept));
}

/// Work that is already on the stream may still use the memory. With no pools, this waits for it.
inline void free_on(stream_ref stream, void* memory) noexcept {
  backend::free_on(stream.get(), memory);
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail

#endif
