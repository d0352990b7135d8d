// Parquet's RLE and bit-packed hybrid, with no length before it.
//
// A run begins with a varint. If that is even, half of it counts the repeats of the value that
// follows, in whole bytes. If it is odd, half of it counts groups of eight packed values. The page
// says how many values there are, so the last run may stop short, and any bytes may follow it.
#pragma once

#include <cudec/core/byte_reader.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/core/varint.hpp>
#include <cudec/detail/arch/bit.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/formats/parquet/runs.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::parquet {

/// As a width: the input's first byte has it.
inline constexpr std::uint32_t leading_width = UINT32_MAX;

/// Each lane reads a run where one may begin: at the next bytes, or after a long run where more of
/// its length would. The lanes that follow each other from the first have real ones.
template <class U>
class hybrid_walker {
 public:
  using value_type = U;

  /// `width` is at most `U`'s.
  CUDEC_DETAIL_INLINE hybrid_walker(const_byte_span input, std::size_t at,
                                    std::uint32_t width) noexcept
      : input_{input}, at_{at}, width_{width} {}

  template <class Team>
  CUDEC_DETAIL_INLINE cause next(Team team, std::uint32_t left, run<U>& found) noexcept {
    const std::uint32_t lane = team.rank();
    const std::size_t begin = at_ + std::size_t{lane} * stride_;
    std::uint64_t size = 0;
    const cause own = parse(begin, left, found, size);
    const auto fault = static_cast<cause>(shuffle_team(team, static_cast<std::uint32_t>(own), 0));
    if (fault != cause::none) return fault;

    std::uint32_t last = 0;
    if constexpr (Team::size > 1) {
      // Only the first lane knows how many values are left for its run. The counts must not wrap.
      const bool is_whole = own == cause::none && (lane == 0 || found.count < 1 << 26);
      const bool follows = (chain(team, team.ballot(is_whole), size) >> lane & 1) != 0;
      if (!follows) found.count = 0;
      const bool fits = scan_team(team, found.count).before + found.count <= left;
      if (!fits) found.count = 0;
      last = static_cast<std::uint32_t>(bit::bit_width(team.ballot(follows && fits))) - 1;
    }
    size = shuffle_wide(team, size, last);
    at_ += std::size_t{last} * stride_ + size;
    stride_ = size >= 32 && size <= UINT32_MAX ? static_cast<std::uint32_t>(size) : 1;
    return cause::none;
  }

 private:
  /// The run at `begin`, as far as `left` values, and the `size` of that with its header.
  CUDEC_DETAIL_INLINE cause parse(std::size_t begin, std::uint32_t left, run<U>& found,
                                  std::uint64_t& size) const noexcept {
    byte_reader reader{input_.subspan(min(begin, input_.size()))};
    std::uint64_t header = 0;
    if (const cause fault = read_leb128(reader, header, 5); fault != cause::none) return fault;
    const std::size_t body = input_.size() - reader.remaining();
    const bool is_packed = header % 2 != 0;
    const auto count =
        static_cast<std::uint32_t>(min<std::uint64_t>(header / 2 * (is_packed ? 8 : 1), left));
    const std::uint64_t bytes = ((is_packed ? count : 1) * std::uint64_t{width_} + 7) / 8;
    if (bytes > reader.remaining()) return cause::truncated;
    found = {8 * std::uint64_t{body}, 0, count, is_packed ? width_ : 0};
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t i = 0; !is_packed && i < bytes; ++i)
      found.base |= word_t<U>{input_[body + i]} << 8 * i;
    size = body - begin + bytes;
    return cause::none;
  }

  /// The lanes whose runs follow each other from the first, as far as those are `whole`.
  template <class Warp>
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t chain(Warp lanes, std::uint32_t whole,
                                                        std::uint64_t size) const noexcept {
    if (stride_ != 1) {
      const std::uint32_t count = leading_lanes(whole & (lanes.ballot(size == stride_) << 1 | 1));
      return low_bits<std::uint32_t>(count);
    }
    const auto after = static_cast<std::uint32_t>(min<std::uint64_t>(lanes.rank() + size, 32));
    std::uint32_t reached = 0;
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t at = 0; at < 32 && (whole >> at & 1) != 0; at = lanes.shuffle(after, at))
      reached |= 1U << at;
    return reached;
  }

  const_byte_span input_;
  std::size_t at_;
  std::uint32_t width_;
  std::uint32_t stride_ = 1;
};

template <class T>
struct hybrid_leaf {
  using value_type = T;
  static constexpr bool reads_tiles = true;

  template <class Group>
  using storage = run_list<bits_t<T>, Group>;

  std::size_t count;
  std::uint32_t width;

  /// A run for each value. A writer may pad the last one, to up to 512 values.
  CUDEC_HOST_DEVICE static constexpr std::size_t max_bytes(std::size_t values) noexcept {
    return (values + 512) * (1 + sizeof(T));
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE result stated_count(const_byte_span /*input*/) const noexcept {
    if (width > bit_count<T> && width != leading_width) return failure(cause::invalid_width);
    return count > max_count ? failure(cause::size_limit) : success(count);
  }

  template <class Group, class Sink>
  CUDEC_DETAIL_INLINE cause read(Group group, const_byte_span input, storage<Group>& memory,
                                 Sink& sink) const noexcept {
    if (const result stated = stated_count(input); stated.bytes == 0) return stated.cause;
    if (input.empty()) return cause::truncated;
    const bool leads = width == leading_width;
    const std::uint32_t bits = leads ? input[0] : width;
    if (bits > bit_count<T>) return cause::invalid_width;
    const hybrid_walker<bits_t<T>> walker{input, leads ? 1U : 0U, bits};
    return run_reader{group, input, walker, memory}.read(static_cast<std::uint32_t>(count), sink);
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::parquet
