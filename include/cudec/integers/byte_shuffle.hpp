// HDF5's, Blosc's and Zarr's shuffle: the first byte of every element, then the second, and so on.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuda/std/span>
#include <cudec/core/bytes.hpp>
#include <cudec/core/codec.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/values/engine.hpp>

namespace cudec {
namespace detail {

/// The leaf of shuffled elements that are as wide as an integer.
template <class U>
struct byte_planes {
  using value_type = U;
  static constexpr bool reads_tiles = true;
  static constexpr bool encodes = true;

  template <class Group>
  struct storage {};

  template <class Group, class Sink>
  CUDEC_DETAIL_INLINE static cause read(Group group, const_byte_span input,
                                        storage<Group>& /*memory*/, Sink& sink) noexcept {
    using values = pack<U, 4>;
    constexpr std::uint32_t ahead = 4 * Group::size * values::size;
    if (input.size() % sizeof(U) != 0) return cause::partial_element;
    const std::size_t count = input.size() / sizeof(U);
    const auto load = [&](std::size_t index, std::uint32_t /*real*/) {
      std::uint32_t planes[sizeof(U)];
      CUDEC_DETAIL_UNROLL
      for (std::uint32_t byte = 0; byte < sizeof(U); ++byte) {
        planes[byte] = load_window<1>(input, byte * count + index).words[0];
      }
      if (Group::size > 1 && index + ahead < count) {
        prefetch(input.data() + group.rank() % sizeof(U) * count + index + ahead);
      }
      return values::generate([&](std::uint32_t k) {
        word_t<U> value = 0;
        CUDEC_DETAIL_UNROLL
        for (std::uint32_t byte = 0; byte < sizeof(U); ++byte) {
          value |= word_t<U>{byte_of(planes[byte], k)} << 8 * byte;
        }
        return value;
      });
    };
    emit_tiles<values>(group, count, load, sink);
    return cause::none;
  }

  template <class Group, class View>
  CUDEC_DETAIL_INLINE static result write(Group group, View values, byte_span output,
                                          storage<Group>& /*memory*/) noexcept {
    if (values.size > output.size() / sizeof(U)) return failure(cause::output_full);
    for (std::size_t i = group.rank(); i < values.size; i += Group::size) {
      const word_t<U> value = values[i];
      CUDEC_DETAIL_UNROLL
      for (std::uint32_t byte = 0; byte < sizeof(U); ++byte) {
        output[byte * values.size + i] = static_cast<std::uint8_t>(value >> 8 * byte);
      }
    }
    return success(values.size * sizeof(U));
  }
};

template <std::size_t Width>
struct shuffle_engine {
  static constexpr bool declares_size = true;
  static constexpr bool preserves_size = true;

  template <class Group>
  struct storage {};

  std::size_t width;

  /// Lets a stage of values this wide fuse with it.
  [[nodiscard]] CUDEC_HOST_DEVICE static constexpr byte_planes<unsigned_t<Width>> tree() noexcept
    requires(Width == 2 || Width == 4 || Width == 8)
  {
    return {};
  }

  [[nodiscard]] CUDEC_HOST_DEVICE static constexpr std::size_t max_encoded_bytes(
      std::size_t bytes) noexcept {
    return bytes;
  }

  template <thread_group Group>
  CUDEC_DETAIL_INLINE result decode(Group group, const_byte_span input, byte_span output,
                                    storage<Group>& /*memory*/) const noexcept {
    return run(group, input, output, false,
               [&](const auto& planes, const_byte_span whole, auto& memory) {
                 return planes.decode(group, whole, output, memory);
               });
  }

  template <thread_group Group>
  CUDEC_DETAIL_INLINE result encode(Group group, const_byte_span input, byte_span output,
                                    storage<Group>& /*memory*/) const noexcept {
    return run(group, input, output, true,
               [&](const auto& planes, const_byte_span whole, auto& memory) {
                 return planes.encode(group, whole, output, memory);
               });
  }

  template <thread_group Group>
  CUDEC_DETAIL_INLINE result decoded_size(Group /*group*/, const_byte_span input,
                                          storage<Group>& /*memory*/) const noexcept {
    return success(input.size());
  }

 private:
  /// Moves the whole elements through `with_planes` if they are integers, or else byte by byte.
  template <class Group, class WithPlanes>
  [[nodiscard]] CUDEC_DETAIL_INLINE result run(Group group, const_byte_span input, byte_span output,
                                               bool encoding,
                                               WithPlanes with_planes) const noexcept {
    if (width == 0) return failure(cause::invalid_parameter);
    if (input.size() > output.size()) return failure(cause::output_full);
    const std::size_t count = input.size() / width;
    const const_byte_span whole = input.first(count * width);
    for (std::size_t i = whole.size() + group.rank(); i < input.size(); i += Group::size) {
      output[i] = input[i];
    }
    if (!as_integers<2, Group>(whole, with_planes) && !as_integers<4, Group>(whole, with_planes) &&
        !as_integers<8, Group>(whole, with_planes)) {
      transpose(group, whole, encoding ? count : width, encoding ? width : count, output);
    }
    return success(input.size());
  }

  template <std::size_t Bytes, class Group, class WithPlanes>
  [[nodiscard]] CUDEC_DETAIL_INLINE bool as_integers(
      [[maybe_unused]] const_byte_span whole,
      [[maybe_unused]] WithPlanes with_planes) const noexcept {
    if constexpr (Width == Bytes || Width == cuda::std::dynamic_extent) {
      if (width == Bytes) {
        using planes = tile_engine<byte_planes<unsigned_t<Bytes>>>;
        storage_t<planes, Group> unused;
        with_planes(planes{}, whole, unused);
      }
    }
    return width == Bytes;
  }

  template <class Group>
  CUDEC_DETAIL_INLINE static void transpose(Group group, const_byte_span matrix, std::size_t rows,
                                            std::size_t columns, byte_span output) noexcept {
    if (matrix.empty()) return;
    // Dividing once, outside the loop, saves a 64-bit division per byte.
    const std::size_t row_step = Group::size % rows;
    const std::size_t column_step = Group::size / rows;
    std::size_t row = group.rank() % rows;
    std::size_t column = group.rank() / rows;
    for (std::size_t i = group.rank(); i < matrix.size(); i += Group::size) {
      output[i] = matrix[row * columns + column];
      row += row_step;
      column += column_step + (row >= rows ? 1 : 0);
      if (row >= rows) row -= rows;
    }
  }
};

} // namespace detail

/// Elements of `Width` bytes, stored byte by byte. Bytes after the last whole element pass
/// unchanged.
template <std::size_t Width = cuda::std::dynamic_extent>
struct byte_shuffle {
  static_assert(Width != 0, "an element has at least one byte");

  [[nodiscard]] CUDEC_HOST_DEVICE static constexpr detail::shuffle_engine<Width> engine() noexcept {
    return {Width};
  }
};

/// The same, with a width that is known only at run time.
template <>
struct byte_shuffle<cuda::std::dynamic_extent> {
  std::size_t width = 1;

  [[nodiscard]] CUDEC_HOST_DEVICE constexpr detail::shuffle_engine<cuda::std::dynamic_extent>
  engine() const noexcept {
    return {width};
  }
};

} // namespace cudec
