// What a batch call does to one chunk, wherever it runs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cudec/batch/tuning.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/chunks.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/decoder.hpp>
#include <cudec/core/result.hpp>
#include <cudec/group/memory.hpp>

namespace cudec::detail {

CUDEC_DETAIL_CALLS_USER_CODE
template <class Void, class View>
CUDEC_DETAIL_INLINE chunk<Void> chunk_at(const View& view, std::size_t index) noexcept {
  const auto element = view[index];
  return {element.data, static_cast<std::size_t>(element.size)};
}

template <class Void>
CUDEC_DETAIL_INLINE auto span_of(chunk<Void> bytes) noexcept {
  using byte = const_like_t<Void, std::uint8_t>;
  return cuda::std::span<byte>{as_global(static_cast<byte*>(bytes.data)), bytes.size};
}

/// The chunks of a `decode`.
template <class Inputs, class Outputs>
struct decode_job {
  Inputs inputs;
  Outputs outputs;
  bool exact;

  template <class Codec>
  static constexpr bool needs_group = true;

  [[nodiscard]] bool valid() const noexcept {
    return inputs.valid() && outputs.valid() && inputs.size() == outputs.size();
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE std::size_t work(std::size_t index) const noexcept {
    return tuning::work(inputs[index].size, outputs[index].size);
  }

  template <class Codec, class Group>
  CUDEC_DETAIL_INLINE result run(const Codec& codec, Group group, std::size_t index,
                                 storage_t<Codec, Group>& storage) const noexcept {
    const auto input = chunk_at<const void>(inputs, index);
    const auto output = chunk_at<void>(outputs, index);
    if (!input.valid() || !output.valid()) return failure(cause::invalid_chunk);
    const result decoded = cudec::decode(codec, group, span_of(input), span_of(output), storage);
    const bool falls_short = exact && decoded.status == status::ok && decoded.bytes != output.size;
    return falls_short ? failure(cause::size_mismatch) : decoded;
  }
};

/// The chunks of a `decoded_sizes`.
template <class Inputs>
struct size_job {
  Inputs inputs;

  template <class Codec>
  static constexpr bool needs_group = !requires { requires Codec::declares_size; };

  [[nodiscard]] bool valid() const noexcept { return inputs.valid(); }

  [[nodiscard]] CUDEC_DETAIL_INLINE std::size_t work(std::size_t index) const noexcept {
    return tuning::work(inputs[index].size, 0);
  }

  template <class Codec, class Group>
  CUDEC_DETAIL_INLINE result run(const Codec& codec, Group group, std::size_t index,
                                 storage_t<Codec, Group>& storage) const noexcept {
    const auto input = chunk_at<const void>(inputs, index);
    if (!input.valid()) return failure(cause::invalid_chunk);
    return cudec::decoded_size(codec, group, span_of(input), storage);
  }
};

/// Whether a batch call may go ahead.
template <class Job, class Results>
[[nodiscard]] bool valid_arguments(const Job& job, const Results& results) noexcept {
  return job.valid() && (job.inputs.size() == 0 || !is_null(results));
}

} // namespace cudec::detail
