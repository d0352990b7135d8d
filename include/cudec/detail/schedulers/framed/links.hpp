// Lets all parts of a frame with linked blocks decode at once.
//
// A part needs the 64 KiB before it, and each of its bytes is either a literal or a copy of one of
// those. So it is first decoded after three patterns, whose bytes spell their own positions. What
// its last 64 KiB then hold is kept in the three planes of a window: a byte that is equal in all is
// a literal, and any other names its source. One pass over the windows replaces the names, and each
// part is decoded again after its true history.
//
// A chunk's window 0 holds the patterns, and window i + 1 belongs to its cell i.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/executor.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/arch/word.hpp>
#include <cudec/detail/collective/copy.hpp>
#include <cudec/detail/framing/grammar.hpp>
#include <cudec/detail/schedulers/framed/part_table.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::framing {

/// The planes hold a position's low byte, its high byte, and the complement of the low one.
template <class Group, class Table>
CUDEC_DETAIL_INLINE void write_patterns(Group group, const Table& table,
                                        const cut& owner) noexcept {
  constexpr std::uint32_t ones = 0x0101'0101;
  for (std::uint32_t at = 4 * group.rank(); at < window_bytes; at += 4 * Group::size) {
    const std::uint32_t low = at % 256 * ones + 0x0302'0100;
    store_words(table.plane(owner, 0, 0) + at, words<1>{low});
    store_words(table.plane(owner, 0, 1) + at, words<1>{at / 256 * ones});
    store_words(table.plane(owner, 0, 2) + at, words<1>{~low});
  }
}

/// Fills a plane with the history of a block whose output would begin at `end`, after zeros.
template <class Group>
CUDEC_DETAIL_INLINE void keep_history(Group group, history before, const std::uint8_t* end,
                                      std::uint8_t* plane) noexcept {
  const std::uint32_t rest = window_bytes - before.kept;
  const auto older = static_cast<std::uint32_t>(min<std::size_t>(before.dictionary.size(), rest));
  group.sync();
  CUDEC_DETAIL_NO_UNROLL
  for (std::uint32_t i = group.rank(); i < rest; i += Group::size) {
    plane[i] = i < rest - older ? 0 : before.dictionary.last(older)[i - (rest - older)];
  }
  copy_bytes(group, plane + rest, end - before.kept, before.kept);
}

/// The group of a chunk's first slice leaves true bytes in the first plane of each window, and has
/// the parts written again. It stops after the first with a fault.
struct resolve_windows {
  static constexpr std::uint32_t threads = 1024;

  template <class Group>
  using storage = no_storage;

  template <class Group, class Table>
  CUDEC_DETAIL_INLINE static void run(Group group, const Table& table, std::uint32_t index,
                                      no_storage& /*memory*/) noexcept {
    const cut owner = table.cut_of(index);
    if (index != owner.first_slice || !owner.has_windows()) return;
    std::uint16_t earlier = 0;
    for (std::uint32_t cell = 0; cell < owner.slices * slice_cells; ++cell) {
      part* const own = table.part_in(index * slice_cells + cell);
      if (own == nullptr) continue;
      if (group.rank() == 0) {
        own->window = earlier;
        own->next = task::write;
        own->inherited.bytes = none;
      }
      if (own->fault != cause::none) return;
      resolve(group, table.plane(owner, cell + 1, 0), table.plane(owner, earlier, 0));
      earlier = static_cast<std::uint16_t>(cell + 1);
    }
  }

 private:
  template <class Group>
  CUDEC_DETAIL_INLINE static void resolve(Group group, std::uint8_t* planes,
                                          const std::uint8_t* sources) noexcept {
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t at = group.rank() * vector_bytes; at < window_bytes;
         at += Group::size * vector_bytes) {
      words<4> low = load_words<4>(planes + at);
      const words<4> high = load_words<4>(planes + at + window_bytes);
      const words<4> other = load_words<4>(planes + at + 2 * window_bytes);
      CUDEC_DETAIL_UNROLL
      for (std::uint32_t word = 0; word < 4; ++word) {
        std::uint32_t bytes[4];
        CUDEC_DETAIL_UNROLL
        for (std::uint32_t i = 0; i < 4; ++i) {
          bytes[i] = byte_of(low.at[word], i);
          if (bytes[i] != byte_of(other.at[word], i)) {
            bytes[i] = sources[byte_of(high.at[word], i) * 256 + bytes[i]];
          }
        }
        low.at[word] = pack_bytes(bytes);
      }
      store_words(planes + at, low);
    }
    group.sync();
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::framing
