// What makes a type a decoder, and the functions that run one on a group of threads.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cuda/std/span>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <type_traits>

namespace cudec {

struct thread;

/// Threads that work on one chunk together: `size` of them, each with its own `rank()` below
/// `size`. `sync()` waits for all of them and makes their writes visible to each other.
template <class Group>
concept thread_group = std::is_trivially_copyable_v<Group> && requires(const Group group) {
  { Group::size } -> std::convertible_to<std::uint32_t>;
  { group.rank() } -> std::same_as<std::uint32_t>;
  group.sync();
};

/// The working memory of one group running `Codec`. It needs no initialising. Place it in shared
/// memory, unless the group is a single thread.
template <class Codec, class Group>
using storage_t = typename Codec::template storage<Group>;

namespace detail {

template <class Codec, class Group>
concept has_trivial_storage = std::is_trivially_default_constructible_v<storage_t<Codec, Group>> &&
                              std::is_trivially_copyable_v<storage_t<Codec, Group>>;

template <class Codec, class Group>
concept has_decode = requires(const Codec codec, Group group, const_byte_span input,
                              byte_span output, storage_t<Codec, Group>& storage) {
  { codec.decode(group, input, output, storage) } -> std::same_as<result>;
};

template <class Codec, class Group>
concept has_decoded_size = requires(const Codec codec, Group group, const_byte_span input,
                                    storage_t<Codec, Group>& storage) {
  { codec.decoded_size(group, input, storage) } -> std::same_as<result>;
};

template <class T>
concept plain_data = std::is_trivially_copyable_v<T>;

template <class T, std::size_t Extent>
CUDEC_HOST_DEVICE const_byte_span bytes_of(cuda::std::span<T, Extent> values) noexcept {
  return {reinterpret_cast<const std::uint8_t*>(values.data()), values.size_bytes()};
}

} // namespace detail

/// A format that `Group` can decode. Every thread of the group calls the codec's members with equal
/// arguments and must get the same result. They are never called with empty input.
template <class Codec, class Group = thread>
concept decoder = thread_group<Group> && std::is_trivially_copyable_v<Codec> &&
                  detail::has_trivial_storage<Codec, Group> && detail::has_decode<Codec, Group> &&
                  detail::has_decoded_size<Codec, Group>;

/// Decodes one chunk. All threads of `group` pass equal arguments and get the same result. The call
/// begins and ends with the group's barrier, so the output is then visible to all of them.
///
/// Any input is safe, and nothing outside the two spans is touched. They must not overlap.
CUDEC_DETAIL_CALLS_USER_CODE
template <thread_group Group, decoder<Group> Codec, detail::plain_data In, std::size_t InExtent,
          detail::plain_data Out, std::size_t OutExtent>
  requires(!std::is_const_v<Out>)
[[nodiscard]] CUDEC_DETAIL_INLINE result decode(const Codec& codec, Group group,
                                                cuda::std::span<In, InExtent> input,
                                                cuda::std::span<Out, OutExtent> output,
                                                storage_t<Codec, Group>& storage) noexcept {
  const byte_span bytes{reinterpret_cast<std::uint8_t*>(output.data()), output.size_bytes()};
  group.sync();
  const result outcome =
      input.empty() ? success(0) : codec.decode(group, detail::bytes_of(input), bytes, storage);
  group.sync();
  return outcome;
}

/// The size that `decode` gives, whenever `decode` would succeed. Called like `decode`.
CUDEC_DETAIL_CALLS_USER_CODE
template <thread_group Group, decoder<Group> Codec, detail::plain_data In, std::size_t InExtent>
[[nodiscard]] CUDEC_DETAIL_INLINE result decoded_size(const Codec& codec, Group group,
                                                      cuda::std::span<In, InExtent> input,
                                                      storage_t<Codec, Group>& storage) noexcept {
  group.sync();
  const result outcome =
      input.empty() ? success(0) : codec.decoded_size(group, detail::bytes_of(input), storage);
  group.sync();
  return outcome;
}

} // namespace cudec
