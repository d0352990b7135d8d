// GENIE's bit-packing.
//
// A stream is 32-bit words: the count of values, then a page for each 128 of them. A page is a word
// of four widths, the first in its top byte, and then four blocks. A block of width w is w words,
// which hold 32 values from their lowest bit up. A warp takes a page.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/bit.hpp>
#include <cudec/detail/arch/word.hpp>
#include <cudec/detail/collective/copy.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/values/pack.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

class bp32_pages {
  static constexpr std::uint32_t block_size = 32;
  static constexpr std::uint32_t page_size = 4 * block_size;
  static constexpr std::uint32_t max_page_words = 1 + page_size;
  using values = pack<std::uint32_t, 4>;

 public:
  using value_type = std::uint32_t;
  static constexpr bool reads_tiles = true;
  static constexpr bool encodes = true;

  /// Only encoding uses it.
  template <class Group>
  struct storage {
    std::uint32_t pages[team_count<Group>][page_size];
    scan_storage<Group> sums;
  };

  CUDEC_HOST_DEVICE static constexpr std::size_t max_bytes(std::size_t count) noexcept {
    return 4 * (1 + parts_of(count, page_size) + parts_of(count, block_size) * block_size);
  }

  template <class Group, class Sink>
  CUDEC_DETAIL_INLINE static cause read(Group group, const_byte_span input,
                                        storage<Group>& /*memory*/, Sink& sink) noexcept {
    constexpr std::uint32_t tile = team_count<Group> * page_size;
    constexpr std::uint32_t tile_bytes = team_count<Group> * 4 * max_page_words;
    constexpr std::uint32_t ahead = 4 * tile_bytes;
    if (input.size() % 4 != 0) return cause::partial_element;
    prefetch_range(group, input, 0, ahead);
    const std::uint32_t own_index = team_index(group);

    std::size_t at = 4;
    CUDEC_DETAIL_NO_UNROLL
    for (auto left = load_value<std::uint32_t>(input.data()); left != 0;) {
      prefetch_range(group, input, at + ahead - tile_bytes, 2 * tile_bytes);
      const std::uint32_t count = min(left, tile);
      page own{input.data(), 0};
      // A page can only be found from the one before it, so every warp walks all of the tile's.
      CUDEC_DETAIL_NO_UNROLL
      for (std::uint32_t index = 0; index < team_count<Group> && index * page_size < count;
           ++index) {
        if (at == input.size()) return cause::truncated;
        const page next{input.data() + at + 4, load_value<std::uint32_t>(input.data() + at)};
        if (!next.valid()) return cause::invalid_width;
        at += 4 + 4 * next.words();
        if (at > input.size()) return cause::truncated;
        if (index == own_index) own = next;
      }
      if constexpr (Group::size == 1) {
        for (std::uint32_t i = 0; i < count; i += values::size) {
          sink(own.unpack(i), min(count - i, values::size));
        }
      } else {
        sink(own.unpack(team_of(group).rank() * values::size), count);
      }
      left -= count;
    }
    return at == input.size() ? cause::none : cause::trailing_bytes;
  }

  template <class Group, class View>
  CUDEC_DETAIL_INLINE static result write(Group group, View all, byte_span output,
                                          storage<Group>& memory) noexcept {
    if (all.size > UINT32_MAX) return failure(cause::size_limit);
    if (output.size() < 4) return failure(cause::output_full);
    if (group.rank() == 0) store_value(output.data(), 0, static_cast<std::uint32_t>(all.size));
    const auto team = team_of(group);
    const std::uint32_t own_index = team_index(group);
    std::uint32_t* const own_values = memory.pages[own_index];

    std::size_t size = 1; // in words
    for (std::size_t tile = 0; tile < all.size; tile += team_count<Group> * page_size) {
      const std::size_t first = tile + own_index * page_size;
      const page own{nullptr, gather(team, all, first, own_values)};
      const std::uint32_t words = first < all.size ? 1 + own.words() : 0;
      // The last thread of each team adds its page, so all of them get the sum of those before.
      const sums<std::uint32_t> place =
          scan(group, team.rank() + 1 == team.size ? words : 0, memory.sums);
      if (place.total > output.size() / 4 - size) return failure(cause::output_full);
      if (words != 0) write_page(team, own, own_values, output.data() + 4 * (size + place.before));
      size += place.total;
      team.sync();
    }
    return success(4 * size);
  }

