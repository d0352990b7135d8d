// The GPU's passes on emulated warps, over rows that each have a buffer of their own.
#pragma once

#include <algorithm>
#include <cstring>
#include <deque>
#include <vector>

#include "emulated/emulator.hpp"
#include "emulated/fenced_buffer.hpp"
#include "protobuf/subject.hpp"
#include "support/dirty_allocator.hpp"

namespace test {

struct emulating_executor : cudec::detail::pb::host_executor {
  static constexpr std::uint32_t team_size = emulated_warp::size;

  static inline std::size_t launches = 0;
  static inline std::size_t waits = 0;

  thread_order order;

  static void download(void* to, const void* from, std::size_t size) {
    ++waits;
    std::memcpy(to, from, size);
  }

  template <class Step>
  void for_each_tile(std::size_t count, const Step& step) const {
    launches += count == 0 ? 0 : 1;
    typename cudec::detail::pb::step_storage<Step, emulated_warp>::type memory{};
    emulate<emulated_warp>(order, [&](emulated_warp team) {
      for (std::size_t i = 0; i < count; ++i) {
        run_step(step, team, order == thread_order::ascending ? i : count - 1 - i, memory);
      }
    });
  }
};

inline decoded_batch decode_emulated(thread_order order, const pb::schema& schema,
                                     const message_batch& batch) {
  constexpr std::size_t most_fenced = 4; // the others are guarded only at their ends
  std::deque<fenced_buffer> fenced;
  std::vector<bytes> others;
  std::vector<const void*> pointers;
  std::vector<std::size_t> sizes;
  for (const bytes& row : batch.rows) {
    const std::size_t skew = (sizes.size() + row.size()) % 17;
    if (fenced.size() < most_fenced) {
      pointers.push_back(fenced.emplace_back(row, skew).span().data());
    } else {
      bytes& plain = others.emplace_back(skew + row.size());
      pointers.push_back(std::copy_backward(row.begin(), row.end(), plain.data() + plain.size()));
    }
    sizes.push_back(row.size());
  }
  decoded_batch got{{}, std::vector<cudec::result>(sizes.size()), {}};
  emulating_executor where{{}, order};
  ArrowDeviceArray array{};
  got.done = cudec::detail::pb::decode_with(
      where, layout_of(schema), dirty_allocator{},
      cudec::chunks(pointers.data(), sizes.data(), sizes.size()), array,
      {batch.bad_rows, batch.validity.empty() ? nullptr : batch.validity.data(),
       batch.validity_offset, got.results.data(), SIZE_MAX, batch.has_headers,
       got.schema_ids.data()});
  got.rows = consume(schema, array, cudec::detail::pb::host_executor::download);
  return got;
}

} // namespace test
