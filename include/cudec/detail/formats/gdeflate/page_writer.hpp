// Writes one GDeflate page. The whole group makes each block's items and codes, as for Deflate, and
// its first warp then plays the lanes.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/formats/deflate/encode/block_code.hpp>
#include <cudec/detail/formats/deflate/encode/items.hpp>
#include <cudec/detail/formats/gdeflate/lane_writer.hpp>
#include <cudec/detail/matches/pieces.hpp>
#include <cudec/detail/matches/stretches.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::gdeflate {

/// The lanes run on from block to block, so a page is one piece, whatever its size.
struct page_writer {
  static constexpr matches::effort search = deflate::search;
  static constexpr std::size_t max_bytes = max_decoded_bytes;
  static constexpr std::uint32_t piece_bytes = max_bytes;
  static constexpr std::uint32_t history_bytes = 0;
  static constexpr std::uint32_t last_literals = 0;

  /// Of one block's worth. A lone piece is never a draft.
  static constexpr std::uint32_t max_piece_bytes = search.piece_bytes + 512;

  template <class Group>
  union storage {
    matches::finder_storage<search, Group> finder;
    deflate::block_code_storage<Group> code;
    matches::stretch_storage<Group> stretches;
    std::size_t size;
  };

  matches::settings given;

  CUDEC_HOST_DEVICE static constexpr std::uint32_t scratch_bytes(const matches::settings& chosen,
                                                                 std::size_t bytes) noexcept {
    return deflate::listing_bytes(chosen, bytes);
  }

  template <class Group>
  CUDEC_DETAIL_INLINE static void open(Group /*group*/, const_byte_span /*input*/,
                                       matches::stream& /*out*/) noexcept {}

  template <class Group, class Bench>
  CUDEC_DETAIL_INLINE void write(Group group, const matches::window& page, matches::stream& out,
                                 Bench bench) const noexcept {
    lane_writer lanes{team_of(group), out.rest()};
    std::uint32_t begin = 0;
    CUDEC_DETAIL_NO_UNROLL
    do {
      const std::uint32_t end = min(begin + search.piece_bytes, page.end);
      const matches::window piece{page.data, begin, end, end, end == page.end};
      matches::for_each_stretch(group, given, piece.with_history(min(begin, search.history_bytes)),
                                bench.memory.stretches, [&](const matches::window& part) {
                                  write_block(group, part, lanes, bench);
                                });
      begin = end;
    } while (begin != page.end);
    out.size +=
        from_first_team(group, bench.memory.size, [&](auto /*team*/) { return lanes.finish(); });
  }

  template <class Group>
  CUDEC_DETAIL_INLINE static void close(Group /*group*/, const_byte_span /*input*/,
                                        matches::stream& /*out*/) noexcept {}

 private:
  template <class Group, class Lanes, class Bench>
  CUDEC_DETAIL_INLINE void write_block(Group group, const matches::window& part, Lanes& lanes,
                                       Bench bench) const noexcept {
    const deflate::item_list list =
        deflate::list_items(group, given, part, bench.table, bench.memory.finder, bench.scratch);
    deflate::block_code<deflate::dialect::gdeflate, Group> code{group, list, bench.memory.code};
    const bool shrinks = code.choose() / 8 <= part.piece_bytes() + 1;
    if (shrinks) code.make_codes(0);
    if (team_index(group) != 0) return;
    if (!shrinks) return store(part.piece(), part.is_last, lanes);

    lanes.write(code.first_field(part.is_last));
    constexpr std::uint32_t phases[] = {1, deflate::code_description::first_run_field, UINT32_MAX};
    std::uint32_t first = 0;
    CUDEC_DETAIL_UNROLL
    for (const std::uint32_t most : phases) {
      const std::uint32_t end = min(most, code.described_fields());
      lanes.write_each(end - first,
                       [&](std::uint32_t i) { return code.description().field(first + i); });
      first = end;
    }
    lanes.write_items(list, code);
  }

  template <class Lanes>
  CUDEC_DETAIL_INLINE static void store(const_byte_span plain, bool is_final,
                                        Lanes& lanes) noexcept {
    CUDEC_DETAIL_NO_UNROLL
    while (!plain.empty()) {
      const auto size = static_cast<std::uint32_t>(min<std::size_t>(plain.size(), UINT16_MAX));
      lanes.write({is_final && size == plain.size() ? 1U : 0U, deflate::type_bits});
      lanes.write({size, 16});
      lanes.write_each(size, [&](std::uint32_t i) { return entropy::bit_field{plain[i], 8}; });
      plain = plain.subspan(size);
    }
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::gdeflate
