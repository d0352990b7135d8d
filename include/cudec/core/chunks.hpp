// The ways to describe a batch. A view owns nothing, and its arrays are read only where the batch
// runs: on the GPU for a stream, on the CPU for `on_host`.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI {

/// One element of a view. `Void` is `const void` for input and `void` for output.
template <class Void>
struct chunk {
  Void* data;
  std::size_t size; ///< In bytes.

  /// False for a description that no memory can match.
  [[nodiscard]] CUDEC_HOST_DEVICE constexpr bool valid() const noexcept {
    return size == 0 || (data != nullptr && size <= PTRDIFF_MAX);
  }
};

/// A batch of `size()` chunks to read. `valid()` is false if an array is missing; it runs on the
/// host and reads no element.
template <class View>
concept input_chunks = requires(const View view, std::size_t index) {
  { view.size() } -> std::same_as<std::size_t>;
  { view.valid() } -> std::same_as<bool>;
  { view[index].data } -> std::convertible_to<const void*>;
  { view[index].size } -> std::convertible_to<std::size_t>;
};

/// A batch of chunks to write. Each one's size is its capacity.
template <class View>
concept output_chunks = input_chunks<View> && requires(const View view, std::size_t index) {
  { view[index].data } -> std::convertible_to<void*>;
};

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

template <class Iterator>
using element_t =
    std::remove_cvref_t<decltype(cuda::std::declval<const Iterator&>()[std::ptrdiff_t{}])>;

template <class Iterator>
concept pointer_iterator = std::is_pointer_v<element_t<Iterator>>;

template <class Iterator>
concept integer_iterator = std::integral<element_t<Iterator>>;

template <class Iterator>
concept span_iterator = requires(const Iterator spans) {
  { spans[0].data() } -> std::convertible_to<const void*>;
  { spans[0].size() } -> std::integral;
};

/// `To`, with the constness of `From`.
template <class From, class To>
using const_like_t = std::conditional_t<std::is_const_v<From>, const To, To>;

template <class T>
inline constexpr std::size_t element_bytes =
    sizeof(std::conditional_t<std::is_void_v<T>, std::uint8_t, T>);

template <class T>
CUDEC_HOST_DEVICE constexpr chunk<const_like_t<T, void>> make_chunk(T* data,
                                                                    std::size_t bytes) noexcept {
  return {data, bytes};
}

/// Elements [begin, end) of a buffer, or an invalid chunk if there can be no such range.
template <class Void>
CUDEC_HOST_DEVICE chunk<Void> slice(Void* data, std::int64_t begin, std::int64_t end,
                                    std::size_t element_size) noexcept {
  if (begin < 0 || end < begin) return {nullptr, SIZE_MAX};
  const std::size_t size = static_cast<std::size_t>(end - begin) * element_size;
  if (data == nullptr) return {nullptr, size};
  auto* const bytes = static_cast<const_like_t<Void, std::uint8_t>*>(data);
  return {bytes + static_cast<std::size_t>(begin) * element_size, size};
}

template <class Iterator>
CUDEC_HOST_DEVICE constexpr bool is_null(const Iterator& iterator) noexcept {
  if constexpr (std::is_pointer_v<Iterator>) {
    return iterator == nullptr;
  } else {
    return false;
  }
}

template <class Pointers, class Sizes>
struct pointer_view {
  Pointers pointers;
  Sizes sizes;
  std::size_t count;

  [[nodiscard]] CUDEC_HOST_DEVICE constexpr std::size_t size() const noexcept { return count; }
  [[nodiscard]] CUDEC_HOST_DEVICE constexpr bool valid() const noexcept {
    return count == 0 || (!is_null(pointers) && !is_null(sizes));
  }
  CUDEC_DETAIL_CALLS_USER_CODE
  CUDEC_HOST_DEVICE auto operator[](std::size_t index) const noexcept {
    const auto i = static_cast<std::ptrdiff_t>(index);
    return make_chunk(pointers[i], static_cast<std::size_t>(sizes[i]));
  }
};

template <class Spans>
struct span_view {
  Spans spans;
  std::size_t count;

