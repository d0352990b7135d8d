// Gathers a batch's outputs into one buffer.
#pragma once

#include <cudec/batch/stream_ref.hpp>
#include <cudec/core/chunks.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/stream_executor.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/schedulers/packing.hpp>
#include <cudec/group/thread.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI {

/// Puts the first `results[i].bytes` bytes of each of `outputs` one after another in `packed`, and
/// writes where each begins, and then the total, to the `outputs.size() + 1` `offsets`. A chunk
/// that failed is empty. If the total is above the capacity, the offsets say so, and the bytes that
/// do not fit are left out.
///
/// It is asynchronous, reads nothing back, and needs no scratch. `packed` overlaps no output.
template <input_chunks Outputs>
[[nodiscard]] status pack(const Outputs& outputs, const result* results, chunk<void> packed,
                          std::size_t* offsets, stream_ref stream) noexcept;

template <input_chunks Outputs>
[[nodiscard]] status pack(const Outputs& outputs, const result* results, chunk<void> packed,
                          // NOLINTNEXTLINE(readability-non-const-parameter): the job writes them
                          std::size_t* offsets, on_host_t /*where*/) noexcept {
  const detail::packing<Outputs> job{outputs, outputs.size(), results, packed, offsets};
  if (!job.valid()) return status::invalid_argument;
  detail::scan_storage<thread> unused;
  job.sum(thread{}, unused);
  job.copy(thread{}, 0, 1);
  return status::ok;
}

#ifdef CUDEC_DETAIL_GPU_COMPILER

template <input_chunks Outputs>
// NOLINTNEXTLINE(readability-non-const-parameter): the job writes them
status pack(const Outputs& outputs, const result* results, chunk<void> packed, std::size_t* offsets,
            stream_ref stream) noexcept {
  return detail::run_packing(
      detail::stream_executor{stream},
      detail::packing<Outputs>{outputs, outputs.size(), results, packed, offsets});
}

#endif

} // namespace cudec::inline CUDEC_DETAIL_ABI
