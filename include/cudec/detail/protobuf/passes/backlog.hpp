// Sub-messages of large rows, put off so that each gets a lane of its own. Otherwise one lane would
// walk such a row while the rest of its warp waits.
#pragma once

#include <cudec/core/config.hpp>
#include <cudec/detail/arch/atomics.hpp>
#include <cudec/detail/protobuf/passes/input_rows.hpp>
#include <cudec/detail/protobuf/wire/field_walker.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::pb {

struct alignas(16) errand {
  std::uint32_t row;
  std::uint32_t at;
  std::uint32_t rule;
  std::uint16_t size; ///< Or 0 in an unused slot.
  std::uint16_t depth;
};

struct backlog {
  static constexpr std::uint32_t large_row_bytes = 8192;
  static constexpr std::uint32_t bytes_per_slot = 64; ///< Of large rows.
  static constexpr std::uint32_t fewest_bytes = 24;
  static constexpr std::uint32_t most_bytes = 2048;
  /// A row takes slots by the tile, so a warp gets neighbours, which tend to be alike.
  static constexpr std::uint32_t tile = 32;

  errand* slots = nullptr;
  counter* taken = nullptr;
  std::size_t capacity = 0; ///< In whole tiles.
};

/// One row's additions to a backlog.
class errand_writer {
 public:
  CUDEC_DETAIL_INLINE errand_writer(const backlog& all, std::uint32_t row,
                                    std::uint32_t size) noexcept
      : all_{all}, row_{row}, open_{all.capacity != 0 && size >= backlog::large_row_bytes} {}

  /// Returns false if the caller must walk this message, at `depth` levels below the root, itself.
  CUDEC_DETAIL_INLINE bool put_off(const occurrence& field, std::uint32_t depth) noexcept {
    if (!open_ || field.wire != wire_type::delimited || field.size() < backlog::fewest_bytes ||
        field.size() > backlog::most_bytes || depth > protobuf::max_nesting) {
      return false;
    }
    if (next_ % backlog::tile == 0) next_ = add_to_counter(*all_.taken, backlog::tile);
    open_ = next_ < all_.capacity;
    if (open_) {
      all_.slots[next_++] = {row_, field.at, field.rule_index,
                             static_cast<std::uint16_t>(field.size()),
                             static_cast<std::uint16_t>(depth)};
    }
    return open_;
  }

  CUDEC_DETAIL_INLINE void finish() noexcept {
    CUDEC_DETAIL_NO_UNROLL
    while (next_ % backlog::tile != 0) all_.slots[next_++] = {};
  }

 private:
  const backlog& all_;
  std::uint32_t row_;
  bool open_;
  std::size_t next_ = 0;
};

/// Adds up the sizes of the large rows, which bound the backlog. A lane takes several.
struct weigh_step {
  static constexpr std::uint32_t rows_per_lane = 8;

  row_set rows;
  counter* bytes;

  template <class Team>
  CUDEC_DETAIL_INLINE void operator()(Team team, std::size_t tile) const noexcept {
    std::uint64_t own = 0;
    for (std::uint32_t i = 0; i < rows_per_lane; ++i) {
      const std::size_t row = (tile * rows_per_lane + i) * Team::size + team.rank();
      const std::size_t size =
          row < rows.messages.size() && !rows.is_null(row) ? rows.messages[row].size : 0;
      if (size >= backlog::large_row_bytes && size <= max_decoded_bytes) own += size;
    }
    if (own != 0) add_to_counter(*bytes, own);
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::pb
