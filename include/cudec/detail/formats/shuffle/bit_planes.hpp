// Moves elements between their own order and bit planes: the lowest bit of every element of a
// block, then the next bit, and so on. Eight elements, an octet, give one byte to each plane.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/arch/word.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

/// The layout of so many octets, in blocks of `block_octets`. The last block may be shorter.
struct bit_planes {
  std::size_t width;
  std::size_t octets;
  std::size_t block_octets;

  /// Shuffles octets `first` to `last`, or puts them back. A thread takes one at a time.
  template <bool Encodes, class Group>
  CUDEC_DETAIL_INLINE void move(Group group, const std::uint8_t* input, std::uint8_t* output,
                                std::size_t first, std::size_t last) const noexcept {
    const bool is_aligned = misalignment(Encodes ? input : output, width == 1 ? 8 : 16) == 0;
    const std::size_t step = Group::size % block_octets;
    std::size_t in_block = (first + group.rank()) % block_octets;
    CUDEC_DETAIL_NO_UNROLL
    for (std::size_t octet = first + group.rank(); octet < last; octet += Group::size) {
      const std::size_t begin = octet - in_block;
      const std::size_t plane_bytes = min(block_octets, octets - begin);
      const std::size_t in_planes = 8 * width * begin + in_block;
      const std::uint8_t* const from = input + (Encodes ? 8 * width * octet : in_planes);
      std::uint8_t* const to = output + (Encodes ? in_planes : 8 * width * octet);
      switch (is_aligned ? width : 0) {
        case 1: move_words<Encodes, 1>(from, to, plane_bytes); break;
        case 2: move_words<Encodes, 2>(from, to, plane_bytes); break;
        case 4: move_wide<Encodes, 1>(from, to, plane_bytes); break;
        case 8: move_wide<Encodes, 2>(from, to, plane_bytes); break;
        default: move_bytes<Encodes>(from, to, plane_bytes);
      }
      in_block += step;
      if (in_block >= block_octets) in_block -= block_octets;
    }
  }

