// The containers for tests. liblz4 is the oracle of LZ4's frames. The other framings are unwrapped
// here, and their blocks go to liblz4 and libsnappy.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cudec/formats/hadoop.hpp>
#include <cudec/formats/lz4_frame.hpp>
#include <cudec/formats/snappy_framed.hpp>
#include <cudec/formats/snappy_xerial.hpp>
#include <vector>

#include "conformance/subject.hpp"

namespace test {

struct lz4_frame_format {
  CUDEC_HOST_DEVICE static cudec::lz4_frame codec(cudec::const_byte_span dictionary) {
    return {.dictionary = dictionary, .write_checksum = true};
  }
  static oracle reference();
};

template <class Codec>
struct framing_format {
  CUDEC_HOST_DEVICE static Codec codec(cudec::const_byte_span /*dictionary*/) { return {}; }
  static oracle reference();
};

using snappy_framed_format = framing_format<cudec::snappy_framed>;
using snappy_xerial_format = framing_format<cudec::snappy_xerial>;
using snappy_hadoop_format = framing_format<cudec::hadoop<cudec::snappy>>;
using lz4_hadoop_format = framing_format<cudec::hadoop<cudec::lz4_block>>;

template <>
oracle snappy_framed_format::reference();
template <>
oracle snappy_xerial_format::reference();
template <>
oracle snappy_hadoop_format::reference();
template <>
oracle lz4_hadoop_format::reference();

/// `plain` in parts of `size` bytes. The last may be short.
std::vector<bytes> cut_up(const bytes& plain, std::size_t size);

struct frame_style {
  std::size_t flush_bytes = SIZE_MAX; ///< A block ends after this many, if it is not full before.
  int size_code = 4;                  ///< Of the largest block: 4 for 64 KiB, up to 7 for 4 MiB.
  bool linked = false;
  bool block_checksums = false;
  bool content_checksum = false;
  bool content_size = false;
  std::uint32_t dictionary_id = 0;
};

/// By liblz4.
bytes lz4_frame_of(const bytes& plain, const frame_style& style, const bytes& dictionary = {});

/// With a block for each part.
bytes legacy_lz4_frame(const std::vector<bytes>& parts);

} // namespace test
