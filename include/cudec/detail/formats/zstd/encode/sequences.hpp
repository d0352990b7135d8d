// Writes a block's sequences.
//
// Each FSE state depends on all symbols before it, but soon forgets them. So each thread takes a
// run of sequences from guessed states, and again from its neighbour's last ones until no thread's
// change. That gives the serial result. Only a long run of one symbol never forgets, and a table
// takes a state across such runs.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/arch/bit.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/entropy/fse_encoder.hpp>
#include <cudec/detail/formats/zstd/codes.hpp>
#include <cudec/detail/formats/zstd/encode/records.hpp>
#include <cudec/detail/formats/zstd/headers.hpp>
#include <cudec/detail/io/bit_writer.hpp>
#include <cudec/detail/io/byte_writer.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::zstd {

/// The table of one field, and how the block gives it.
struct field_table {
  static constexpr std::uint32_t most_states = 1U << (max_log(match_length) - 1);

  entropy::fse_encoder<max_log(match_length) - 1, match_length_codes> encoder;
  std::int16_t shares[match_length_codes];
  std::uint8_t description[96]; // at most 12 bits a code
  std::uint32_t description_bytes;
  table_mode mode;
  bool is_skewed; ///< One code of several is nearly all.

  /// With a thread or a warp. `counts` are those of the field's codes, and sum to `total`.
  template <class Team>
  CUDEC_DETAIL_INLINE void choose(Team team, std::uint32_t field, const std::uint32_t* counts,
                                  std::uint32_t total, const code_table& meanings) noexcept {
    std::uint32_t used = 0; // codes, and above them the sum of their numbers
    bool is_most = false;
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t code = team.rank(); code < code_count(field); code += Team::size) {
      used += counts[code] != 0 ? code << 8 | 1 : 0;
      is_most = is_most || (counts[code] != total && total - counts[code] < total / 32);
      shares[code] = meanings.of(field, code).predefined_count();
    }
    used = sum_team(team, used);
    is_most = ballot_team(team, is_most) != 0;
    team.sync();

    // A description takes about as many bytes as it saves on this many sequences.
    constexpr std::uint32_t fewest_described = 48;
    entropy::distribution given{shares, code_count(field), predefined_log(field)};
    table_mode chosen = table_mode::predefined;
    if (total >= fewest_described || (used % 256 == 1 && total > 2)) {
      chosen = used % 256 == 1 ? table_mode::rle : table_mode::described;
      given.log = chosen == table_mode::rle ? 0 : log_for(field, total, used % 256);
      entropy::normalize(team, counts, total, given);
    }
    if (team.rank() == 0) {
      mode = chosen;
      is_skewed = is_most;
      description[0] = static_cast<std::uint8_t>(used >> 8);
      description_bytes = chosen == table_mode::rle ? 1 : 0;
      if (chosen == table_mode::described) {
        description_bytes = write_distribution(given, description);
      }
    }
    team.sync();
    encoder.build(team, given);
  }

 private:
  /// Half the largest table forgets twice as fast, and costs about a byte in a thousand.
  CUDEC_DETAIL_INLINE static std::uint32_t log_for(std::uint32_t field, std::uint32_t total,
                                                   std::uint32_t used) noexcept {
    const std::uint32_t states = max(max(total / 8, 2 * used), 16U);
    return min(static_cast<std::uint32_t>(bit::bit_width(states)), max_log(field) - 1);
  }
};

/// The three states of a stream that is being encoded.
class field_states {
 public:
  /// At the stream's last sequence.
  CUDEC_DETAIL_INLINE field_states(const field_table* tables, coded_sequence last) noexcept
      : tables_{tables} {
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t field = 0; field < field_count; ++field) {
      states_[field] = tables[field].encoder.start(last.code(field));
    }
  }

  CUDEC_DETAIL_INLINE field_states(const field_table* tables, std::uint32_t packed) noexcept
      : tables_{tables}, states_{packed % 1024, packed / 1024 % 1024, packed / 1024 / 1024} {}

  CUDEC_DETAIL_INLINE std::uint32_t& operator[](std::uint32_t field) noexcept {
    return states_[field];
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t packed() const noexcept {
    return states_[0] + 1024 * (states_[1] + 1024 * states_[2]);
  }

  /// Moves to the sequence before, and returns the bits that lead back.
  CUDEC_DETAIL_INLINE entropy::bit_field step(coded_sequence next) noexcept {
    const auto of = [&](std::uint32_t field) {
      return tables_[field].encoder.step(states_[field], next.code(field));
    };
    return of(offset_code).then(of(match_length)).then(of(literal_length));
  }

  /// The bits that end the stream.
  [[nodiscard]] CUDEC_DETAIL_INLINE entropy::bit_field spell() const noexcept {
    const auto of = [&](std::uint32_t field) {
      return tables_[field].encoder.spell(states_[field]);
    };
    return of(match_length).then(of(offset_code)).then(of(literal_length)).then({1, 1});
  }

 private:
  const field_table* tables_;
  std::uint32_t states_[field_count]; // each below 1,024
};

