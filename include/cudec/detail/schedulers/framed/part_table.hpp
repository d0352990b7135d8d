// What the steps of `passes.hpp` share.
//
// The input of a large chunk is cut into equal cells, and 32 cells are a slice. The units that
// begin in one cell are a part, which one group decodes. Slices are dealt out by the chunks' sizes,
// so their number is fixed, however many blocks there are.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/framing/grammar.hpp>
#include <cudec/detail/framing/reader.hpp>
#include <cudec/detail/framing/search.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::framing {

inline constexpr std::uint32_t slice_cells = 32;
inline constexpr std::uint32_t slices_per_sm = 8;
inline constexpr std::uint32_t most_slices = 1024;
inline constexpr std::uint32_t most_parts = most_slices * slice_cells;
inline constexpr std::uint32_t no_index = UINT32_MAX;

/// A window of `links.hpp` has this many planes.
inline constexpr std::uint32_t plane_count = 3;

/// How finely chunks are cut. None of these affects a result.
struct fineness {
  std::uint32_t slices = most_slices;
  std::uint32_t least_cell = 1024;
  std::uint32_t search_bytes = searched_bytes;
  std::uint32_t windows = 128; ///< About one per multiprocessor.
  std::uint32_t least_linked_cell = 16 << 10;
  std::uint32_t least_linked_cells = 8; ///< Fewer do not repay decoding them four times.

  [[nodiscard]] constexpr std::size_t bytes_of_windows() const noexcept {
    return std::size_t{windows} * plane_count * window_bytes;
  }
};

/// Bounds on a decoded size.
struct bounds {
  std::uint64_t least;
  std::uint64_t most;

  [[nodiscard]] CUDEC_DETAIL_INLINE bool is_exact() const noexcept { return least == most; }
};

enum class task : std::uint8_t { nothing, measure, write };

struct part {
  cursor from;       ///< Its `frame_at` is `none` where the slice's holds.
  std::uint64_t end; ///< In the input, or 0 if no unit begins in the cell.
  bounds size;
  std::uint64_t output_at;
  std::uint64_t opened; ///< As in `reader`.
  frame_end inherited;
  cause fault;
  std::uint16_t window; ///< Of its chunk's, the one that holds what comes before it.
  task next;
  bool is_written; ///< At `output_at`.
};

struct slice {
  cursor entry; ///< The first unit from its start on, by a guess, or at `none`.
  cursor exit;
  std::uint64_t frame_at; ///< As of the entry, or `none` if its parts are void.
  bounds size;
};

/// A chunk that is cut.
struct cut {
  std::size_t chunk;
  std::uint64_t cell_bytes;
  std::uint64_t decoded_bytes;
  unsigned long long fault; ///< The first, as its order times 256 plus its cause, or `none`.
  std::uint32_t first_slice;
  std::uint32_t slices;
  std::uint32_t first_window; ///< Or `no_index`, if linked frames stay whole.
  mode likely_state;
  bool is_searched;

  [[nodiscard]] CUDEC_DETAIL_INLINE bool has_windows() const noexcept {
    return first_window != no_index;
  }
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint64_t slice_bytes() const noexcept {
    return cell_bytes * slice_cells;
  }
};

/// Starts as zeros.
struct claims {
  unsigned long long input_bytes;
  unsigned long long slices;
  unsigned long long windows;
};

struct part_arrays {
  claims claimed;
  std::uint32_t first_slices[most_slices]; ///< Of each slice's chunk.
  cut cuts[most_slices];                   ///< By their first slice.
  slice slices[most_slices];
  part parts[most_parts];
};

struct chunk_spans {
  const_byte_span input;
  byte_span output;
  bool is_valid; ///< If not, both are empty.
};

/// `Chunks` has a `format_type`, `size()`, `format(i)`, `spans(i)`, and `exact` as a batch has it.
/// It only measures unless it `writes`.
///
/// What groups run is numbered: first the chunks, which count only if they are not cut, then the
/// parts.
template <class Chunks>
struct part_table {
  using format_type = typename Chunks::format_type;

  Chunks chunks;
  fineness limits;
  part_arrays* shared;
  std::uint32_t* first_slices; ///< Of each chunk, or `no_index`.
  result* outcomes;            ///< Of each chunk's and part's last run.
  std::uint8_t* windows;

  [[nodiscard]] CUDEC_DETAIL_INLINE bool is_claimed(std::size_t slice_index) const noexcept {
    return slice_index < shared->claimed.slices;
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE cut& cut_of(std::size_t slice_index) const noexcept {
    return shared->cuts[shared->first_slices[slice_index]];
  }

  /// Null unless the cell, of a slice that is claimed, has a part.
  [[nodiscard]] CUDEC_DETAIL_INLINE part* part_in(std::size_t cell) const noexcept {
    const bool is_void = shared->slices[cell / slice_cells].frame_at == none;
    return is_void || shared->parts[cell].end == 0 ? nullptr : &shared->parts[cell];
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE cursor start_of(std::size_t cell) const noexcept {
    cursor start = shared->parts[cell].from;
    if (start.frame_at == none) start.frame_at = shared->slices[cell / slice_cells].frame_at;
    return start;
  }

  /// Where in the output a frame begins that runs on past the part with its header.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint64_t output_of_frame(
      const cut& owner, std::uint64_t frame_at) const noexcept {
    const part& opener =
        shared->parts[owner.first_slice * slice_cells + frame_at / owner.cell_bytes];
    return opener.output_at + opener.opened;
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint8_t* plane(const cut& owner, std::size_t window,
                                                        std::uint32_t index) const noexcept {
    return windows + ((owner.first_window + window) * plane_count + index) * window_bytes;
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::framing
