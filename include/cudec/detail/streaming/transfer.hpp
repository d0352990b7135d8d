// Kernels that carry a wave's small chunks across the bus, wherever each lies in pinned memory.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/arch/executor.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/collective/copy.hpp>
#include <cudec/detail/dispatch/per_item.hpp>
#include <cudec/detail/dispatch/sub_batch.hpp>
#include <cudec/detail/streaming/tuning.hpp>
#include <cudec/detail/streaming/waves.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::streaming {

/// A team copies between ranges that are equally far past a multiple of 16. It reads each byte
/// once, and in whole cache lines of `host`, which is one of the two.
template <std::uint32_t Team>
CUDEC_DETAIL_INLINE void carry(std::uint32_t rank, std::uint8_t* to, const std::uint8_t* from,
                               std::uint32_t size, const std::uint8_t* host) noexcept {
  constexpr std::uint32_t rows = 4;
  constexpr std::uint32_t row_bytes = Team * vector_bytes;
  const std::uint32_t head = min(size, (0 - misalignment(host, vector_bytes)) % vector_bytes);
  const std::uint32_t body = (size - head) / vector_bytes * vector_bytes;
  const std::uint32_t edge = rank < head ? rank : rank + body;
  const std::uint8_t byte = edge < size ? from[edge] : 0;

  const std::uint32_t lead = misalignment(host + head, line_bytes);
  for (std::uint32_t first = rank * vector_bytes; first < lead + body; first += rows * row_bytes) {
    words<4> loaded[rows] = {};
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t row = 0, at = first - lead; row < rows; ++row, at += row_bytes) {
      if (at < body) loaded[row] = load_words<4>(from + head + at);
    }
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t row = 0, at = first - lead; row < rows; ++row, at += row_bytes) {
      if (at < body) store_words(to + head + at, loaded[row]);
    }
  }
  if (edge < size) to[edge] = byte;
}

/// Brings the inputs and fills the arrays, or else takes back the bytes that were decoded.
template <std::uint32_t Team, bool Uploads>
struct transfer_wave {
  static constexpr std::uint32_t threads = tuning::transfer_threads;
  static constexpr std::uint32_t blocks_per_sm = 0;

  template <class Block>
  using shared = no_storage;

  const transfer_descriptor* descriptors;
  sub_batch batch;

  template <class Block>
  CUDEC_DETAIL_INLINE void operator()(Block group, grid_position at,
                                      no_storage& /*memory*/) const noexcept {
    const std::uint32_t rank = group.rank() % Team;
    for (std::size_t i = item_of(group, at) / Team; i < batch.inputs.count;
         i += at.blocks * threads / Team) {
      const transfer_descriptor own = descriptors[i];
      if constexpr (Uploads) {
        if (rank == 0) {
          batch.inputs.set(i, {own.input, own.input_bytes});
          batch.outputs.set(i, {own.output, own.capacity});
        }
        if (own.source != nullptr) {
          carry<Team>(rank, own.input, own.source, static_cast<std::uint32_t>(own.input_bytes),
                      own.source);
        }
      } else if (own.target != nullptr) {
        carry<Team>(rank, own.target, own.output,
                    static_cast<std::uint32_t>(batch.results[i].bytes), own.target);
      }
    }
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::streaming
