// The serial part of a block's sequences: their tables, and the walk through the three states.
//
// The walk is what a block waits for, so it does nothing that can be done later. It only notes each
// sequence's codes, and skips their extra bits; `expand.hpp` reads those with a whole group.
#pragma once

#include <cudec/core/byte_reader.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/arch/word.hpp>
#include <cudec/detail/entropy/fse.hpp>
#include <cudec/detail/entropy/huffman_parts.hpp>
#include <cudec/detail/formats/zstd/codes.hpp>
#include <cudec/detail/formats/zstd/headers.hpp>
#include <cudec/detail/io/backward_reader.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::zstd {

struct sequences_storage {
  static constexpr std::uint32_t ring_bytes = 256;

  struct descriptions {
    std::int16_t counts[all_codes];
    std::uint8_t symbols[field_count];
    std::uint8_t logs[field_count];
  };

  union {
    entropy::parts_storage literal_parts; ///< Before the tables are built.
    entropy::fse_state states[512 + 256 + 512];
  };
  union {
    descriptions given; ///< Until the walk begins.
    entropy::bit_ring<ring_bytes> ring;
  };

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
  if (mode == table_mode::rle) shares.symbols = only + 1U;
  CUDEC_DETAIL_NO_UNROLL
  for (std::uint32_t code = 0; code < shares.symbols; ++code) {
    shares.counts[code] = mode == table_mode::rle ? static_cast<std::int16_t>(code == only)
                                                  : codes.of(field, code).predefined_count();
  }
  return cause::none;
}

/// Reads the counts of a block's tables, and finds the `stream` after them, with one thread.
CUDEC_DETAIL_INLINE cause read_tables(const block_parts& block, const code_table& codes,
                                      sequences_storage& memory, section& stream) noexcept {
  // First the block's own list, then that of each table which it repeats.
  CUDEC_DETAIL_NO_UNROLL
  for (std::uint32_t wanted = field_count + 1; wanted-- > 0;) {
    const bool is_own = wanted == field_count;
    if (!is_own && block.tables.mode(wanted) != table_mode::repeated) continue;
    const table_list list = is_own ? block.tables : block.sources.fields[wanted];
    byte_reader input{{list.data, list.size}};
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t field = 0; field <= min(wanted, field_count - 1); ++field) {
      const bool keeps = is_own || field == wanted;
      entropy::distribution shares{keeps ? memory.given.counts + first_code(field) : nullptr,
                                   code_count(field), 0};
      const cause broken = read_table(input, field, list.mode(field), codes, shares);
      if (broken != cause::none) return broken;
      if (!keeps) continue;
      memory.given.logs[field] = static_cast<std::uint8_t>(shares.log);
      memory.given.symbols[field] = static_cast<std::uint8_t>(shares.symbols);
    }
    if (is_own) stream = section::of(input.rest());
  }
  return entropy::has_start_mark(stream.span()) ? cause::none : cause::invalid_sequences;
}

/// Builds one table from its counts, with a thread or a warp.
template <class Team>
CUDEC_DETAIL_INLINE void build_field(Team team, std::uint32_t field, const code_table& codes,
                                     sequences_storage& memory) noexcept {
  auto& [counts, symbols, logs] = memory.given;
  entropy::build_table(team, {counts + first_code(field), symbols[field], logs[field]},
                       memory.table(field),
                       [&](std::uint32_t code) { return codes.of(field, code).extra_bits(); });
}

/// What the walk notes of a sequence: a byte per field for its code, then the bits that it takes.
struct record {
  std::uint32_t packed;

  /// One literal and the latest offset again, which changes no repeat offset.
  static constexpr std::uint32_t padding = 1;

  /// Records are written this many at a time.
  static constexpr std::uint32_t per_step = 8;

  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t code(std::uint32_t field) const noexcept {
    return packed >> 8 * field & 63;
  }
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t bits() const noexcept { return packed >> 24; }
};

/// One thread's walk through a stream that has its start mark.
template <bool Global>
class state_walk {
  using reader = entropy::backward_reader<sequences_storage::ring_bytes, Global>;
  static constexpr std::uint32_t most_bits = (16 + 9) + (31 + 8) + (16 + 9);
  static_assert(reader::step_bits >= (record::per_step + 1) * most_bits);

 public:
  CUDEC_DETAIL_INLINE state_walk(section stream, const std::uint8_t* earliest,
                                 sequences_storage& memory) noexcept
      : state_walk{stream,
                   earliest,
                   memory,
                   {memory.given.logs[0], memory.given.logs[1], memory.given.logs[2]}} {}

  [[nodiscard]] CUDEC_DETAIL_INLINE std::int32_t bits_left() const noexcept {
    return stream_.bits_left();
  }

