// One of a Deflate block's three Huffman codes, made from the counts of its symbols.
#pragma once

#include <cudec/core/config.hpp>
#include <cudec/detail/arch/word.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/entropy/huffman.hpp>
#include <cudec/detail/entropy/huffman_lengths.hpp>
#include <cudec/detail/io/bit_writer.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::deflate {

/// A `bit_field` of up to 24 bits, in one word.
struct packed_field {
  std::uint32_t packed;

  CUDEC_DETAIL_INLINE static packed_field of(entropy::bit_field field) noexcept {
    return {field.count << 24 | field.value};
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE entropy::bit_field unpack() const noexcept {
    return {packed % (1U << 24), packed >> 24};
  }
};

/// A group calls its members in order, with a barrier between any two.
template <std::uint32_t MaxBits, std::uint32_t Symbols>
class code_maker {
  using length_finder = entropy::length_finder<MaxBits, Symbols>;

 public:
  std::uint32_t counts[Symbols];
  std::uint8_t lengths[Symbols];

  template <class Group>
  CUDEC_DETAIL_INLINE void clear(Group group) noexcept {
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t i = group.rank(); i < Symbols; i += Group::size) counts[i] = 0;
  }

  /// Some readers refuse an incomplete code, so the first symbols make up two. Ends with a barrier.
  template <class Group>
  CUDEC_DETAIL_INLINE void find_lengths(Group group, scan_storage<Group>& sums) noexcept {
    std::uint32_t used = 0;
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t i = group.rank(); i < Symbols; i += Group::size) used += min(counts[i], 1U);
    used = scan(group, used, sums).total;
    const std::uint32_t added = 2 - min(used, 2U);
    const std::uint32_t first_added = min(counts[0], 1U);
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t i = group.rank(); i < Symbols; i += Group::size) {
      keys_[i] = (i - first_added < added ? 1 : counts[i]) * length_finder::radix + i;
    }
    group.sync();
    finder_.find(group, keys_, used + added, lengths);
  }

  /// For `lengths` that are complete, with a thread or a warp.
  template <class Team>
  CUDEC_DETAIL_INLINE void assign_codes(Team team) noexcept {
    // With its bits inverted and its symbols reversed, this code has the longer ones first.
    mirror_.build(team, Symbols, [&](std::uint32_t i) { return lengths[Symbols - 1 - i]; });
    std::uint32_t used = 0;
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t i = team.rank(); i < Symbols; i += Team::size) {
      if (lengths[i] != 0) ++used;
      if (lengths[i] == 0) codes_[i] = {};
    }
    used = sum_team(team, used);
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t place = team.rank(); place < used; place += Team::size) {
      const std::uint32_t symbol = Symbols - 1 - mirror_.symbols[place];
      const std::uint32_t bits = lengths[symbol];
      codes_[symbol] =
          packed_field::of({reverse_bits(~mirror_.code_at(place, bits)) >> (32 - bits), bits});
    }
  }

  /// Its first bit is the lowest.
  [[nodiscard]] CUDEC_DETAIL_INLINE entropy::bit_field code_of(
      std::uint32_t symbol) const noexcept {
    return codes_[symbol].unpack();
  }

 private:
  union {
    alignas(16) std::uint32_t keys_[Symbols];
    packed_field codes_[Symbols];
  };
  union {
    length_finder finder_;
    entropy::huffman_code<MaxBits, Symbols> mirror_;
  };
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::deflate
