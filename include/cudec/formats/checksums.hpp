// The stages that append a checksum, as HDF5 and Zarr 3 do.
#pragma once

#include <cudec/core/config.hpp>
#include <cudec/core/decoder.hpp>
#include <cudec/core/encoder.hpp>
#include <cudec/detail/checksum/crc32.hpp>
#include <cudec/detail/checksum/fletcher32.hpp>
#include <cudec/detail/formats/checksum_stage.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI {

/// The bytes, then their Fletcher-32: HDF5's filter. At the end of a chain it copies nothing.
struct fletcher32 {
  bool verify_checksum = true;

  [[nodiscard]] CUDEC_HOST_DEVICE constexpr detail::checksum_engine<detail::fletcher32> engine()
      const noexcept {
    return {{verify_checksum}};
  }
};

/// The same with a CRC-32C: Zarr 3's codec.
struct crc32c {
  bool verify_checksum = true;

  [[nodiscard]] CUDEC_HOST_DEVICE constexpr detail::checksum_engine<detail::crc32c> engine()
      const noexcept {
    return {{verify_checksum}};
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI
