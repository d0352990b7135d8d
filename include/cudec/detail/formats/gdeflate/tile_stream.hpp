// DirectStorage's tile stream: GDeflate pages that each decode to 64 KiB, but for the last.
//
//   04 FB | 16-bit count | size code and last tile's size | a 32-bit entry per tile | the pages
//
// An entry is its page's offset from the end of the table. The first page's is 0, so that entry
// holds the size of the last page instead.
#pragma once

#include <cudec/core/byte_reader.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/decoder.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/base/scheduling.hpp>
#include <cudec/detail/formats/gdeflate/page.hpp>
#include <cudec/detail/framing/writer.hpp>
#include <cudec/detail/lz/output.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::gdeflate {

inline constexpr std::uint32_t tile_bytes = 65'536;
inline constexpr std::uint32_t tile_magic = 0xfb04;

struct tile_table {
  const_byte_span entries;
  const_byte_span pages;
  std::uint32_t decoded_bytes = 0;

  [[nodiscard]] CUDEC_DETAIL_INLINE cause read(const_byte_span input) noexcept {
    byte_reader reader{input};
    std::uint16_t magic = 0;
    std::uint16_t tiles = 0;
    std::uint32_t sizes = 0;
    if (!reader.read(magic)) return cause::truncated;
    if (magic != tile_magic) return cause::unknown_magic;
    if (!reader.read(tiles) || !reader.read(sizes)) return cause::truncated;
    if (sizes % 4 != 1) return cause::reserved_field;
    const std::uint32_t last = sizes / 4 % (1U << 18); // or 0 for a whole tile
    if (last > (tiles == 0 ? 0 : tile_bytes)) return cause::invalid_tile_table;
    if (!reader.take(std::size_t{4} * tiles, entries)) return cause::truncated;
    pages = reader.rest();
    decoded_bytes = tiles * tile_bytes - (last == 0 ? 0 : tile_bytes - last);
    return cause::none;
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t count() const noexcept {
    return static_cast<std::uint32_t>(entries.size() / 4);
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE cause find(std::uint32_t tile,
                                               const_byte_span& page) const noexcept {
    const std::uint64_t begin = tile == 0 ? 0 : entry(tile);
    const std::uint64_t end = tile + 1 == count() ? begin + entry(0) : entry(tile + 1);
    if (end < begin) return cause::invalid_tile_table;
    if (end > pages.size()) return cause::truncated;
    page = pages.subspan(begin, end - begin);
    return cause::none;
  }

 private:
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t entry(std::uint32_t tile) const noexcept {
    std::uint32_t value = 0;
    static_cast<void>(byte_reader{entries.subspan(std::size_t{4} * tile)}.read(value));
    return value;
  }
};

/// The members that make `cudec::gdeflate_tiles` a decoder, whose pieces are its tiles.
struct tile_engine {
  static constexpr bool declares_size = true;

  template <class Group>
  using storage = page_storage<Group>;

  template <class Team>
  using piece_storage = page_storage<Team>;

  [[nodiscard]] CUDEC_HOST_DEVICE static constexpr std::size_t max_encoded_bytes(
      std::size_t bytes) noexcept {
    return saturating_add(max_page_bytes(bytes),
                          8 + (bytes / tile_bytes + 1) * (4 + max_page_bytes(0)));
  }

  /// What `decode` gives, unless a tile has a fault.
  [[nodiscard]] CUDEC_DETAIL_INLINE static result expected(const_byte_span input,
                                                           std::size_t capacity) noexcept {
    tile_table table;
    const cause broken = input.empty() ? cause::none : table.read(input);
    if (broken != cause::none) return failure(broken);
    return table.decoded_bytes > capacity ? failure(cause::output_full)
                                          : success(table.decoded_bytes);
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE static std::uint32_t piece_count(
      const_byte_span input) noexcept {
    tile_table table;
    return table.read(input) == cause::none ? table.count() : 0;
  }

  /// For a chunk that is `expected` to succeed. Tiles are decoded in any order, so this returns the
  /// fault with the highest number, not the first.
  template <class Group>
  CUDEC_DETAIL_INLINE static cause run_pieces(Group group, const_byte_span input, byte_span output,
                                              std::uint32_t first, std::uint32_t last,
                                              storage<Group>& memory) noexcept {
    cause worst = cause::none;
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t tile = first; tile < last; ++tile) {
      worst = max(worst, decode_tile(group, input, output, tile, memory));
    }
    return worst;
  }

  template <thread_group Group>
  CUDEC_DETAIL_INLINE result decode(Group group, const_byte_span input, byte_span output,
                                    storage<Group>& memory) const noexcept {
    const result size = expected(input, output.size());
    if (size.status != status::ok) return size;
    const cause fault = run_pieces(group, input, output, 0, piece_count(input), memory);
    return fault == cause::none ? size : failure(fault);
  }

  template <thread_group Group>
  CUDEC_DETAIL_INLINE result decoded_size(Group /*group*/, const_byte_span input,
                                          storage<Group>& /*memory*/) const noexcept {
    return expected(input, SIZE_MAX);
  }

 private:
  template <class Group>
  CUDEC_DETAIL_INLINE static cause decode_tile(Group group, const_byte_span input, byte_span output,
                                               std::uint32_t tile,
                                               storage<Group>& memory) noexcept {
    tile_table table;
    const_byte_span page;
    cause broken = table.read(input);
    if (broken == cause::none) broken = table.find(tile, page);
    if (broken != cause::none) return broken;

    const std::uint32_t at = tile * tile_bytes;
    const byte_span room = output.subspan(at, min(+tile_bytes, table.decoded_bytes - at));
    const result outcome = decode_page<true>(group, page, lz::output::into(room, {}), memory);
    const bool misfits = outcome.status == status::ok ? outcome.bytes != room.size()
                                                      : outcome.cause == cause::output_full;
    return misfits ? cause::size_mismatch : outcome.cause;
  }
};

/// The stream carries where its table ends.
struct tile_layout : framing::bare_layout {
  static constexpr std::size_t max_bytes = max_decoded_bytes;
  static constexpr std::uint32_t header_bytes = 0;
  static constexpr bool has_table = true;
  static_assert(tile_bytes == framing::written_block_bytes);

  template <class Group>
  CUDEC_DETAIL_INLINE static void open(Group group, const_byte_span input,
                                       matches::stream& out) noexcept {
    const std::size_t tiles = parts_of(input.size(), tile_bytes);
    out.put(group, (input.size() % tile_bytes * 4 + 1) << 32 | tiles << 16 | tile_magic, 8);
    out.size += 4 * tiles;
    out.carry = static_cast<std::uint32_t>(out.size);
  }

  CUDEC_DETAIL_INLINE static void write_header(std::uint8_t* /*to*/,
                                               framing::written_block /*block*/) noexcept {}

  CUDEC_DETAIL_INLINE static void record(const matches::window& tile, std::size_t begin,
                                         const matches::stream& out) noexcept {
    std::uint8_t* const entries = out.output.data() + 8;
    if (tile.number != 0)
      store_number(entries + std::size_t{4} * tile.number, begin - out.carry, 4);
    if (tile.is_last) store_number(entries, out.size - begin, 4);
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::gdeflate

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

template <>
struct scheduler_of<gdeflate::tile_engine, operation::decode>
    : scheduled_by<tiled<gdeflate::tile_engine>> {};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
