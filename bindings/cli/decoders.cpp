#include "decoders.hpp"

#include <algorithm>
#include <exception>

namespace tool {

decoder::decoder(const std::string& description, bool on_host, std::size_t memory)
    : description_{description}, memory_{memory}, codec_{description} {
  if (on_host) return;
  cudec_stream_ctx* made = nullptr;
  check_host(cudec_stream_ctx_create_with_budget(memory, &made));
  gpu_.reset(made);
}

void decoder::use_dictionary(cudec::const_byte_span dictionary) {
  codec_ = codec{description_, dictionary};
}

/// Some chains need scratch by the size that is being asked for. On the GPU, the library finds
/// that.
std::vector<cudec::result> decoder::sizes(inputs from) {
  for (std::size_t most = std::min(memory_, std::size_t{16} << 20);;
       most += std::min(most, memory_ - most)) {
    std::vector<cudec::result> results = run(from, {}, most);
    const cudec::result cramped = cudec::failure(cudec::cause::scratch_too_small);
    if (!gpu_ && most < memory_ && std::ranges::count(results, cramped) != 0) continue;
    std::ranges::replace(results, cramped, cudec::failure(cudec::cause::over_budget));
    return results;
  }
}

std::uint64_t decoder::memory_for(std::uint64_t encoded, std::uint64_t decoded) const {
  std::size_t needed = cudec::detail::saturating_add(encoded, decoded);
  if (gpu_) check_gpu(cudec_codec_stream_budget(codec_.get(), encoded, decoded, &needed));
  return needed;
}

std::vector<cudec::result> decoder::decode(inputs from, outputs to) {
  return run(from, to, std::ranges::max(to, {}, &cudec::byte_span::size).size());
}

decoder::ending decoder::in_steps(const reader& read, bool downloads,
                                  const std::function<void(cudec::const_byte_span)>& take) {
  // It has room for the steps of any stream whose window is not large.
  constexpr std::size_t least_memory = std::size_t{8} << 20;
  struct guarded_reader {
    const reader& read;
    std::exception_ptr failure;
  } source{read, nullptr};
  const cudec_source call = [](void* context, void* to, std::size_t size) -> std::ptrdiff_t {
    auto& own = *static_cast<guarded_reader*>(context);
    try {
      return static_cast<std::ptrdiff_t>(own.read({static_cast<std::uint8_t*>(to), size}));
    } catch (...) {
      own.failure = std::current_exception();
      return -1;
    }
  };
  cudec_stepwise* made = nullptr;
  check_host(cudec_stepwise_create(codec_.get(), call, &source, std::max(memory_, least_memory),
                                   downloads ? CUDEC_MEM_HOST : CUDEC_MEM_DEVICE,
                                   gpu_ ? nullptr : CUDEC_ON_HOST, &made));
  const std::unique_ptr<cudec_stepwise, void (*)(cudec_stepwise*)> steps{made,
                                                                         cudec_stepwise_destroy};
  cudec_step step{};
  cudec_status outcome = CUDEC_OK;
  while ((outcome = cudec_stepwise_next(made, &step)) == CUDEC_OK && step.size != 0)
    take({static_cast<const std::uint8_t*>(step.data), step.size});
  if (source.failure) std::rethrow_exception(source.failure);
  const auto broken = static_cast<cudec::cause>(step.cause);
  if (broken == cudec::cause::none) gpu_ ? check_gpu(outcome) : check_host(outcome);
  if (broken == cudec::cause::over_budget) throw over_budget{step.needed_size, true, "its window"};
  return {broken, step.consumed,
          step.unread_size != 0 && *static_cast<const std::uint8_t*>(step.unread) == 0};
}

std::vector<cudec::result> decoder::run(inputs from, outputs to, std::size_t max_chunk_bytes) {
  std::vector<const void*> sources(from.size());
  std::vector<std::size_t> sizes(from.size());
  std::vector<void*> targets(to.size());
  std::vector<std::size_t> capacities(to.size());
  std::ranges::transform(from, sources.begin(), &cudec::const_byte_span::data);
  std::ranges::transform(from, sizes.begin(), &cudec::const_byte_span::size);
  std::ranges::transform(to, targets.begin(), &cudec::byte_span::data);
  std::ranges::transform(to, capacities.begin(), &cudec::byte_span::size);
  std::vector<cudec_result> done(from.size());
  const cudec_batch batch{sizeof(batch),
                          from.size(),
                          sources.data(),
                          sizes.data(),
                          targets.data(),
                          capacities.data(),
                          done.data(),
                          nullptr,
                          max_chunk_bytes,
                          nullptr,
                          0,
                          CUDEC_EXACT,
                          nullptr,
                          nullptr};
  if (gpu_) {
    check_gpu(to.empty()
                  ? cudec_codec_stream_decoded_sizes(codec_.get(), gpu_.get(), &batch)
                  : cudec_codec_stream_decode(codec_.get(), gpu_.get(), &batch, CUDEC_MEM_HOST));
  } else {
    check_host((to.empty() ? cudec_codec_decoded_sizes : cudec_codec_decode)(codec_.get(), &batch,
                                                                             CUDEC_ON_HOST));
  }
  std::vector<cudec::result> results(done.size());
  std::ranges::transform(done, results.begin(), result_of);
  return results;
}

} // namespace tool
