// Counts the steps that an emulated group takes to decode a stream.
#pragma once

#include <catch2/catch_test_macros.hpp>
#include <cstddef>
#include <cudec/core/decoder.hpp>
#include <cudec/group/thread.hpp>
#include <memory>

#include "emulated/emulator.hpp"
#include "emulated/fenced_buffer.hpp"

namespace test {

struct stream {
  bytes input;
  std::size_t capacity;
};

struct work {
  cudec::result outcome;
  std::size_t steps; ///< Loads, stores and collectives, over all threads.
  std::size_t input_loads;
  std::size_t barriers; ///< Of the block.
};

template <class Codec, class Group>
work measure(const stream& chunk, bool size_only = false) {
  const fenced_buffer input{chunk.input, 0};
  const fenced_buffer output{bytes(chunk.capacity), 0};
  const fenced_buffer scratch{bytes(cudec::scratch_bytes(Codec{}, cudec::thread{}, chunk.capacity)),
                              0};
  const auto storage = std::make_unique<cudec::storage_t<Codec, Group>>();
  cudec::result outcome{};
  const std::size_t before = all_accesses();
  const meetings met = emulate<Group>(thread_order::ascending, [&](Group group) {
    outcome = size_only ? cudec::decoded_size(Codec{}, group, input.span(), *storage)
                        : cudec::decode(Codec{}, group, input.span(), output.span(), *storage,
                                        scratch.span());
  });
  return {outcome, all_accesses() - before + 32 * met.of_warps + Group::size * met.of_block,
          input.accesses(), met.of_block};
}

template <class Codec, class Group>
void require_linear(stream (*make)(std::size_t size)) {
  constexpr std::size_t size = 5000;
  const work small = measure<Codec, Group>(make(size));
  const work large = measure<Codec, Group>(make(10 * size));
  CHECK(small.outcome == cudec::success(make(size).capacity));
  CHECK(large.outcome == cudec::success(make(10 * size).capacity));
  CHECK(large.steps > small.steps);
  CHECK(large.steps <= 12 * small.steps);
}

} // namespace test
