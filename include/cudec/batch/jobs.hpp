// What a batch call does to one chunk, wherever it runs.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cudec/batch/per_chunk.hpp>
#include <cudec/batch/tuning.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/chunks.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/decoder.hpp>
#include <cudec/core/encoder.hpp>
#include <cudec/core/result.hpp>
#include <cudec/group/block.hpp>
#include <cudec/group/memory.hpp>
#include <cudec/group/warp.hpp>

namespace cudec {

/// An output iterator of `result`, advanced once per chunk. Enough for `on_host`.
template <class Results>
concept result_iterator = requires(Results results, result outcome) {
  *results = outcome;
  ++results;
};

/// Results that the GPU can write in any order, each once.
template <class Results>
concept random_access_results =
    requires(Results results, result outcome, std::ptrdiff_t index) { results[index] = outcome; };

namespace detail {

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

/// Fails an outcome that falls short, if the batch is `exact`.
CUDEC_DETAIL_INLINE result held_to(bool exact, std::size_t capacity, result outcome) noexcept {
  const bool falls_short = exact && outcome.status == status::ok && outcome.bytes != capacity;
  return falls_short ? failure(cause::size_mismatch) : outcome;
}

template <class Codec>
concept is_container = requires { typename engine_t<Codec>::container; };

enum class direction : std::uint8_t { decode, encode };

template <direction Way, class Codec, class Group>
struct storage_for : encode_storage_of<Codec, Group> {};

template <class Codec, class Group>
struct storage_for<direction::decode, Codec, Group> {
  using type = storage_t<Codec, Group>;
};

/// A chain that finds matches takes the same large storage in any group, so only one size suits it.
template <class Codec, class Group>
constexpr bool suits_encoder() noexcept {
  using large = block<tuning::large_storage_threads>;
  if constexpr (encoder<Codec, Group> && encoder<Codec, warp> && encoder<Codec, large>) {
    return sizeof(encode_storage_t<Codec, warp>) < tuning::large_storage_bytes ||
           Group::size == large::size;
  } else {
    return encoder<Codec, Group>;
  }
}

/// The chunks of a `decode` or an `encode`.
template <direction Way, class Inputs, class Outputs>
struct convert_job {
  static constexpr bool decoding = Way == direction::decode;
  static constexpr bool writes = true;
  static constexpr bool encodes = !decoding;

  Inputs inputs;
  Outputs outputs;
  bool exact;

  template <class Codec, class Group>
  using storage = typename storage_for<Way, Codec, Group>::type;

  template <class Codec, class Group>
  static constexpr bool runs_on = decoding ? decoder<Codec, Group> : suits_encoder<Codec, Group>();

  template <class Codec>
  static constexpr bool needs_group = true;

  template <class Codec>
  static constexpr bool needs_scratch =
      decoding ? decodes_in_scratch<Codec> : encodes_in_scratch<Codec>;

  /// Whether the codec can decode parts of one chunk apart.
  template <class Codec>
  static constexpr bool has_pieces =
      decoding && requires { typename engine_t<Codec>::piece_storage; };

  template <class Codec>
  static constexpr bool has_parts = decoding && is_container<Codec>;

  /// Whether some chunks need only to be copied.
  template <class Codec>
  static constexpr bool may_copy = decoding && stored_form<Codec>::value;

  template <class Codec>
  CUDEC_DETAIL_INLINE static constexpr std::size_t scratch_for(const Codec& codec,
                                                               std::size_t plain_bytes) noexcept {
    return decoding ? decode_scratch(codec, plain_bytes) : encode_scratch(codec, plain_bytes);
  }

  [[nodiscard]] bool valid() const noexcept {
    return inputs.valid() && outputs.valid() && inputs.size() == outputs.size();
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE std::size_t work(std::size_t index) const noexcept {
    return tuning::work(inputs[index].size, outputs[index].size);
  }

  /// A bound on a chunk's decoded size.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::size_t plain_bytes(std::size_t index) const noexcept {
    return decoding ? chunk_at<void>(outputs, index).size
                    : chunk_at<const void>(inputs, index).size;
  }

