// The emulator, as the `place` of the schedulers' cases.
#pragma once

#include "emulated/fenced_buffer.hpp"
#include "emulated/gpu.hpp"

namespace test {

struct place {
  struct memory : fenced_buffer {
    explicit memory(const bytes& content) : fenced_buffer{content, 0} {}

    [[nodiscard]] std::uint8_t* data() const { return span().data(); }
    [[nodiscard]] bytes read() const { return copy_of(span()); }
  };

  emulated_gpu device = emulated_gpu{};

  static constexpr std::size_t long_bytes = 120'000;

  [[nodiscard]] emulated_gpu executor() const { return device; }
  static std::size_t multiprocessors() { return emulated_gpu::multiprocessors; }

  template <operation Op, class Codecs>
  [[nodiscard]] cudec::status run(const Codecs& codecs, cudec::detail::any_inputs inputs,
                                  cudec::detail::any_outputs outputs, cudec::result* results,
                                  const cudec::batch_options& options) const {
    return cudec::detail::run_batch<Op>(executor(), codecs, inputs,
                                        Op == operation::size ? cudec::detail::no_outputs : outputs,
                                        results, options);
  }
};

} // namespace test
