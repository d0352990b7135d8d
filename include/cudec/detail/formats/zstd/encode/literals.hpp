// Writes a block's literals: as four Huffman streams, as one repeated byte, or as they are.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/arch/atomics.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/collective/copy.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/entropy/huffman.hpp>
#include <cudec/detail/entropy/huffman_lengths.hpp>
#include <cudec/detail/formats/zstd/encode/tree.hpp>
#include <cudec/detail/formats/zstd/headers.hpp>
#include <cudec/detail/io/bit_writer.hpp>
#include <cudec/detail/io/byte_writer.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::zstd {

template <class Group>
struct literals_writer_storage {
  std::uint32_t counts[literal_streams][256];
  alignas(16) std::uint32_t keys[256];
  entropy::length_finder<max_code_bits, 256> finder;
  std::uint8_t lengths[256];
  entropy::huffman_code<max_code_bits, 256> canonical;
  std::uint32_t codes[256]; ///< Each with its length above it.
  std::uint32_t stream_bits[literal_streams];
  tree_writer tree;
  scan_storage<Group> scans;
};

/// All threads call `count`, one team `make_code` and one `describe_code`, and after a barrier all
/// call `measure` and `write`.
template <class Group>
class literals_writer {
 public:
  /// The literals are aligned to 16 bytes, and padded to a multiple of that.
  CUDEC_DETAIL_INLINE literals_writer(Group group, const_byte_span literals,
                                      literals_writer_storage<Group>& memory) noexcept
      : group_{group},
        literals_{literals.data()},
        count_{static_cast<std::uint32_t>(literals.size())},
        memory_{memory} {}

