// Moves elements between their own order and planes: the first byte of every element, then the
// second, and so on.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/chunks.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/arch/word.hpp>
#include <cudec/detail/values/pack.hpp>
#include <cudec/detail/values/tiles.hpp>
#include <cudec/detail/values/views.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

/// Of elements that are as wide as an integer. It is also the leaf of a fused chain.
template <class U>
struct byte_planes {
  using value_type = U;
  using values = pack<U, 4>;
  static constexpr bool reads_tiles = true;
  static constexpr bool encodes = true;

  template <class Group>
  struct storage {};

  template <class Group, class Sink>
  CUDEC_DETAIL_INLINE static cause read(Group group, const_byte_span input,
                                        storage<Group>& /*memory*/, Sink& sink) noexcept {
    constexpr std::uint32_t ahead = 4 * Group::size * values::size;
    if (input.size() % sizeof(U) != 0) return cause::partial_element;
    const std::size_t count = input.size() / sizeof(U);
    const auto load = [&](std::size_t index, std::uint32_t /*real*/) {
      const values own = gather(input, index);
      if (Group::size > 1 && index + ahead < count) {
        prefetch(input.data() + group.rank() % sizeof(U) * count + index + ahead);
      }
      return own;
    };
    emit_tiles<values>(group, count, load, sink);
    return cause::none;
  }

  template <class Group, class View>
  CUDEC_DETAIL_INLINE static result write(Group group, View plain, byte_span output,
                                          storage<Group>& /*memory*/) noexcept {
    if (plain.size > output.size() / sizeof(U)) return failure(cause::output_full);
    scatter(group, plain, output, 0, plain.size);
    return success(plain.size * sizeof(U));
  }

  /// Shuffles elements `first` to `last` of `input`, or puts them back. `first` is a multiple of 4.
  template <bool Encodes, class Group>
  CUDEC_DETAIL_INLINE static void move(Group group, const_byte_span input, std::uint8_t* output,
                                       std::size_t first, std::size_t last) noexcept {
    constexpr std::uint32_t row = Group::size * values::size;
    const std::size_t count = input.size() / sizeof(U);
    if (count % 4 == 0 && misalignment(Encodes ? output : input.data(), 4) == 0 &&
        misalignment(Encodes ? input.data() : output, values::alignment) == 0) {
      CUDEC_DETAIL_NO_UNROLL
      for (; last - first >= rows_in_flight * row; first += rows_in_flight * row) {
        move_rows<Encodes, row>(input.data(), output, count, first + group.rank() * values::size);
      }
    }
    if constexpr (Encodes) {
      scatter(group, view_as<U>(input), {output, input.size()}, first, last);
    } else {
      CUDEC_DETAIL_NO_UNROLL
      for (std::size_t i = first + group.rank() * values::size; i < last; i += row) {
        store_some(output + i * sizeof(U), gather(input, i),
                   static_cast<std::uint32_t>(min<std::size_t>(last - i, values::size)));
      }
    }
  }

 private:
  /// So many loads before the first store keep the memory busy.
  static constexpr std::uint32_t rows_in_flight = 16 / sizeof(U);

  /// A word of each plane.
  using slice = pack<std::uint32_t, sizeof(U)>;

  CUDEC_DETAIL_INLINE static values interleave(const slice& planes) noexcept {
    return values::generate([&](std::uint32_t k) {
      word_t<U> value = 0;
      CUDEC_DETAIL_UNROLL
      for (std::uint32_t byte = 0; byte < sizeof(U); ++byte)
        value |= word_t<U>{byte_of(planes[byte], k)} << 8 * byte;
      return value;
    });
  }

  /// Four elements from `index` on, at any alignment.
  CUDEC_DETAIL_INLINE static values gather(const_byte_span input, std::size_t index) noexcept {
    return interleave(slice::generate([&](std::uint32_t byte) {
      return load_window<1>(input, byte * (input.size() / sizeof(U)) + index).words[0];
    }));
  }

  template <class Group, class View>
  CUDEC_DETAIL_INLINE static void scatter(Group group, View plain, byte_span output,
                                          std::size_t first, std::size_t last) noexcept {
    for (std::size_t i = first + group.rank(); i < last; i += Group::size) {
      const word_t<U> value = plain[i];
      CUDEC_DETAIL_UNROLL
      for (std::uint32_t byte = 0; byte < sizeof(U); ++byte) {
        output[byte * plain.size + i] = static_cast<std::uint8_t>(value >> 8 * byte);
      }
    }
  }

  /// Four elements at `index`, and at each `Row` further on, in whole and aligned words.
  template <bool Encodes, std::uint32_t Row>
  CUDEC_DETAIL_INLINE static void move_rows(const std::uint8_t* input, std::uint8_t* output,
                                            std::size_t count, std::size_t index) noexcept {
    values held[rows_in_flight];
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t r = 0; r < rows_in_flight; ++r) {
      const std::size_t at = index + r * Row;
      if constexpr (Encodes) {
        held[r] = values::load(input + at * sizeof(U));
      } else {
        held[r] = interleave(slice::generate(
            [&](std::uint32_t byte) { return load_words<1>(input + byte * count + at).at[0]; }));
      }
    }
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t r = 0; r < rows_in_flight; ++r) {
      const std::size_t at = index + r * Row;
      if constexpr (Encodes) {
        CUDEC_DETAIL_UNROLL
        for (std::uint32_t byte = 0; byte < sizeof(U); ++byte) {
          pack<std::uint8_t, 4>::generate([&](std::uint32_t k) {
            return held[r][k] >> 8 * byte;
          }).store(output + byte * count + at);
        }
      } else {
        held[r].store(output + at * sizeof(U));
      }
    }
  }
};

/// Writes bytes `first` to `last` of the transpose of a matrix that is not empty.
template <class Group>
CUDEC_DETAIL_INLINE void transpose(Group group, const std::uint8_t* matrix, std::size_t rows,
                                   std::size_t columns, std::uint8_t* output, std::size_t first,
                                   std::size_t last) noexcept {
  // Dividing once, outside the loop, saves a 64-bit division per byte.
  const std::size_t row_step = Group::size % rows;
  const std::size_t column_step = Group::size / rows;
  std::size_t row = (first + group.rank()) % rows;
  std::size_t column = (first + group.rank()) / rows;
  for (std::size_t i = first + group.rank(); i < last; i += Group::size) {
    output[i] = matrix[row * columns + column];
    row += row_step;
    column += column_step + (row >= rows ? 1 : 0);
    if (row >= rows) row -= rows;
  }
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
