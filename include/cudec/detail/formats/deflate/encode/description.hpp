// The header of a dynamic Deflate block: its code lengths, in runs, under a code of their own.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/arch/atomics.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/formats/deflate/encode/code.hpp>
#include <cudec/detail/formats/deflate/encode/items.hpp>
#include <cudec/detail/formats/deflate/header.hpp>
#include <cudec/detail/formats/deflate/symbols.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::deflate {

class code_description {
 public:
  /// After the three counts, and the precode's lengths.
  static constexpr std::uint32_t first_run_field = 1 + precode_symbols;

  /// Of the fields that follow the block's first three bits.
  std::uint32_t field_count;
  std::uint32_t bits;

  /// With a thread or a warp, from a block's two lists of lengths.
  template <class Team>
  CUDEC_DETAIL_INLINE void make(Team team, const std::uint8_t* literal_lengths,
                                const std::uint8_t* distance_lengths) noexcept {
    const std::uint32_t literals =
        needed(team, max_literal_symbols, [&](std::uint32_t i) { return literal_lengths[i]; });
    const std::uint32_t distances =
        needed(team, max_distance_symbols, [&](std::uint32_t i) { return distance_lengths[i]; });
    precode_.clear(team);
    team.sync();
    const std::uint32_t runs =
        list_runs(team, literals + distances, [&](std::uint32_t i) -> std::uint32_t {
          return i < literals ? literal_lengths[i] : distance_lengths[i - literals];
        });
    scan_storage<Team> unused;
    precode_.find_lengths(team, unused);
    precode_.assign_codes(team);
    team.sync();

    const auto nth_length = [&](std::uint32_t nth) { return precode_.lengths[precode_order(nth)]; };
    const std::uint32_t listed = max(needed(team, precode_symbols, nth_length), 4U);
    const std::uint32_t all = first_run_field + runs;
    std::uint32_t sum = 0;
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t i = team.rank(); i < all; i += Team::size) {
      entropy::bit_field field{};
      if (i == 0) {
        field = {(literals - 257) | (distances - 1) << 5 | (listed - 4) << 10, 14};
      } else if (i <= listed) {
        field = {nth_length(i - 1), 3};
      } else if (i >= first_run_field) {
        const entropy::bit_field run = fields_[i].unpack();
        field = precode_.code_of(run.value % 32).then({run.value / 32, run.count});
      }
      fields_[i] = packed_field::of(field);
      sum += field.count;
    }
    sum = sum_team(team, sum);
    if (team.rank() == 0) {
      field_count = all;
      bits = sum;
    }
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE entropy::bit_field field(std::uint32_t index) const noexcept {
    return fields_[index].unpack();
  }

 private:
  /// How many of the `count` lengths there are up to the last that is not 0.
  template <class Team, class LengthOf>
  CUDEC_DETAIL_INLINE static std::uint32_t needed(Team team, std::uint32_t count,
                                                  LengthOf length_of) noexcept {
    std::uint32_t end = 0;
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t i = team.rank(); i < count; i += Team::size) {
      if (length_of(i) != 0) end = i + 1;
    }
    scan_storage<Team> unused;
    return scan_highest(team, end, unused).total;
  }

  /// Calls `take(spelling)` for each precode symbol of `count` equal lengths.
  template <class Take>
  CUDEC_DETAIL_INLINE static void spell_run(std::uint32_t length, std::uint32_t count,
                                            Take take) noexcept {
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t left = count, part = 0; left != 0; left -= part) {
      spelling next{length, {}};
      part = 1;
      if (length == 0 && left >= 3) {
        part = min(left, 138U);
        next = part < 11 ? spelling{17, {part - 3, 3}} : spelling{18, {part - 11, 7}};
      } else if (left != count && left >= 3) {
        part = min(left, 6U);
        next = {16, {part - 3, 2}};
      }
      take(next);
    }
  }

  /// Leaves each precode symbol in the low five bits of its field, and returns their number. The
  /// lane that has a run's last length spells it. Ends with a barrier.
  template <class Team, class LengthOf>
  CUDEC_DETAIL_INLINE std::uint32_t list_runs(Team team, std::uint32_t count,
                                              LengthOf length_of) noexcept {
    std::uint32_t listed = 0;
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t first = 0, spelt = 0; first < count; first += Team::size) {
      const std::uint32_t end = first + team.rank() + 1;
      const std::uint32_t length = length_of(min(end, count) - 1);
      const bool ends_run = end == count || (end < count && length_of(end) != length);
      scan_storage<Team> unused;
      const auto ends = scan_highest(team, ends_run ? end : 0, unused);
      const std::uint32_t run = ends_run ? end - max(ends.before, spelt) : 0;
      std::uint32_t symbols = 0;
      spell_run(length, run, [&](spelling /*next*/) { ++symbols; });
      const auto all = scan_team(team, symbols);
      packed_field* to = fields_ + first_run_field + listed + all.before;
      spell_run(length, run, [&](spelling next) {
        fetch_add<Team>(precode_.counts[next.symbol], 1);
        *to++ = packed_field::of({next.extra.value * 32 + next.symbol, next.extra.count});
      });
      listed += all.total;
      spelt = max(spelt, ends.total);
    }
    team.sync();
    return listed;
  }

  code_maker<7, precode_symbols + 1> precode_;
  packed_field fields_[first_run_field + max_literal_symbols + max_distance_symbols];
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::deflate
