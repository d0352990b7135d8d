// The kernel in which teams decode long streams, and its scratch. There is one for each slicer,
// whatever the codec and the operation.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/arch/executor.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/dispatch/arena.hpp>
#include <cudec/detail/schedulers/single_group/tuning.hpp>
#include <cudec/detail/schedulers/sliced/team.hpp>
#include <cudec/detail/slicing/slices.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::slicing {

template <class Slicer>
struct run_teams {
  static constexpr std::uint32_t threads = slicing::threads;
  static constexpr std::uint32_t blocks_per_sm = 4;

  template <class Block>
  using shared = member_storage<Slicer, Block>;

  team<Slicer>* teams; ///< In order of their blocks.
  const std::uint32_t* count;

  template <class Block>
  CUDEC_DETAIL_INLINE void operator()(Block group, grid_position at,
                                      shared<Block>& memory) const noexcept {
    const std::uint32_t own = count_while(group, *count, memory.sums, [&](std::uint32_t i) {
      return teams[i].first_block + teams[i].blocks <= at.block;
    });
    if (own != *count) team_member<Slicer, Block>{group, teams[own], memory}.run();
  }
};

/// All the blocks of a launch, and their scratch.
template <class Slicer>
struct team_grid {
  /// A block gets at least this much, and gains nothing from more than the second.
  static constexpr std::size_t least_share = std::size_t{24} << 10;
  static constexpr std::size_t most_share = std::size_t{1} << 20;

  /// No phase has more than 8 items for each.
  static constexpr std::uint32_t most_blocks = phase_queue::most_items / 8;

  team_memory<Slicer> memory;
  std::uint32_t blocks; ///< 0 if there is too little scratch, or shared memory.

  /// `scratch` is aligned to a cache line.
  static team_grid in(byte_span scratch, device_limits gpu) noexcept {
    using kernel = run_teams<Slicer>;
    constexpr std::size_t padding = 3 * line_bytes;
    const std::size_t usable = scratch.size() - min(scratch.size(), padding);
    const std::uint32_t resident =
        gpu.multiprocessors * tuning::resident_blocks({threads, 1, kernel::blocks_per_sm},
                                                      shared_bytes_of<kernel>, gpu.shared_per_sm);
    const auto count = min<std::size_t>(min(resident, most_blocks), usable / least_share);
    if (count == 0 || shared_bytes_of<kernel> > gpu.shared_per_block) return {};

    constexpr std::size_t word = sizeof(std::uint32_t);
    constexpr std::size_t tile = tile_bytes<block<threads>>;
    const std::size_t share =
        min(usable / count, most_share) - Slicer::slices_per_block * sizeof(typename Slicer::slice);
    const std::size_t cells =
        max(share * (100 - Slicer::pool_share) / 100 / word / tile * tile, tile);
    const std::size_t pool = (share - cells * word) / line_bytes * line_bytes;
    arena carved{scratch, true};
    return {{carved.take<typename Slicer::slice>(count * Slicer::slices_per_block),
             carved.take<std::uint8_t>(count * pool), carved.take<std::uint32_t>(count * cells),
             static_cast<std::uint32_t>(pool), static_cast<std::uint32_t>(cells)},
            static_cast<std::uint32_t>(count)};
  }

  /// Slices are filled in part, and copied whole.
  template <class Executor>
  void clear_slices(Executor& gpu) const noexcept {
    gpu.clear(memory.slices, sizeof(*memory.slices) * Slicer::slices_per_block * blocks);
  }

  [[nodiscard]] CUDEC_HOST_DEVICE team<Slicer> team_for(const task<Slicer>& job,
                                                        std::uint32_t first,
                                                        std::uint32_t count) const noexcept {
    return {job, memory.from_block(first), first, count};
  }
};

/// Not inline, so that a program can compile the kernel once.
template <class Executor, class Slicer>
void launch_teams(Executor& gpu, team<Slicer>* teams, const std::uint32_t* count,
                  std::uint32_t blocks) noexcept {
  gpu.launch(run_teams<Slicer>{teams, count}, blocks);
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::slicing
