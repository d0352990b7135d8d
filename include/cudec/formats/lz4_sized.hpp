// An LZ4 block that follows its decoded size.
#pragma once

#include <cudec/core/config.hpp>
#include <cudec/core/encoder.hpp>
#include <cudec/detail/chains/block_engine.hpp>
#include <cudec/detail/formats/lz4/sized_block.hpp>
#include <cudec/detail/matches/encoding.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI {

namespace detail {
using lz4_sized_engine = matches::with_writer<block_engine<lz4_sized_list>, lz4_sized_writer>;
} // namespace detail

/// Four bytes of size, then one block, as python-lz4's `block.compress` and numcodecs' `LZ4` write.
struct lz4_sized {
  /// How hard encoding looks for matches: up to `max_level`.
  int level = 0;

  [[nodiscard]] CUDEC_HOST_DEVICE constexpr detail::lz4_sized_engine engine() const noexcept {
    return {{}, {{{detail::matches::settings::of(*this)}}}};
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI
