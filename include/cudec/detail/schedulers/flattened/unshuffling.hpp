// Restores the shuffled runs of a `block_table`, once its blocks are written. A block of threads
// takes one at a time through its shared memory, so most cost one read and one write.
#pragma once

#include <cudec/batch/options.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/arch/atomics.hpp>
#include <cudec/detail/arch/executor.hpp>
#include <cudec/detail/dispatch/arena.hpp>
#include <cudec/detail/dispatch/per_item.hpp>
#include <cudec/detail/dispatch/pool.hpp>
#include <cudec/detail/formats/shuffle/in_place.hpp>
#include <cudec/detail/schedulers/flattened/block_table.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

/// Small runs fill it from the front, and large ones from the back.
struct run_list {
  static constexpr std::uint32_t most_small_bytes = 16 << 10;

  struct entry {
    std::uint8_t* data;
    framing::shuffled_run run;
  };

  struct totals {
    unsigned long long small;
    unsigned long long large;
    unsigned long long scratch; ///< The most that one needs.
  };

  totals* found;
  entry* entries;
  std::size_t capacity;
  byte_span pool;
};

/// A run that the pool is too small for marks its chunk.
struct list_runs {
  block_table table;
  run_list runs;
  std::uint32_t shared_bytes; ///< For a large run.

  CUDEC_DETAIL_INLINE void operator()(std::size_t index) const noexcept {
    if (index >= table.counts->claimed) return;
    const listed_block& last = table.blocks[index];
    if (last.next != block_task::unshuffle || table.chunks[last.owner].is_marked) return;
    const run_list::entry own{static_cast<std::uint8_t*>(table.outputs[last.owner].data) +
                                  (last.output_at + last.bytes - last.run.bytes),
                              last.run};
    const std::uint32_t scratch = in_place_unshuffle{own.run, shared_bytes}.scratch_bytes();
    if (own.run.bytes <= run_list::most_small_bytes) {
      runs.entries[add_to_counter(runs.found->small, 1)] = own;
    } else if (scratch <= runs.pool.size()) {
      runs.entries[runs.capacity - 1 - add_to_counter(runs.found->large, 1)] = own;
      if (scratch != 0) raise_bound(runs.found->scratch, scratch);
    } else {
      table.chunks[last.owner].is_marked = true;
    }
  }
};

template <std::uint32_t SharedBytes>
struct restore_runs {
  static constexpr bool takes_small = SharedBytes == run_list::most_small_bytes;
  static constexpr std::uint32_t shared_bytes = SharedBytes;
  static constexpr std::uint32_t threads = takes_small ? 128 : 1024;
  static constexpr std::uint32_t blocks_per_sm = 1024 / threads;

  template <class Block>
  struct shared {
    alignas(vector_bytes) std::uint8_t planes[SharedBytes];
  };

  run_list runs;

  template <class Block>
  CUDEC_DETAIL_INLINE void operator()(Block group, grid_position at,
                                      shared<Block>& memory) const noexcept {
    const std::size_t count = takes_small ? runs.found->small : runs.found->large;
    const std::size_t scratch = takes_small ? 0 : runs.found->scratch;
    const auto blocks = min<std::size_t>(at.blocks, slot_count(runs.pool.size(), scratch));
    if (at.block >= min(blocks, count)) return;
    const run_list::entry* const entries = runs.entries + (takes_small ? 0 : runs.capacity - count);
    std::uint8_t* const slot = slot_at(runs.pool, at.block, scratch).data();
    run_list::entry next = entries[at.block];
    CUDEC_DETAIL_NO_UNROLL
    for (std::size_t i = at.block; i < count; i += blocks) {
      const run_list::entry own = next;
      if (i + blocks < count) next = entries[i + blocks];
      in_place_unshuffle{own.run, SharedBytes}.run(group, own.data, memory.planes, slot);
      group.sync();
    }
  }
};

struct unshuffling {
  static constexpr std::size_t workspace_bytes(std::size_t capacity,
                                               const batch_shape& shape) noexcept {
    return measure([&](arena& memory) { return describe(memory, capacity, shape); });
  }

  template <executor Executor>
  static void run(Executor& gpu, const block_table& table, const batch_shape& shape,
                  workspace_ref workspace) noexcept {
    scratch_scope scope{gpu, workspace};
    const run_list runs =
        scope.carve([&](arena& memory) { return describe(memory, table.capacity(), shape); });
    const auto launch = [&]<class Kernel>(const Kernel& body) {
      gpu.launch(body, min(table.capacity(),
                           std::size_t{gpu.limits().multiprocessors} * Kernel::blocks_per_sm));
    };
    const auto run_with = [&]<class Large>(const Large& large) {
      gpu.clear(runs.found, sizeof(*runs.found));
      detail::for_each_item(gpu, table.capacity(), list_runs{table, runs, Large::shared_bytes});
      launch(restore_runs<run_list::most_small_bytes>{runs});
      launch(large);
    };
    if (gpu.limits().shared_per_block >= most_shared_bytes) {
      run_with(restore_runs<most_shared_bytes>{runs});
    } else {
      run_with(restore_runs<least_shared_bytes>{runs});
    }
  }

 private:
  static constexpr std::uint32_t most_shared_bytes = 224 << 10;

  /// Enough for a run of 1 MiB on each multiprocessor.
  static constexpr std::size_t ample_pool_bytes = std::size_t{128} << 20;

  static constexpr run_list describe(arena& memory, std::size_t capacity,
                                     const batch_shape& shape) noexcept {
    const std::size_t wanted = min(pool_bytes(shape.chunks, shape.max_chunk_bytes),
                                   max(slot_bytes(shape.max_chunk_bytes), ample_pool_bytes));
    return {memory.take<run_list::totals>(), memory.take<run_list::entry>(capacity), capacity,
            memory.take_pool(wanted)};
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
