// What the `stream_wrapper`s of byte-aligned LZ formats have in common.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/slicing/guessing.hpp>
#include <cudec/detail/slicing/slices.hpp>
#include <cudec/detail/slicing/token_parser.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::slicing {

/// Data that has not shrunk is long literals, in which no guess falls into step.
CUDEC_DETAIL_INLINE bool has_shrunk(const stream& job) noexcept {
  return job.input.size() < job.capacity - job.capacity / 32;
}

/// For a stream that is only tokens.
template <class Grammar>
struct token_wrapper {
  using slicer = guessing<token_parser<Grammar>>;

  static constexpr std::uint32_t least_bytes = 256 << 10;
  static constexpr std::uint32_t most_chunks = 36;

  template <class Engine>
  CUDEC_DETAIL_INLINE static bool open(const Engine& engine, task<slicer>& job) noexcept {
    return engine.dictionary.empty() && open_tokens(job);
  }

  template <class Engine, class Team>
  CUDEC_DETAIL_INLINE static bool close(const Engine& /*engine*/, Team /*team*/,
                                        const task<slicer>& /*job*/) noexcept {
    return true;
  }

 protected:
  CUDEC_DETAIL_INLINE static bool open_tokens(task<slicer>& job) noexcept {
    job.capacity = min<std::uint64_t>(job.capacity, max_decoded_bytes);
    return !job.input.empty() && has_shrunk(job);
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::slicing
