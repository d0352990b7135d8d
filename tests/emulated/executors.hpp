// Executors on the CPU whose buffers have exact sizes and chosen alignments. They need the
// sanitizers.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <cudec/cudec.hpp>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "conformance/host_executor.hpp"
#include "conformance/subject.hpp"
#include "emulated/emulator.hpp"
#include "emulated/fenced_buffer.hpp"

namespace test {

/// Storage that holds junk, because it must need no initialising.
template <class Storage>
auto junk() {
  auto storage = std::make_unique<Storage>();
  std::memset(storage.get(), 0xdb, sizeof(*storage));
  return storage;
}

template <class Codec, class Group, operation Op = operation::decode>
auto junk_storage() {
  return junk<storage_for<Op, Codec, Group>>();
}

/// What `call(thread)` returns on every thread of an emulated grid.
template <class Call>
auto agreed(grid shape, thread_order order, Call call) {
  std::vector<decltype(call(0U))> results(shape.blocks * shape.threads);
  run_threads(shape, order, [&](std::uint32_t thread) { results[thread] = call(thread); });
  if (std::ranges::count(results, results[0]) != std::ssize(results)) {
    throw std::logic_error{"threads got different results"};
  }
  return results[0];
}

/// What `call(group)` returns on every thread of an emulated group.
template <class Group, class Call>
auto agreed(thread_order order, Call call) {
  return agreed({Group::size}, order, [&](std::uint32_t thread) { return call(Group{thread}); });
}

/// Runs each task alone. `Threads::launch(call, make_storage)` has every thread of a group make the
/// call, with the group and its storage.
template <class Threads>
struct fenced_executor {
  static std::string name() { return Threads::name(); }

  template <class Format, operation Op = operation::decode>
  static std::vector<outcome> run(const std::vector<task>& tasks, const bytes& dictionary) {
    using group = typename Threads::group;
    const fenced_buffer scratch{
        bytes(scratch_for<Op>(codec_for<Format>(view(dictionary), level_of(tasks)),
                              max_chunk_bytes(tasks)),
              0xdb),
        tasks.size() % 16};
    std::vector<outcome> outcomes;
    outcomes.reserve(tasks.size());
    for (const task& each : tasks) {
      const fenced_buffer history{dictionary, (each.input_skew + each.output_skew) % 16};
      const fenced_buffer input{each.input, each.input_skew};
      const fenced_buffer output{bytes(each.capacity, untouched), each.output_skew};
      const auto codec = codec_for<Format>(history.span(), level_of(tasks));
      const result_pair results = Threads::launch(
          [&](group threads, auto& storage) {
            return run_in_group<Op>(codec, threads, input.span(), output.span(), storage,
                                    scratch.span());
          },
          junk_storage<decltype(Format::codec({})), group, Op>);
      outcomes.push_back(make_outcome(results.done, results.sized, output.span()));
    }
    return outcomes;
  }
};

struct calling_thread {
  using group = cudec::thread;

  static std::string name() { return "host thread"; }
  static auto launch(auto call, auto make_storage) { return call(group{}, *make_storage()); }
};

template <class Group, thread_order Order>
struct fibers {
  using group = Group;

  static std::string name() {
    return std::to_string(Group::size) + " emulated threads, " +
           (Order == thread_order::ascending ? "ascending" : "descending");
  }

  static auto launch(auto call, auto make_storage) {
    const auto storage = make_storage();
    if (sizeof(*storage) > shared_bytes_under(chosen_rules()))
      throw std::logic_error{"the storage does not fit in shared memory"};
    return agreed<Group>(Order, [&](Group threads) { return call(threads, *storage); });
  }
};

using several_blocks = cudec::detail::multi_block_group<emulated_block<96>>;

/// Blocks that share each chunk, in turns that differ from one to the next.
template <thread_order Order>
struct fibers<several_blocks, Order> {
  using group = several_blocks;

  static std::string name() {
    return "several blocks, each of " + fibers<emulated_block<96>, Order>::name();
  }

  static auto launch(auto call, auto make_storage) {
    static std::uint32_t launches = 0;
    const std::array storage{make_storage(), make_storage(), make_storage()};
    cudec::detail::multi_block_state state{};
    return agreed({group::size, storage.size(), ++launches}, Order, [&](std::uint32_t thread) {
      return call(group{{thread}, &state}, *storage[thread / group::size]);
    });
  }
};

using host_thread = fenced_executor<calling_thread>;

template <class Group, thread_order Order>
using emulated = fenced_executor<fibers<Group, Order>>;

} // namespace test
