// Writes one Deflate stream, with a block for each piece or stretch: bare, or in zlib's or gzip's
// wrapper.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/arch/word.hpp>
#include <cudec/detail/checksum/adler32.hpp>
#include <cudec/detail/checksum/crc32.hpp>
#include <cudec/detail/checksum/running.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/formats/deflate/encode/block.hpp>
#include <cudec/detail/formats/deflate/encode/items.hpp>
#include <cudec/detail/matches/finder.hpp>
#include <cudec/detail/matches/pieces.hpp>
#include <cudec/detail/matches/stretches.hpp>
#include <cudec/detail/matches/window.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::deflate {

/// The `Sum` tells the wrapper. Each piece is summed by the group that writes it, and the stream
/// carries the checksum so far, less that of no bytes.
template <checksum_kind Sum>
struct stream_writer {
  static constexpr matches::effort search = deflate::search;
  static constexpr std::uint32_t piece_bytes = search.piece_bytes;
  static constexpr std::uint32_t history_bytes = window_bytes;
  static constexpr bool has_fastest_kernel = true;
  static constexpr std::size_t max_bytes = matches::any_size;
  static constexpr std::uint32_t last_literals = 0;
  static constexpr std::uint32_t most_stored = 65'535;
  static constexpr std::uint32_t stored_header_bytes = 5;
  static constexpr std::uint32_t max_piece_bytes =
      piece_bytes + matches::most_stretches * stored_header_bytes;

  template <class Group>
  union storage {
    matches::finder_storage<search, Group> finder;
    block_code_storage<Group> block;
    matches::stretch_storage<Group> stretches;
    crc32::storage<Group> crc;
    scan_storage<Group> adler;
  };

  matches::settings given;

  CUDEC_HOST_DEVICE static constexpr std::uint32_t scratch_bytes(const matches::settings& chosen,
                                                                 std::size_t bytes) noexcept {
    return listing_bytes(chosen, bytes);
  }

  /// zlib's header says that the level is fast, and names any dictionary. gzip's has no name, no
  /// time and no known system.
  template <class Group>
  CUDEC_DETAIL_INLINE void open([[maybe_unused]] Group group, const_byte_span /*input*/,
                                [[maybe_unused]] matches::stream& out) const noexcept {
    if constexpr (Sum == checksum_kind::adler) {
      out.put(group, given.has_dictionary() ? 0x7d78 : 0x5e78, 2);
      if (!given.has_dictionary()) return;
      scan_storage<team_t<Group>> unused;
      const std::uint32_t name =
          team_index(group) == 0 ? adler32(team_of(group), given.dictionary, unused) : 0;
      out.put(group, pick_bytes(name, 0, 0x0123), 4);
    } else if constexpr (Sum == checksum_kind::crc) {
      out.put(group, 0x08'8b1f, 8);
      out.put(group, 0xff00, 2);
    }
  }

  template <class Group, class Bench>
  CUDEC_DETAIL_INLINE void write(Group group, const matches::window& piece, matches::stream& out,
                                 Bench bench) const noexcept {
    matches::for_each_stretch(
        group, given, piece, bench.memory.stretches, [&](const matches::window& part) {
          const item_list list =
              list_items(group, given, part, bench.table, bench.memory.finder, bench.scratch);
          block_writer<Group> block{group, list, part.is_last, bench.memory.block};
          const std::uint32_t bytes = block.measure();
          // Bytes that hardly shrink are not worth a decoder's time.
          if (bytes + part.piece_bytes() / 128 >= stored_header_bytes + part.piece_bytes()) {
            store(group, part.piece(), part.is_last, out);
          } else if (std::uint8_t* const to = out.claim(bytes); to != nullptr) {
            block.write(to);
          }
        });

    [[maybe_unused]] const const_byte_span plain = piece.piece();
    if constexpr (Sum == checksum_kind::crc) {
      out.carry = crc32::of(group, plain, bench.memory.crc, out.carry);
    } else if constexpr (Sum == checksum_kind::adler) {
      group.sync();
      add_sum(adler32(group, plain, bench.memory.adler) - 1, piece, out);
    }
  }

  template <class Group>
  CUDEC_DETAIL_INLINE static void join(Group group, const matches::window& piece,
                                       const matches::stream& draft,
                                       matches::stream& out) noexcept {
    out.copy(group, draft.output.data(), static_cast<std::uint32_t>(draft.size));
    add_sum(draft.carry, piece, out);
  }

  template <class Group>
  CUDEC_DETAIL_INLINE static void close([[maybe_unused]] Group group,
                                        [[maybe_unused]] const_byte_span input,
                                        [[maybe_unused]] matches::stream& out) noexcept {
    if constexpr (Sum == checksum_kind::adler) {
      out.put(group, pick_bytes(out.carry + 1, 0, 0x0123), 4);
    } else if constexpr (Sum == checksum_kind::crc) {
      out.put(group, std::uint64_t{input.size()} << 32 | out.carry, 8);
    }
  }

 private:
  /// `own` is what the piece would carry if it were the first.
  CUDEC_DETAIL_INLINE static void add_sum([[maybe_unused]] std::uint32_t own,
                                          [[maybe_unused]] const matches::window& piece,
                                          [[maybe_unused]] matches::stream& out) noexcept {
    if constexpr (Sum == checksum_kind::crc) {
      out.carry = crc32::joined<search.piece_bytes>(out.carry, own, piece.piece_bytes());
    } else if constexpr (Sum == checksum_kind::adler) {
      out.carry = adler32_of_shares(adler32_share(out.carry + 1, piece.piece_bytes()) +
                                    adler32_share(own + 1, 0)) -
                  1;
    }
  }

  template <class Group>
  CUDEC_DETAIL_INLINE static void store(Group group, const_byte_span plain, bool is_final,
                                        matches::stream& out) noexcept {
    CUDEC_DETAIL_NO_UNROLL
    while (!plain.empty()) {
      const auto size = static_cast<std::uint32_t>(min<std::size_t>(plain.size(), most_stored));
      out.put(group, is_final && size == plain.size() ? 1 : 0, 1);
      out.put(group, ~size << 16 | size, 4);
      out.copy(group, plain.data(), size);
      plain = plain.subspan(size);
    }
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::deflate
