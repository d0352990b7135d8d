#include <algorithm>
#include <bit>
#include <cstring>
#include <cudec/detail/streaming/thread_pool.hpp>
#include <stdexcept>

#include "placement.hpp"

namespace native {
namespace {

constexpr std::uint32_t threads = 256;
constexpr std::uint32_t tile_words = 8 * threads;
constexpr std::size_t widest_word = 16;

/// A box is runs of bytes that are contiguous on both sides. Its counts follow.
struct box {
  std::int64_t source;
  std::int64_t target;
  std::int64_t run_bytes;
  std::int64_t bytes;
};
constexpr std::size_t box_fields = sizeof(box) / sizeof(std::int64_t);

struct job {
  const std::uint8_t* source;
  std::uint8_t* target;
  const std::int64_t* boxes;
  const std::uint8_t* pattern; ///< `widest_word` fill values, so that it is whole words.
  std::uint32_t pattern_bytes;
  std::uint32_t axes;
  bool swaps;
  std::size_t row_fields;
  std::size_t tiles_in_box;
  std::size_t tiles;
  std::int64_t source_strides[most_axes];
  std::int64_t target_strides[most_axes];
};

template <std::uint32_t Bytes>
struct alignas(Bytes) word {
  std::uint8_t bytes[Bytes];
};

/// Moves every `step`th word of a tile, from the `first` on.
template <std::uint32_t Bytes>
__host__ __device__ void move_tile(const job& all, std::size_t tile, std::uint32_t first,
                                   std::uint32_t step) {
  const std::int64_t* const row = all.boxes + tile / all.tiles_in_box * all.row_fields;
  const box own{row[0], row[1], row[2], row[3]};
  const auto run_words = static_cast<std::uint32_t>(own.run_bytes / Bytes);
  const auto begin = static_cast<std::int64_t>(tile % all.tiles_in_box * tile_words);
  for (std::uint32_t i = first; i < tile_words && (begin + i) * Bytes < own.bytes; i += step) {
    const auto index = static_cast<std::uint32_t>(begin + i);
    const std::uint32_t in_run = index % run_words * Bytes;
    std::int64_t from = own.source + in_run;
    std::int64_t to = own.target + in_run;
    std::uint32_t rest = index / run_words;
    for (std::uint32_t axis = all.axes; rest != 0;) {
      const auto count = static_cast<std::uint32_t>(row[box_fields + --axis]);
      from += rest % count * all.source_strides[axis];
      to += rest % count * all.target_strides[axis];
      rest /= count;
    }
    const word<Bytes> loaded = *reinterpret_cast<const word<Bytes>*>(
        own.source < 0 ? all.pattern + in_run % all.pattern_bytes : all.source + from);
    word<Bytes> stored = loaded;
    if (all.swaps && own.source >= 0) {
      for (std::uint32_t k = 0; k < Bytes; ++k) stored.bytes[k] = loaded.bytes[Bytes - 1 - k];
    }
    *reinterpret_cast<word<Bytes>*>(all.target + to) = stored;
  }
}

template <std::uint32_t Bytes>
__global__ void __launch_bounds__(threads) move_tiles(const __grid_constant__ job all) {
  for (std::size_t tile = blockIdx.x; tile < all.tiles; tile += gridDim.x)
    move_tile<Bytes>(all, tile, threadIdx.x, threads);
}

template <std::uint32_t Bytes = widest_word>
void run(call& work, const job& all, std::size_t word_bytes) {
  if constexpr (Bytes > 1) {
    if (word_bytes < Bytes) return run<Bytes / 2>(work, all, word_bytes);
  }
  if (work.is_on_host()) {
    cudec::detail::streaming::thread_pool pool{0};
    const auto each = [&all](std::size_t tile) { move_tile<Bytes>(all, tile, 0, 1); };
    cudec::detail::streaming::range_tasks<decltype(each)> tasks{pool, each};
    for (std::size_t tile = 0; tile < all.tiles; ++tile) tasks.add(tile, tile_words * widest_word);
    tasks.join();
    return;
  }
  const auto blocks = static_cast<std::uint32_t>(std::min<std::size_t>(all.tiles, 1 << 20));
  move_tiles<Bytes><<<blocks, threads, 0, work.stream()>>>(all);
  check(cudaGetLastError());
  work.wait();
}

void require_inside(const memory& whole, std::int64_t first, std::span<const std::int64_t> counts,
                    const std::vector<std::int64_t>& strides, std::size_t item_bytes) {
  std::int64_t last = first;
  for (std::size_t axis = 0; axis < counts.size(); ++axis)
    (strides[axis] < 0 ? first : last) += (counts[axis] - 1) * strides[axis];
  whole.require(static_cast<std::size_t>(first),
                static_cast<std::size_t>(last - first) + item_bytes);
}

/// The rows of the boxes as `job` has them, each with one element for a run.
std::vector<std::int64_t> describe(const placement& plan, const memory& source,
                                   const memory& target) {
  const std::size_t axes = plan.source_strides.size();
  const auto item_bytes = static_cast<std::int64_t>(plan.fill.size());
  std::vector<std::int64_t> rows;
  for (auto rest = plan.boxes; rest.size() >= 2 + axes; rest = rest.subspan(2 + axes)) {
    const std::span counts = rest.subspan(2, axes);
    const std::int64_t bytes =
        std::reduce(counts.begin(), counts.end(), item_bytes, std::multiplies{});
    if (bytes <= 0 || std::cmp_greater(bytes, UINT32_MAX))
      throw std::invalid_argument{"a chunk must hold under 4 GiB"};
    if (rest[0] >= 0)
      require_inside(source, rest[0], counts, plan.source_strides, plan.fill.size());
    require_inside(target, rest[1], counts, plan.target_strides, plan.fill.size());
    rows.insert(rows.end(), {rest[0], rest[1], item_bytes, bytes});
    rows.insert(rows.end(), counts.begin(), counts.end());
  }
  return rows;
}

/// Makes the last axis part of the runs, if it is contiguous in every box.
bool merge_last_axis(job& all, std::vector<std::int64_t>& rows) {
  if (all.axes == 0 || all.swaps) return false;
  const std::uint32_t axis = all.axes - 1;
  for (std::size_t at = 0; at < rows.size(); at += all.row_fields) {
    if (rows[at + 2] != all.source_strides[axis] || rows[at + 2] != all.target_strides[axis])
      return false;
  }
  for (std::size_t at = 0; at < rows.size(); at += all.row_fields)
    rows[at + 2] *= rows[at + box_fields + axis];
  all.axes = axis;
  return true;
}

/// The widest word that every address and run is a multiple of.
std::size_t word_bytes_for(const job& all, const std::vector<std::int64_t>& rows) {
  std::uint64_t bits = widest_word | reinterpret_cast<std::uintptr_t>(all.source) |
                       reinterpret_cast<std::uintptr_t>(all.target);
  for (std::uint32_t axis = 0; axis < all.axes; ++axis)
    bits |= static_cast<std::uint64_t>(all.source_strides[axis] | all.target_strides[axis]);
  for (std::size_t at = 0; at < rows.size(); at += all.row_fields) {
    bits |= static_cast<std::uint64_t>(std::max<std::int64_t>(rows[at], 0) | rows[at + 1] |
                                       rows[at + 2]);
  }
  return std::size_t{1} << std::countr_zero(bits);
}

} // namespace

void place(call& work, const memory& source, const memory& target, const placement& plan) {
  const std::size_t axes = plan.source_strides.size();
  if (axes > most_axes || plan.target_strides.size() != axes)
    throw std::invalid_argument{"an array may have at most 32 axes"};
  std::vector<std::int64_t> rows = describe(plan, source, target);
  if (rows.empty()) return;
  job all{};
  all.source = source.data;
  all.target = target.data;
  all.pattern_bytes = static_cast<std::uint32_t>(widest_word * plan.fill.size());
  all.axes = static_cast<std::uint32_t>(axes);
  all.swaps = plan.swapped_bytes != 0;
  all.row_fields = box_fields + axes;
  std::ranges::copy(plan.source_strides, all.source_strides);
  std::ranges::copy(plan.target_strides, all.target_strides);
  while (merge_last_axis(all, rows)) {
  }
  const std::size_t widest = word_bytes_for(all, rows);
  const std::size_t word_bytes = all.swaps ? plan.swapped_bytes : widest;
  if (widest % word_bytes != 0) throw std::invalid_argument{"the elements are not aligned"};
  for (std::size_t at = 0; at < rows.size(); at += all.row_fields) {
    const std::size_t words = static_cast<std::size_t>(rows[at + 3]) / word_bytes;
    all.tiles_in_box = std::max(all.tiles_in_box, (words + tile_words - 1) / tile_words);
  }
  all.tiles = all.tiles_in_box * (rows.size() / all.row_fields);

  const std::size_t row_bytes = rows.size() * sizeof(std::int64_t);
  const memory tables = allocate_on_host(all.pattern_bytes + row_bytes);
  for (std::size_t i = 0; i < widest_word; ++i)
    std::ranges::copy(plan.fill, tables.data + i * plan.fill.size());
  std::memcpy(tables.data + all.pattern_bytes, rows.data(), row_bytes);
  const memory there = work.allocate(tables.size);
  work.copy(tables, there);
  all.pattern = there.data;
  all.boxes = reinterpret_cast<const std::int64_t*>(there.data + all.pattern_bytes);
  run(work, all, word_bytes);
}

} // namespace native
