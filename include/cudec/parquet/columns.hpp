// What a file's footer tells the reader, and what the reader reports.
#pragma once

#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

namespace cudec::inline CUDEC_DETAIL_ABI::parquet {

/// With the numbers of `Type` in parquet.thrift.
enum class physical_type : std::int32_t {
  boolean = 0,
  int32 = 1,
  int64 = 2,
  int96 = 3,
  float32 = 4,
  float64 = 5,
  byte_array = 6,
  fixed_len_byte_array = 7,
};

/// With the numbers of `CompressionCodec`. The reader refuses `lzo` and `brotli`.
enum class compression : std::int32_t {
  uncompressed = 0,
  snappy = 1,
  gzip = 2,
  lzo = 3,
  brotli = 4,
  lz4 = 5, ///< In Hadoop's framing, or else as `lz4_raw`.
  zstd = 6,
  lz4_raw = 7,
};

/// A column of the file's schema that holds values.
struct leaf {
  physical_type type = physical_type::boolean;
  std::int32_t type_length = 0; ///< Of a `fixed_len_byte_array`.
  std::int32_t max_definition_level = 0;
  std::int32_t max_repetition_level = 0;
};

enum class chunk_storage : std::int32_t { here = 0, encrypted = 1, other_file = 2 };

/// What the footer says of a column chunk. The rest is 0 unless it is stored `here`.
struct chunk_location {
  std::int64_t offset = 0; ///< In the file.
  std::int64_t size = 0;
  std::int64_t uncompressed_size = 0;
  std::int64_t num_values = 0;
  compression codec = compression::uncompressed;
  chunk_storage storage = chunk_storage::here;
};

struct file_chunks {
  cudec::cause fault = cause::none;        ///< With one, the arrays are empty.
  std::vector<std::int64_t> rows = {};     ///< Of each row group.
  std::vector<chunk_location> chunks = {}; ///< As many for each group, for one after another.
};

/// One leaf's pages in one row group, from the dictionary page on if there is one.
struct column_chunk {
  const void* data = nullptr; ///< Where the call runs, at any alignment.
  std::size_t size = 0;
  std::int64_t num_values = 0; ///< As in the footer, so with nulls and empty lists.
  compression codec = compression::uncompressed;
};

/// Both arrays are on the host.
struct row_groups {
  std::span<const std::int64_t> rows;   ///< Of each group.
  std::span<const column_chunk> chunks; ///< A chunk for each leaf, for one group after another.
};

struct read_options {
  /// The most that the call may hold of its allocator's memory, the array included. One that needs
  /// more is `out_of_memory`, with the cause `over_budget`, before it asks for that.
  std::size_t memory_budget = std::size_t{16} << 30;

  /// Whether a page that has a CRC is held to it.
  bool verify_checksums = true;
};

struct outcome {
  static constexpr std::size_t unknown = SIZE_MAX;

  cudec::status status = status::ok; ///< Unless this is `ok`, there is no array.
  cudec::cause cause = cause::none;

  // Where the fault is, as far as it has a place.
  std::string column = {};         ///< Its path, with a dot between names.
  std::size_t row_group = unknown; ///< Among those of the call.
  std::size_t page = unknown;      ///< In its chunk, from 0, a dictionary page included.

  std::string refused = {};     ///< What is `unsupported`, such as "the codec BROTLI".
  std::size_t needed_bytes = 0; ///< With `over_budget`: the budget that would take it further.
};

/// One line for a user, such as "column a.b, row group 2, page 7: truncated".
inline std::string to_string(const outcome& done) {
  std::string place = done.column.empty() ? "" : "column " + done.column;
  if (done.row_group != outcome::unknown) place += ", row group " + std::to_string(done.row_group);
  if (done.page != outcome::unknown) place += ", page " + std::to_string(done.page);
  if (!place.empty()) place += ": ";
  if (!done.refused.empty()) return place + done.refused + " is not supported";
  return place + (done.cause != cause::none ? to_string(done.cause) : to_string(done.status));
}

/// A column is of a type that the reader does not take, or its leaf does not fit that type.
struct schema_error : std::invalid_argument {
  using std::invalid_argument::invalid_argument;
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::parquet
