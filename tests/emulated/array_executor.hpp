// Runs array tasks between fences, each alone.
#pragma once

#include <cstddef>
#include <deque>
#include <string>
#include <vector>

#include "arrays/executor.hpp"
#include "emulated/executors.hpp"

namespace test {

class fenced_memory {
 public:
  fenced_memory() = default;
  fenced_memory(const fenced_memory&) = delete;
  fenced_memory& operator=(const fenced_memory&) = delete;

  ~fenced_memory() {
    while (!buffers_.empty()) buffers_.pop_back();
  }

  cudec::byte_span place(const bytes& content, std::size_t skew) {
    return buffers_.emplace_back(content, skew).span();
  }

  static bytes fetch(cudec::const_byte_span placed) { return copy_of(placed); }

 private:
  std::deque<fenced_buffer> buffers_;
};

/// The threads' order changes from one task to the next.
template <class Group>
struct fenced_arrays {
  using memory = fenced_memory;
  static constexpr std::size_t tasks_per_turn = 1;
  static std::string name() { return std::to_string(Group::size) + " emulated threads"; }

  template <class Call>
  static void run(std::vector<Call>& calls) {
    using codec = typename Call::codec_type;
    const Call call = calls.front();
    const auto storage = junk_storage<codec, Group>();
    const auto body = [&](Group group) {
      codec chosen = call.codec;
      const result_pair results = call(group, *storage, chosen);
      calls.front().codec = chosen;
      return results;
    };
    if constexpr (Group::size == 1) {
      calls.front().results = body(Group{});
    } else {
      static bool descending = false;
      descending = !descending;
      calls.front().results =
          agreed<Group>(descending ? thread_order::descending : thread_order::ascending, body);
    }
  }
};

} // namespace test
