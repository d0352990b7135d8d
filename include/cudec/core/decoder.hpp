// What makes a type a decoder, and the functions that run one on a group of threads.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/codec.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/base/diagnostics.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI {
namespace detail {

template <class Codec, class Group, class... Scratch>
concept decodes_with =
    requires(const engine_t<Codec> engine, Group group, const_byte_span input, byte_span output,
             storage_t<Codec, Group>& storage, Scratch... scratch) {
      { engine.decode(group, input, output, storage, scratch...) } -> std::same_as<result>;
    };

template <class Codec, class Group, class... Scratch>
concept sizes_with = requires(const engine_t<Codec> engine, Group group, const_byte_span input,
                              storage_t<Codec, Group>& storage, Scratch... scratch) {
  { engine.decoded_size(group, input, storage, scratch...) } -> std::same_as<result>;
};

template <class Codec>
concept decodes_in_scratch = requires(const engine_t<Codec> engine, std::size_t capacity) {
  { engine.scratch_bytes(capacity) } -> std::same_as<std::size_t>;
};

template <class Codec, class Group = thread>
concept sizes_in_scratch = decodes_in_scratch<Codec> && !sizes_with<Codec, Group>;

template <class Codec, class Group>
concept has_decode = (decodes_in_scratch<Codec> && decodes_with<Codec, Group, byte_span>) ||
                     (!decodes_in_scratch<Codec> && decodes_with<Codec, Group>);

template <class Codec, class Group>
concept has_decoded_size =
    sizes_with<Codec, Group> || (decodes_in_scratch<Codec> && sizes_with<Codec, Group, byte_span>);

CUDEC_DETAIL_CALLS_USER_CODE
template <class Codec>
CUDEC_DETAIL_INLINE constexpr std::size_t decode_scratch(const Codec& codec,
                                                         std::size_t capacity) noexcept {
  if constexpr (decodes_in_scratch<Codec>) {
    return engine_of(codec).scratch_bytes(capacity);
  } else {
    return 0;
  }
}

} // namespace detail

/// A format that `Group` can decode. Every thread of the group calls the codec's members with equal
/// arguments and must get the same result. They are never called with empty input.
template <class Codec, class Group = thread>
concept decoder = thread_group<Group> && std::is_trivially_copyable_v<Codec> &&
                  detail::has_trivial_storage<Codec, Group> && detail::has_decode<Codec, Group> &&
                  detail::has_decoded_size<Codec, Group>;

/// The scratch that `decode` needs for an output of `capacity` bytes, and `decoded_size` for data
/// of that size. It is 0 for most codecs, and never shrinks as `capacity` grows.
template <thread_group Group, decoder<Group> Codec>
[[nodiscard]] CUDEC_DETAIL_INLINE constexpr std::size_t scratch_bytes(
    const Codec& codec, Group /*group*/, std::size_t capacity) noexcept {
  return detail::decode_scratch(codec, capacity);
}

/// Decodes one chunk. All threads of `group` pass equal arguments and get the same result. The call
/// begins and ends with the group's barrier, so the output is then visible to all of them.
///
/// Any input is safe, and nothing outside the spans is touched. They must not overlap.
CUDEC_DETAIL_CALLS_USER_CODE
template <thread_group Group, decoder<Group> Codec, detail::plain_data In, std::size_t InExtent,
          detail::plain_data Out, std::size_t OutExtent>
  requires(!std::is_const_v<Out>)
[[nodiscard]] CUDEC_DETAIL_INLINE result decode(const Codec& codec, Group group,
                                                cuda::std::span<In, InExtent> input,
                                                cuda::std::span<Out, OutExtent> output,
                                                storage_t<Codec, Group>& storage,
                                                [[maybe_unused]] byte_span scratch = {}) noexcept {
  const const_byte_span from = detail::bytes_of(input);
  const byte_span to = detail::writable_bytes_of(output);
  result outcome = success(0);
  group.sync();
  if (detail::reads_empty_input<Codec> || !from.empty()) {
    if constexpr (detail::decodes_in_scratch<Codec>) {
      outcome = detail::engine_of(codec).decode(group, from, to, storage, scratch);
    } else {
      outcome = detail::engine_of(codec).decode(group, from, to, storage);
    }
  }
  group.sync();
  return outcome;
}

/// The size that `decode` gives, whenever `decode` would succeed. Called like `decode`.
CUDEC_DETAIL_CALLS_USER_CODE
template <thread_group Group, decoder<Group> Codec, detail::plain_data In, std::size_t InExtent>
[[nodiscard]] CUDEC_DETAIL_INLINE result
decoded_size(const Codec& codec, Group group, cuda::std::span<In, InExtent> input,
             storage_t<Codec, Group>& storage, [[maybe_unused]] byte_span scratch = {}) noexcept {
  const const_byte_span from = detail::bytes_of(input);
  result outcome = success(0);
  group.sync();
  if (detail::reads_empty_input<Codec> || !from.empty()) {
    if constexpr (detail::sizes_in_scratch<Codec, Group>) {
      outcome = detail::engine_of(codec).decoded_size(group, from, storage, scratch);
    } else {
      outcome = detail::engine_of(codec).decoded_size(group, from, storage);
    }
  }
  group.sync();
  return outcome;
}

// These only name a mistake.

template <thread_group Group, class Input, class Output>
  requires(!detail::is_span<Input> || !detail::output_span<Output>)
CUDEC_HOST_DEVICE result decode(const auto& /*codec*/, Group /*group*/, const Input& /*input*/,
                                const Output& /*output*/, auto&&... /*rest*/) noexcept {
  return detail::refuse_spans<Input, Output>();
}

template <thread_group Group, class Input>
  requires(!detail::is_span<Input>)
CUDEC_HOST_DEVICE result decoded_size(const auto& /*codec*/, Group /*group*/,
                                      const Input& /*input*/, auto&&... /*rest*/) noexcept {
  return detail::refuse_spans<Input>();
}

} // namespace cudec::inline CUDEC_DETAIL_ABI
