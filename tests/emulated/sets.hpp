// Runs tasks in sets on an emulated block, which is smaller than a scheduler's, and so faster.
#pragma once

#include <algorithm>
#include <cstring>
#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "emulated/executors.hpp"

namespace test {

template <class Group, thread_order Order>
struct emulated_sets {
  static std::string name() { return "sets on " + fibers<Group, Order>::name(); }

  static constexpr bool only_decodes = true;

  template <class Format>
  static std::vector<outcome> run(const std::vector<task>& tasks, const bytes& dictionary) {
    using engine = decltype(Format::codec({}).engine());
    using storage = typename engine::template set_storage<Group>;
    const fenced_buffer history{dictionary, 1};
    // Blocks often have to wait for scratch.
    const fenced_buffer scratch{bytes(engine::scratch_bytes(max_chunk_bytes(tasks)), 0xdb), 3};
    const auto memory = std::make_unique<storage>();
    std::memset(memory.get(), 0xdb, sizeof(storage));

    std::vector<outcome> outcomes;
    for (std::uint32_t round = 0; outcomes.size() < tasks.size(); ++round) {
      const auto count = static_cast<std::uint32_t>(std::min<std::size_t>(
          round % 2 == 0 ? storage::max_chunks : round % storage::max_chunks + 1,
          tasks.size() - outcomes.size()));
      std::deque<fenced_buffer> inputs;
      std::deque<fenced_buffer> outputs;
      for (std::uint32_t i = 0; i < count; ++i) {
        const task& each = tasks[outcomes.size() + i];
        inputs.emplace_back(each.input, each.input_skew);
        outputs.emplace_back(bytes(each.capacity, untouched), each.output_skew);
      }
      const auto results = [&]<bool Write>() {
        emulate<Group>(Order, [&](Group group) {
          if (const std::uint32_t i = group.rank(); i < count) {
            Format::codec(history.span())
                .engine()
                .open(memory->chunks[i], inputs[i].span(), outputs[i].span());
          }
          typename engine::template set_runner<Group, Write>{group, *memory, scratch.span()}.run(
              count);
        });
        std::vector<cudec::result> all(count);
        for (std::uint32_t i = 0; i < count; ++i) all[i] = memory->chunks[i].outcome();
        return all;
      };
      const std::vector<cudec::result> sized = results.template operator()<false>();
      const std::vector<cudec::result> decoded = results.template operator()<true>();
      for (std::uint32_t i = 0; i < count; ++i) {
        outcomes.push_back(make_outcome(decoded[i], sized[i], outputs[i].span()));
      }
    }
    return outcomes;
  }
};

} // namespace test