  [[nodiscard]] CUDEC_HOST_DEVICE constexpr std::size_t size() const noexcept { return count; }
  [[nodiscard]] CUDEC_HOST_DEVICE constexpr bool valid() const noexcept {
    return count == 0 || !is_null(spans);
  }
  CUDEC_DETAIL_CALLS_USER_CODE
  CUDEC_HOST_DEVICE auto operator[](std::size_t index) const noexcept {
    auto&& span = spans[static_cast<std::ptrdiff_t>(index)];
    using value = std::remove_pointer_t<decltype(span.data())>;
    return make_chunk(span.data(), static_cast<std::size_t>(span.size()) * element_bytes<value>);
  }
};

template <class Void, class Offsets>
struct offset_view {
  Void* data;
  Offsets offsets;
  std::size_t count;
  std::size_t element_size;

  [[nodiscard]] CUDEC_HOST_DEVICE constexpr std::size_t size() const noexcept { return count; }
  // Arrow leaves the buffer null when every element is empty, so that is judged chunk by chunk.
  [[nodiscard]] CUDEC_HOST_DEVICE constexpr bool valid() const noexcept {
    return count == 0 || !is_null(offsets);
  }
  CUDEC_DETAIL_CALLS_USER_CODE
  CUDEC_HOST_DEVICE chunk<Void> operator[](std::size_t index) const noexcept {
    const auto i = static_cast<std::ptrdiff_t>(index);
    return slice(data, static_cast<std::int64_t>(offsets[i]),
                 static_cast<std::int64_t>(offsets[i + 1]), element_size);
  }
};

template <class Void>
struct equal_view {
  Void* data;
  std::size_t total_bytes;
  std::size_t chunk_bytes;

  [[nodiscard]] CUDEC_HOST_DEVICE constexpr std::size_t size() const noexcept {
    return total_bytes == 0 || chunk_bytes == 0 ? 0 : (total_bytes - 1) / chunk_bytes + 1;
  }
  [[nodiscard]] CUDEC_HOST_DEVICE constexpr bool valid() const noexcept {
    return total_bytes == 0 || (data != nullptr && chunk_bytes != 0);
  }
  CUDEC_HOST_DEVICE chunk<Void> operator[](std::size_t index) const noexcept {
    const std::size_t begin = index * chunk_bytes;
    return {static_cast<const_like_t<Void, std::uint8_t>*>(data) + begin,
            detail::min(chunk_bytes, total_bytes - begin)};
  }
};

} // namespace detail

/// Chunk i is `sizes[i]` bytes at `pointers[i]`. Both may be any random-access iterators.
template <detail::pointer_iterator Pointers, detail::integer_iterator Sizes>
[[nodiscard]] CUDEC_HOST_DEVICE constexpr detail::pointer_view<Pointers, Sizes> chunks(
    Pointers pointers, Sizes sizes, std::size_t count) noexcept {
  return {pointers, sizes, count};
}

/// Chunk i is the `spans[i].size()` elements at `spans[i].data()`.
template <detail::span_iterator Spans>
[[nodiscard]] CUDEC_HOST_DEVICE constexpr detail::span_view<Spans> chunks(
    Spans spans, std::size_t count) noexcept {
  return {spans, count};
}

/// Chunk i runs from `data + offsets[i]` to `data + offsets[i + 1]`, as in Arrow. Offsets count
/// elements of `T`, or bytes if it is `void`.
template <class T, detail::integer_iterator Offsets>
[[nodiscard]]
CUDEC_HOST_DEVICE constexpr detail::offset_view<detail::const_like_t<T, void>, Offsets>
offset_chunks(T* data, Offsets offsets, std::size_t count) noexcept {
  return {data, offsets, count, detail::element_bytes<T>};
}

/// One buffer in parts of `chunk_bytes`. The last may be short.
template <class T>
[[nodiscard]] CUDEC_HOST_DEVICE constexpr detail::equal_view<detail::const_like_t<T, void>>
equal_chunks(T* data, std::size_t total_bytes, std::size_t chunk_bytes) noexcept {
  return {data, total_bytes, chunk_bytes};
}

} // namespace cudec::inline CUDEC_DETAIL_ABI
