// A `stage` as a codec, so that chains which are made at run time go through the schedulers of
// `serial`. Their few kernels do not depend on the stages.
#pragma once

#include <cstddef>

#include "kernels.hpp"
#include "stage.hpp"
#include "stage_names.hpp"

namespace cudec::inline CUDEC_DETAIL_ABI::detail::c_api {

/// It must decode in place if `InPlace`. Kernels use only its bound.
template <bool InPlace>
struct any_stage {
  static constexpr bool preserves_size = InPlace;
  static constexpr bool works_in_place = InPlace;
  static constexpr bool reads_empty_input = true;

  template <class Group>
  struct storage {};

  const stage* held;
  std::size_t index; ///< In `stage_names`. Only a first stage needs one.
  std::size_t max_chunk_bytes;
  const call* whole; ///< That of the chain.

  [[nodiscard]] CUDEC_HOST_DEVICE std::size_t max_encoded_bytes(std::size_t bytes) const noexcept {
#ifdef CUDEC_DETAIL_ON_GPU
    return bound_of(static_cast<const stage_types*>(nullptr), index, bytes);
#else
    return held->max_encoded_bytes(bytes);
#endif
  }

  result decode(thread /*group*/, const_byte_span input, byte_span output,
                storage<thread>& /*memory*/) const noexcept {
    return run_one(operation::decode, input, output);
  }

  result decoded_size(thread /*group*/, const_byte_span input,
                      storage<thread>& /*memory*/) const noexcept {
    return run_one(operation::size, input, {});
  }

  result encode(thread /*group*/, const_byte_span input, byte_span output,
                storage<thread>& /*memory*/) const noexcept {
    return run_one(operation::encode, input, output);
  }

 private:
  [[nodiscard]] result run_one(operation op, const_byte_span input,
                               byte_span output) const noexcept {
    const void* const from = input.data();
    void* const to = output.data();
    const std::size_t sizes[] = {input.size(), output.size()};
    result done{};
    const status ran = held->run({op,
                                  chunks(&from, &sizes[0], 1),
                                  chunks(&to, &sizes[1], 1),
                                  &done,
                                  {.max_chunk_bytes = max_chunk_bytes},
                                  whole->settings,
                                  CUDEC_ON_HOST});
    return ran == status::ok ? done : result{ran, cause::none, 0};
  }
};

/// The scheduler of an `any_stage`, which is the one that it holds.
struct by_held_stage {
  template <operation Op, class Engine>
  static std::size_t workspace_bytes(const Engine& engine, const batch_shape& shape) noexcept {
    return engine.held->workspace_bytes(Op, shape, engine.whole->settings);
  }

  template <executor Executor, class Job>
  static void run(Executor& gpu, const Job& job, const job_context& context) noexcept {
    const call& whole = *job.codecs.whole;
    gpu.report(job.codecs.held->run(
        {Job::op,
         job.inputs,
         job.outputs,
         context.results,
         {context.workspace, job.max_chunk_bytes, job.exact, context.group_size},
         whole.settings,
         whole.stream}));
  }
};

template <class First>
using chain_after = buffered<First, any_stage<false>>;

template <class Sum>
using chain_before = sealed<any_stage<false>, Sum>;

// All that there are.
using after_any = chain_after<any_stage<false>>;
using after_in_place = chain_after<any_stage<true>>;
using after_bytes = chain_after<engine_t<byte_shuffle<>>>;
using after_bits = chain_after<engine_t<bit_shuffle<>>>;
using before_crc = chain_before<crc32c>;
using before_fletcher = chain_before<fletcher32>;

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::c_api

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

template <bool InPlace, operation Op>
struct scheduler_of<c_api::any_stage<InPlace>, Op> : scheduled_by<c_api::by_held_stage> {};

template <bool InPlace>
inline constexpr bool is_opaque<c_api::any_stage<InPlace>> = true;

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail

#define CUDEC_CHAIN_KERNELS(prefix)                                  \
  CUDEC_BATCH_KERNELS(prefix, cudec::detail::c_api::after_any);      \
  CUDEC_BATCH_KERNELS(prefix, cudec::detail::c_api::after_in_place); \
  CUDEC_BATCH_KERNELS(prefix, cudec::detail::c_api::after_bytes);    \
  CUDEC_BATCH_KERNELS(prefix, cudec::detail::c_api::after_bits);     \
  CUDEC_BATCH_KERNELS(prefix, cudec::detail::c_api::before_crc);     \
  CUDEC_BATCH_KERNELS(prefix, cudec::detail::c_api::before_fletcher)
