// Seeded files of every type, nesting, encoding, codec and kind of page.
#pragma once

#include "parquet/file.hpp"

namespace test::parquet {

struct invented_file {
  file content;
  row_texts rows;
};

/// Each row group has up to so many rows.
invented_file invent_file(std::uint32_t seed, std::size_t most_rows);

} // namespace test::parquet
