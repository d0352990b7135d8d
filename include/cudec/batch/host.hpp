// Runs a job on the calling CPU thread.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cudec/batch/jobs.hpp>
#include <cudec/batch/options.hpp>
#include <cudec/batch/scratch.hpp>
#include <cudec/core/result.hpp>
#include <cudec/group/thread.hpp>
#include <memory>
#include <new>

namespace cudec::detail {

template <class Codecs, class Job, class Results>
status run_on_host(const Codecs& codecs, const Job& job, Results results,
                   const batch_options& options) noexcept {
  if (!valid_arguments(codecs, job, results)) return status::invalid_argument;
  scratch_pool pool{static_cast<std::uint8_t*>(options.workspace.data), options.workspace.bytes,
                    options.max_chunk_bytes};
  std::unique_ptr<std::uint8_t[]> allocated;
  if (Job::template needs_scratch<codec_t<Codecs>> && pool.data == nullptr) {
    pool.bytes = PTRDIFF_MAX;
    std::size_t most = 0;
    for (std::size_t i = 0; i < job.inputs.size(); ++i)
      most = max(most, pool.share_of(codecs, job, i));
    allocated.reset(new (std::nothrow) std::uint8_t[most]);
    if (allocated == nullptr) return status::out_of_memory;
    pool.data = allocated.get();
  }
  typename Job::template storage<codec_t<Codecs>, thread> storage;
  for (std::size_t i = 0; i < job.inputs.size(); ++i, ++results) {
    *results = pool.run(codecs, job, thread{}, i, storage, 0);
  }
  return status::ok;
}

} // namespace cudec::detail
