// Light kernels, with a thread for each item.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/arch/executor.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

inline constexpr std::uint32_t items_per_block = 256;

/// The calling thread's item. It may be past the last.
template <class Block>
CUDEC_DETAIL_INLINE std::size_t item_of(Block group, grid_position at) noexcept {
  return std::size_t{at.block} * Block::size + group.rank();
}

template <class Step>
struct per_item {
  static constexpr std::uint32_t threads = items_per_block;
  static constexpr std::uint32_t blocks_per_sm = 0;

  template <class Block>
  using shared = no_storage;

  std::size_t count;
  Step step;

  CUDEC_DETAIL_CALLS_USER_CODE
  template <class Block>
  CUDEC_DETAIL_INLINE void operator()(Block group, grid_position at,
                                      no_storage& /*memory*/) const noexcept {
    if (const std::size_t item = item_of(group, at); item < count) step(item);
  }
};

/// Calls `step(i)` for each i below `count`.
template <executor Executor, class Step>
void for_each_item(Executor& gpu, std::size_t count, const Step& step) noexcept {
  gpu.launch(per_item<Step>{count, step}, parts_of(count, items_per_block));
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