template <class Group>
struct sequences_writer_storage {
  length_codes codes;
  std::uint32_t counts[all_codes];
  field_table tables[field_count];
  std::uint32_t exits[Group::size];
  std::uint16_t across[field_count][field_table::most_states]; ///< A run of the commonest code.
  scan_storage<Group> scans;
};

/// All threads call `count`, a team `make_table` for each field, and after a barrier all call
/// `measure` and `write`.
template <class Group>
class sequences_writer {
 public:
  CUDEC_DETAIL_INLINE sequences_writer(Group group, sequence_list list,
                                       sequences_writer_storage<Group>& memory) noexcept
      : group_{group}, list_{list}, memory_{memory} {}

  CUDEC_DETAIL_INLINE void count() const noexcept {
    if (list_.count == 0) return;
    for (std::uint32_t i = group_.rank(); i < all_codes; i += Group::size) memory_.counts[i] = 0;
    memory_.codes.fill(group_);
    code_sequences(group_, list_, memory_.codes, memory_.counts);
  }

  template <class Team>
  CUDEC_DETAIL_INLINE void make_table(Team team, std::uint32_t field) const noexcept {
    if (list_.count == 0) return;
    memory_.tables[field].choose(team, field, memory_.counts + first_code(field), list_.count,
                                 memory_.codes.meanings);
  }

  /// The size of the section.
  CUDEC_DETAIL_INLINE std::uint32_t measure() noexcept {
    if (list_.count == 0) return 1;
    settle();
    const auto all = scan(group_, bits_, memory_.scans);
    first_bit_ = all.before;
    stream_bytes_ = (all.total + 7) / 8;
    std::uint32_t size = count_bytes() + 1 + stream_bytes_;
    for (const field_table& table : memory_.tables) size += table.description_bytes;
    return size;
  }

  CUDEC_DETAIL_INLINE void write(std::uint8_t* to) const noexcept {
    const std::uint32_t count = list_.count;
    if (group_.rank() == 0) {
      const std::uint32_t wide =
          count < long_count ? count << 8 | count >> 8 | 128 : (count - long_count) << 8 | 255;
      store_number(to, count < 128 ? count : wide, count_bytes());
    }
    if (count == 0) return;
    std::uint8_t* next = to + count_bytes() + 1;
    std::uint32_t modes = 0;
    CUDEC_DETAIL_NO_UNROLL
    for (const field_table& table : memory_.tables) {
      modes = (modes | static_cast<std::uint32_t>(table.mode)) << 2;
      load_few<sizeof(table.description)>(group_, table.description, table.description_bytes)(next);
      next += table.description_bytes;
    }
    if (group_.rank() == 0) to[count_bytes()] = static_cast<std::uint8_t>(modes);

    write_stream({next, stream_bytes_});
  }

