// What a batch call does to one chunk, wherever it runs.
#pragma once

#include <cudec/batch/options.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/chunks.hpp>
#include <cudec/core/codec.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/decoder.hpp>
#include <cudec/core/encoder.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/base/scheduling.hpp>
#include <cudec/detail/dispatch/any_chunks.hpp>
#include <cudec/detail/dispatch/buckets.hpp>
#include <cudec/detail/dispatch/codecs.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

/// Fails an outcome that falls short, if the batch is `exact`.
CUDEC_DETAIL_INLINE result held_to(bool exact, std::size_t capacity, result outcome) noexcept {
  const bool falls_short = exact && outcome.status == status::ok && outcome.bytes != capacity;
  return falls_short ? failure(cause::size_mismatch) : outcome;
}

template <operation Op, class Codec, class Group>
struct storage_for {
  using type = storage_t<Codec, Group>;
};

template <class Codec, class Group>
struct storage_for<operation::encode, Codec, Group> : encode_storage_of<Codec, Group> {};

/// The scratch of one chunk that has `plain_bytes` when it is decoded.
template <operation Op, class Codec>
CUDEC_DETAIL_INLINE constexpr std::size_t scratch_for(const Codec& codec,
                                                      std::size_t plain_bytes) noexcept {
  if constexpr (Op == operation::encode) {
    return encode_scratch(codec, plain_bytes);
  } else {
    return Op == operation::decode || sizes_in_scratch<Codec> ? decode_scratch(codec, plain_bytes)
                                                              : 0;
  }
}

/// One operation on the chunks of a batch. A size query has `no_outputs`.
template <operation Op, class Codecs, class Inputs = any_inputs, class Outputs = any_outputs>
struct batch_job {
  using engine = engine_t<codec_t<Codecs>>;

  template <class Group>
  using storage = typename storage_for<Op, engine, Group>::type;

  static constexpr operation op = Op;
  static constexpr bool writes = Op != operation::size;
  static constexpr bool needs_scratch = (Op == operation::encode && encodes_in_scratch<engine>) ||
                                        (Op == operation::decode && decodes_in_scratch<engine>) ||
                                        (Op == operation::size && sizes_in_scratch<engine>);

  template <class Group>
  static constexpr bool runs_on =
      Op == operation::encode ? encoder<engine, Group> : decoder<engine, Group>;

  Codecs codecs;
  Inputs inputs;
  Outputs outputs;
  bool exact;
  std::size_t max_chunk_bytes;

  [[nodiscard]] bool valid() const noexcept {
    return inputs.valid() && outputs.valid() && (!writes || inputs.size() == outputs.size()) &&
           detail::covers(codecs, inputs.size());
  }

  CUDEC_DETAIL_CALLS_USER_CODE
  [[nodiscard]] CUDEC_HOST_DEVICE std::size_t size() const noexcept { return inputs.size(); }

  [[nodiscard]] batch_shape shape() const noexcept { return {size(), max_chunk_bytes, SIZE_MAX}; }

  [[nodiscard]] CUDEC_DETAIL_INLINE engine engine_at(std::size_t index) const noexcept {
    return engine_of(codec_at(codecs, index));
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE chunk<const void> input(std::size_t index) const noexcept {
    return chunk_at<const void>(inputs, index);
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE chunk<void> output(std::size_t index) const noexcept {
    return writes ? chunk_at<void>(outputs, index) : chunk<void>{};
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE std::size_t work(std::size_t index) const noexcept {
    return work_of(input(index).size, output(index).size);
  }

  /// What a chunk gets. It does not depend on the rest of the batch, so neither does the result.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::size_t scratch_bytes(
      [[maybe_unused]] std::size_t index) const noexcept {
    if constexpr (needs_scratch) {
      const std::size_t plain = Op == operation::encode ? input(index).size : output(index).size;
      return detail::scratch_for<Op>(codec_at(codecs, index),
                                     writes ? min(plain, max_chunk_bytes) : max_chunk_bytes);
    } else {
      return 0;
    }
  }

  /// Returns `convert(input, output)`, held to the batch's rules.
  CUDEC_DETAIL_CALLS_USER_CODE
  template <class Convert>
  [[nodiscard]] CUDEC_DETAIL_INLINE result with_spans(std::size_t index,
                                                      Convert convert) const noexcept {
    const chunk<const void> from = input(index);
    const chunk<void> to = output(index);
    if (!from.valid() || !to.valid()) return failure(cause::invalid_chunk);
    return held_to(Op == operation::decode && exact, to.size, convert(span_of(from), span_of(to)));
  }

  /// `slot` may be larger or smaller than the chunk's `scratch_bytes`.
  template <class Group>
  CUDEC_DETAIL_INLINE result run(Group group, std::size_t index, storage<Group>& memory,
                                 byte_span slot) const noexcept {
    const auto& codec = codec_at(codecs, index);
    const byte_span scratch{as_global(slot.data()), min(slot.size(), scratch_bytes(index))};
    return with_spans(index, [&](const_byte_span from, [[maybe_unused]] byte_span to) {
      if constexpr (Op == operation::decode) {
        return cudec::decode(codec, group, from, to, memory, scratch);
      } else if constexpr (Op == operation::encode) {
        return cudec::encode(codec, group, from, to, memory, scratch);
      } else {
        return cudec::decoded_size(codec, group, from, memory, scratch);
      }
    });
  }
};

template <operation Op, class Codecs, class Inputs, class Outputs>
constexpr auto make_job(const Codecs& codecs, const Inputs& inputs, const Outputs& outputs,
                        const batch_options& options) noexcept {
  return batch_job<Op, decltype(as_engines(codecs)), Inputs, Outputs>{
      as_engines(codecs), inputs, outputs, Op == operation::decode && options.exact,
      options.max_chunk_bytes};
}

/// Whether a batch call may go ahead.
template <class Job, class Results>
[[nodiscard]] bool valid_arguments(const Job& job, const Results& results) noexcept {
  return job.valid() && (job.size() == 0 || !is_null(results));
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
