// Writes a list of tokens, each a literal byte or a match, that an entropy decoder has found.
//
// A token is a segment, so the list serves as the tile writer's slots where it lies. Tokens that
// are long or invalid go to a careful path, which alone names errors.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/atomics.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/lz/grammar.hpp>
#include <cudec/detail/lz/output.hpp>
#include <cudec/detail/lz/tile.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::lz {

/// A byte and the offset 0, or a length and an offset, in one word.
struct token {
  static constexpr std::uint32_t offset_limit = 1U << 17;
  static constexpr std::uint32_t max_length = (1U << 15) - 1;

  std::uint32_t packed;

  CUDEC_DETAIL_INLINE static std::uint32_t pack(std::uint32_t value,
                                                std::uint32_t offset) noexcept {
    return value * offset_limit + offset;
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t value() const noexcept {
    return packed / offset_limit;
  }
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t offset() const noexcept {
    return packed % offset_limit;
  }
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t bytes() const noexcept {
    return offset() == 0 ? 1 : value();
  }
};

template <std::uint32_t Threads>
struct token_list {
  static constexpr std::uint32_t capacity = Threads == 1 ? 256 : 16 * Threads;
  static constexpr std::uint32_t margin = 4; ///< The tile writer reads a slot before the first.

  alignas(16) std::uint32_t slots[margin + capacity];

  /// Of packed tokens.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t* data() noexcept { return slots + margin; }
};

/// As a `reach`. Even less a list's capacity, it is more than any output holds.
inline constexpr std::uint32_t not_bytewise = 0xffff'ffff;

/// The first tokens of a list. They are bytewise if each is one byte.
struct listing {
  std::uint32_t count = 0;

  /// How far before the first those that this thread listed copy from, if they are bytewise.
  std::uint32_t reach = not_bytewise;
};

/// Tokens as sources for the tile writer. `Plain` promises global memory and no dictionary.
template <bool Plain>
struct token_sources {
  static constexpr bool global = Plain;

  const std::uint32_t* slots;
  const output& out;

  CUDEC_DETAIL_INLINE static std::uint32_t distance(std::uint32_t slot) noexcept {
    return token{slot}.offset();
  }
  CUDEC_DETAIL_INLINE static std::uint32_t literal(std::uint32_t slot) noexcept {
    return token{slot}.value();
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE auto origins(std::uintptr_t tile) const noexcept {
    return [this, tile](std::uint32_t /*distance*/, std::int32_t from) {
      const bool is_before = static_cast<std::int64_t>(tile - address_of(out.data)) + from < 0;
      return !Plain && is_before ? tile + out.dictionary_shift() : tile;
    };
  }
};

/// The same for bytewise tokens, the first of which is at place `begin`.
struct bytewise_sources : token_sources<true> {
  std::uint32_t begin;

  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t slot_at(std::uint32_t place) const noexcept {
    return slots[place - begin];
  }
};

/// Adds tokens to an `output`, or, unless `Write`, only to its size.
template <class Group, bool Write>
class token_writer {
  using list = token_list<Group::size>;
  using tiles = tile_storage<Group::size>;

 public:
  CUDEC_DETAIL_INLINE token_writer(Group group, output& out, list& tokens, tiles& marks,
                                   scan_storage<Group>& sums) noexcept
      : group_{group}, out_{out}, tokens_{tokens.data()}, marks_{marks}, sums_{sums} {}

  /// Takes the list's first `count` tokens, which must be visible. Ends with a barrier if it
  /// succeeds.
  [[nodiscard]] CUDEC_DETAIL_INLINE cause write(std::uint32_t count) noexcept {
    count_ = count;
    CUDEC_DETAIL_NO_UNROLL
    for (next_ = 0; next_ < count;) {
      if constexpr (Group::size > 1) {
        if (next_ % per_thread == 0 && !begins_long_run() && take_many()) continue;
      }
      if (const cause broken = take_one(); broken != cause::none) return broken;
    }
    group_.sync();
    return cause::none;
  }

  /// The same, and faster if they are bytewise.
  [[nodiscard]] CUDEC_DETAIL_INLINE cause write(listing all) noexcept {
    if constexpr (Write && Group::size > 1) {
      if (take_bytewise(all)) return cause::none;
    }
    return write(all.count);
  }

 private:
  static constexpr std::uint32_t per_thread = 4;

  /// From here on, a wide copy beats the tiles.
  static constexpr std::uint32_t long_bytes = 24 * Group::size;

  /// One thread's consecutive tokens. Those past the list's end have no bytes and no offset.
  struct share {
    std::uint32_t offsets[per_thread];
    std::uint32_t starts[per_thread + 1];

    [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t bytes() const noexcept {
      return starts[per_thread];
    }
  };

  [[nodiscard]] CUDEC_DETAIL_INLINE share share_from(std::uint32_t first) const noexcept {
    first += per_thread * group_.rank();
    const auto loaded =
        first < count_ ? load_words<per_thread>(tokens_ + first) : words<per_thread>{};
    share own{};
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t i = 0; i < per_thread; ++i) {
      const token each{loaded.at[i]};
      own.offsets[i] = first + i < count_ ? each.offset() : 0;
      own.starts[i + 1] = own.starts[i] + (first + i < count_ ? each.bytes() : 0);
    }
    return own;
  }

  /// Matches in a row with one offset are one match, cut up by a format's limit. If the next tokens
  /// are such a run, long and valid, this keeps it for `take_one`.
  CUDEC_DETAIL_INLINE bool begins_long_run() noexcept {
    const token first{tokens_[next_]};
    if (!Write || first.bytes() < 256) return false;
    const share own = share_from(next_);
    const std::uint32_t index = next_ + per_thread * group_.rank();
    bool joins = true;
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t i = 0; i < per_thread; ++i) {
      if (index + i < count_ && own.offsets[i] != first.offset()) joins = false;
    }
    const std::uint32_t threads = count_leading(group_, joins, sums_);
    const std::uint32_t bytes =
        scan(group_, group_.rank() < threads ? own.bytes() : 0, sums_).total;
    if (bytes < long_bytes || bytes > out_.capacity - out_.size) return false;
    run_ = {min(per_thread * threads, count_ - next_), bytes};
    return true;
  }

  CUDEC_DETAIL_INLINE cause take_one() noexcept {
    const token first{tokens_[next_]};
    const stretch taken = run_.tokens != 0 ? run_ : stretch{1, first.bytes()};
    const bool is_literal = first.offset() == 0;
    const sequence match{{}, first.offset(), taken.bytes};
    const cause broken = is_literal ? out_.check_room(1) : out_.check(match);
    if (broken != cause::none) return broken;
    if constexpr (Write) {
      if (!is_literal) {
        out_.write(group_, match);
      } else if (group_.rank() == 0) {
        out_.data[out_.size] = static_cast<std::uint8_t>(first.value());
      }
    }
    out_.size += taken.bytes;
    next_ += taken.tokens;
    run_ = {};
    return cause::none;
  }

  /// Their tiles need no marks. Returns false, and takes none, unless all are valid and fit.
  CUDEC_DETAIL_INLINE bool take_bytewise(listing all) noexcept {
    std::uint8_t* const to = out_.data + out_.size;
    const bool fits = all.count != 0 && all.count <= out_.capacity - out_.size;
    if (group_.sync_any(!fits || all.reach > out_.size || !is_global(to))) return false;
    const std::uint32_t begin = misalignment(to, sector_bytes);
    tile_writer{group_, marks_, address_of(to) - begin}.write(
        bytewise_sources{{tokens_, out_}, begin}, begin, begin + all.count);
    out_.size += all.count;
    return true;
  }

  /// Takes as many whole shares as are valid and fit. Returns false if there are none.
  CUDEC_DETAIL_INLINE bool take_many() noexcept {
    const std::uint32_t first = next_;
    std::uint8_t* const to = Write ? out_.data + out_.size : nullptr;
    const std::uint32_t begin = misalignment(to, sector_bytes); // so that none is written in parts
    std::uint32_t limit = begin + (out_.capacity - out_.size);
    if constexpr (Write) {
      limit = min(limit, tiles::bytes);
      store_words(marks_.starts + 4 * group_.rank(), words<4>{});
      group_.sync();
    }
    std::uint32_t end = begin;
    while (place_row(begin, end, limit) && next_ < count_) {
    }
    if (end == begin) return false;

    if constexpr (Write) {
      group_.sync();
      tile_writer writer{group_, marks_, address_of(to) - begin};
      if (is_global(to) && out_.dictionary.empty()) {
        writer.write(token_sources<true>{tokens_ + first - 1, out_}, begin, end);
      } else {
        writer.write(token_sources<false>{tokens_ + first - 1, out_}, begin, end);
      }
    }
    out_.size += end - begin;
    return true;
  }

  /// Marks where a share per thread starts, from place `end` on. Returns whether all could go.
  CUDEC_DETAIL_INLINE bool place_row(std::uint32_t begin, std::uint32_t& end,
                                     std::uint32_t limit) noexcept {
    const share own = share_from(next_);
    auto all = scan(group_, own.bytes(), sums_);
    const std::uint32_t place = end + all.before;
    const auto history = static_cast<std::uint32_t>(
        min<std::size_t>(out_.size + out_.dictionary.size(), token::offset_limit));
    bool can_go = place + own.bytes() <= limit;
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t i = 0; i < per_thread; ++i) {
      if (own.offsets[i] > history + (place - begin) + own.starts[i]) can_go = false;
    }
    const std::uint32_t threads = count_leading(group_, can_go, sums_);
    const bool goes = group_.rank() < threads;
    if (threads != Group::size) all = scan(group_, goes ? own.bytes() : 0, sums_);

    CUDEC_DETAIL_UNROLL
    for (std::uint32_t i = 0; i < per_thread; ++i) {
      const std::uint32_t start = place + own.starts[i];
      if (Write && goes && own.starts[i] != own.bytes()) {
        set_bits(marks_.starts[start / 32], 1U << start % 32);
      }
    }
    end += all.total;
    next_ += per_thread * threads;
    return threads == Group::size;
  }

  struct stretch {
    std::uint32_t tokens;
    std::uint32_t bytes;
  };

  Group group_;
  output& out_;
  const std::uint32_t* tokens_;
  tiles& marks_;
  scan_storage<Group>& sums_;
  std::uint32_t next_ = 0; // of the `count_` in the list
  std::uint32_t count_ = 0;
  stretch run_{};
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::lz
