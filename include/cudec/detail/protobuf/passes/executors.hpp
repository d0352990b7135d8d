// Runs the passes on the calling thread, or on a stream.
#pragma once

#include <cudec/detail/arch/executor.hpp>
#include <cudec/detail/arrow/places.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/group/thread.hpp>
#include <cudec/group/warp.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::pb {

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

struct host_executor : arrow::host_place {
  static constexpr std::uint32_t team_size = 1;

  /// Has a team run `step` for each index below `count`.
  template <class Step>
  static void for_each_tile(std::size_t count, const Step& step) noexcept {
    typename step_storage<Step, thread>::type memory{};
    for (std::size_t i = 0; i < count; ++i) run_step(step, thread{}, i, memory);
  }
};

/// A warp for each tile.
template <class Step>
struct run_tiles {
  static constexpr std::uint32_t warps = 4;
  static constexpr std::uint32_t threads = warps * warp::size;
  static constexpr std::uint32_t blocks_per_sm = 0;

  template <class Block>
  struct shared {
    typename step_storage<Step, team_t<Block>>::type of_warp[warps];
  };

  std::size_t count;
  Step step;

  template <class Block>
  CUDEC_DETAIL_INLINE void operator()(Block group, grid_position at,
                                      shared<Block>& memory) const noexcept {
    const std::uint32_t own = group.warp_index();
    const std::size_t tile = std::size_t{at.block} * warps + own;
    if (tile < count) run_step(step, group.this_warp(), tile, memory.of_warp[own]);
  }
};

#ifdef CUDEC_DETAIL_GPU_COMPILER

/// As `host_executor`.
class gpu_executor : public arrow::gpu_place {
 public:
  static constexpr std::uint32_t team_size = warp::size;

  using gpu_place::gpu_place;

  template <class Step>
  void for_each_tile(std::size_t count, const Step& step) noexcept {
    launch(run_tiles<Step>{count, step}, parts_of(count, run_tiles<Step>::warps));
  }
};

#endif

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::pb
