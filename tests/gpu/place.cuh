// The GPU, as the `place` of the schedulers' cases.
#pragma once

#include "gpu/device_vector.cuh"
#include "schedulers/trial.hpp"

namespace test {

struct place {
  class memory {
   public:
    explicit memory(const bytes& content) : held_{content} {}

    [[nodiscard]] std::uint8_t* data() const { return raw(held_); }
    [[nodiscard]] bytes read() const { return download(held_); }

   private:
    mutable thrust::device_vector<std::uint8_t> held_;
  };

  place() { skip_without_gpu(); }

  static constexpr std::size_t long_bytes = 1'000'000;

  cudaStream_t stream = nullptr;

  [[nodiscard]] cudec::detail::stream_executor executor() const {
    return cudec::detail::stream_executor{stream};
  }

  static std::size_t multiprocessors() { return place{}.executor().limits().multiprocessors; }

  template <operation Op, class... Arguments>
  static cudec::status run(const Arguments&... arguments) {
    return call_batch<Op>(arguments..., cudaStream_t{});
  }
};

} // namespace test
