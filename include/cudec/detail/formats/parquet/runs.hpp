// Turns runs of bit-packed values into tiles. Parquet's hybrid and its deltas are both such runs.
//
// A run can only be found from the one before it. So one warp lists some, and then each thread
// looks its own values up in that list.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/word.hpp>
#include <cudec/detail/base/search.hpp>
#include <cudec/detail/collective/copy.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/values/pack.hpp>
#include <cudec/detail/values/tiles.hpp>
#include <cudec/group/thread.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::parquet {

/// The format counts a page's values in an int32.
inline constexpr std::uint32_t max_count = INT32_MAX;

/// Each of its values is `base` plus the next `width` bits of the input, from `bit` on.
template <class U>
struct run {
  std::uint64_t bit;
  word_t<U> base;
  std::uint32_t count;
  std::uint32_t width;
};

/// The lanes of a thread or a warp call `next` together. It gives each the next run in order, or
/// one of no values, or else gives all the stream's first fault. The runs have up to `left` values
/// in all, whose bits are in the input. Each call takes some input or gives some values.
template <class Walker>
concept run_walker =
    requires(Walker walker, std::uint32_t left, run<typename Walker::value_type>& found) {
      { walker.next(thread{}, left, found) } -> std::same_as<cause>;
    };

template <class U, class Group>
struct run_list {
  static constexpr std::uint32_t capacity = min(Group::size, 256U) + 31;

  /// As a `run`, but `count` includes the earlier runs', and `bit` is where the stream's first
  /// value would be if all had this width. That may be below 0.
  run<U> runs[capacity];
  std::uint32_t size;
  cause fault;
};

template <run_walker Walker, class Group>
class run_reader {
  using bits = typename Walker::value_type;
  using word = word_t<bits>;
  using values = pack<bits, 4>;
  using list_type = run_list<bits, Group>;

 public:
  CUDEC_DETAIL_INLINE run_reader(Group group, const_byte_span input, Walker walker,
                                 list_type& list) noexcept
      : group_{group}, input_{input}, walker_{walker}, list_{list} {}

  /// Gives `sink` the first `count` values, as a leaf's `read` does.
  template <class Sink>
  CUDEC_DETAIL_INLINE cause read(std::uint32_t count, Sink& sink) noexcept {
    prefetch_range(group_, input_, 0, ahead);
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t first = 0; first != count;) {
      group_.sync();
      if (team_index(group_) == 0) list_runs(team_of(group_), first, count);
      group_.sync();
      if (list_.fault != cause::none) return list_.fault;
      // It stops after a whole pack, so that all packs are aligned in the output.
      const std::uint32_t listed = list_.runs[list_.size - 1].count;
      const std::uint32_t end = listed == count ? count : listed / values::size * values::size;
      const auto load = [&](std::size_t index, std::uint32_t own) {
        return unpack(first + static_cast<std::uint32_t>(index), own);
      };
      emit_tiles<values>(group_, end - first, load, sink);
      first = end;
    }
    return cause::none;
  }

 private:
  static constexpr std::uint32_t field_words = sizeof(word) / 4 + 1;
  static constexpr std::uint32_t ahead = 64 * Group::size; // of what it reads, it prefetches

  /// Lists the runs from value `first` on. The last list may have had a few of them.
  template <class Team>
  CUDEC_DETAIL_INLINE void list_runs(Team team, std::uint32_t first, std::uint32_t count) noexcept {
    std::uint32_t size = 0;
    if (team.rank() == 0 && listed_ != first) {
      CUDEC_DETAIL_NO_UNROLL
      for (std::uint32_t i = list_.size - (values::size - 1); i < list_.size; ++i) {
        if (list_.runs[i].count > first) list_.runs[size++] = list_.runs[i];
      }
    }
    team.sync();
    size = shuffle_team(team, size, 0);
    cause fault = cause::none;
    CUDEC_DETAIL_NO_UNROLL
    while (listed_ != count && size + Team::size <= list_type::capacity) {
      run<bits> own{};
      fault = walker_.next(team, count - listed_, own);
      if (fault != cause::none) break;
      const auto places = count_votes(team, own.count != 0);
      const auto counts = scan_team(team, own.count);
      const std::uint32_t index = listed_ + counts.before;
      if (own.count != 0) {
        list_.runs[size + places.before] = {own.bit - std::uint64_t{index} * own.width, own.base,
                                            index + own.count, own.width};
      }
      size += places.total;
      listed_ += counts.total;
    }
    if (team.rank() != 0) return;
    list_.size = size;
    list_.fault = fault;
  }

  /// The first `own` values from `index` on. The rest of the pack is 0.
  [[nodiscard]] CUDEC_DETAIL_INLINE values unpack(std::uint32_t index,
                                                  std::uint32_t own) const noexcept {
    std::uint32_t at =
        front_where(list_.size, [&](std::uint32_t i) { return list_.runs[i].count <= index; });
    run<bits> fields[values::size];
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t k = 0; k < values::size; ++k) {
      const std::uint32_t number = index + min(k, own - 1);
      if (k != 0) at += fields[k - 1].count == number ? 1 : 0;
      fields[k] = list_.runs[at];
      fields[k].bit += std::uint64_t{number} * fields[k].width;
    }
    const std::uint64_t last = fields[values::size - 1].bit / 8;
    if (Group::size > 1 && last + ahead < input_.size()) prefetch(input_.data() + last + ahead);
    // With no test of the input's ends between them, all loads go out at once.
    if (fields[0].bit >= 32 && last + 4 * field_words <= input_.size()) {
      return values::generate(
          [&](std::uint32_t k) { return inner(fields[k]) & (k < own ? ~word{0} : 0); });
    }
    return values::generate([&](std::uint32_t k) -> word {
      const auto skew = static_cast<std::uint32_t>(fields[k].bit % 8);
      return k < own
                 ? cut(load_window<field_words>(input_, fields[k].bit / 8).words, skew, fields[k])
                 : 0;
    });
  }

  /// For a field whose aligned words are all in the input.
  [[nodiscard]] CUDEC_DETAIL_INLINE word inner(const run<bits>& field) const noexcept {
    const std::uint8_t* const byte = input_.data() + field.bit / 8;
    const std::uint32_t skew = misalignment(byte, 4);
    std::uint32_t around[field_words];
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t i = 0; i < field_words; ++i)
      around[i] = load_aligned<std::uint32_t>(byte - skew, i);
    return cut(around, 8 * skew + static_cast<std::uint32_t>(field.bit % 8), field);
  }

  /// The value of a field that begins `skew` bits into those words.
  CUDEC_DETAIL_INLINE static word cut(const std::uint32_t* around, std::uint32_t skew,
                                      const run<bits>& field) noexcept {
    word all = funnel_shift(around[0], around[1], skew);
    if constexpr (sizeof(bits) == 8)
      all |= std::uint64_t{funnel_shift(around[1], around[2], skew)} << 32;
    return field.base + (all & low_bits<word>(field.width));
  }

  Group group_;
  const_byte_span input_;
  Walker walker_;            // only the first team's moves
  std::uint32_t listed_ = 0; // the values that it has given
  list_type& list_;
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::parquet
