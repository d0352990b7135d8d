// Runs a batch through its scheduler, and holds every result and byte to the host's.
//
// A `Place` has `multiprocessors()`, a `memory` type that copies bytes there, and `run<Op>`.
#pragma once

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <cstring>
#include <cudec/cudec.hpp>
#include <span>
#include <vector>

#include "conformance/operation.hpp"
#include "conformance/subject.hpp"

namespace test {

/// Chunks, and what the intact ones decode to.
struct chunk_list {
  std::vector<task> tasks;
  std::vector<bytes> plain; ///< Empty for a chunk that is not intact.

  /// Every 7th is damaged, every 11th lacks a byte of capacity, and every 13th has too much.
  void add(const oracle& format, const bytes& data, random_source& random) {
    task next{format.encode(data, {}, encoders::usual).front(), data.size()};
    const std::size_t number = tasks.size() + 1;
    if (number % 7 == 0 && !next.input.empty()) next.input = mutated(next.input, random);
    if (number % 11 == 0 && !data.empty()) --next.capacity;
    if (number % 13 == 0) next.capacity += 100;
    plain.push_back(number % 7 == 0 || number % 11 == 0 ? bytes{} : data);
    tasks.push_back(std::move(next));
  }

  void add_small(const oracle& format, std::size_t count, random_source& random) {
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t size = random.below(i % 16 == 5 ? 3000 : 200) / format.element_bytes;
      add(format, sample(texture::patchwork, size * format.element_bytes, random), random);
    }
  }

  /// Mostly noise, which takes few steps to emulate.
  void add_large(const oracle& format, std::size_t size, random_source& random) {
    const bytes data =
        random.noise(size / 2) + sample(texture::words, 4000, random) + random.noise(size / 2);
    add(format, data, random);
  }

  /// The plain chunks, each with the capacity that `codec` asks for, or every 11th with half.
  template <class Codec>
  [[nodiscard]] chunk_list to_encode(const Codec& codec) const {
    chunk_list list;
    for (const bytes& data : plain) {
      const std::size_t bound = cudec::max_encoded_bytes(codec, data.size());
      list.tasks.push_back({data, list.tasks.size() % 11 == 10 ? bound / 2 : bound});
    }
    return list;
  }
};

enum class scratch : std::uint8_t {
  allocated,
  lent,         ///< `workspace_bytes`, with the true `max_chunk_bytes` in the options.
  lent_unstated ///< The same, but the options keep their default.
};

struct trial {
  scratch memory = scratch::allocated;
  cudec::batch_options options = {};
  std::size_t workspace_bytes = 0; ///< If not 0, in place of what the batch asks for.
};

template <class T>
bytes bytes_in(const std::vector<T>& values) {
  bytes all(values.size() * sizeof(T));
  if (!all.empty()) std::memcpy(all.data(), static_cast<const void*>(values.data()), all.size());
  return all;
}

template <operation Op, class Codecs, class Where>
cudec::status call_batch(const Codecs& codecs, cudec::detail::any_inputs inputs,
                         [[maybe_unused]] cudec::detail::any_outputs outputs,
                         cudec::result* results, const cudec::batch_options& options, Where where) {
  if constexpr (Op == operation::encode) {
    return cudec::batch_encoder{codecs}.encode(inputs, outputs, results, options, where);
  } else if constexpr (Op == operation::decode) {
    return cudec::batch_decoder{codecs}.decode(inputs, outputs, results, options, where);
  } else {
    return cudec::batch_decoder{codecs}.decoded_sizes(inputs, results, options, where);
  }
}

/// One codec for all chunks, or else a vector of one for each.
template <class Codec>
Codec codecs_in(const Codec& codec, const void* /*array*/) {
  return codec;
}

template <class Codec>
cudec::per_chunk<Codec> codecs_in(const std::vector<Codec>& codecs, const void* array) {
  return {array != nullptr ? static_cast<const Codec*>(array) : codecs.data(), codecs.size()};
}

/// The chunks lie one after another, so a stray write shows in a neighbour. The fourth has no input
/// to match its size.
struct packed_tasks {
  bytes input;
  std::vector<std::size_t> input_sizes;
  std::vector<std::size_t> offsets{0};

