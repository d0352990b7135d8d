// Writes one Zstandard frame, with a block for each piece or stretch. No block repeats an earlier
// one's tables or offsets, so any group can write any of them.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/checksum/xxhash64.hpp>
#include <cudec/detail/collective/copy.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/formats/zstd/dictionary.hpp>
#include <cudec/detail/formats/zstd/encode/literals.hpp>
#include <cudec/detail/formats/zstd/encode/records.hpp>
#include <cudec/detail/formats/zstd/encode/sequences.hpp>
#include <cudec/detail/formats/zstd/headers.hpp>
#include <cudec/detail/matches/find.hpp>
#include <cudec/detail/matches/pieces.hpp>
#include <cudec/detail/matches/stretches.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::zstd {

struct frame_writer {
  static constexpr matches::effort search = matches::thorough;
  static_assert(search.piece_bytes == max_block_bytes);
  static constexpr std::uint32_t piece_bytes = max_block_bytes;
  static constexpr std::uint32_t history_bytes = search.farthest;
  static constexpr bool has_fastest_kernel = true;
  static constexpr std::size_t max_bytes = max_decoded_bytes;
  static constexpr std::uint32_t max_piece_bytes = 3 * matches::most_stretches + max_block_bytes;
  static constexpr std::uint32_t last_literals = 0;

  template <class Group>
  struct section_storage {
    literals_writer_storage<Group> literals;
    sequences_writer_storage<Group> sequences;
  };

  struct dictionary_storage {
    literals_storage tree;
    dictionary found;
    cause broken;
  };

  template <class Group>
  struct storage {
    union {
      matches::finder_storage<search, Group> finder;
      section_storage<Group> sections;
      matches::stretch_storage<Group> stretches;
      dictionary_storage reading;
    };
  };

  matches::settings given;
  bool has_checksum;

  CUDEC_HOST_DEVICE static constexpr std::uint32_t scratch_bytes(const matches::settings& chosen,
                                                                 std::size_t bytes) noexcept {
    return list_bytes(chosen, static_cast<std::uint32_t>(min<std::size_t>(bytes, piece_bytes))) +
           matches::search_bytes<search>(chosen, bytes);
  }

  /// A frame of several blocks asks for a window of one, or for what chains reach.
  template <class Group>
  CUDEC_DETAIL_INLINE void open(Group group, const_byte_span input,
                                matches::stream& out) const noexcept {
    const std::size_t size = input.size();
    const bool is_one_segment = size <= max_block_bytes;
    const std::uint32_t size_code = (size >= 256 ? 1 : 0) + (size >= 256 + 65'536 ? 1 : 0);
    const std::uint32_t id = id_of(given.dictionary);
    out.put(group, frame_magic, 4);
    out.put(group,
            size_code << 6 | (is_one_segment ? 32 : 0) | (has_checksum ? 4 : 0) | (id != 0 ? 3 : 0),
            1);
    if (!is_one_segment) out.put(group, (given.takes_passes() ? 20U - 10 : 17U - 10) << 3, 1);
    out.put(group, id, id != 0 ? 4 : 0);
    out.put(group, size_code == 1 ? size - 256 : size, 1U << size_code);
  }

  /// The stream carries any fault of the dictionary.
  template <class Group, class Bench>
  CUDEC_DETAIL_INLINE void write(Group group, const matches::window& piece, matches::stream& out,
                                 Bench bench) const noexcept {
    matches::settings own = given;
    if (piece.number == 0 && !given.dictionary.empty()) {
      dictionary_storage& reading = bench.memory.reading;
      group.sync();
      if (group.rank() == 0)
        reading.broken = read_dictionary(given.dictionary, reading.found, reading.tree);
      group.sync();
      out.carry = static_cast<std::uint32_t>(reading.broken);
      if (out.carry != 0) return;
      own.dictionary = reading.found.content.span();
    }
    matches::for_each_stretch(
        group, own, piece, bench.memory.stretches,
        [&](const matches::window& part) { write_block(group, own, part, out, bench); });
  }

  template <class Group>
  CUDEC_DETAIL_INLINE void close(Group group, const_byte_span input,
                                 matches::stream& out) const noexcept {
    out.fault = static_cast<cause>(out.carry);
    if (!has_checksum || out.overflowed()) return;
    out.put(group, team_index(group) == 0 ? xxhash64::of(team_of(group), input) : 0, 4);
  }

 private:
  /// Literals fill the scratch from its front, and sequences from here back.
  CUDEC_HOST_DEVICE static constexpr std::uint32_t list_bytes(const matches::settings& chosen,
                                                              std::uint32_t size) noexcept {
    constexpr std::uint32_t sequence_bytes = sizeof(words<2>);
    const std::uint32_t most = chosen.takes_passes()
                                   ? size * sequence_bytes / matches::min_lazy_length
                                   : size * sequence_bytes / matches::min_length;
    return (most / vector_bytes + 2) * vector_bytes;
  }

  template <class Group, class Bench>
  CUDEC_DETAIL_INLINE static void write_block(Group group, const matches::settings& chosen,
                                              const matches::window& piece, matches::stream& out,
                                              Bench bench) noexcept {
    const std::uint32_t size = piece.piece_bytes();
    sequence_list list{reinterpret_cast<words<2>*>(bench.scratch + list_bytes(chosen, size)), 0};
    const const_byte_span bytes = split(group, chosen, piece, list, bench);

    auto& memory = bench.memory.sections;
    literals_writer<Group> literals{group, bytes, memory.literals};
    sequences_writer<Group> sequences{group, list, memory.sequences};
    sequences.count();
    literals.count();
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t job = team_index(group); job < field_count + 2; job += team_count<Group>) {
      if (job == 0) literals.describe_code(team_of(group));
      if (job == 1) literals.make_code(team_of(group));
      if (job >= 2) sequences.make_table(team_of(group), job - 2);
    }
    group.sync();

    const std::uint32_t literals_bytes = literals.measure();
    const std::uint32_t content = literals_bytes + sequences.measure();
    const auto type = content < size ? block_type::compressed : block_type::raw;
    out.put(
        group,
        min(content, size) << 3 | static_cast<std::uint32_t>(type) << 1 | (piece.is_last ? 1 : 0),
        3);
    if (type == block_type::raw) {
      out.copy(group, piece.data + piece.begin, size);
    } else if (std::uint8_t* const to = out.claim(content); to != nullptr) {
      literals.write(to);
      sequences.write(to + literals_bytes);
    }
  }

  /// Moves the piece's sequences to `list`, and returns its literals. Those are in the scratch,
  /// unless the piece itself will do. Begins and ends with a barrier.
  template <class Group, class Bench>
  CUDEC_DETAIL_INLINE static const_byte_span split(Group group, const matches::settings& chosen,
                                                   const matches::window& piece,
                                                   sequence_list& list, Bench bench) noexcept {
    constexpr std::uint32_t one_sequence = 1 << 18; // above the literals, in a sum of both
    std::uint32_t literals = 0;
    const matches::search_bench<search, Group> tools{bench.table, bench.memory.finder,
                                                     reinterpret_cast<std::uint8_t*>(list.end)};
    const std::uint32_t last = matches::find(group, chosen, piece, 0, tools, [&](const auto& own) {
      std::uint32_t size = 0;
      own.for_each([&](matches::sequence next, const std::uint8_t* /*literals*/) {
        size += one_sequence + next.literals;
      });
      const auto sizes = scan(group, size, bench.memory.finder.scans);
      std::uint32_t index = list.count + sizes.before / one_sequence;
      std::uint8_t* to = bench.scratch + literals + sizes.before % one_sequence;
      own.write(team_of(group), [&](matches::sequence next) {
        list[index++] = pack_found(next);
        return (to += next.literals) - next.literals;
      });
      list.count += sizes.total / one_sequence;
      literals += sizes.total % one_sequence;
    });
    if (list.count == 0 && (address_of(piece.piece().data()) | last) % vector_bytes == 0)
      return piece.piece();
    copy_bytes(group, bench.scratch + literals, piece.data + (piece.end - last), last);
    literals += last;
    fill_bytes(group, bench.scratch + literals, 0, (0 - literals) % vector_bytes);
    group.sync();
    return {bench.scratch, literals};
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::zstd
