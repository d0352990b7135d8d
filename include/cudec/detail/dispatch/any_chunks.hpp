// One type for the views over plain arrays, so that they all share one kernel.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/chunks.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/arch/memory.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

/// A pointer to elements that are laid out as `Integer` is.
template <class Pointer, class Integer>
concept array_of = std::is_pointer_v<Pointer> && std::same_as<element_t<Pointer>, Integer>;

/// A view whose kind is a run-time value. `Void` is `const void` for input and `void` for output.
template <class Void>
class any_chunks {
 public:
  template <class Pointer, array_of<std::size_t> Sizes>
    requires std::convertible_to<Pointer, Void*>
  constexpr any_chunks(const pointer_view<Pointer*, Sizes>& view) noexcept
      : any_chunks{kind::pointers, view} {
    array_ = static_cast<const void*>(view.pointers);
    sizes_ = view.sizes;
  }

  template <class From, class Offsets>
    requires std::convertible_to<From*, Void*> &&
             (array_of<Offsets, std::int32_t> || array_of<Offsets, std::int64_t> ||
              array_of<Offsets, std::size_t>)
  constexpr any_chunks(const offset_view<From, Offsets>& view) noexcept
      : any_chunks{sizeof(*view.offsets) == 4 ? kind::offsets_32 : kind::offsets_64, view} {
    data_ = view.data;
    array_ = view.offsets;
    unit_bytes_ = view.element_size;
  }

  template <class From>
    requires std::convertible_to<From*, Void*>
  constexpr any_chunks(const equal_view<From>& view) noexcept : any_chunks{kind::equal, view} {
    data_ = view.data;
    total_bytes_ = view.total_bytes;
    unit_bytes_ = view.chunk_bytes;
  }

  [[nodiscard]] CUDEC_HOST_DEVICE constexpr std::size_t size() const noexcept { return count_; }
  [[nodiscard]] constexpr bool valid() const noexcept { return valid_; }

  CUDEC_HOST_DEVICE chunk<Void> operator[](std::size_t index) const noexcept {
    const chunk<Void> whole = at(index);
    return {whole.data, whole.size > PTRDIFF_MAX ? whole.size : min(whole.size, limit_)};
  }

  /// The same chunks, each cut to `bytes`.
  [[nodiscard]] constexpr any_chunks at_most(std::size_t bytes) const noexcept {
    any_chunks cut = *this;
    cut.limit_ = min(limit_, bytes);
    return cut;
  }

  /// What the host can tell that no chunk is larger than.
  [[nodiscard]] constexpr std::size_t bound() const noexcept {
    return kind_ == kind::equal ? min(limit_, min(unit_bytes_, total_bytes_)) : limit_;
  }

  /// The same chunks, of which the invalid ones take no part. Their results are then unspecified.
  [[nodiscard]] constexpr any_chunks sparse() const noexcept {
    any_chunks marked = *this;
    marked.is_sparse_ = true;
    return marked;
  }

  [[nodiscard]] CUDEC_HOST_DEVICE constexpr bool is_sparse() const noexcept { return is_sparse_; }

 private:
  enum class kind : std::uint8_t { pointers, offsets_32, offsets_64, equal };

  template <class View>
  constexpr any_chunks(kind of_view, const View& view) noexcept
      : kind_{of_view}, valid_{view.valid()}, count_{view.size()} {}

  [[nodiscard]] CUDEC_HOST_DEVICE chunk<Void> at(std::size_t index) const noexcept {
    switch (kind_) {
      case kind::pointers: return {static_cast<Void* const*>(array_)[index], sizes_[index]};
      case kind::offsets_32: return as_offsets<std::int32_t>()[index];
      case kind::offsets_64: return as_offsets<std::int64_t>()[index];
      default: return equal_view<Void>{data_, total_bytes_, unit_bytes_}[index];
    }
  }

  template <class Offset>
  [[nodiscard]] CUDEC_HOST_DEVICE offset_view<Void, const Offset*> as_offsets() const noexcept {
    return {data_, static_cast<const Offset*>(array_), count_, unit_bytes_};
  }

  kind kind_;
  bool valid_;
  bool is_sparse_ = false;
  std::size_t count_;
  Void* data_ = nullptr;
  const void* array_ = nullptr; // the pointers or the offsets
  const std::size_t* sizes_ = nullptr;
  std::size_t total_bytes_ = 0;
  std::size_t unit_bytes_ = 0; // of an element, or of an equal chunk
  std::size_t limit_ = SIZE_MAX;
};

using any_inputs = any_chunks<const void>;
using any_outputs = any_chunks<void>;

/// Has an empty chunk at every index.
inline constexpr any_outputs no_outputs = equal_view<void>{};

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

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