 private:
  static constexpr std::uint32_t long_count = 0x7f00; ///< From here on, it takes three bytes.

  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t count_bytes() const noexcept {
    return 1 + (list_.count >= 128 ? 1U : 0U) + (list_.count >= long_count ? 1U : 0U);
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE coded_sequence at(std::uint32_t index) const noexcept {
    return bit_cast<coded_sequence>(list_[index]);
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t length_bits(coded_sequence next) const noexcept {
    const code_table& meanings = memory_.codes.meanings;
    return meanings.of(literal_length, next.code(literal_length)).extra_bits() +
           meanings.of(match_length, next.code(match_length)).extra_bits();
  }

  /// Before `find_sources`, for runs of `each`. Most blocks have settled by then.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t rounds_to_try(std::uint32_t each) const noexcept {
    std::uint32_t rounds = 3 + 256 / each;
    for (const field_table& table : memory_.tables) rounds = table.is_skewed ? 0 : rounds;
    return rounds;
  }

  /// Finds each thread's true states, and counts its bits.
  CUDEC_DETAIL_INLINE void settle() noexcept {
    const std::uint32_t rank = group_.rank();
    // A round of shorter runs would cost more in its barriers than in its steps.
    const std::uint32_t each = max((list_.count + Group::size - 1) / Group::size, 8U);
    top_ = list_.count - min(rank * each, list_.count);
    const std::uint32_t bottom = top_ - min(top_, each);
    // The last sequence sets the first states, and so sheds no bits.
    const std::uint32_t stepped = min(top_, list_.count - 1);
    entry_ = field_states{memory_.tables, at(stepped)}.packed();
    const std::uint32_t plain_rounds = rounds_to_try(each);
    [[maybe_unused]] std::uint32_t sources[field_count] = {};
    bool changed = true;
    for (std::uint32_t round = 0; any_of(group_, changed); ++round) {
      if (changed) {
        field_states states{memory_.tables, entry_};
        bits_ = 0;
        CUDEC_DETAIL_UNROLL_4
        for (std::uint32_t left = stepped; left > bottom; --left) {
          bits_ += states.step(at(left - 1)).count;
        }
        memory_.exits[rank] = states.packed();
        if (top_ != 0 && bottom == 0) bits_ += states.spell().count;
      }
      group_.sync();
      std::uint32_t entry = entry_;
      if constexpr (Group::size > 1) {
        if (round == plain_rounds) find_sources(sources, each);
        if (rank != 0 && top_ != 0)
          entry = round < plain_rounds ? memory_.exits[rank - 1] : entry_from(sources);
      }
      changed = entry != entry_;
      entry_ = entry;
    }
    CUDEC_DETAIL_UNROLL_4
    for (std::uint32_t i = bottom; i < top_; ++i) {
      bits_ += length_bits(at(i)) + at(i).code(offset_code);
    }
  }

  /// For each field, finds the nearest thread below whose run of `each` is not all the commonest
  /// code, or else the first. Fills `across` for the runs between. Ends with a barrier.
  CUDEC_DETAIL_INLINE void find_sources(std::uint32_t (&sources)[field_count],
                                        std::uint32_t each) const noexcept {
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t field = 0; field < field_count; ++field) {
      const std::uint32_t* const counts = memory_.counts + first_code(field);
      std::uint32_t commonest = 0;
      CUDEC_DETAIL_NO_UNROLL
      for (std::uint32_t code = 1; code < code_count(field); ++code)
        commonest = counts[code] > counts[commonest] ? code : commonest;
      bool is_mixed = false;
      CUDEC_DETAIL_NO_UNROLL
      for (std::uint32_t i = top_ - min(top_, each); i < top_ && !is_mixed; ++i)
        is_mixed = at(i).code(field) != commonest;
      sources[field] = scan_highest(group_, is_mixed ? group_.rank() : 0, memory_.scans).before;

      const auto& encoder = memory_.tables[field].encoder;
      CUDEC_DETAIL_NO_UNROLL
      for (std::uint32_t i = group_.rank(); i < encoder.size(); i += Group::size) {
        std::uint32_t state = encoder.size() + i;
        CUDEC_DETAIL_NO_UNROLL
        for (std::uint32_t left = each; left != 0; --left) encoder.step(state, commonest);
        memory_.across[field][i] = static_cast<std::uint16_t>(state);
      }
    }
    group_.sync();
  }

  /// The states in which the `sources`' exits reach this thread.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t entry_from(
      const std::uint32_t (&sources)[field_count]) const noexcept {
    field_states entry{memory_.tables, 0};
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t field = 0; field < field_count; ++field) {
      const std::uint32_t size = memory_.tables[field].encoder.size();
      entry[field] = field_states{memory_.tables, memory_.exits[sources[field]]}[field];
      CUDEC_DETAIL_NO_UNROLL
      for (std::uint32_t run = sources[field] + 1; run < group_.rank(); ++run)
        entry[field] = memory_.across[field][entry[field] - size];
    }
    return entry.packed();
  }

  CUDEC_DETAIL_INLINE void write_stream(byte_span stream) const noexcept {
    entropy::bit_writer bits{stream, first_bit_, bits_};
    field_states states{memory_.tables, entry_};
    std::uint32_t left = top_;
    coded_sequence ahead = at(max(left, 1U) - 1);
    CUDEC_DETAIL_NO_UNROLL
    for (; left != 0 && bits.wants_more(); --left) {
      const coded_sequence next = ahead;
      ahead = at(max(left, 2U) - 2);
      if (left != list_.count) bits.write(states.step(next));
      bits.write({next.length_bits, length_bits(next)});
      bits.write({next.offset_value() & low_bits(next.code(offset_code)), next.code(offset_code)});
    }
    bits.write(states.spell());
    bits.finish();
  }

  Group group_;
  sequence_list list_;
  sequences_writer_storage<Group>& memory_;
  std::uint32_t top_ = 0;   // the thread's run ends here
  std::uint32_t entry_ = 0; // and is entered with these states
  std::uint32_t bits_ = 0;
  std::uint32_t first_bit_ = 0;
  std::uint32_t stream_bytes_ = 0;
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::zstd
