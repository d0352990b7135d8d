// A job's codecs: one value for all chunks, `per_chunk`, or a part of each chunk's.
#pragma once

#include <cudec/batch/per_chunk.hpp>
#include <cudec/core/codec.hpp>
#include <cudec/core/config.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

/// Chunk i's codec is `Part::of(engine)`, for its engine in `all`.
template <class Part, class Codecs>
struct parts_of_codecs {
  Codecs all;
};

/// The parts of a chain of two.
struct first_stage {
  CUDEC_DETAIL_INLINE static constexpr auto of(const auto& chain) noexcept { return chain.first; }
};

struct second_stage {
  CUDEC_DETAIL_INLINE static constexpr auto of(const auto& chain) noexcept { return chain.second; }
};

template <class Codecs>
inline constexpr bool is_one_codec = true;
template <class Codec>
inline constexpr bool is_one_codec<per_chunk<Codec>> = false;
template <class Part, class Codecs>
inline constexpr bool is_one_codec<parts_of_codecs<Part, Codecs>> = false;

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

template <class Part, class Codecs>
CUDEC_DETAIL_INLINE constexpr auto codec_at(const parts_of_codecs<Part, Codecs>& parts,
                                            std::size_t index) noexcept {
  return Part::of(engine_of(codec_at(parts.all, index)));
}

template <class Codecs>
using codec_t = std::remove_cvref_t<decltype(codec_at(cuda::std::declval<const Codecs&>(), 0))>;

/// The engine whose bounds stand for all chunks' on the host, which cannot read an array of them.
template <class Codecs>
constexpr engine_t<codec_t<Codecs>> representative([[maybe_unused]] const Codecs& codecs) noexcept {
  if constexpr (is_one_codec<Codecs>) {
    return engine_of(codecs);
  } else {
    return engine_of(codec_t<Codecs>{});
  }
}

template <class Part, class Codecs>
constexpr auto representative(const parts_of_codecs<Part, Codecs>& parts) noexcept {
  return Part::of(detail::representative(parts.all));
}

/// One codec as its engine, so that all codecs with that engine share its kernels.
template <class Codecs>
constexpr auto as_engines(const Codecs& codecs) noexcept {
  if constexpr (is_one_codec<Codecs>) {
    return detail::representative(codecs);
  } else {
    return codecs;
  }
}

/// `Part` of each chunk's codec. It is one codec if it is sure to be the same for all.
template <class Part, class Codecs>
constexpr auto select(const Codecs& codecs) noexcept {
  using each = parts_of_codecs<Part, Codecs>;
  if constexpr (is_one_codec<Codecs> || std::is_empty_v<codec_t<each>>) {
    return detail::representative(each{codecs});
  } else {
    return each{codecs};
  }
}

template <class Codecs>
constexpr bool covers([[maybe_unused]] const Codecs& codecs,
                      [[maybe_unused]] std::size_t chunks) noexcept {
  if constexpr (is_one_codec<Codecs>) {
    return true;
  } else {
    return codecs.count == chunks && (chunks == 0 || codecs.codecs != nullptr);
  }
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
