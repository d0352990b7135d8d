// The calls that an executor makes for a task, whether it is to decode or to encode.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cudec/cudec.hpp>
#include <stdexcept>
#include <vector>

#include "conformance/subject.hpp"

namespace test {

using cudec::detail::operation;

inline void check(cudec::status launched) {
  if (launched != cudec::status::ok) throw std::runtime_error{cudec::to_string(launched)};
}

/// Every executor gives a chain the scratch for this much, so that their results agree.
inline std::size_t max_chunk_bytes(const std::vector<task>& tasks) {
  std::size_t most = 0;
  for (const task& each : tasks) most = std::max({most, each.capacity, each.input.size()});
  return most;
}

inline int level_of(const std::vector<task>& tasks) {
  return tasks.empty() ? 0 : tasks.front().level;
}

/// It encodes with any `dictionary`.
template <class Format>
CUDEC_HOST_DEVICE auto codec_for(cudec::const_byte_span dictionary, [[maybe_unused]] int level) {
  auto codec = Format::codec(dictionary);
  if constexpr (requires { codec.level; }) codec.level = level;
  if constexpr (requires { codec.use_dictionary; }) codec.use_dictionary = true;
  return codec;
}

template <operation Op, class Codec>
CUDEC_HOST_DEVICE std::size_t scratch_for(const Codec& codec, std::size_t plain_bytes) {
  if constexpr (Op == operation::decode) {
    return cudec::scratch_bytes(codec, cudec::thread{}, plain_bytes);
  } else {
    return cudec::encode_scratch_bytes(codec, cudec::thread{}, plain_bytes);
  }
}

template <operation Op, class Codec, class Group>
using storage_for = typename cudec::detail::storage_for<Op, Codec, Group>::type;

/// Of a task's operation and of its size query.
struct result_pair {
  cudec::result done;
  cudec::result sized;

  bool operator==(const result_pair&) const = default;
};

/// `scratch` is for `max_chunk_bytes`. The operation gets as much of its end as the task calls for.
template <operation Op, class Codec, class Group>
CUDEC_HOST_DEVICE result_pair run_in_group(const Codec& codec, Group group,
                                           cudec::const_byte_span input, cudec::byte_span output,
                                           storage_for<Op, Codec, Group>& storage,
                                           cudec::byte_span scratch) {
  if constexpr (Op == operation::decode) {
    const cudec::byte_span own = scratch.last(scratch_for<Op>(codec, output.size()));
    return {cudec::decode(codec, group, input, output, storage, own),
            cudec::decoded_size(codec, group, input, storage, scratch)};
  } else {
    const cudec::byte_span own = scratch.last(scratch_for<Op>(codec, input.size()));
    return {cudec::encode(codec, group, input, output, storage, own), {}};
  }
}

template <operation Op, class Codec, class Inputs, class Outputs, class Where>
void run_as_batch(const Codec& codec, const Inputs& inputs, const Outputs& outputs,
                  cudec::result* done, [[maybe_unused]] cudec::result* sized,
                  const cudec::batch_options& options, Where where) {
  if constexpr (Op == operation::decode) {
    check(cudec::batch_decoder{codec}.decode(inputs, outputs, done, options, where));
    check(cudec::batch_decoder{codec}.decoded_sizes(inputs, sized, options, where));
  } else {
    check(cudec::batch_encoder{codec}.encode(inputs, outputs, done, options, where));
  }
}

} // namespace test
