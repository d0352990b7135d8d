// Zstandard (RFC 8878). `zstd/waves.hpp` says how its steps fit together.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cudec/core/bytes.hpp>
#include <cudec/core/codec.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/decoder.hpp>
#include <cudec/core/result.hpp>
#include <cudec/formats/zstd/cursor.hpp>
#include <cudec/formats/zstd/headers.hpp>
#include <cudec/formats/zstd/waves.hpp>
#include <cudec/group/collectives.hpp>

namespace cudec {

/// Any run of Zstandard frames and skippable frames, whose contents are joined.
struct zstd {
  /// A trained dictionary, or the plain bytes that the encoder saw before each frame: at most 1
  /// GiB. It must be readable where the codec runs, and must not overlap the output.
  const_byte_span dictionary = {};

  /// Whether a frame that has a checksum is held to it.
  bool verify_checksum = true;

  template <class Group>
  using storage = detail::zstd::wave_storage<Group, 1, detail::min(detail::team_count<Group>, 4U)>;

  /// As `ZSTD_compressBound`.
  [[nodiscard]] CUDEC_HOST_DEVICE static constexpr std::size_t max_encoded_bytes(
      std::size_t bytes) noexcept {
    constexpr std::size_t block = detail::zstd::max_block_bytes;
    return detail::saturating_add(bytes, bytes / 256 + (block - detail::min(bytes, block)) / 2048);
  }

  /// Enough for any one block, so at most 171 KiB. With more, a block of threads works on more
  /// blocks at once.
  [[nodiscard]] CUDEC_HOST_DEVICE static constexpr std::size_t scratch_bytes(
      std::size_t capacity) noexcept {
    return detail::zstd::block_scratch_bytes(capacity);
  }

  template <thread_group Group>
  CUDEC_DETAIL_INLINE result decode(Group group, const_byte_span input, byte_span output,
                                    storage<Group>& memory, byte_span scratch) const noexcept {
    if (group.rank() == 0) open(memory.chunks[0], input, output);
    detail::zstd::waves<Group, storage<Group>, true, false>{group, memory, scratch}.run(1);
    return memory.chunks[0].outcome();
  }

  /// Trusts a frame that states its size, and decodes the sequences of one that does not.
  template <thread_group Group>
  CUDEC_DETAIL_INLINE result decoded_size(Group group, const_byte_span input,
                                          storage<Group>& memory) const noexcept {
    if (group.rank() == 0) open(memory.chunks[0], input, {});
    detail::zstd::waves<Group, storage<Group>, false, false>{group, memory, {}}.run(1);
    return memory.chunks[0].outcome();
  }

  // What `batch/bundles.hpp` needs, to run several chunks with one group.

  template <class Group>
  using bundle_storage =
      detail::zstd::wave_storage<Group, detail::team_count<Group>, detail::team_count<Group>>;

  template <class Group, bool Write>
  using bundle_runner = detail::zstd::waves<Group, bundle_storage<Group>, Write, true>;

  CUDEC_DETAIL_INLINE void open(detail::zstd::chunk_state& chunk, const_byte_span input,
                                byte_span output) const noexcept {
    chunk.open(input, output, dictionary, verify_checksum);
  }
};

} // namespace cudec