  /// Finds the code's lengths.
  CUDEC_DETAIL_INLINE void count() noexcept {
    if (count_ < fewest_coded) return;
    for (std::uint32_t i = group_.rank(); i < literal_streams * 256; i += Group::size) {
      memory_.counts[i / 256][i % 256] = 0;
    }
    group_.sync();
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t stream = 0; stream < literal_streams; ++stream) {
      const stretch all{begin_of(stream), begin_of(stream + 1)};
      CUDEC_DETAIL_NO_UNROLL
      for (std::uint32_t vector = all.begin / vector_bytes + group_.rank();
           vector * vector_bytes < all.end; vector += Group::size) {
        for_each_in(vector, all, [&](std::uint32_t literal, bool is_inside) {
          if (is_inside) fetch_add<Group>(memory_.counts[stream][literal], 1);
        });
      }
    }
    group_.sync();
    // The symbols that occur, and above them the squares of their shares. Bytes that are all as
    // likely give `even`, and those within a tenth of that would shrink by less than 1%.
    constexpr std::uint32_t one_square = 512;
    constexpr std::uint32_t even = 1 << 14;
    std::uint32_t tally = 0;
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t symbol = group_.rank(); symbol < 256; symbol += Group::size) {
      std::uint32_t sum = 0;
      for (const auto& counts : memory_.counts) sum += counts[symbol];
      memory_.keys[symbol] = sum << 8 | symbol;
      const std::uint32_t share = sum * even / count_;
      tally += min(sum, 1U) + share * share / (even / 256) * one_square;
    }
    tally = scan(group_, tally, memory_.scans).total;
    if (tally / one_square < even + even / 10) return;
    group_.sync();
    const std::uint32_t used = tally % one_square;
    kind_ = used == 1 ? repeated : coded;
    if (kind_ == coded) memory_.finder.find(group_, memory_.keys, used, memory_.lengths);
  }

  template <class Team>
  CUDEC_DETAIL_INLINE void make_code(Team team) const noexcept {
    if (kind_ != coded) return;
    auto& canonical = memory_.canonical;
    canonical.build(team, 256, [&](std::uint32_t symbol) { return memory_.lengths[symbol]; });
    std::uint32_t used = 0;
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t stream = 0; stream < literal_streams; ++stream) {
      std::uint32_t sums = 0; // bits, and above them symbols
      for (std::uint32_t symbol = team.rank(); symbol < 256; symbol += Team::size) {
        const std::uint32_t length = memory_.lengths[symbol];
        sums += memory_.counts[stream][symbol] * length + (min(length, 1U) << 20);
      }
      sums = sum_team(team, sums);
      used = sums >> 20;
      if (team.rank() == 0) memory_.stream_bits[stream] = sums & low_bits(20);
    }
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t place = team.rank(); place < used; place += Team::size) {
      const std::uint32_t symbol = canonical.symbols[place];
      const std::uint32_t length = memory_.lengths[symbol];
      memory_.codes[symbol] = length << 16 | canonical.code_at(place, length);
    }
  }

  template <class Team>
  CUDEC_DETAIL_INLINE void describe_code(Team team) const noexcept {
    if (kind_ == coded) memory_.tree.describe(team, memory_.lengths);
  }

  /// The size of the section.
  CUDEC_DETAIL_INLINE std::uint32_t measure() noexcept {
    if (kind_ == coded) {
      const auto tree = static_cast<std::uint32_t>(memory_.tree.description().size());
      body_bytes_ = tree + jump_bytes;
      for (const std::uint32_t bits : memory_.stream_bits) body_bytes_ += bytes_for(bits);
      // Literals that hardly shrink are not worth a decoder's time.
      if (tree == 0 || body_bytes_ + count_ / 128 + 2 > count_) kind_ = plain;
    }
    if (kind_ != coded) body_bytes_ = kind_ == plain ? count_ : 1;
    return header_bytes() + body_bytes_;
  }

  CUDEC_DETAIL_INLINE void write(std::uint8_t* to) const noexcept {
    if (group_.rank() == 0) store_number(to, header(), header_bytes());
    to += header_bytes();
    const const_byte_span first =
        kind_ == coded ? memory_.tree.description() : const_byte_span{literals_, body_bytes_};
    copy_bytes(group_, to, first.data(), static_cast<std::uint32_t>(first.size()));
    if (kind_ == coded) write_streams(to + first.size());
  }

 private:
  enum kind : std::uint8_t { plain, repeated, coded }; // as the header numbers them
  static constexpr std::uint32_t fewest_coded = 64;
  static constexpr std::uint32_t jump_bytes = 2 * (literal_streams - 1);

  struct stretch {
    std::uint32_t begin;
    std::uint32_t end;
  };

  /// A stream ends with a set bit.
  CUDEC_DETAIL_INLINE static std::uint32_t bytes_for(std::uint32_t bits) noexcept {
    return bits / 8 + 1;
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t begin_of(std::uint32_t stream) const noexcept {
    return min(stream * ((count_ + 3) / 4), count_);
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t header_bytes() const noexcept {
    if (kind_ != coded) return 1 + (count_ >= 1 << 5 ? 1 : 0) + (count_ >= 1 << 12 ? 1 : 0);
    return 3 + (count_ >= 1 << 10 ? 1 : 0) + (count_ >= 1 << 14 ? 1 : 0);
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint64_t header() const noexcept {
    const std::uint32_t size = header_bytes();
    if (kind_ != coded)
      return kind_ | (size == 1 ? count_ << 3 : count_ << 4 | (2 * size - 3) << 2);
    return std::uint64_t{body_bytes_} << (4 * size + 2) | count_ << 4 | (size - 2) << 2 | kind_;
  }

  /// A quarter of the threads share each stream, which runs from its last literal to its first.
  CUDEC_DETAIL_INLINE void write_streams(std::uint8_t* jumps) const noexcept {
    constexpr std::uint32_t shares = max(Group::size / literal_streams, 1U);
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t own = group_.rank(); own < shares * literal_streams; own += Group::size) {
      const std::uint32_t stream = own / shares;
      const stretch all{begin_of(stream), begin_of(stream + 1)};
      const std::uint32_t first = all.begin / vector_bytes;
      const std::uint32_t vectors = (all.end + vector_bytes - 1) / vector_bytes - first;
      const std::uint32_t top = first + vectors - own % shares * vectors / shares;
      const std::uint32_t bottom = first + vectors - (own % shares + 1) * vectors / shares;
      std::uint32_t bits = 0;
      CUDEC_DETAIL_NO_UNROLL
      for (std::uint32_t vector = bottom; vector < top; ++vector) {
        for_each_in(vector, all, [&](std::uint32_t literal, bool is_inside) {
          bits += is_inside ? memory_.lengths[literal] : 0U;
        });
      }

      std::uint8_t* to = jumps + jump_bytes;
      std::uint32_t before = scan(group_, bits, memory_.scans).before;
      CUDEC_DETAIL_NO_UNROLL
      for (std::uint32_t earlier = 0; earlier < stream; ++earlier) {
        to += bytes_for(memory_.stream_bits[earlier]);
        if constexpr (Group::size > 1) before -= memory_.stream_bits[earlier];
      }
      const std::uint32_t bytes = bytes_for(memory_.stream_bits[stream]);
      const bool is_last = own % shares + 1 == shares;
      if (is_last && 2 * stream < jump_bytes) store_number(jumps + 2 * stream, bytes, 2);

      entropy::bit_writer writer{{to, bytes}, before, bits + (is_last ? 1 : 0)};
      CUDEC_DETAIL_NO_UNROLL
      for (std::uint32_t vector = top; vector > first && writer.wants_more(); --vector) {
        write_vector(writer, vector - 1, all);
      }
      writer.finish_marked();
    }
  }

  CUDEC_DETAIL_INLINE void write_vector(entropy::bit_writer& writer, std::uint32_t vector,
                                        stretch within) const noexcept {
    entropy::bit_field pair{};
    bool is_second = false;
    for_each_in(vector, within, [&](std::uint32_t literal, bool is_inside) {
      const std::uint32_t code = is_inside ? memory_.codes[literal] : 0;
      pair = (is_second ? pair : entropy::bit_field{}).then({code & 0xffff, code >> 16});
      if (is_second) writer.write(pair);
      is_second = !is_second;
    });
  }

  /// Calls `visit(literal, whether it is within)` for each of 16, from the last to the first.
  template <class Visit>
  CUDEC_DETAIL_INLINE void for_each_in(std::uint32_t vector, stretch within,
                                       Visit visit) const noexcept {
    const std::uint32_t first = vector * vector_bytes;
    const words<4> bytes = load_words<4>(literals_ + first);
    const std::uint32_t inside = low_bits(min(within.end - first, vector_bytes)) &
                                 ~low_bits(max(within.begin, first) - first);
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t i = vector_bytes; i-- > 0;) {
      visit(byte_of(bytes.at[i / 4], i % 4), (inside >> i & 1) != 0);
    }
  }

  Group group_;
  const std::uint8_t* literals_;
  std::uint32_t count_;
  literals_writer_storage<Group>& memory_;
  kind kind_ = plain;
  std::uint32_t body_bytes_ = 0;
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::zstd