  explicit packed_tasks(const std::vector<task>& tasks) {
    for (const task& each : tasks) {
      input.insert(input.end(), each.input.begin(), each.input.end());
      input_sizes.push_back(each.input.size());
      offsets.push_back(offsets.back() + each.capacity);
    }
  }

  static constexpr std::size_t invalid = 3;

  [[nodiscard]] std::vector<const void*> pointers(const std::uint8_t* first) const {
    std::vector<const void*> all;
    for (const std::size_t size : input_sizes) {
      all.push_back(all.size() == invalid ? nullptr : first);
      first += size;
    }
    return all;
  }
};

/// Returns the results.
template <class Place, operation Op = operation::decode, class Codecs>
std::vector<cudec::result> agree(const Codecs& codecs, const chunk_list& list, trial how = {},
                                 const Place& place = {}) {
  using memory = typename Place::memory;
  const std::size_t count = list.tasks.size();
  const packed_tasks packed{list.tasks};
  const cudec::batch_shape shape{count, max_chunk_bytes(list.tasks)};
  if (how.memory == scratch::lent) how.options.max_chunk_bytes = shape.max_chunk_bytes;
  CAPTURE(count, Op, how.memory, how.options.group_size);

  bytes expected_output(packed.offsets.back(), untouched);
  std::vector<cudec::result> expected(count);
  check(call_batch<Op>(
      codecs_in(codecs, nullptr),
      cudec::chunks(packed.pointers(packed.input.data()).data(), packed.input_sizes.data(), count),
      cudec::offset_chunks(expected_output.data(), packed.offsets.data(), count), expected.data(),
      how.options, cudec::on_host));

  const memory input{packed.input};
  const memory pointers{bytes_in(packed.pointers(input.data()))};
  const memory sizes{bytes_in(packed.input_sizes)};
  const memory offsets{bytes_in(packed.offsets)};
  const memory output{bytes(packed.offsets.back(), untouched)};
  const memory results{bytes(count * sizeof(cudec::result), 0xdb)};
  const memory each_codec{[&] {
    if constexpr (requires { codecs.data(); }) return bytes_in(codecs);
    return bytes{};
  }()};
  const auto there = codecs_in(codecs, each_codec.data());
  if (how.memory != scratch::allocated && how.workspace_bytes == 0) {
    if constexpr (Op == operation::encode) {
      how.workspace_bytes = cudec::batch_encoder{there}.workspace_bytes(shape);
    } else {
      how.workspace_bytes = cudec::batch_decoder{there}.workspace_bytes(shape);
    }
  }
  const memory workspace{bytes(how.workspace_bytes + 1, 0xdb)};
  if (how.workspace_bytes != 0) how.options.workspace = {workspace.data() + 1, how.workspace_bytes};
  check(place.template run<Op>(
      there,
      cudec::chunks(reinterpret_cast<const void* const*>(pointers.data()),
                    reinterpret_cast<const std::size_t*>(sizes.data()), count),
      cudec::offset_chunks(output.data(), reinterpret_cast<const std::size_t*>(offsets.data()),
                           count),
      reinterpret_cast<cudec::result*>(results.data()), how.options));

  std::vector<cudec::result> actual(count);
  std::memcpy(actual.data(), results.read().data(), count * sizeof(cudec::result));
  const bytes written = output.read();
  for (std::size_t i = 0; i < count; ++i) {
    CAPTURE(i);
    REQUIRE(actual[i] == expected[i]);
    if (actual[i].status != cudec::status::ok) continue;
    const auto own = [&](const bytes& all) {
      return std::span{all}.subspan(packed.offsets[i], list.tasks[i].capacity);
    };
    REQUIRE(std::ranges::equal(own(written), own(expected_output)));
    if (Op == operation::decode && !list.plain[i].empty()) {
      REQUIRE(std::ranges::equal(own(written).first(actual[i].bytes), list.plain[i]));
    }
  }
  const auto is_ok = [](const cudec::result& each) { return each.status == cudec::status::ok; };
  REQUIRE(std::ranges::any_of(actual, is_ok));
  return actual;
}

/// With each way of getting scratch.
template <class Place, operation Op = operation::decode, class Codecs>
void agree_in_any_scratch(const Codecs& codecs, const chunk_list& list) {
  for (const scratch memory : {scratch::allocated, scratch::lent, scratch::lent_unstated}) {
    agree<Place, Op>(codecs, list, {memory});
  }
}

} // namespace test