 private:
  struct page {
    const std::uint8_t* blocks;
    std::uint32_t widths;

    [[nodiscard]] CUDEC_DETAIL_INLINE bool valid() const noexcept {
      return (((widths + 0x5f5f'5f5f) | widths) & 0x8080'8080) == 0; // no byte is above 32
    }

    [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t width(std::uint32_t block) const noexcept {
      return byte_of(widths, 3 - block);
    }

    [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t words() const noexcept {
      return sum_of_bytes(widths);
    }

    [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t words_before(
        std::uint32_t block) const noexcept {
      return sum_of_bytes(widths >> 8 >> 8 * (3 - block));
    }

    /// The four values from `first`, a multiple of four. Loads no word that holds none of them.
    [[nodiscard]] CUDEC_DETAIL_INLINE values unpack(std::uint32_t first) const noexcept {
      const std::uint32_t bits = width(first / block_size);
      const std::uint32_t start = 32 * words_before(first / block_size) + first % block_size * bits;
      const auto with = [&](auto word_at) {
        return values::generate([&](std::uint32_t k) {
          const std::uint32_t bit = start + k * bits;
          const std::uint32_t low = bits != 0 ? word_at(bit / 32) : 0;
          const std::uint32_t high = bit % 32 + bits > 32 ? word_at(bit / 32 + 1) : 0;
          return funnel_shift(low, high, bit % 32) & low_bits<std::uint32_t>(bits);
        });
      };
      // One branch for all the loads, so that they go out together.
      return misalignment(blocks, 4) == 0
                 ? with([&](std::uint32_t i) { return load_aligned<std::uint32_t>(blocks, i); })
                 : with([&](std::uint32_t i) { return load_value<std::uint32_t>(blocks, i); });
    }

    /// The sum must be below 256.
    CUDEC_DETAIL_INLINE static std::uint32_t sum_of_bytes(std::uint32_t word) noexcept {
      return word * 0x0101'0101 >> 24;
    }
  };

  /// Copies a page's values, with zeros past the last, and returns its widths.
  template <class Team, class View>
  CUDEC_DETAIL_INLINE static std::uint32_t gather(Team team, View all, std::size_t first,
                                                  std::uint32_t* to) noexcept {
    std::uint32_t widths = 0;
    for (std::uint32_t block = 0; block < page_size; block += block_size) {
      std::uint32_t any = 0;
      for (std::uint32_t i = block + team.rank(); i < block + block_size; i += Team::size) {
        to[i] = first + i < all.size ? all[first + i] : 0;
        any |= to[i];
      }
      widths = widths << 8 | highest<6>(team, static_cast<std::uint32_t>(bit::bit_width(any)));
    }
    return widths;
  }

  template <class Team>
  CUDEC_DETAIL_INLINE static void write_page(Team team, page header, const std::uint32_t* from,
                                             std::uint8_t* to) noexcept {
    if (team.rank() == 0) store_value(to, 0, header.widths);
    for (std::uint32_t block = 0; block < 4; ++block, from += block_size) {
      const std::uint32_t bits = header.width(block);
      for (std::uint32_t i = team.rank(); i < bits; i += Team::size) {
        const auto value_at = [&](std::uint32_t index) { return from[index]; };
        store_value(to, 1 + header.words_before(block) + i,
                    packed_word<std::uint32_t>(i, bits, value_at));
      }
    }
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
