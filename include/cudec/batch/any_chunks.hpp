// One type for the views over plain arrays, so that they all share one kernel.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cudec/core/chunks.hpp>
#include <cudec/core/config.hpp>
#include <type_traits>

namespace cudec::detail {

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
    switch (kind_) {
      case kind::pointers: return {static_cast<Void* const*>(array_)[index], sizes_[index]};
      case kind::offsets_32: return as_offsets<std::int32_t>()[index];
      case kind::offsets_64: return as_offsets<std::int64_t>()[index];
      default: return equal_view<Void>{data_, total_bytes_, unit_bytes_}[index];
    }
  }

 private:
  enum class kind : std::uint8_t { pointers, offsets_32, offsets_64, equal };

  template <class View>
  constexpr any_chunks(kind of_view, const View& view) noexcept
      : kind_{of_view}, valid_{view.valid()}, count_{view.size()} {}

  template <class Offset>
  [[nodiscard]] CUDEC_HOST_DEVICE offset_view<Void, const Offset*> as_offsets() const noexcept {
    return {data_, static_cast<const Offset*>(array_), count_, unit_bytes_};
  }

  kind kind_;
  bool valid_;
  std::size_t count_;
  Void* data_ = nullptr;
  const void* array_ = nullptr; // the pointers or the offsets
  const std::size_t* sizes_ = nullptr;
  std::size_t total_bytes_ = 0;
  std::size_t unit_bytes_ = 0; // of an element, or of an equal chunk
};

using any_inputs = any_chunks<const void>;
using any_outputs = any_chunks<void>;

} // namespace cudec::detail
