// Decodes one stream of any length in bounded memory, from a file or a pipe.
#pragma once

#include <cudec/batch/batch_decoder.hpp>
#include <cudec/batch/steps.hpp>
#include <cudec/batch/stream_ref.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/stream_executor.hpp>
#include <cudec/detail/stepwise/stepper.hpp>
#include <memory>
#include <new>
#include <utility>

namespace cudec::inline CUDEC_DETAIL_ABI {

template <class Codec>
concept stepwise_codec = std::same_as<Codec, deflate> || std::same_as<Codec, zlib> ||
                         std::same_as<Codec, gzip> || std::same_as<Codec, zstd>;

/// Reads what a batch takes as one chunk from a `byte_source`, and gives its output a step at a
/// time. A codec's dictionary is on the host, and must outlive the decoder.
///
/// It serves one thread at a time. One on a stream runs on the device that is current, which must
/// be the same for each call. As with `batch_decoder`, `template class
/// cudec::stepwise_decoder<Codec>;` in one .cu file serves callers in .cpp files.
template <stepwise_codec Codec>
class stepwise_decoder {
 public:
  stepwise_decoder(const Codec& codec, byte_source source, const stepwise_options& options,
                   stream_ref stream) noexcept;

  stepwise_decoder(const Codec& codec, byte_source source, const stepwise_options& options,
                   on_host_t /*where*/) noexcept
      : steps_{make(codec, detail::stepwise::host_memory{}, std::move(source), options)} {}

  /// Waits for the next step, which may use the memory of the last. The output is only known to be
  /// right once a step is `ok` and has no bytes. After a failure, each gives the same.
  [[nodiscard]] step next() noexcept {
    return steps_ ? steps_->next() : step{status::out_of_memory};
  }

 private:
  template <class Executor>
  static detail::stepwise::step_source* make(const Codec& codec, Executor executor,
                                             byte_source source,
                                             const stepwise_options& options) noexcept {
    if (!source) executor.report(status::invalid_argument);
    return new (std::nothrow)
        detail::stepwise::stepper<Codec, Executor>{codec, executor, std::move(source), options};
  }

  std::unique_ptr<detail::stepwise::step_source> steps_;
};

#ifdef CUDEC_DETAIL_GPU_COMPILER

template <stepwise_codec Codec>
stepwise_decoder<Codec>::stepwise_decoder(const Codec& codec, byte_source source,
                                          const stepwise_options& options,
                                          stream_ref stream) noexcept
    : steps_{make(codec, detail::stream_executor{stream}, std::move(source), options)} {}

#endif

} // namespace cudec::inline CUDEC_DETAIL_ABI
