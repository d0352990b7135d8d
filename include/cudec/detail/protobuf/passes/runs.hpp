// Packed varints that are too many for a lane. They are queued in parts, and a launch of their own
// gives each part a team, whose stores are adjacent.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/arch/atomics.hpp>
#include <cudec/detail/arch/bit.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/protobuf/passes/column_plan.hpp>
#include <cudec/detail/protobuf/wire/teamwork.hpp>
#include <cudec/detail/values/varints.hpp>
#include <cudec/integers/leb128.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::pb {

/// Stores an element of a list of numbers or enums. A list of booleans must be all false at first.
CUDEC_DETAIL_INLINE void store_item(std::uint8_t* to, const rule& how, std::uint64_t index,
                                    std::uint64_t bits) noexcept {
  if (how.kind == value_kind::boolean) {
    if (bits != 0) set_bits(reinterpret_cast<std::uint32_t*>(to)[index / 32], 1U << index % 32);
  } else if (how.kind == value_kind::enum_name) {
    reinterpret_cast<record*>(to)[index] = {nullptr, static_cast<std::uint32_t>(bits), 0};
  } else {
    store_number(to, !is_narrow(how.kind), index, value_of(how.kind, bits));
  }
}

/// Whole varints, which go to element `first` and on of the list values `to`.
struct alignas(16) run_part {
  const std::uint8_t* data;
  std::uint32_t size;
  std::uint32_t rule;
  std::uint8_t* to;
  std::uint64_t first;
};

/// Of one level. The counting pass counts the parts, as the amount of a list's element column.
struct run_queue {
  static constexpr std::uint32_t fewest_bytes = 32;
  static constexpr std::uint32_t part_bytes = 16'384;

  run_part* parts;
  counter* size;

  /// 0 for a run that its lane decodes alone.
  template <class Team>
  CUDEC_DETAIL_INLINE static std::uint32_t parts_for(std::uint32_t bytes) noexcept {
    return Team::size == 1 || bytes < fewest_bytes ? 0 : (bytes - 1) / part_bytes + 1;
  }

  CUDEC_DETAIL_INLINE void push(const run_part& part) const noexcept {
    parts[add_to_counter(*size, 1)] = part;
  }

  /// Returns how many values the run adds.
  template <class Team>
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t push_in_parts(
      Team team, const rulebook& book, const run_part& whole) const noexcept {
    std::uint32_t count = 0;
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t begin = 0, limit = part_bytes; begin < whole.size; limit += part_bytes) {
      std::uint32_t end = min(limit, whole.size);
      CUDEC_DETAIL_NO_UNROLL
      while (whole.data[end - 1] >= 0x80) --end;
      if (team.rank() == 0) {
        push({whole.data + begin, end - begin, whole.rule, whole.to, whole.first + count});
      }
      count += count_allowed(team, {whole.data + begin, end - begin}, book, book.rules[whole.rule]);
      begin = end;
    }
    return count;
  }
};

/// A team per part.
struct unpack_step {
  rulebook book;
  run_queue runs;

  template <class U>
  using reader = varints<U, leb128_layout>;

  template <class Team>
  union storage {
    reader<std::uint32_t>::storage<Team> narrow;
    reader<std::uint64_t>::storage<Team> wide;
  };

  template <class Team>
  CUDEC_DETAIL_INLINE void operator()(Team team, std::size_t index,
                                      storage<Team>& memory) const noexcept {
    if (index >= *runs.size) return;
    const run_part part = runs.parts[index];
    const rule how = book.rules[part.rule];
    if (how.kind == value_kind::enum_name || is_narrow(how.kind)) {
      unpack<std::uint32_t>(team, part, how, memory.narrow);
    } else {
      unpack<std::uint64_t>(team, part, how, memory.wide);
    }
  }

 private:
  template <class U, class Team, class Storage>
  CUDEC_DETAIL_INLINE void unpack(Team team, const run_part& part, const rule& how,
                                  Storage& memory) const noexcept {
    std::uint64_t next = part.first;
    const auto sink = [&](const pack<U, per_vector<U>>& values, std::uint32_t count) {
      const std::uint32_t own = team.rank() * per_vector<U>;
      std::uint32_t kept = 0;
      CUDEC_DETAIL_UNROLL
      for (std::uint32_t k = 0; k < per_vector<U>; ++k) {
        if (own + k < count && book.allows(how, values[k])) kept |= 1U << k;
      }
      sums<std::uint32_t> place{own, count};
      if (how.has(rule::closed)) {
        place = scan_team(team, static_cast<std::uint32_t>(bit::popcount(kept)));
      }
      CUDEC_DETAIL_UNROLL
      for (std::uint32_t k = 0; k < per_vector<U>; ++k) {
        if ((kept >> k & 1) != 0) {
          store_item(as_global(part.to), how, next + place.before++, values[k]);
        }
      }
      next += place.total;
    };
    // It can only complain of bits above `U`'s, which it drops as protobuf does.
    static_cast<void>(reader<U>::read(team, {as_global(part.data), part.size}, memory, sink));
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::pb
