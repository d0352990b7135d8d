// DirectStorage's stream of GDeflate pages.
#pragma once

#include <cudec/core/config.hpp>
#include <cudec/core/decoder.hpp>
#include <cudec/detail/formats/gdeflate/tile_stream.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI {

/// One tile stream, as DirectStorage stores an asset. A batch spreads its tiles over the whole GPU.
struct gdeflate_tiles {
  [[nodiscard]] CUDEC_HOST_DEVICE static constexpr detail::gdeflate::tile_engine engine() noexcept {
    return {};
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI
