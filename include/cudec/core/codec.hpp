// What decoders and encoders share: groups, storage, and the optional parts of a codec.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/group/thread.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI {

/// Threads that work on one chunk together: `size` of them, each with its own `rank()` below
/// `size`. `sync()` waits for all of them and makes their writes visible to each other.
template <class Group>
concept thread_group = std::is_trivially_copyable_v<Group> && requires(const Group group) {
  { Group::size } -> std::convertible_to<std::uint32_t>;
  { group.rank() } -> std::same_as<std::uint32_t>;
  group.sync();
};

namespace detail {

template <class Codec>
concept has_own_storage = requires { typename Codec::template storage<thread>; } ||
                          requires { typename Codec::template encode_storage<thread>; };

template <class Codec, class... Arguments>
concept has_member_for =
    requires(const Codec& codec, Arguments&... arguments) { codec.decode(arguments...); } ||
    requires(const Codec& codec, Arguments&... arguments) { codec.decoded_size(arguments...); } ||
    requires(const Codec& codec, Arguments&... arguments) { codec.encode(arguments...); };

template <class Codec, class Storage>
concept replaces_member =
    has_member_for<Codec, thread, const_byte_span, Storage> ||
    has_member_for<Codec, thread, const_byte_span, Storage, byte_span> ||
    has_member_for<Codec, thread, const_byte_span, byte_span, Storage> ||
    has_member_for<Codec, thread, const_byte_span, byte_span, Storage, byte_span>;

/// The codec holds only parameters, and leaves the work to its `engine()`. One that is derived from
/// such a codec and brings members of its own does not.
template <class Codec>
concept has_engine = !has_own_storage<Codec> && requires(const Codec& codec) {
  requires !replaces_member<Codec, typename decltype(codec.engine())::template storage<thread>>;
};

/// The object that has a codec's members.
CUDEC_DETAIL_CALLS_USER_CODE
template <class Codec>
CUDEC_DETAIL_INLINE constexpr decltype(auto) engine_of(const Codec& codec) noexcept {
  if constexpr (has_engine<Codec>) {
    return codec.engine();
  } else {
    return codec; // NOLINT(bugprone-return-const-ref-from-parameter): used at once
  }
}

template <class Codec>
using engine_t = std::remove_cvref_t<decltype(engine_of(cuda::std::declval<const Codec&>()))>;

} // namespace detail

/// The working memory of one group running `Codec`. It needs no initialising. Place it in shared
/// memory, unless the group is a single thread.
template <class Codec, class Group>
using storage_t = typename detail::engine_t<Codec>::template storage<Group>;

namespace detail {

template <class Storage>
concept trivial_storage =
    std::is_trivially_default_constructible_v<Storage> && std::is_trivially_copyable_v<Storage>;

template <class Codec, class Group>
concept has_trivial_storage = trivial_storage<storage_t<Codec, Group>>;

/// `decoded_size` takes constant time.
template <class Codec>
concept declares_size = requires { requires engine_t<Codec>::declares_size; };

/// Encoded and decoded data are equally long.
template <class Codec>
concept preserves_size = requires { requires engine_t<Codec>::preserves_size; };

/// `decode` also works when its output begins where its input does.
template <class Codec>
concept works_in_place =
    preserves_size<Codec> && requires { requires engine_t<Codec>::works_in_place; };

/// The codec decides what no input decodes to, because its parameters may state a count.
template <class Codec>
concept reads_empty_input = requires { requires engine_t<Codec>::reads_empty_input; };

template <class Codec>
concept has_bound = requires(const engine_t<Codec> engine, std::size_t bytes) {
  { engine.max_encoded_bytes(bytes) } -> std::same_as<std::size_t>;
};

} // namespace detail

/// The most that `bytes` bytes encode to. It never shrinks as `bytes` grows, and is `SIZE_MAX`
/// where it would overflow.
CUDEC_DETAIL_CALLS_USER_CODE
template <detail::has_bound Codec>
[[nodiscard]] CUDEC_DETAIL_INLINE constexpr std::size_t max_encoded_bytes(
    const Codec& codec, std::size_t bytes) noexcept {
  return detail::engine_of(codec).max_encoded_bytes(bytes);
}

} // namespace cudec::inline CUDEC_DETAIL_ABI
