// Runs a job on the calling CPU thread.
#pragma once

#include <cudec/batch/options.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/dispatch/job.hpp>
#include <cudec/group/thread.hpp>
#include <memory>
#include <new>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

template <class Job, class Results>
status run_on_host(const Job& job, Results results, workspace_ref workspace) noexcept {
  if (!valid_arguments(job, results)) return status::invalid_argument;
  byte_span scratch{static_cast<std::uint8_t*>(workspace.data), workspace.bytes};
  std::unique_ptr<std::uint8_t[]> allocated;
  if (Job::needs_scratch && scratch.data() == nullptr) {
    std::size_t most = 0;
    for (std::size_t i = 0; i < job.size(); ++i) most = max(most, job.scratch_bytes(i));
    allocated.reset(new (std::nothrow) std::uint8_t[min<std::size_t>(most, PTRDIFF_MAX)]);
    if (allocated == nullptr) return status::out_of_memory;
    scratch = {allocated.get(), most};
  }
  typename Job::template storage<thread> storage;
  for (std::size_t i = 0; i < job.size(); ++i, ++results) {
    *results = job.run(thread{}, i, storage, scratch);
  }
  return status::ok;
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
