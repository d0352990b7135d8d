// Runs array tasks on an executor, which has:
//
//   memory           with `place(content, skew)` and `fetch(span)`, for as long as it lives
//   tasks_per_turn   how many may be in one `memory`
//   run(calls)       which makes each call with a group and its storage, and keeps the results
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cudec/cudec.hpp>
#include <vector>

#include "arrays/binding.hpp"
#include "arrays/subject.hpp"
#include "conformance/host_executor.hpp"

namespace test {

enum class array_operation : std::uint8_t { decode, visit, encode };

template <class Codec, array_operation Op>
struct array_call {
  using codec_type = Codec;

  Codec codec;
  cudec::const_byte_span input;
  cudec::byte_span output;
  result_pair results = {};

  /// Gives the results, and has `chosen` say what the codec was.
  template <class Group>
  CUDEC_HOST_DEVICE result_pair operator()(Group group, cudec::storage_t<Codec, Group>& storage,
                                           Codec& chosen) const {
    if constexpr (Op == array_operation::decode) {
      return run_in_group<operation::decode>(codec, group, input, output, storage, {});
    } else if constexpr (Op == array_operation::encode) {
      chosen = fastlanes::fit(codec, group, input, storage);
      return run_in_group<operation::encode>(chosen, group, input, output, storage, {});
    } else {
      // A second visit would undo the first.
      const auto toggle = [&](std::size_t index, cudec::value_t<Codec> value) {
        const auto bits = cudec::detail::bit_cast<cudec::detail::bits_t<decltype(value)>>(value);
        for (std::size_t i = 0; i < sizeof(value); ++i) {
          output[index * sizeof(value) + i] ^=
              static_cast<std::uint8_t>((bits >> 8 * i) ^ untouched);
        }
      };
      result_pair all{cudec::success(0), cudec::decoded_size(codec, group, input, storage)};
      const auto shares = static_cast<std::uint32_t>(1 + input.size() / 128 % 4);
      for (std::uint32_t i = 0; i < shares; ++i) {
        const cudec::result own =
            cudec::for_each(codec, group, input, {i, shares}, storage, toggle);
        if (own.cause >= all.done.cause) all.done = own;
      }
      return all;
    }
  }
};

/// A task's buffers in an executor's memory.
template <class Memory>
struct placed_task {
  placed_task(Memory& memory, const array_task& given) : stages{given.data.stages} {
    random_source random{given.seed};
    const auto place = [&](const bytes& content) {
      return memory.place(
          content, given.seed == 0 ? 0 : random.below(32) >> random.below(3) << random.below(5));
    };
    for (const stage& each : stages) {
      for (const auto buffer : all_side_buffers) {
        if (!(each.*buffer).data.empty()) places[&(each.*buffer)] = place((each.*buffer).data);
      }
    }
    input = place(given.data.input);
    output = place(bytes(given.capacity, untouched));
  }

  void fetch_side_buffers(const Memory& memory) {
    for (stage& each : stages) {
      for (const auto buffer : all_side_buffers) {
        bytes& data = (each.*buffer).data;
        if (!data.empty()) data = memory.fetch(places.at(&(each.*buffer)).first(data.size()));
      }
    }
  }

  tree stages;
  placement places;
  cudec::const_byte_span input;
  cudec::byte_span output;
};

template <class Codec, array_operation Op, class Executor>
std::vector<array_outcome> run_arrays(const std::vector<array_task>& tasks) {
  std::vector<array_outcome> outcomes;
  while (outcomes.size() < tasks.size()) {
    typename Executor::memory memory;
    std::vector<placed_task<typename Executor::memory>> placed;
    std::vector<array_call<Codec, Op>> calls;
    placed.reserve(std::min(Executor::tasks_per_turn, tasks.size() - outcomes.size()));
    while (placed.size() < placed.capacity()) {
      auto& next = placed.emplace_back(memory, tasks[outcomes.size() + placed.size()]);
      calls.push_back({{}, next.input, next.output});
      link_all(calls.back().codec, next.stages, to_codec{&next.places});
    }
    Executor::run(calls);
    for (std::size_t i = 0; i < calls.size(); ++i) {
      if constexpr (Op == array_operation::encode) {
        link_all(calls[i].codec, placed[i].stages, from_codec{});
        placed[i].fetch_side_buffers(memory);
      }
      const auto [done, sized] = calls[i].results;
      outcomes.push_back({make_outcome(done, sized, view(memory.fetch(placed[i].output))),
                          std::move(placed[i].stages)});
    }
  }
  return outcomes;
}

/// One member of each call, as a batch takes them.
template <class Call, class Member>
std::vector<Member> column(const std::vector<Call>& calls, Member Call::* member) {
  std::vector<Member> members(calls.size());
  std::ranges::transform(calls, members.begin(), member);
  return members;
}

template <class Codec, class Executor>
array_subject decoding_subject() {
  const tree kinds = kinds_of(Codec{});
  return {name_of(kinds) + " on " + Executor::name(), kinds,
          run_arrays<Codec, array_operation::decode, Executor>};
}

template <class Codec, class Executor>
void add_encoder(array_subject& subject) {
  if constexpr (requires(Codec codec, cudec::storage_t<Codec, cudec::thread>& storage) {
                  fastlanes::fit(codec, cudec::thread{}, cudec::byte_span{}, storage);
                }) {
    subject.encode = run_arrays<Codec, array_operation::encode, Executor>;
  }
}

/// With every operation that the tree has.
template <class Codec, class Executor>
array_subject full_subject() {
  array_subject subject = decoding_subject<Codec, Executor>();
  if constexpr (cudec::array_codec<Codec>) {
    subject.visit = run_arrays<Codec, array_operation::visit, Executor>;
  }
  add_encoder<Codec, Executor>(subject);
  return subject;
}

} // namespace test
