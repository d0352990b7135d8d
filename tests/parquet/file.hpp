// Column chunks as the tests write them, and what a reader makes of them.
#pragma once

#include <cudec/parquet/columns.hpp>
#include <cudec/parquet/schema.hpp>
#include <string>
#include <vector>

#include "support/bytes.hpp"

namespace test::parquet {

namespace ours = cudec::parquet;

/// A field of an Arrow type.
struct field {
  std::string name;
  std::string format;
  bool is_nullable = false;
  std::vector<field> children = {};
  std::size_t slot_bytes = 0; ///< Of a leaf with a fixed width.
};

struct chunk {
  bytes data;
  std::int64_t num_values;
  ours::compression codec = ours::compression::uncompressed;
};

struct file {
  std::vector<field> columns;
  std::vector<ours::leaf> leaves;
  std::vector<std::int64_t> rows;
  std::vector<chunk> chunks;

  [[nodiscard]] ours::schema schema() const;

  /// `place(bytes, skew)` gives the address of a copy.
  template <class Place>
  [[nodiscard]] std::vector<ours::column_chunk> placed(Place place) const {
    std::vector<ours::column_chunk> all;
    for (const chunk& each : chunks) {
      const void* const copy = place(each.data, (all.size() + each.data.size()) % 17);
      all.push_back({copy, each.data.size(), each.num_values, each.codec});
    }
    return all;
  }
};

/// Each row of each column as text, with values in hexadecimal: "[01,null]" or "{0a00}".
using row_texts = std::vector<std::vector<std::string>>;

struct verdict {
  ours::outcome done;
  row_texts rows;
};

using fetcher = void (*)(void* to, const void* from, std::size_t size);

/// Releases the array. Throws if its counts disagree with its buffers, or a null slot is not zeros.
row_texts consume(const file& source, ArrowDeviceArray& array, fetcher fetch);

std::string hexadecimal(const bytes& data);

struct reader {
  std::string name;
  verdict (*read)(const file& source, const ours::read_options& options);
};

verdict read_on_host(const file& source, const ours::read_options& options);

/// Defined by each test program. Skips the test if they cannot run here.
std::vector<reader> readers();

} // namespace test::parquet