  /// Returns `convert(input, output)`, held to the batch's rules.
  CUDEC_DETAIL_CALLS_USER_CODE
  template <class Convert>
  [[nodiscard]] CUDEC_DETAIL_INLINE result with_spans(std::size_t index,
                                                      Convert convert) const noexcept {
    const auto input = chunk_at<const void>(inputs, index);
    const auto output = chunk_at<void>(outputs, index);
    if (!input.valid() || !output.valid()) return failure(cause::invalid_chunk);
    return held_to(exact, output.size, convert(span_of(input), span_of(output)));
  }

  template <class Codec, class Group>
  CUDEC_DETAIL_INLINE result run(const Codec& codec, Group group, std::size_t index,
                                 storage<Codec, Group>& memory, byte_span scratch) const noexcept {
    return with_spans(index, [&](const_byte_span input, byte_span output) {
      if constexpr (decoding) {
        return cudec::decode(codec, group, input, output, memory, scratch);
      } else {
        return cudec::encode(codec, group, input, output, memory, scratch);
      }
    });
  }
};

template <class Inputs, class Outputs>
using decode_job = convert_job<direction::decode, Inputs, Outputs>;

template <class Inputs, class Outputs>
using encode_job = convert_job<direction::encode, Inputs, Outputs>;

/// The chunks of a `decoded_sizes`.
template <class Inputs>
struct size_job {
  static constexpr bool writes = false;
  static constexpr bool encodes = false;

  Inputs inputs;

  template <class Codec, class Group>
  using storage = storage_t<Codec, Group>;

  template <class Codec, class Group>
  static constexpr bool runs_on = decoder<Codec, Group>;

  template <class Codec>
  static constexpr bool needs_group = !declares_size<Codec>;

  template <class Codec>
  static constexpr bool needs_scratch = sizes_in_scratch<Codec>;

  template <class Codec>
  static constexpr bool has_pieces = false;

  template <class Codec>
  static constexpr bool has_parts = is_container<Codec>;

  template <class Codec>
  static constexpr bool may_copy = false;

  template <class Codec>
  CUDEC_DETAIL_INLINE static constexpr std::size_t scratch_for(const Codec& codec,
                                                               std::size_t plain_bytes) noexcept {
    return decode_scratch(codec, plain_bytes);
  }

  [[nodiscard]] bool valid() const noexcept { return inputs.valid(); }

  [[nodiscard]] CUDEC_DETAIL_INLINE std::size_t work(std::size_t index) const noexcept {
    return tuning::work(inputs[index].size, 0);
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE static std::size_t plain_bytes(std::size_t /*index*/) noexcept {
    return SIZE_MAX;
  }

  /// Returns `measure(input, output)`, with no output.
  CUDEC_DETAIL_CALLS_USER_CODE
  template <class Measure>
  [[nodiscard]] CUDEC_DETAIL_INLINE result with_spans(std::size_t index,
                                                      Measure measure) const noexcept {
    const auto input = chunk_at<const void>(inputs, index);
    return input.valid() ? measure(span_of(input), byte_span{}) : failure(cause::invalid_chunk);
  }

  template <class Codec, class Group>
  CUDEC_DETAIL_INLINE result run(const Codec& codec, Group group, std::size_t index,
                                 storage<Codec, Group>& memory, byte_span scratch) const noexcept {
    return with_spans(index, [&](const_byte_span input, byte_span /*output*/) {
      return cudec::decoded_size(codec, group, input, memory, scratch);
    });
  }
};

/// Whether a batch call may go ahead.
template <class Codecs, class Job, class Results>
[[nodiscard]] bool valid_arguments(const Codecs& codecs, const Job& job,
                                   const Results& results) noexcept {
  return job.valid() && covers(codecs, job.inputs.size()) &&
         (job.inputs.size() == 0 || !is_null(results));
}

} // namespace detail
} // namespace cudec
