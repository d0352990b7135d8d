// The benchmark's columns, whose bytes look like long lengths or whose tokens are all long.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "../../bench/samples.hpp"
#include "conformance/check.hpp"

namespace test {

/// Requires a thousand different chunks of each column to decode. Encoding them takes the most
/// time, so the subjects of a format share them.
template <std::size_t ChunkBytes>
void require_columns_decoded(const subject& tested) {
  static const std::vector<bench::sample> columns = bench::columns();
  static std::map<std::pair<std::string, std::string>, std::vector<task>> encoded;
  for (const bench::sample& column : columns) {
    std::vector<task>& tasks = encoded[{tested.reference.name, column.name}];
    for (std::size_t i = tasks.size(); i < 1000; ++i) {
      const std::uint8_t* const first = &column.data[i * 4096];
      const bytes stream =
          tested.reference.encode({first, first + ChunkBytes}, {}, encoders::usual).front();
      tasks.push_back({stream, ChunkBytes, i % 16, i % 128});
    }
    CAPTURE(column.name);
    require_decoded(tested, tasks);
  }
}

} // namespace test
