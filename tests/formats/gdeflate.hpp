// GDeflate for tests: a plain decoder as the oracle, and a small encoder.
#pragma once

#include <cstddef>
#include <cudec/formats/gdeflate.hpp>
#include <cudec/formats/gdeflate_tiles.hpp>
#include <optional>
#include <vector>

#include "conformance/subject.hpp"

namespace test {

struct gdeflate_format {
  CUDEC_HOST_DEVICE static cudec::gdeflate codec(cudec::const_byte_span /*dictionary*/) {
    return {};
  }
  static oracle reference();
};

struct gdeflate_tiles_format {
  CUDEC_HOST_DEVICE static cudec::gdeflate_tiles codec(cudec::const_byte_span /*dictionary*/) {
    return {};
  }
  static oracle reference();
};

namespace gdeflate {

/// Reads a bit at a time, and shares no code with the library.
std::optional<bytes> decode_page(const bytes& page, std::size_t capacity);

/// A tile stream whose header says that the last page decodes to `last` bytes.
bytes tile_stream(const std::vector<bytes>& pages, std::size_t last);

} // namespace gdeflate
} // namespace test
