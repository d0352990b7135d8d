// A batch whose chunks each have their own parameters.
#pragma once

#include <cstddef>
#include <cuda/std/utility>
#include <cudec/core/config.hpp>
#include <type_traits>

namespace cudec {

/// In place of a batch's codec: chunk i is run by `codecs[i]`. The array is read only where the
/// batch runs, and `count` must be the number of chunks.
template <class Codec>
struct per_chunk {
  const Codec* codecs = nullptr;
  std::size_t count = 0;
};

template <class Codec>
per_chunk(const Codec*, std::size_t) -> per_chunk<Codec>;

namespace detail {

template <class Codec>
CUDEC_DETAIL_INLINE constexpr const Codec& codec_at(const Codec& codec,
                                                    std::size_t /*index*/) noexcept {
  return codec; // NOLINT(bugprone-return-const-ref-from-parameter): a kernel's own parameter
}

/// A copy, which the compiler need not load again after each store.
template <class Codec>
CUDEC_DETAIL_INLINE constexpr Codec codec_at(const per_chunk<Codec>& all,
                                             std::size_t index) noexcept {
  return all.codecs[index];
}

template <class Codecs>
using codec_t = std::remove_cvref_t<decltype(codec_at(cuda::std::declval<const Codecs&>(), 0))>;

/// The value whose bounds stand for all chunks' on the host, which cannot read an array of them.
template <class Codecs>
constexpr codec_t<Codecs> representative([[maybe_unused]] const Codecs& codecs) noexcept {
  if constexpr (std::is_same_v<Codecs, codec_t<Codecs>>) {
    return codecs;
  } else {
    return {};
  }
}

template <class Codecs>
constexpr bool covers([[maybe_unused]] const Codecs& codecs,
                      [[maybe_unused]] std::size_t chunks) noexcept {
  if constexpr (std::is_same_v<Codecs, codec_t<Codecs>>) {
    return true;
  } else {
    return codecs.count == chunks && (chunks == 0 || codecs.codecs != nullptr);
  }
}

} // namespace detail
} // namespace cudec
