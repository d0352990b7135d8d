// The serial part of a block's sequences: their tables, and the walk through the three states.
//
// The walk is what a block waits for, so it does nothing that can be done later. It only notes each
// sequence's codes, and skips their extra bits; `expand.hpp` reads those with a whole group.
#pragma once

#include <cstdint>
#include <cudec/core/byte_reader.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/entropy/backward_reader.hpp>
#include <cudec/entropy/fse.hpp>
#include <cudec/formats/zstd/codes.hpp>
#include <cudec/formats/zstd/headers.hpp>
#include <cudec/group/memory.hpp>
#include <cudec/group/word.hpp>

namespace cudec::detail::zstd {

struct sequences_storage {
  static constexpr std::uint32_t ring_bytes = 256;

  entropy::fse_state states[512 + 256 + 512];
  union {
    std::int16_t counts[all_codes]; ///< Until the tables are built.
    entropy::bit_ring<ring_bytes> ring;
  };
  std::uint8_t logs[field_count];

  [[nodiscard]] CUDEC_DETAIL_INLINE entropy::fse_state* table(std::uint32_t field) noexcept {
    return states + (field == literal_length ? 0 : 256 + 256 * field);
  }
};

/// Reads one table's part of a `table_list`. With null counts it only checks it and moves past.
CUDEC_DETAIL_INLINE cause read_table(byte_reader& input, std::uint32_t field, table_mode mode,
                                     const code_table& codes,
                                     entropy::distribution& shares) noexcept {
  if (mode == table_mode::described) return read_distribution(input, max_log(field), shares);
  std::uint8_t only = 0;
  if (mode == table_mode::rle && !input.read(only)) return cause::truncated;
  if (only >= shares.symbols) return cause::invalid_fse_table;
  if (shares.counts == nullptr || mode == table_mode::repeated) return cause::none;

  shares.log = mode == table_mode::rle ? 0 : predefined_log(field);
  CUDEC_DETAIL_NO_UNROLL
  for (std::uint32_t code = 0; code < shares.symbols; ++code) {
    shares.counts[code] = mode == table_mode::rle ? static_cast<std::int16_t>(code == only)
                                                  : codes.of(field, code).predefined_count();
  }
  return cause::none;
}

/// Builds the table of one field. The last field's call also finds the block's `stream`, and alone
/// gives a fault in the block's tables. One in a repeated table is an earlier block's.
CUDEC_DETAIL_INLINE cause build_field(const block_parts& block, std::uint32_t field,
                                      const code_table& codes, sequences_storage& memory,
                                      section& stream) noexcept {
  entropy::distribution shares{};
  // The last field reads the block's own list to its end, even if its table is in another.
  bool own = field == match_length;
  CUDEC_DETAIL_NO_UNROLL
  for (bool found = false; !found; own = false) {
    const table_list list = own ? block.tables : block.sources.fields[field];
    byte_reader input{{list.data, list.size}};
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t each = 0; each <= field; ++each) {
      shares = {each == field ? memory.counts + first_code(field) : nullptr, code_count(each), 0};
      const cause broken = read_table(input, each, list.mode(each), codes, shares);
      if (broken != cause::none) return broken;
    }
    if (own) stream = section::of(input.rest());
    found = list.mode(field) != table_mode::repeated;
  }
  memory.logs[field] = static_cast<std::uint8_t>(shares.log);
  build_table(shares, memory.table(field),
              [&](std::uint32_t code) { return codes.of(field, code).extra_bits(); });
  return cause::none;
}

/// What the walk notes of a sequence: a byte per field for its code, then the bits that it takes.
struct record {
  std::uint32_t packed;

  /// One literal and the latest offset again, which changes no repeat offset.
  static constexpr std::uint32_t padding = 1;

  /// Records are written this many at a time.
  static constexpr std::uint32_t per_step = 8;

  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t code(std::uint32_t field) const noexcept {
    return byte_of(packed, field);
  }
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t bits() const noexcept { return packed >> 24; }
};

