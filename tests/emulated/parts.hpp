// Runs a container's parts as a batch on the GPU does, but cut finely enough that small streams
// have many.
#pragma once

#include <cstring>
#include <cudec/detail/schedulers/framed/passes.hpp>
#include <functional>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include "emulated/executors.hpp"

namespace test {

namespace framing = cudec::detail::framing;

template <class Format>
struct one_container {
  using format_type = Format;

  Format rules;
  framing::chunk_spans buffers;
  bool writes;
  bool exact = false;

  [[nodiscard]] static std::size_t size() noexcept { return 1; }
  [[nodiscard]] Format format(std::size_t /*index*/) const noexcept { return rules; }
  [[nodiscard]] framing::chunk_spans spans(std::size_t /*index*/) const noexcept { return buffers; }
};

/// How much work a call took.
struct spread_counts {
  std::size_t measured = 0;
  std::size_t written = 0;
  std::size_t confirming_steps = 0;
};

/// Slices and parts take their turns in the same order as threads. One thread decodes each part.
template <class Format>
class spreader {
 public:
  static constexpr framing::fineness fine{.slices = 6,
                                          .least_cell = 2,
                                          .search_bytes = 100'000,
                                          .windows = 5,
                                          .least_linked_cell = 40,
                                          .least_linked_cells = 2};

  explicit spreader(thread_order order, framing::fineness limits = fine)
      : order_{order},
        outcomes_(1 + limits.slices * framing::slice_cells),
        windows_{std::make_unique_for_overwrite<std::uint8_t[]>(limits.bytes_of_windows())},
        table_{{}, limits, &shared_tables(), &first_slice_, outcomes_.data(), windows_.get()} {}

  cudec::result operator()(const one_container<Format>& chunk) {
    framing::part_arrays& shared = *table_.shared;
    shared.claimed = {};
    std::memset(shared.slices, 0xdb, table_.limits.slices * sizeof(framing::slice));
    std::memset(shared.parts, 0xdb, (outcomes_.size() - 1) * sizeof(framing::part));
    table_.chunks = chunk;
    counts = {};
    framing::run_passes(table_, *this);
    return framing::verdict(table_, 0);
  }

  template <class Step>
  void for_chunks(Step /*step*/) {
    Step::run(table_, 0);
  }

  template <class Step>
  void for_slices(Step /*step*/) {
    using group = std::conditional_t<Step::threads == 32, emulated_warp, emulated_block<64>>;
    in_turn(table_.shared->claimed.slices, [&](std::size_t index) {
      typename Step::template storage<group> memory;
      const meetings steps = emulate<group>(order_, [&](group threads) {
        Step::run(threads, table_, static_cast<std::uint32_t>(index), memory);
      });
      if (std::is_same_v<Step, framing::confirm_parts>) counts.confirming_steps += steps.of_warps;
    });
  }

  template <class Pass>
  void run(const Pass& pass) {
    in_turn(pass.size(), [&](std::size_t item) {
      if (!pass.has_work(item)) return;
      typename Format::template storage<cudec::thread> memory;
      outcomes_[item] = pass.run(cudec::thread{}, item, memory);
      ++(Pass::writes ? counts.written : counts.measured);
    });
  }

  spread_counts counts;

 private:
  static framing::part_arrays& shared_tables() {
    static const auto part_arrays = std::make_unique_for_overwrite<framing::part_arrays>();
    return *part_arrays;
  }

  void in_turn(std::size_t count, const std::function<void(std::size_t)>& visit) const {
    for (std::size_t i = 0; i < count; ++i)
      visit(order_ == thread_order::ascending ? i : count - 1 - i);
  }

  thread_order order_;
  std::uint32_t first_slice_ = 0;
  std::vector<cudec::result> outcomes_;
  std::unique_ptr<std::uint8_t[]> windows_;
  framing::part_table<one_container<Format>> table_;
};

/// A task's input skew picks the order.
struct emulated_spread {
  static std::string name() { return "emulated parts"; }

  static constexpr bool only_decodes = true;

  template <class Format>
  static std::vector<outcome> run(const std::vector<task>& tasks, const bytes& dictionary) {
    using container = decltype(Format::codec({}).engine().format);
    std::vector<outcome> outcomes;
    const fenced_buffer history{dictionary, tasks.size() % 16};
    const container format = Format::codec(history.span()).engine().format;
    for (const task& each : tasks) {
      spreader<container> spread{each.input_skew % 2 == 0 ? thread_order::ascending
                                                          : thread_order::descending};
      const fenced_buffer input{each.input, each.input_skew};
      const fenced_buffer output{bytes(each.capacity, untouched), each.output_skew};
      const cudec::result decoded = spread({format, {input.span(), output.span(), true}, true});
      const cudec::result sized = spread({format, {input.span(), {}, true}, false});
      outcomes.push_back(make_outcome(decoded, sized, output.span()));
    }
    return outcomes;
  }
};

} // namespace test
