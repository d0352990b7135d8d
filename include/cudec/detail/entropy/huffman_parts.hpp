// Decodes Huffman streams with several lanes for each.
//
// A stream is cut into a part for each lane. A lane starts a little before its part, from a guess,
// which soon falls into step with the true codes. It counts the symbols of its part, and counts
// again if the lane before it ends elsewhere than it began. Once all agree, a scan places the
// parts, and each lane decodes its own.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/arch/bit.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/arch/word.hpp>
#include <cudec/detail/collective/copy.hpp>
#include <cudec/detail/entropy/huffman.hpp>
#include <cudec/group/warp.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::entropy {

struct parts_storage {
  static constexpr std::uint32_t code_bits = huffman_decoder::usual_bits;

  /// By the next bits of input: the symbol, above the length of its code.
  std::uint16_t entries[1U << code_bits];

  /// A column for each lane, with the two vectors that it reads from.
  std::uint32_t columns[8][warp::size];

  /// From a code that `is_usual`. Ends with a barrier.
  template <class Warp>
  CUDEC_DETAIL_INLINE void build(Warp lanes, const byte_code& code) noexcept {
    const huffman_decoder decoder{code};
    CUDEC_DETAIL_UNROLL_4
    for (std::uint32_t first = 0; first < 1U << code_bits; first += Warp::size) {
      const auto [symbol, length] = decoder.look_up(first + lanes.rank());
      entries[first + lanes.rank()] = static_cast<std::uint16_t>(symbol << 8 | length);
    }
    lanes.sync();
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t shortest_code() const noexcept {
    return entries[(1U << code_bits) - 1] % 256U;
  }
};

/// One lane's way from the back of a stream to its front. A position is a number of unread bits,
/// from the aligned vector that holds the stream's first byte.
class part_reader {
  static constexpr std::int32_t vector_bits = 8 * vector_bytes;
  static constexpr std::uint32_t row_bytes = sizeof(parts_storage::columns[0]);

 public:
  CUDEC_DETAIL_INLINE part_reader(const_byte_span stream, std::uint32_t lane,
                                  parts_storage& memory) noexcept
      : stream_{stream},
        entries_{memory.entries},
        column_{reinterpret_cast<std::uint8_t*>(&memory.columns[0][lane])} {}

  /// The position at which no bits are left.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::int32_t floor() const noexcept {
    return static_cast<std::int32_t>(8 * misalignment(stream_.data(), vector_bytes));
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE std::int32_t position() const noexcept { return position_; }

  CUDEC_DETAIL_INLINE void seek(std::int32_t position) noexcept {
    position_ = position;
    asked_ = position >> 7;
    ask<true>();
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t i = 0; i < 2; ++i) take();
  }

  /// Moves past the codes that begin above `end`, and returns their number.
  CUDEC_DETAIL_INLINE std::uint32_t count_to(std::int32_t end) noexcept {
    std::uint32_t count = 0;
    CUDEC_DETAIL_NO_UNROLL
    for (;; count += 8) {
      refill();
      const std::int32_t before = position_;
      static_cast<void>(next<4>());
      static_cast<void>(next<4>());
      if (position_ >= end) continue;
      position_ = before;
      break;
    }
    CUDEC_DETAIL_NO_UNROLL
    for (; position_ > end; ++count) static_cast<void>(next<1>());
    return count;
  }

