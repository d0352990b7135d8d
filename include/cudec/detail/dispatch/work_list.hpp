// A batch's chunks in order of their work, and a plan for them. Both are made on the GPU, where the
// sizes are, so the host never learns how many chunks each kernel takes.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/atomics.hpp>
#include <cudec/detail/arch/executor.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/dispatch/any_chunks.hpp>
#include <cudec/detail/dispatch/arena.hpp>
#include <cudec/detail/dispatch/buckets.hpp>
#include <cudec/detail/dispatch/per_item.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

/// `work(i)` weighs item i, which is left out if it `is_done(i)`. One may also have `scratch(i)`.
template <class Weights>
concept item_weights = requires(const Weights weights, std::size_t index) {
  { weights.work(index) } -> std::same_as<std::size_t>;
  { weights.is_done(index) } -> std::same_as<bool>;
};

/// Goes by the sizes alone, so that all codecs share one kernel to sort.
struct chunk_weights {
  any_inputs inputs;
  any_outputs outputs;
  const result* earlier = nullptr; ///< If given, only the chunks that have zeros here are left.

  [[nodiscard]] CUDEC_DETAIL_INLINE std::size_t work(std::size_t index) const noexcept {
    return work_of(inputs[index].size, outputs[index].size);
  }
  [[nodiscard]] CUDEC_DETAIL_INLINE bool is_done(std::size_t index) const noexcept {
    return (inputs.is_sparse() && !inputs[index].valid()) ||
           (earlier != nullptr && earlier[index] != result{});
  }
};

/// Turns the buckets' totals into its `plan_type`, on one thread. They have weights only if it
/// `reads_weights`.
template <class Planner>
concept list_planner = requires(const Planner planner, const bucket_total* buckets,
                                typename Planner::plan_type& plan) {
  planner.make_plan(buckets, plan);
  { Planner::reads_weights } -> std::convertible_to<bool>;
};

/// Starts as zeros.
struct list_counters {
  /// Many groups with small chunks would wait on one counter, so they deal the turns among several.
  static constexpr std::uint32_t many_groups = 2048;
  static constexpr std::uint32_t ways = 8;
  static constexpr std::uint32_t most_kernels = 4;

  struct alignas(line_bytes) counter {
    unsigned long long turns;
  };

  bucket_total buckets[bucket_count];
  unsigned long long listed[bucket_count]; ///< How many of each bucket are in the order.
  counter pulled[most_kernels][ways];
};

/// All null for a batch that is taken as it comes.
template <class Plan>
struct work_list {
  list_counters* counters = nullptr;
  Plan* plan = nullptr;
  std::size_t* order = nullptr; ///< The items' indices, most work first.

  static constexpr work_list in(arena& memory, std::size_t count) noexcept {
    return {memory.take<list_counters>(), memory.take<Plan>(), memory.take<std::size_t>(count)};
  }

  [[nodiscard]] CUDEC_HOST_DEVICE constexpr bool is_sorted() const noexcept {
    return order != nullptr;
  }

  /// The next turn that nobody has, for group `number` of the `groups` of one kernel. Each group's
  /// first turn is its number.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::size_t pull(std::uint32_t kernel_index,
                                                     std::uint32_t number,
                                                     std::size_t groups) const noexcept {
    const std::uint32_t ways = groups >= list_counters::many_groups ? list_counters::ways : 1;
    const std::uint32_t own = number & (ways - 1);
    return groups + own + ways * add_to_counter(counters->pulled[kernel_index][own].turns, 1);
  }
};

/// One launch counts the buckets, and the next places the items. A lone block does both.
template <item_weights Weights, list_planner Planner>
struct sort_items {
  static constexpr std::uint32_t threads = items_per_block;
  static constexpr std::uint32_t blocks_per_sm = 0;

  /// Items that are left out have one more bucket.
  template <class Block>
  struct shared {
    std::uint32_t counts[bucket_count + 1];
    std::uint32_t weights[bucket_count + 1];
    bucket_total totals[bucket_count];
    unsigned long long firsts[bucket_count];
  };

  std::size_t count;
  Weights items;
  Planner planner;
  work_list<typename Planner::plan_type> list;
  bool is_counted;

  template <class Block>
  CUDEC_DETAIL_INLINE void operator()(Block group, grid_position at,
                                      shared<Block>& memory) const noexcept {
    const std::uint32_t rank = group.rank();
    const std::size_t item = item_of(group, at);
    const bool is_listed = item < count && !items.is_done(item);
    const std::size_t work = is_listed ? items.work(item) : 0;
    const std::uint32_t bucket = is_listed ? bucket_of(work) : bucket_count;
    if (rank <= bucket_count) memory.counts[rank] = memory.weights[rank] = 0;
    if (at.blocks == 1) start_alone(rank);
    group.sync();
    const std::uint32_t place = fetch_add<Block>(memory.counts[bucket], 1);
    if (!is_counted && is_listed) weigh(item, bucket, work, memory);
    group.sync();
    const std::uint32_t of_block = rank < bucket_count ? memory.counts[rank] : 0;
    if (!is_counted && of_block != 0) {
      add_to_counter(list.counters->buckets[rank].chunks, of_block);
      if constexpr (Planner::reads_weights)
        add_to_counter(list.counters->buckets[rank].weight, memory.weights[rank]);
    }
    if (!is_counted && at.blocks != 1) return;

    if (rank < bucket_count) memory.totals[rank] = list.counters->buckets[rank];
    group.sync();
    if (of_block != 0) {
      unsigned long long first = add_to_counter(list.counters->listed[rank], of_block);
      for (std::uint32_t earlier = 0; earlier < rank; ++earlier)
        first += memory.totals[earlier].chunks;
      memory.firsts[rank] = first;
    }
    group.sync();
    if (is_listed) list.order[memory.firsts[bucket] + place] = item;
    if (item == 0) planner.make_plan(memory.totals, *list.plan);
  }

 private:
  template <class Block>
  CUDEC_DETAIL_INLINE void weigh([[maybe_unused]] std::size_t item,
                                 [[maybe_unused]] std::uint32_t bucket,
                                 [[maybe_unused]] std::size_t work,
                                 [[maybe_unused]] shared<Block>& memory) const noexcept {
    if constexpr (Planner::reads_weights) fetch_add<Block>(memory.weights[bucket], weight_of(work));
    if constexpr (requires { items.scratch(item); })
      raise_bound(list.counters->buckets[bucket].scratch, items.scratch(item));
  }

  CUDEC_DETAIL_INLINE void start_alone(std::uint32_t rank) const noexcept {
    static_assert(list_counters::most_kernels * list_counters::ways == bucket_count);
    if (rank >= bucket_count) return;
    list.counters->buckets[rank] = {};
    list.counters->listed[rank] = 0;
    list.counters->pulled[rank / list_counters::ways][rank % list_counters::ways].turns = 0;
  }
};

template <executor Executor, item_weights Weights, list_planner Planner>
void sort_and_plan(Executor& gpu, std::size_t count, const Weights& items, const Planner& planner,
                   work_list<typename Planner::plan_type> list) noexcept {
  const std::size_t blocks = parts_of(count, items_per_block);
  if (blocks != 1) gpu.clear(list.counters, sizeof(list_counters));
  gpu.launch(sort_items<Weights, Planner>{count, items, planner, list, false}, blocks);
  if (blocks != 1)
    gpu.launch(sort_items<Weights, Planner>{count, items, planner, list, true}, blocks);
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
