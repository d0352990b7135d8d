// Snappy for tests: libsnappy as the oracle, and a writer for streams that it would not write.
#pragma once

#include <cstddef>
#include <cudec/formats/snappy.hpp>

#include "conformance/subject.hpp"

namespace test {

struct snappy_format {
  CUDEC_HOST_DEVICE static cudec::snappy codec(cudec::const_byte_span /*dictionary*/) { return {}; }
  static oracle reference();
};

bytes snappy_header(std::size_t size);

/// At least one literal, whose count takes `length_bytes` bytes after the tag, or more if it must.
bytes snappy_literals(const bytes& literals, std::size_t length_bytes = 0);

/// A match of at most 64 bytes, whose offset takes 1, 2 or 4 bytes after the tag.
bytes snappy_match(std::size_t offset, std::size_t length, std::size_t offset_bytes = 2);

} // namespace test
