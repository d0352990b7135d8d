// LZ4 blocks for tests: liblz4 as the oracle, and a writer for blocks that it would not write.
#pragma once

#include <cstddef>
#include <cudec/formats/lz4_block.hpp>

#include "conformance/subject.hpp"

namespace test {

struct lz4_format {
  CUDEC_HOST_DEVICE static cudec::lz4_block codec(cudec::const_byte_span dictionary) {
    return {.dictionary = dictionary};
  }
  static oracle reference();
};

/// One token with its literals and a match of at least 4 bytes.
bytes lz4_sequence(const bytes& literals, std::size_t offset, std::size_t match);

/// The token that ends a block.
bytes lz4_last(const bytes& literals);

} // namespace test
