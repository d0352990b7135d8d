// What makes a type an encoder, and the function that runs one on a group of threads.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/codec.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/base/diagnostics.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI {
namespace detail {

template <class Codec, class Group>
struct encode_storage_of {};

template <class Codec, class Group>
concept has_encode_storage = requires { typename engine_t<Codec>::template encode_storage<Group>; };

template <class Codec, class Group>
  requires has_encode_storage<Codec, Group>
struct encode_storage_of<Codec, Group> {
  using type = typename engine_t<Codec>::template encode_storage<Group>;
};

template <class Codec, class Group>
  requires(!has_encode_storage<Codec, Group>) && requires { typename storage_t<Codec, Group>; }
struct encode_storage_of<Codec, Group> {
  using type = storage_t<Codec, Group>;
};

} // namespace detail

/// As `storage_t`, for encoding. It is the codec's `encode_storage`, or else its `storage`.
template <class Codec, class Group>
using encode_storage_t = typename detail::encode_storage_of<Codec, Group>::type;

namespace detail {

template <class Codec, class Group, class... Scratch>
concept encodes_with =
    requires(const engine_t<Codec> engine, Group group, const_byte_span input, byte_span output,
             encode_storage_t<Codec, Group>& storage, Scratch... scratch) {
      { engine.encode(group, input, output, storage, scratch...) } -> std::same_as<result>;
    };

template <class Codec>
concept encodes_in_scratch = requires(const engine_t<Codec> engine, std::size_t bytes) {
  { engine.encode_scratch_bytes(bytes) } -> std::same_as<std::size_t>;
};

template <class Codec, class Group>
concept has_encode = (encodes_in_scratch<Codec> && encodes_with<Codec, Group, byte_span>) ||
                     (!encodes_in_scratch<Codec> && encodes_with<Codec, Group>);

CUDEC_DETAIL_CALLS_USER_CODE
template <class Codec>
CUDEC_DETAIL_INLINE constexpr std::size_t encode_scratch(const Codec& codec,
                                                         std::size_t bytes) noexcept {
  if constexpr (encodes_in_scratch<Codec>) {
    return engine_of(codec).encode_scratch_bytes(bytes);
  } else {
    return 0;
  }
}

} // namespace detail

/// A format that `Group` can encode. Its `encode` is called as a decoder's `decode` is, but also
/// with empty input, for which it writes the format's empty stream.
template <class Codec, class Group = thread>
concept encoder = thread_group<Group> && std::is_trivially_copyable_v<Codec> &&
                  detail::trivial_storage<encode_storage_t<Codec, Group>> &&
                  detail::has_encode<Codec, Group> && detail::has_bound<Codec>;

/// The scratch that `encode` needs for an input of `bytes` bytes.
template <thread_group Group, encoder<Group> Codec>
[[nodiscard]] CUDEC_DETAIL_INLINE constexpr std::size_t encode_scratch_bytes(
    const Codec& codec, Group /*group*/, std::size_t bytes) noexcept {
  return detail::encode_scratch(codec, bytes);
}

/// Encodes one chunk, and is called like `decode`. Any capacity is safe, and `max_encoded_bytes` is
/// always enough.
CUDEC_DETAIL_CALLS_USER_CODE
template <thread_group Group, encoder<Group> Codec, detail::plain_data In, std::size_t InExtent,
          detail::plain_data Out, std::size_t OutExtent>
  requires(!std::is_const_v<Out>)
[[nodiscard]] CUDEC_DETAIL_INLINE result encode(const Codec& codec, Group group,
                                                cuda::std::span<In, InExtent> input,
                                                cuda::std::span<Out, OutExtent> output,
                                                encode_storage_t<Codec, Group>& storage,
                                                [[maybe_unused]] byte_span scratch = {}) noexcept {
  const const_byte_span plain = detail::bytes_of(input);
  const byte_span stream = detail::writable_bytes_of(output);
  result outcome{};
  group.sync();
  if constexpr (detail::encodes_in_scratch<Codec>) {
    outcome = detail::engine_of(codec).encode(group, plain, stream, storage, scratch);
  } else {
    outcome = detail::engine_of(codec).encode(group, plain, stream, storage);
  }
  group.sync();
  return outcome;
}

/// This only names a mistake.
template <thread_group Group, class Input, class Output>
  requires(!detail::is_span<Input> || !detail::output_span<Output>)
CUDEC_HOST_DEVICE result encode(const auto& /*codec*/, Group /*group*/, const Input& /*input*/,
                                const Output& /*output*/, auto&&... /*rest*/) noexcept {
  return detail::refuse_spans<Input, Output>();
}

} // namespace cudec::inline CUDEC_DETAIL_ABI
