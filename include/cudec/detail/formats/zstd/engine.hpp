// The members that make `cudec::zstd` a decoder, for one chunk or for several, and an
// encoder.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/codec.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/base/scheduling.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/formats/zstd/encode/frame.hpp>
#include <cudec/detail/formats/zstd/headers.hpp>
#include <cudec/detail/formats/zstd/sequences.hpp>
#include <cudec/detail/formats/zstd/waves.hpp>
#include <cudec/detail/formats/zstd/wrapper.hpp>
#include <cudec/detail/matches/encoding.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::zstd {

struct decoder {
  const_byte_span history;
  bool verify_checksum;

  /// Four slots keep it within 40 KiB for `block<256>`.
  template <class Group>
  using storage = wave_storage<Group, 1, min(team_count<Group>, 4U)>;

  template <class Group>
  using set_storage = wave_storage<Group, team_count<Group>, team_count<Group>>;

  template <class Group, bool Write>
  using set_runner = waves<Group, set_storage<Group>, Write, true>;

  /// As `ZSTD_compressBound`.
  [[nodiscard]] CUDEC_HOST_DEVICE static constexpr std::size_t max_encoded_bytes(
      std::size_t bytes) noexcept {
    const std::size_t short_by = max_block_bytes - min<std::size_t>(bytes, max_block_bytes);
    return saturating_add(bytes, bytes / 256 + short_by / 2048);
  }

  /// Enough, at any alignment, for any one block. The worst has only the shortest matches.
  [[nodiscard]] CUDEC_HOST_DEVICE static constexpr std::size_t scratch_bytes(
      std::size_t capacity) noexcept {
    return min<std::size_t>(capacity, max_block_bytes) * sizeof(record) / min_match +
           std::size_t{3} * sector_bytes;
  }

  CUDEC_DETAIL_INLINE void open(chunk_state& chunk, const_byte_span input,
                                byte_span output) const noexcept {
    chunk.open(input, output, history, verify_checksum);
  }

  template <thread_group Group>
  CUDEC_DETAIL_INLINE result decode(Group group, const_byte_span input, byte_span output,
                                    storage<Group>& memory, byte_span scratch) const noexcept {
    return run<true>(group, input, output, memory, scratch);
  }

  /// Trusts a frame that states its size, and decodes the sequences of one that does not.
  template <thread_group Group>
  CUDEC_DETAIL_INLINE result decoded_size(Group group, const_byte_span input,
                                          storage<Group>& memory) const noexcept {
    return run<false>(group, input, {}, memory, {});
  }

 private:
  template <bool Write, class Group>
  CUDEC_DETAIL_INLINE result run(Group group, const_byte_span input, byte_span output,
                                 storage<Group>& memory, byte_span scratch) const noexcept {
    if (group.rank() == 0) open(memory.chunks[0], input, output);
    waves<Group, storage<Group>, Write, false>{group, memory, scratch}.run(1);
    return memory.chunks[0].outcome();
  }
};

using engine = matches::with_writer<decoder, frame_writer>;

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::zstd

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

template <operation Op>
struct scheduler_of<zstd::decoder, Op>
    : scheduled_by<split<zstd::frame_marks, sliced<zstd::wrapper, multi_chunk>>> {};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
