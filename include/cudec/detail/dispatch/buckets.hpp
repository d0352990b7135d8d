// How much work a chunk is, and the buckets that chunks are sorted into by that.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/arch/bit.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

/// A chunk's cost, in input bytes. A capacity far above the input's size says little of the output.
CUDEC_HOST_DEVICE constexpr std::size_t work_of(std::size_t input_bytes,
                                                std::size_t capacity) noexcept {
  return input_bytes + min(capacity / 4, 4 * input_bytes);
}

inline constexpr std::uint32_t bucket_count = 32;

/// Each bucket's chunks have half the work of those before; the first and last are open-ended.
CUDEC_HOST_DEVICE constexpr std::uint32_t bucket_of(std::size_t work) noexcept {
  const auto octave = static_cast<std::uint32_t>(bit::bit_width(work / 64));
  return bucket_count - 1 - min(octave, bucket_count - 1);
}

/// The middle of a bucket's range.
CUDEC_HOST_DEVICE constexpr float typical_work(std::uint32_t bucket) noexcept {
  return 48 * static_cast<float>(1U << (bucket_count - 1 - bucket));
}

/// What a chunk adds to its bucket's `weight`. It is never 0, and a block's sum fits in 32 bits.
CUDEC_HOST_DEVICE constexpr std::uint32_t weight_of(std::size_t work) noexcept {
  return static_cast<std::uint32_t>(min<std::size_t>(work / 64, 1 << 23)) + 1;
}

/// The chunks of one bucket.
struct bucket_total {
  unsigned long long chunks;
  unsigned long long scratch; ///< The most that one of them needs.
  unsigned long long weight;  ///< Of all.
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