 private:
  /// Bit j of byte i becomes bit i of byte j.
  CUDEC_DETAIL_INLINE static std::uint64_t transposed(std::uint64_t bits) noexcept {
    const auto swap = [&](std::uint32_t distance, std::uint64_t lower) {
      const std::uint64_t differing = (bits ^ bits >> distance) & lower;
      bits ^= differing ^ differing << distance;
    };
    swap(7, 0x00aa'00aa'00aa'00aa);
    swap(14, 0x0000'cccc'0000'cccc);
    swap(28, 0x0000'0000'f0f0'f0f0);
    return bits;
  }

  /// Eight bytes that lie `stride` apart.
  CUDEC_DETAIL_INLINE static std::uint64_t gather(const std::uint8_t* from,
                                                  std::size_t stride) noexcept {
    std::uint64_t bytes = 0;
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t i = 0; i < 8; ++i) bytes |= std::uint64_t{from[i * stride]} << 8 * i;
    return bytes;
  }

  CUDEC_DETAIL_INLINE static void scatter(std::uint64_t bytes, std::uint8_t* to,
                                          std::size_t stride) noexcept {
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t i = 0; i < 8; ++i)
      to[i * stride] = static_cast<std::uint8_t>(bytes >> 8 * i);
  }

  template <bool Encodes>
  CUDEC_DETAIL_INLINE void move_bytes(const std::uint8_t* from, std::uint8_t* to,
                                      std::size_t plane_bytes) const noexcept {
    CUDEC_DETAIL_NO_UNROLL
    for (std::size_t byte = 0; byte < width; ++byte) {
      if constexpr (Encodes) {
        scatter(transposed(gather(from + byte, width)), to + 8 * byte * plane_bytes, plane_bytes);
      } else {
        scatter(transposed(gather(from + 8 * byte * plane_bytes, plane_bytes)), to + byte, width);
      }
    }
  }

  /// In each of the four bytes at once, bit j of row i becomes bit i of row j.
  CUDEC_DETAIL_INLINE static void transpose_rows(std::uint32_t (&rows)[8]) noexcept {
    const auto swap = [&](std::uint32_t distance, std::uint32_t lower) {
      CUDEC_DETAIL_UNROLL
      for (std::uint32_t i = 0; i < 8; ++i) {
        if ((i & distance) != 0) continue;
        const std::uint32_t low = rows[i];
        const std::uint32_t high = rows[i + distance];
        rows[i] = (low & lower) | (high << distance & ~lower);
        rows[i + distance] = (low >> distance & lower) | (high & ~lower);
      }
    };
    swap(1, 0x5555'5555);
    swap(2, 0x3333'3333);
    swap(4, 0x0f0f'0f0f);
  }

  /// Of elements that are `Words` words wide. Row i of a word holds bit i of each of its bytes, and
  /// once it is transposed, that word of element i.
  template <bool Encodes, std::uint32_t Words>
  CUDEC_DETAIL_INLINE static void move_wide(const std::uint8_t* from, std::uint8_t* to,
                                            std::size_t plane_bytes) noexcept {
    std::uint32_t rows[Words][8];
    if constexpr (!Encodes) {
      CUDEC_DETAIL_UNROLL
      for (std::uint32_t word = 0; word < Words; ++word)
        read_rows(rows[word], from + 32 * word * plane_bytes, plane_bytes);
    }
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t first = 0; first < 8 * Words; first += 4) {
      words<4> vector{};
      if constexpr (Encodes) vector = load_words<4>(from + 4 * first);
      CUDEC_DETAIL_UNROLL
      for (std::uint32_t i = first; i < first + 4; ++i) {
        if constexpr (Encodes) rows[i % Words][i / Words] = vector.at[i % 4];
        if constexpr (!Encodes) vector.at[i % 4] = rows[i % Words][i / Words];
      }
      if constexpr (!Encodes) store_words(to + 4 * first, vector);
    }
    if constexpr (Encodes) {
      CUDEC_DETAIL_UNROLL
      for (std::uint32_t word = 0; word < Words; ++word)
        write_rows(rows[word], to + 32 * word * plane_bytes, plane_bytes);
    }
  }

  CUDEC_DETAIL_INLINE static void read_rows(std::uint32_t (&rows)[8], const std::uint8_t* planes,
                                            std::size_t plane_bytes) noexcept {
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t bit = 0; bit < 8; ++bit) {
      std::uint32_t bytes[4];
      CUDEC_DETAIL_UNROLL
      for (std::uint32_t byte = 0; byte < 4; ++byte)
        bytes[byte] = planes[(8 * byte + bit) * plane_bytes];
      rows[bit] = pack_bytes(bytes);
    }
    transpose_rows(rows);
  }

  CUDEC_DETAIL_INLINE static void write_rows(std::uint32_t (&rows)[8], std::uint8_t* planes,
                                             std::size_t plane_bytes) noexcept {
    transpose_rows(rows);
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t plane = 0; plane < 32; ++plane)
      planes[plane * plane_bytes] = static_cast<std::uint8_t>(rows[plane % 8] >> plane / 8 * 8);
  }

  /// `columns[b]` holds byte b of each element.
  template <bool Encodes, std::uint32_t Width>
  CUDEC_DETAIL_INLINE static void move_words(const std::uint8_t* from, std::uint8_t* to,
                                             std::size_t plane_bytes) noexcept {
    constexpr std::uint32_t each = Width == 1 ? 8 : 16; // bytes in one access
    std::uint64_t columns[Width] = {};
    if constexpr (!Encodes) {
      CUDEC_DETAIL_UNROLL
      for (std::uint32_t b = 0; b < Width; ++b)
        columns[b] = transposed(gather(from + 8 * b * plane_bytes, plane_bytes));
    }
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t at = 0; at < 8 * Width; at += each) {
      words<each / 4> vector{};
      if constexpr (Encodes) vector = load_words<each / 4>(from + at);
      CUDEC_DETAIL_UNROLL
      for (std::uint32_t i = 0; i < each; ++i) {
        std::uint64_t& column = columns[i % Width];
        const std::uint32_t shift = (at + i) / Width * 8;
        if constexpr (Encodes) {
          column |= std::uint64_t{vector.at[i / 4] >> i % 4 * 8 & 0xff} << shift;
        } else {
          vector.at[i / 4] |= static_cast<std::uint32_t>(column >> shift & 0xff) << i % 4 * 8;
        }
      }
      if constexpr (!Encodes) store_words(to + at, vector);
    }
    if constexpr (Encodes) {
      CUDEC_DETAIL_UNROLL
      for (std::uint32_t b = 0; b < Width; ++b)
        scatter(transposed(columns[b]), to + 8 * b * plane_bytes, plane_bytes);
    }
  }
};

/// The elements in a block of HDF5's filter, if its user names none.
CUDEC_HOST_DEVICE constexpr std::size_t default_bit_block(std::size_t width) noexcept {
  return max<std::size_t>(8192 / width / 8 * 8, 128);
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
