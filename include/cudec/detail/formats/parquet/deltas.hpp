// Parquet's DELTA_BINARY_PACKED.
//
// Four varints come first: a block's values, its miniblocks, the count, and the first value. Each
// block has its least delta, the width of each miniblock, and the miniblocks, which hold the deltas
// less that. The last miniblock is padded. Those after it have widths, of any value, and no bytes.
#pragma once

#include <cudec/core/byte_reader.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/core/varint.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/formats/parquet/runs.hpp>
#include <cudec/detail/values/tree.hpp>
#include <cudec/integers/delta.hpp>
#include <cudec/integers/zigzag.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::parquet {

/// A block may take only two bytes, so this keeps a walk's time linear in the input.
inline constexpr std::uint32_t max_block_values = 1 << 15;

/// Its runs are the first value, and then the miniblocks.
template <class U>
class delta_walker {
 public:
  using value_type = U;

  /// Reads the header. No input has no values.
  CUDEC_DETAIL_INLINE explicit delta_walker(const_byte_span input) noexcept
      : size_{input.size()}, reader_{input} {
    if (!input.empty()) fault_ = read_header();
  }

  /// The count of values, or the header's fault.
  [[nodiscard]] CUDEC_DETAIL_INLINE result stated() const noexcept {
    return fault_ == cause::none ? success(count_) : failure(fault_);
  }

  /// Each lane gets a miniblock.
  template <class Team>
  CUDEC_DETAIL_INLINE cause next(Team team, std::uint32_t left, run<U>& found) noexcept {
    if (left == count_) {
      found = {0, base_, team.rank() == 0 ? 1U : 0U, 0};
      return cause::none;
    }
    const auto wanted = min((left - 1) / each_ + 1, Team::size);
    found = {};
    std::uint32_t packed = 0; // the bytes of the miniblocks so far
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t given = 0; given != wanted;) {
      if (widths_.empty()) {
        if (const cause fault = read_base(); fault != cause::none) return fault;
        if (!reader_.take(miniblocks_, widths_)) return cause::truncated;
      }
      const auto count = min(static_cast<std::uint32_t>(widths_.size()), wanted - given);
      const bool is_own = team.rank() - given < count;
      const std::uint32_t width = is_own ? widths_[team.rank() - given] : 0;
      const std::uint32_t bytes = each_ / 8 * sum_team(team, width);
      if (ballot_team(team, width > bit_count<U>) != 0 || bytes > reader_.remaining())
        return first_fault(team, width);
      if (is_own) {
        found = {8 * std::uint64_t{size_ - reader_.remaining() - packed}, base_,
                 min(left - team.rank() * each_, each_), width};
      }
      reader_ = byte_reader{reader_.rest().subspan(bytes)};
      widths_ = widths_.subspan(count);
      packed += bytes;
      given += count;
    }
    found.bit += scan_team(team, each_ * found.width).before;
    return cause::none;
  }

  /// Checks every run, and gives the size of the stream.
  template <class Team>
  CUDEC_DETAIL_INLINE result skip(Team team) noexcept {
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t left = count_; left != 0 && fault_ == cause::none;) {
      run<U> found{};
      fault_ = next(team, left, found);
      left -= sum_team(team, found.count);
    }
    return fault_ == cause::none ? success(size_ - reader_.remaining()) : failure(fault_);
  }

 private:
  /// Of the next miniblocks, which have the lanes' widths.
  template <class Team>
  [[nodiscard]] CUDEC_DETAIL_INLINE cause first_fault(Team team,
                                                      std::uint32_t width) const noexcept {
    const std::uint32_t bytes = each_ / 8 * width;
    const bool is_cut = scan_team(team, bytes).before + bytes > reader_.remaining();
    const std::uint32_t wide = ballot_team(team, width > bit_count<U>);
    const std::uint32_t wrong = wide | ballot_team(team, is_cut);
    return (wrong & (0 - wrong) & wide) != 0 ? cause::invalid_width : cause::truncated;
  }

  CUDEC_DETAIL_INLINE cause read_header() noexcept {
    std::uint64_t block = 0;
    std::uint64_t miniblocks = 0;
    std::uint64_t count = 0;
    cause fault = read_leb128(reader_, block, 5);
    if (fault == cause::none) fault = read_leb128(reader_, miniblocks, 5);
    if (fault == cause::none) fault = read_leb128(reader_, count, 5);
    if (fault == cause::none) fault = read_base();
    if (fault != cause::none) return fault;
    if (block == 0 || block % 128 != 0 || miniblocks == 0 || block % (32 * miniblocks) != 0)
      return cause::partial_element;
    if (block > max_block_values || count > max_count) return cause::size_limit;
    miniblocks_ = static_cast<std::uint32_t>(miniblocks);
    each_ = static_cast<std::uint32_t>(block) / miniblocks_;
    count_ = static_cast<std::uint32_t>(count);
    return cause::none;
  }

  CUDEC_DETAIL_INLINE cause read_base() noexcept {
    std::uint64_t code = 0;
    const cause fault = read_leb128(reader_, code);
    base_ = static_cast<word_t<U>>(zigzag_map<std::uint64_t>::decode_word(code));
    return fault;
  }

  std::size_t size_;
  byte_reader reader_;
  const_byte_span widths_; // of the block's miniblocks that are left
  word_t<U> base_ = 0;
  std::uint32_t miniblocks_ = 0;
  std::uint32_t each_ = 0; // of them, in values
  std::uint32_t count_ = 0;
  cause fault_ = cause::none;
};

/// It gives the first value, and then the deltas.
template <class T>
struct delta_leaf {
  using value_type = T;
  static constexpr bool reads_tiles = true;

  template <class Group>
  using storage = run_list<bits_t<T>, Group>;

  /// With a last miniblock of up to 1,024 values.
  CUDEC_HOST_DEVICE static constexpr std::size_t max_bytes(std::size_t values) noexcept {
    return (values + 1024) * sizeof(T) + values / 8 + 1100;
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE static result stated_count(const_byte_span input) noexcept {
    return delta_walker<bits_t<T>>{input}.stated();
  }

  template <class Group, class Sink>
  CUDEC_DETAIL_INLINE static cause read(Group group, const_byte_span input, storage<Group>& memory,
                                        Sink& sink) noexcept {
    const delta_walker<bits_t<T>> walker{input};
    const result stated = walker.stated();
    if (stated.bytes == 0) return stated.cause;
    return run_reader{group, input, walker, memory}.read(static_cast<std::uint32_t>(stated.bytes),
                                                         sink);
  }
};

template <class T>
using delta_tree = over<running_sum<T>, delta_leaf<T>>;

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::parquet
