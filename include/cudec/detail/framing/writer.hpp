// Writes a framing: a header and a stream of its own for each 64 KiB, which any group can write.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/io/byte_writer.hpp>
#include <cudec/detail/matches/encoding.hpp>
#include <cudec/detail/matches/pieces.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::framing {

inline constexpr std::uint32_t written_block_bytes = 64 << 10;

/// What a block's header may tell.
struct written_block {
  std::uint32_t size;
  std::uint32_t plain_bytes;
  bool is_stored;
  std::uint32_t checksum;
};

/// What a `layout` has unless it says otherwise.
struct bare_layout {
  static constexpr std::size_t max_bytes = matches::any_size;
  static constexpr bool stores = false;
  static constexpr bool has_table = false;
  static constexpr bool filters = false;

  template <class Group>
  struct storage {};

  template <class Group>
  CUDEC_DETAIL_INLINE static void open(Group /*group*/, const_byte_span /*input*/,
                                       matches::stream& /*out*/) noexcept {}

  template <class Group>
  CUDEC_DETAIL_INLINE static void close(Group /*group*/, const_byte_span /*input*/,
                                        matches::stream& /*out*/) noexcept {}

  template <class Group>
  CUDEC_DETAIL_INLINE static std::uint32_t checksum(Group /*group*/, const_byte_span /*plain*/,
                                                    storage<Group>& /*memory*/) noexcept {
    return 0;
  }
};

/// What lies around the blocks.
///
/// - `open` and `close` are a `piece_writer`'s.
/// - One thread has `write_header` fill the `header_bytes` before each block.
/// - If it `stores`, a block that does not shrink is copied.
/// - If it `has_table`, it has a `piece_writer`'s `record`.
/// - If it `filters`, `filter(group, plain, scratch)` gives as many bytes to encode in their place.
template <class Layout>
concept layout =
    std::derived_from<Layout, bare_layout> && requires(std::uint8_t* to, written_block block) {
      Layout::write_header(to, block);
      { Layout::header_bytes + 0U } -> std::same_as<std::uint32_t>;
    };

/// A `piece_writer`. Each block is a whole stream of `Inner`'s.
template <layout Layout, matches::piece_writer Inner>
struct writer {
  static constexpr matches::effort search = Inner::search;
  static constexpr std::uint32_t piece_bytes = written_block_bytes;
  static constexpr std::uint32_t history_bytes = 0;
  static constexpr std::uint32_t last_literals = 0;
  static constexpr std::size_t max_bytes = Layout::max_bytes;
  static constexpr std::uint32_t max_piece_bytes =
      Layout::header_bytes + (Layout::stores ? piece_bytes : Inner::max_piece_bytes);

  template <class Group>
  union storage {
    typename Inner::template storage<Group> inner;
    typename Layout::template storage<Group> own;
  };

  matches::settings given;
  Layout around = {};

  CUDEC_HOST_DEVICE static constexpr std::uint32_t scratch_bytes(const matches::settings& chosen,
                                                                 std::size_t bytes) noexcept {
    const auto block = min<std::size_t>(bytes, piece_bytes);
    return filtered_bytes(block) + Inner::scratch_bytes(chosen, block);
  }

  template <class Group>
  CUDEC_DETAIL_INLINE void open(Group group, const_byte_span input,
                                matches::stream& out) const noexcept {
    around.open(group, input, out);
  }

  template <class Group, class Bench>
  CUDEC_DETAIL_INLINE void write(Group group, const matches::window& piece, matches::stream& out,
                                 Bench bench) const noexcept {
    const_byte_span plain = piece.piece();
    if (plain.empty()) return;
    if constexpr (Layout::filters) plain = around.filter(group, plain, bench.scratch);
    std::uint8_t* const header = out.claim(Layout::header_bytes);
    matches::stream stream{
        {out.rest().first(min(out.rest().size(), Layout::stores ? plain.size() - 1 : SIZE_MAX))}};
    Inner inner{};
    inner.given = given;
    matches::write_all(
        inner, group, plain, stream,
        {bench.table, bench.memory.inner, bench.scratch + filtered_bytes(plain.size())});

    written_block block{static_cast<std::uint32_t>(stream.size), piece.end,
                        Layout::stores && stream.overflowed(), 0};
    if (block.is_stored) {
      group.sync();
      block.size = piece.end;
      out.copy(group, plain.data(), block.size);
    } else {
      out.size += block.size;
    }
    block.checksum = Layout::checksum(group, plain, bench.memory.own);
    if (header != nullptr && group.rank() == 0) Layout::write_header(header, block);
  }

  CUDEC_DETAIL_INLINE static void record(const matches::window& piece, std::size_t begin,
                                         const matches::stream& out) noexcept
    requires(Layout::has_table)
  {
    if (piece.piece_bytes() != 0) Layout::record(piece, begin, out);
  }

  template <class Group>
  CUDEC_DETAIL_INLINE void close(Group group, const_byte_span input,
                                 matches::stream& out) const noexcept {
    around.close(group, input, out);
  }

 private:
  CUDEC_HOST_DEVICE static constexpr std::uint32_t filtered_bytes(std::size_t block) noexcept {
    return Layout::filters
               ? static_cast<std::uint32_t>(parts_of(block, vector_bytes) * vector_bytes)
               : 0;
  }
};

/// The engine that decodes as `Decoder` does, and writes a `Writer`'s streams in a `Layout`.
template <class Decoder, class Layout, class Writer>
using with_layout = matches::with_writer<Decoder, writer<Layout, Writer>>;

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::framing
