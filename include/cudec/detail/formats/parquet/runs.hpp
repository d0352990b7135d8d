// Turns runs of bit-packed values into tiles. Parquet's hybrid and its deltas are both such runs.
//
// A run can only be found from the one before it. So one thread lists a few, and then each thread
// looks its own values up in that list.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/word.hpp>
#include <cudec/detail/base/search.hpp>
#include <cudec/detail/collective/copy.hpp>
#include <cudec/detail/values/pack.hpp>
#include <cudec/detail/values/tiles.hpp>

namespace cudec::detail::parquet {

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

/// `next` gives a run of up to `left` values whose bits are all in the input, or a fault. Each call
/// takes some input or gives some values.
template <class Walker>
concept run_walker =
    requires(Walker walker, std::uint32_t left, run<typename Walker::value_type>& found) {
      { walker.next(left, found) } -> std::same_as<cause>;
    };

template <class U, class Group>
struct run_list {
  static constexpr std::uint32_t capacity = min(max(Group::size, 32U), 256U);

  /// As a `run`, but `count` includes the earlier runs', and `bit` is where the stream's first
  /// value would be if all had this width. That may be below 0.
  run<U> runs[capacity];
  std::uint32_t size;
  cause fault;
};

template <run_walker Walker, class Group>
class run_reader {
  using bits = typename Walker::value_type;
  using values = pack<bits, 4>;
  using list_type = run_list<bits, Group>;

 public:
  CUDEC_DETAIL_INLINE run_reader(Group group, const_byte_span input, Walker walker,
                                 list_type& list) noexcept
      : group_{group}, input_{input}, walker_{walker}, list_{list} {}

  /// Gives `sink` the first `count` values, as a leaf's `read` does.
  template <class Sink>
  CUDEC_DETAIL_INLINE cause read(std::uint32_t count, Sink& sink) noexcept {
    constexpr std::uint32_t ahead = Group::size * line_bytes;
    std::size_t reached = 0;
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t first = 0; first != count;) {
      prefetch_range(group_, input_, reached, ahead);
      group_.sync();
      if (group_.rank() == 0) list_.fault = list_runs(first, count);
      group_.sync();
      if (list_.fault != cause::none) return list_.fault;
      const run<bits>& last = list_.runs[list_.size - 1];
      const auto load = [&](std::size_t index, std::uint32_t own) {
        return unpack(first + static_cast<std::uint32_t>(index), own);
      };
      emit_tiles<values>(group_, last.count - first, load, sink);
      reached = (last.bit + std::uint64_t{last.count} * last.width) / 8;
      first = last.count;
    }
    return cause::none;
  }

 private:
  /// A list that fills up ends with a whole pack, so that all packs are aligned in the output.
  CUDEC_DETAIL_INLINE cause list_runs(std::uint32_t index, std::uint32_t count) noexcept {
    list_.size = 0;
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t size = 0; index != count;) {
      const bool is_closing = size + values::size >= list_type::capacity;
      if (is_closing && index % values::size == 0) break;
      if (open_.count == 0) {
        if (const cause fault = walker_.next(count - index, open_); fault != cause::none)
          return fault;
        if (open_.count == 0) continue;
        open_.bit -= std::uint64_t{index} * open_.width;
      }
      const std::uint32_t taken =
          is_closing ? min(open_.count, values::size - index % values::size) : open_.count;
      open_.count -= taken;
      index += taken;
      list_.runs[size] = {open_.bit, open_.base, index, open_.width};
      list_.size = ++size;
    }
    return cause::none;
  }

  /// The first `own` values from `index` on. The rest of the pack is 0.
  [[nodiscard]] CUDEC_DETAIL_INLINE values unpack(std::uint32_t index,
                                                  std::uint32_t own) const noexcept {
    std::uint32_t at =
        front_where(list_.size, [&](std::uint32_t i) { return list_.runs[i].count <= index; });
    return values::generate([&](std::uint32_t k) -> word_t<bits> {
      if (k >= own) return 0;
      at += list_.runs[at].count == index + k ? 1 : 0;
      const run<bits>& found = list_.runs[at];
      return found.base + field(found.bit + std::uint64_t{index + k} * found.width, found.width);
    });
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE word_t<bits> field(std::uint64_t bit,
                                                       std::uint32_t width) const noexcept {
    if (width == 0) return 0;
    const auto skew = static_cast<std::uint32_t>(bit % 8);
    const auto around = load_window<sizeof(word_t<bits>) / 4 + 1>(input_, bit / 8);
    word_t<bits> all = funnel_shift(around.words[0], around.words[1], skew);
    if constexpr (sizeof(bits) == 8)
      all |= std::uint64_t{funnel_shift(around.words[1], around.words[2], skew)} << 32;
    return all & low_bits<word_t<bits>>(width);
  }

  Group group_;
  const_byte_span input_;
  Walker walker_;    // only the first thread's moves
  run<bits> open_{}; // what is left of its latest run
  list_type& list_;
};

} // namespace cudec::detail::parquet
