// The benchmark's columns, whose bytes look like long lengths or whose tokens are all long.
#pragma once

#include <cstddef>
#include <vector>

#include "../../bench/samples.hpp"
#include "conformance/check.hpp"

namespace test {

/// Requires a thousand different chunks of each column to decode.
inline void require_columns_decoded(const subject& tested, std::size_t chunk_bytes) {
  for (const bench::sample& column : bench::columns()) {
    std::vector<task> tasks;
    for (std::size_t i = 0; i < 1000; ++i) {
      const std::uint8_t* const first = &column.data[i * 4096];
      const bytes stream =
          tested.reference.encode({first, first + chunk_bytes}, {}, encoders::usual).front();
      tasks.push_back({stream, chunk_bytes, i % 16, i % 128});
    }
    CAPTURE(column.name);
    require_decoded(tested, tasks);
  }
}

} // namespace test