  /// Writes the `count` records, padded to a whole step, to memory that is aligned to 16.
  [[nodiscard]] CUDEC_DETAIL_INLINE cause note(std::uint32_t count, std::uint8_t* to) noexcept {
    CUDEC_DETAIL_NO_UNROLL
    for (; count > record::per_step && bits_left() >= 0; count -= record::per_step) {
      if (!note_short(to)) note_any(record::per_step, to);
      to += record::per_step * sizeof(record);
      stream_.refill();
    }
    // After the loop, so that the lanes of a warp take their last steps together.
    if (bits_left() < 0) return cause::invalid_sequences;
    note_any(count, to);
    return verdict();
  }

  /// Adds the lengths of the `count` matches to `bytes`, and stops once it passes a block's most.
  [[nodiscard]] CUDEC_DETAIL_INLINE cause add_matches(std::uint32_t count, const code_table& codes,
                                                      std::uint32_t& bytes) noexcept {
    CUDEC_DETAIL_NO_UNROLL
    for (; count != 0; --count) {
      if (bits_left() < 0) return cause::invalid_sequences;
      if (bytes > max_block_bytes) return cause::block_too_large;
      if (count % record::per_step == 0) stream_.refill();
      const entropy::fse_state match = states_.of[match_length];
      bytes += codes.of(match_length, match.symbol()).baseline() +
               funnel_shift_up(after(states_.of[offset_code].extra_bits()), 0, match.extra_bits());
      next<false>();
    }
    return verdict();
  }

 private:
  struct states {
    entropy::fse_state of[field_count];
  };

  /// The ring overwrites the stored `logs`.
  CUDEC_DETAIL_INLINE state_walk(section stream, const std::uint8_t* earliest,
                                 sequences_storage& memory,
                                 const std::uint32_t (&logs)[field_count]) noexcept
      : memory_{memory}, stream_{stream.span(), earliest, memory.ring} {
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t field = 0; field < field_count; ++field) {
      states_.of[field] = memory.table(field)[stream_.read(logs[field])];
    }
  }

  /// Notes up to a step, and pads it.
  CUDEC_DETAIL_INLINE void note_any(std::uint32_t count, std::uint8_t* to) noexcept {
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t i = 0; i < record::per_step; ++i) {
      store_words(to + i * sizeof(record),
                  words<1>{i < count ? next<false>().packed : record::padding});
    }
  }

  /// Notes a whole step, or stays where it is if a sequence is not short.
  CUDEC_DETAIL_INLINE bool note_short(std::uint8_t* to) noexcept {
    const states before = states_;
    const std::int32_t left = bits_left();
    std::uint32_t all = 0;
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t half = 0; half < 2; ++half) {
      words<4> records{};
      CUDEC_DETAIL_UNROLL
      for (std::uint32_t& each : records.at) {
        each = next<true>().packed;
        all |= each;
      }
      store_words(to + half * sizeof(records), records);
    }
    if (record{all}.bits() < 64) return true;
    states_ = before;
    stream_.rewind(left);
    return false;
  }

  /// The 32 bits after the next `count`, as far as they lie within the next 64.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t after(std::uint32_t count) const noexcept {
    return static_cast<std::uint32_t>(stream_.ahead() << count >> 32);
  }

  /// If the sequence is `Short`, it takes fewer than 64 bits. They can then be loaded along with
  /// its states, so that it waits for memory once and not twice.
  template <bool Short>
  CUDEC_DETAIL_INLINE record next() noexcept {
    const auto [literals, offset, match] = states_.of;
    latest_ = literals + offset + match;
    const std::uint32_t all_bits = latest_.extra_bits() + latest_.state_bits();
    if (!Short) stream_.skip(latest_.extra_bits());
    std::uint32_t bits = after(Short ? latest_.extra_bits() : 0);
    stream_.skip(Short ? all_bits : latest_.state_bits());
    states_.of[literal_length] = memory_.table(literal_length)[literals.next(bits)];
    states_.of[match_length] = memory_.table(match_length)[match.next(bits)];
    states_.of[offset_code] = memory_.table(offset_code)[offset.next(bits)];

    static_assert(entropy::fse_state::symbol_byte == 2);
    return record{pick_bytes(pick_bytes(literals.packed, offset.packed, 0x0062),
                             pick_bytes(match.packed, all_bits, 0x0042), 0x5410)};
  }

  /// The last sequence has no bits for further states.
  [[nodiscard]] CUDEC_DETAIL_INLINE cause verdict() const noexcept {
    const bool exact = bits_left() + static_cast<std::int32_t>(latest_.state_bits()) == 0;
    return exact ? cause::none : cause::invalid_sequences;
  }

  sequences_storage& memory_;
  reader stream_;
  states states_{};
  entropy::fse_state latest_{}; // the sum of the states before these
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::zstd
