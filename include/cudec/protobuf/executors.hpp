// Runs the passes on the calling thread, or on a stream.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <cudec/batch/runtime.hpp>
#include <cudec/batch/stream_ref.hpp>
#include <cudec/core/result.hpp>
#include <cudec/group/block.hpp>
#include <cudec/group/thread.hpp>
#include <cudec/group/warp.hpp>
#include <cudec/protobuf/arrow.hpp>

namespace cudec::detail::pb {

struct no_storage {};

/// What a step's team shares. A step that has none does not take it.
template <class Step, class Team>
struct step_storage {
  using type = no_storage;
};

template <class Step, class Team>
  requires requires { typename Step::template storage<Team>; }
struct step_storage<Step, Team> {
  using type = typename Step::template storage<Team>;
};

template <class Step, class Team, class Storage>
CUDEC_DETAIL_INLINE void run_step(const Step& step, Team team, std::size_t index,
                                  Storage& memory) noexcept {
  if constexpr (std::same_as<Storage, no_storage>) {
    step(team, index);
  } else {
    step(team, index, memory);
  }
}

struct host_executor {
  static constexpr std::uint32_t team_size = 1;

  /// After a failure, the other members do nothing.
  [[nodiscard]] static status outcome() noexcept { return status::ok; }

  /// `from` is free again on return.
  static void upload(void* to, const void* from, std::size_t bytes) noexcept {
    std::memcpy(to, from, bytes);
  }

  /// Waits for all work so far.
  static void download(void* to, const void* from, std::size_t bytes) noexcept {
    std::memcpy(to, from, bytes);
  }

  static void clear(void* memory, std::size_t bytes) noexcept { std::memset(memory, 0, bytes); }

  /// Has a team run `step` for each index below `count`.
  template <class Step>
  static void for_each_tile(std::size_t count, const Step& step) noexcept {
    typename step_storage<Step, thread>::type memory{};
    for (std::size_t i = 0; i < count; ++i) run_step(step, thread{}, i, memory);
  }

  [[nodiscard]] static ArrowDeviceArray locate(const ArrowArray& array) noexcept {
    return {array, -1, ARROW_DEVICE_CPU, nullptr, {}};
  }
};

#ifdef __CUDACC__

inline constexpr std::uint32_t teams_per_block = 4;

template <class Step>
__global__ void __launch_bounds__(teams_per_block* warp::size)
    run_tiles(std::size_t count, const __grid_constant__ Step step) {
  __shared__ typename step_storage<Step, warp>::type memory[teams_per_block];
  const std::uint32_t team = block<teams_per_block * warp::size>::warp_index();
  const std::size_t tile = std::size_t{blockIdx.x} * teams_per_block + team;
  if (tile < count) run_step(step, warp{}, tile, memory[team]);
}

/// As `host_executor`.
class stream_executor : public call {
 public:
  static constexpr std::uint32_t team_size = warp::size;

  explicit stream_executor(stream_ref stream) noexcept : call{{}, stream}, stream_{stream.get()} {
    report(status_of(cudaGetDevice(&device_)));
  }

  void upload(void* to, const void* from, std::size_t bytes) noexcept {
    if (ok()) report(status_of(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_)));
  }

  void download(void* to, const void* from, std::size_t bytes) noexcept {
    upload(to, from, bytes);
    if (ok()) report(status_of(cudaStreamSynchronize(stream_)));
  }

  void clear(void* memory, std::size_t bytes) noexcept {
    if (ok()) report(status_of(cudaMemsetAsync(memory, 0, bytes, stream_)));
  }

  template <class Step>
  void for_each_tile(std::size_t count, const Step& step) noexcept {
    const grid shape{parts_of(count, teams_per_block), teams_per_block * warp::size, 0};
    if (count != 0) launch(run_tiles<Step>, shape, count, step);
  }

  /// The stream has been waited for, so there is no event.
  [[nodiscard]] ArrowDeviceArray locate(const ArrowArray& array) const noexcept {
    return {array, device_, ARROW_DEVICE_CUDA, nullptr, {}};
  }

 private:
  cudaStream_t stream_;
  int device_ = 0;
};

#endif

} // namespace cudec::detail::pb
