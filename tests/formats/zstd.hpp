// Zstandard for tests: libzstd as the oracle, and frames that it would not write.
#pragma once

#include <cstddef>
#include <cudec/formats/zstd.hpp>
#include <vector>

#include "conformance/subject.hpp"

namespace test {

struct zstd_format {
  CUDEC_HOST_DEVICE static cudec::zstd codec(cudec::const_byte_span dictionary) {
    return {.dictionary = dictionary, .write_checksum = true};
  }
  static oracle reference();
};

namespace zstd {

struct settings {
  int level = 3;
  bool checksum = false;
  bool long_mode = false;
  std::size_t flush_bytes = 0; ///< If not 0, it streams, and the frame does not state its size.
};

/// libzstd's frame.
bytes compress(const bytes& plain, const settings& how = {}, const bytes& dictionary = {});

/// libzstd's dictionary for such samples.
bytes train(const std::vector<bytes>& samples, std::size_t size);

/// As in `oracle`.
bytes invent(random_source& random, std::size_t dictionary_size);
std::vector<rule_case> rule_cases();

} // namespace zstd
} // namespace test
