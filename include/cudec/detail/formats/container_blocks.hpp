// LZ4 blocks and Snappy streams as the blocks of a container.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/framing/grammar.hpp>
#include <cudec/detail/lz/engine.hpp>
#include <cudec/detail/lz/output.hpp>
#include <cudec/formats/lz4_block.hpp>
#include <cudec/formats/snappy.hpp>
#include <cudec/group/thread.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

/// `hold(block, data, limit)` puts data that may decode to `limit` bytes in a unit. `expand` and
/// `sizes_blocks` are as in `framing::grammar`.
template <class Codec>
struct blocks_of;

template <>
struct blocks_of<lz4_block> {
  static constexpr bool sizes_blocks = false;

  CUDEC_DETAIL_INLINE static cause hold(framing::unit& block, const_byte_span data,
                                        std::uint32_t limit) noexcept {
    const auto most = static_cast<std::uint32_t>(min<std::size_t>(limit, 255 * data.size()));
    block.hold(framing::content::encoded, data, most);
    // A token with a match pays for itself, but for a byte per 255 literals.
    const std::size_t least = max<std::size_t>(data.size() - data.size() / 128, 2) - 2;
    block.least = static_cast<std::uint32_t>(min<std::size_t>(least, most));
    return data.empty() ? cause::truncated : cause::none;
  }

  template <bool Write, class Group>
  CUDEC_DETAIL_INLINE static result expand(Group group, const_byte_span data, byte_span room,
                                           framing::history before,
                                           lz::storage<Group>& memory) noexcept {
    auto out = lz::output::nowhere(before.dictionary);
    if constexpr (Write) {
      out =
          lz::output::into({room.data() - before.kept, before.kept + room.size()}, out.dictionary);
    }
    out.size = before.kept;
    const result done = lz::walk_all<lz4_grammar, Write>(group, data, out, memory);
    return done.status == status::ok ? success(done.bytes - before.kept) : done;
  }
};

template <>
struct blocks_of<snappy> {
  static constexpr bool sizes_blocks = true;

  CUDEC_DETAIL_INLINE static cause hold(framing::unit& block, const_byte_span data,
                                        std::uint32_t limit) noexcept {
    snappy::storage<thread> unused;
    const result declared = snappy{}.decoded_size(thread{}, data, unused);
    block.hold(framing::content::encoded, data, static_cast<std::uint32_t>(declared.bytes));
    return declared.bytes > limit ? cause::block_too_large : declared.cause;
  }

  template <bool Write, class Group>
  CUDEC_DETAIL_INLINE static result expand(Group group, const_byte_span data, byte_span room,
                                           framing::history /*before*/,
                                           lz::storage<Group>& memory) noexcept {
    return snappy{}.decode(group, data, room, memory);
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
