// Streams that are hard to divide among many blocks.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "formats/deflate.hpp"
#include "support/bytes.hpp"
#include "support/samples.hpp"

namespace test {

struct long_stream {
  std::string name;
  bytes encoded;
  bytes plain;
};

/// Each decodes to about `size` bytes.
std::vector<long_stream> long_deflate_streams(deflate::framing frame, std::size_t size);
std::vector<long_stream> long_zstd_frames(std::size_t size);
std::vector<long_stream> long_lz_streams(const oracle& format, std::size_t size);
std::vector<long_stream> linked_lz4_frames(std::size_t size);

/// Text in which bytes keep being copied from one stretch to the next.
bytes drifting_text(std::size_t size, random_source& random);

} // namespace test
