// DirectStorage's stream of GDeflate pages.
#pragma once

#include <cudec/core/config.hpp>
#include <cudec/core/decoder.hpp>
#include <cudec/core/encoder.hpp>
#include <cudec/detail/formats/gdeflate/page_writer.hpp>
#include <cudec/detail/formats/gdeflate/tile_stream.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI {

namespace detail {
using gdeflate_tiles_engine =
    framing::with_layout<gdeflate::tile_engine, gdeflate::tile_layout, gdeflate::page_writer>;
} // namespace detail

/// One tile stream, as DirectStorage stores an asset. A batch spreads its tiles over the whole GPU.
struct gdeflate_tiles {
  /// How hard encoding looks for matches: up to `max_level`, or `entropy_only`.
  int level = 0;

  [[nodiscard]] CUDEC_HOST_DEVICE constexpr detail::gdeflate_tiles_engine engine() const noexcept {
    return {{}, {detail::matches::settings::of(*this)}};
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI
