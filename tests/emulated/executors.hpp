// Executors on the CPU whose buffers have exact sizes and chosen alignments. They need the
// sanitizers.
#pragma once

#include <array>
#include <cstring>
#include <cudec/core/decoder.hpp>
#include <cudec/group/thread.hpp>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "conformance/host_executor.hpp"
#include "conformance/subject.hpp"
#include "emulated/emulator.hpp"
#include "emulated/fenced_buffer.hpp"

namespace test {

/// Runs each task alone. `launch(call)` has every thread of a `Group` make the call.
template <class Format, class Group, class Launch>
std::vector<outcome> run_fenced(const std::vector<task>& tasks, const bytes& dictionary,
                                Launch launch) {
  std::vector<outcome> outcomes;
  outcomes.reserve(tasks.size());
  for (const task& each : tasks) {
    const fenced_buffer history{dictionary, (each.input_skew + each.output_skew) % 16};
    const fenced_buffer input{each.input, each.input_skew};
    const fenced_buffer output{bytes(each.capacity, untouched), each.output_skew};
    const auto codec = Format::codec(history.span());
    const auto storage = std::make_unique<cudec::storage_t<decltype(codec), Group>>();
    std::memset(storage.get(), 0xdb, sizeof(*storage)); // it must need no initialising

    const cudec::result decoded = launch([&](Group group) {
      return cudec::decode(codec, group, input.span(), output.span(), *storage);
    });
    const cudec::result sized = launch(
        [&](Group group) { return cudec::decoded_size(codec, group, input.span(), *storage); });
    outcomes.push_back(make_outcome(decoded, sized, output.span()));
  }
  return outcomes;
}

struct host_thread {
  static std::string name() { return "host thread"; }

  template <class Format>
  static std::vector<outcome> run(const std::vector<task>& tasks, const bytes& dictionary) {
    return run_fenced<Format, cudec::thread>(tasks, dictionary,
                                             [](auto call) { return call(cudec::thread{}); });
  }
};

template <class Group, thread_order Order>
struct emulated {
  static std::string name() {
    return std::to_string(Group::size) + " emulated threads, " +
           (Order == thread_order::ascending ? "ascending" : "descending");
  }

  template <class Format>
  static std::vector<outcome> run(const std::vector<task>& tasks, const bytes& dictionary) {
    return run_fenced<Format, Group>(tasks, dictionary, [](auto call) {
      std::array<cudec::result, Group::size> results{};
      emulate<Group>(Order, [&](Group group) { results[group.rank()] = call(group); });
      if (std::ranges::count(results, results[0]) != Group::size) {
        throw std::logic_error{"threads got different results"};
      }
      return results[0];
    });
  }
};

} // namespace test