/// One thread's walk through a stream that has its start mark.
class state_walk {
  using reader = entropy::backward_reader<sequences_storage::ring_bytes>;
  static constexpr std::uint32_t most_bits = (16 + 9) + (31 + 8) + (16 + 9);
  static_assert(reader::step_bits >= (record::per_step + 1) * most_bits);

 public:
  CUDEC_DETAIL_INLINE state_walk(section stream, const std::uint8_t* earliest,
                                 sequences_storage& memory) noexcept
      : memory_{memory}, stream_{stream.span(), earliest, memory.ring} {
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t field = 0; field < field_count; ++field) {
      states_[field] = memory.table(field)[stream_.read(memory.logs[field])];
    }
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE std::int32_t bits_left() const noexcept {
    return stream_.bits_left();
  }

  /// Writes the `count` records, padded to a whole step, to memory that is aligned to 16.
  [[nodiscard]] CUDEC_DETAIL_INLINE cause note(std::uint32_t count, std::uint8_t* to) noexcept {
    CUDEC_DETAIL_NO_UNROLL
    for (; count > record::per_step && bits_left() >= 0; count -= record::per_step) {
      CUDEC_DETAIL_UNROLL
      for (std::uint32_t half = 0; half < 2; ++half, to += sizeof(words<4>)) {
        words<4> records{};
        CUDEC_DETAIL_UNROLL
        for (std::uint32_t& each : records.at) each = next().packed;
        store_words(to, records);
      }
      stream_.refill();
    }
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t i = 0; i < record::per_step; ++i, to += sizeof(record)) {
      store_words(to, words<1>{i < count ? next().packed : record::padding});
    }
    return count <= record::per_step ? verdict() : cause::invalid_sequences;
  }

  /// Adds the lengths of the `count` matches to `bytes`, and stops once it passes a block's most.
  [[nodiscard]] CUDEC_DETAIL_INLINE cause add_matches(std::uint32_t count, const code_table& codes,
                                                      std::uint32_t& bytes) noexcept {
    CUDEC_DETAIL_NO_UNROLL
    for (; count != 0; --count) {
      if (bits_left() < 0) return cause::invalid_sequences;
      if (bytes > max_block_bytes) return cause::block_too_large;
      if (count % record::per_step == 0) stream_.refill();
      const std::uint64_t extras = stream_.ahead() << states_[offset_code].symbol();
      const code_meaning match = codes.of(match_length, states_[match_length].symbol());
      const auto extra = static_cast<std::uint32_t>(extras >> 33) >> (31 - match.extra_bits());
      bytes += match.baseline() + extra;
      next();
    }
    return verdict();
  }

 private:
  CUDEC_DETAIL_INLINE record next() noexcept {
    const entropy::fse_state literals = states_[literal_length];
    const entropy::fse_state offset = states_[offset_code];
    const entropy::fse_state match = states_[match_length];
    latest_ = literals + offset + match;
    stream_.skip(latest_.all_bits());
    const std::uint32_t bits = stream_.behind();
    move(offset_code, bits);
    move(match_length, bits >> offset.state_bits());
    move(literal_length, bits >> (offset + match).state_bits());

    static_assert(entropy::fse_state::symbol_byte == 2 && entropy::fse_state::all_bits_byte == 3);
    return {pick_bytes(pick_bytes(literals.packed, offset.packed, 0x0062),
                       pick_bytes(match.packed, latest_.packed, 0x0072), 0x5410)};
  }

  CUDEC_DETAIL_INLINE void move(std::uint32_t field, std::uint32_t bits) noexcept {
    states_[field] = memory_.table(field)[states_[field].next(bits)];
  }

  /// The last sequence has no bits for further states.
  [[nodiscard]] CUDEC_DETAIL_INLINE cause verdict() const noexcept {
    const bool exact = bits_left() + static_cast<std::int32_t>(latest_.state_bits()) == 0;
    return exact ? cause::none : cause::invalid_sequences;
  }

  sequences_storage& memory_;
  reader stream_;
  entropy::fse_state states_[field_count];
  entropy::fse_state latest_{}; // the sum of the states before these
};

} // namespace cudec::detail::zstd