  /// Stores whole sectors where it can: the L2 cache is slow to merge parts of one.
  CUDEC_DETAIL_INLINE void decode(std::uint8_t* to, std::uint32_t count) noexcept {
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t loose = min(count, (0 - misalignment(to, sector_bytes)) % sector_bytes);;
         loose = count) {
      decode_loose(to, loose);
      to += loose;
      count -= loose;
      if (count == 0) return;
      CUDEC_DETAIL_NO_UNROLL
      for (; count >= sector_bytes; count -= sector_bytes, to += sector_bytes) {
        words<4> halves[2] = {};
        CUDEC_DETAIL_NO_UNROLL
        for (std::uint32_t i = 0; i < 4; ++i) {
          halves[0] = {halves[0].at[2], halves[0].at[3], halves[1].at[0], halves[1].at[1]};
          halves[1] = {halves[1].at[2], halves[1].at[3], next<4>(), next<4>()};
          refill();
        }
        store_words(to, halves[0]);
        store_words(to + vector_bytes, halves[1]);
      }
    }
  }

 private:
  CUDEC_DETAIL_INLINE void decode_loose(std::uint8_t* to, std::uint32_t count) noexcept {
    CUDEC_DETAIL_NO_UNROLL
    for (; count != 0; --count) {
      *to++ = static_cast<std::uint8_t>(next<1>());
      refill();
    }
  }

  /// Only the first vector can pass the stream's end.
  template <bool IsFirst = false>
  CUDEC_DETAIL_INLINE void ask() noexcept {
    const std::int32_t at = std::int32_t{vector_bytes} * asked_ - floor() / 8;
    ahead_ = IsFirst || at < 0 ? load_padded<4>(stream_, at) : load_words<4>(stream_.data() + at);
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint8_t* word_of(std::uint32_t bit) const noexcept {
    return column_ + opaque(bit & (2 * vector_bits - 32)) * (row_bytes / 32);
  }

  /// Moves the vector that was asked for to the column, and asks for the one before it.
  CUDEC_DETAIL_INLINE void take() noexcept {
    std::uint8_t* const half = word_of(static_cast<std::uint32_t>(asked_ * vector_bits));
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t i = 0; i < 4; ++i) store_words(half + i * row_bytes, words<1>{ahead_.at[i]});
    --asked_;
    ask();
  }

  /// The column then has over a vector of unread bits, which is more than eight codes take.
  CUDEC_DETAIL_INLINE void refill() noexcept {
    if (position_ < (asked_ + 2) * vector_bits) take();
  }

  /// The next symbols, the first as the lowest byte.
  template <std::uint32_t Count>
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t next() noexcept {
    const auto at = static_cast<std::uint32_t>(position_);
    const auto word = [&](std::uint32_t back) {
      return load_words<1>(word_of(at - 32 * back)).at[0];
    };
    const std::uint32_t middle = word(1);
    std::uint32_t high = funnel_shift(middle, word(0), at);
    std::uint32_t low = Count == 1 ? 0 : funnel_shift(word(2), middle, at);
    std::uint32_t found[4] = {};
    std::uint32_t sum = 0;
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t i = 0; i < Count; ++i) {
      found[i] = opaque(std::uint32_t{entries_[opaque(high >> (32 - parts_storage::code_bits))]});
      high = funnel_shift_up(low, high, found[i]);
      low = funnel_shift_up(0, low, found[i]);
      sum += found[i];
    }
    position_ -= static_cast<std::int32_t>(sum % 256);
    return pick_bytes(pick_bytes(found[0], found[1], 0x0051),
                      pick_bytes(found[2], found[3], 0x0051), 0x5410);
  }

  const_byte_span stream_;
  const std::uint16_t* entries_;
  std::uint8_t* column_;
  std::int32_t position_ = 0;
  std::int32_t asked_ = 0; // the vector in `ahead_`; the column has the two after it
  words<4> ahead_{};
};

/// Each `parts` lanes in a row, a power of two, pass one `stream` that has its start mark, and its
/// `output`. Returns false, and writes nothing, unless every stream ends with its output.
template <class Warp>
[[nodiscard]] CUDEC_DETAIL_INLINE bool decode_parts(Warp lanes, std::uint32_t parts,
                                                    const_byte_span stream, byte_span output,
                                                    parts_storage& memory) noexcept {
  const std::uint32_t nth = lanes.rank() & (parts - 1);
  const auto bits = static_cast<std::uint32_t>(
      8 * (stream.size() - 1) +
      static_cast<std::size_t>(bit::bit_width(std::uint32_t{stream.back()})) - 1);
  // Codes of one length never fall into step, so every guess is right for those.
  const std::uint32_t unit = memory.shortest_code();
  const std::uint32_t units = bits / (parts * unit) + 1;
  const std::uint32_t lead = min(units / 16 + 16, nth * units);
  part_reader reader{stream, lanes.rank(), memory};
  const auto after = [&](std::uint32_t passed) {
    return reader.floor() + static_cast<std::int32_t>(bits - min(passed * unit, bits));
  };

  // The first turn is the lead-in.
  std::int32_t entry = after(nth * units - lead);
  std::uint32_t count = 0;
  CUDEC_DETAIL_NO_UNROLL
  for (bool leads = true, moved = true; lanes.ballot(moved) != 0; leads = false) {
    if (moved) {
      reader.seek(entry);
      count = reader.count_to(after((leads ? nth : nth + 1) * units));
    }
    const auto told = static_cast<std::int32_t>(lanes.shuffle(
        static_cast<std::uint32_t>(reader.position()), lanes.rank() - (leads ? 0 : 1)));
    moved = leads || (nth != 0 && told != entry);
    if (moved) entry = told;
  }

  const std::uint32_t through = lanes.inclusive_sum(count);
  const std::uint32_t before = through - count - lanes.shuffle(through - count, lanes.rank() - nth);
  const bool is_exact = before + count == output.size() && reader.position() == reader.floor();
  if (lanes.ballot(nth + 1 == parts && !is_exact) != 0) return false;
  reader.seek(entry);
  reader.decode(output.data() + before, count);
  return true;
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::entropy
