// The row groups in a file's footer. The numbers are the IDs of fields in parquet.thrift.
#pragma once

#include <array>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/formats/parquet/thrift.hpp>
#include <cudec/parquet/columns.hpp>
#include <utility>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::parquet {

class footer_reader {
  using chunk_location = cudec::parquet::chunk_location;
  using chunk_storage = cudec::parquet::chunk_storage;

 public:
  explicit footer_reader(const_byte_span footer) noexcept : reader_{footer} {}

  cudec::parquet::file_chunks read() {
    bool has_list = false;
    for (thrift_field field; reader_.next(field);) {
      if (field.id == 4) {
        has_list = true;
        reader_.for_each_struct(field.type, [&] { read_row_group(); });
      } else {
        reader_.skip(field.type);
      }
    }
    if (reader_.fault() != cause::none) return {reader_.fault()};
    if (is_wrong_ || !has_list) return {cause::invalid_metadata};
    return std::move(found_);
  }

 private:
  static constexpr std::int64_t absent = -1;

  /// Reads any field's value.
  std::int64_t number(thrift_type type) noexcept {
    if (type == thrift_type::i32 || type == thrift_type::i64)
      return static_cast<std::int64_t>(reader_.integer());
    reader_.skip(type);
    return absent;
  }

  void read_row_group() {
    const std::size_t before = found_.chunks.size();
    std::int64_t rows = absent;
    for (thrift_field field; reader_.next(field);) {
      if (field.id == 1) {
        reader_.for_each_struct(field.type, [&] { found_.chunks.push_back(read_chunk()); });
      } else if (const std::int64_t value = number(field.type); field.id == 3) {
        rows = value;
      }
    }
    const std::size_t leaves = found_.chunks.size() - before;
    is_wrong_ = is_wrong_ || rows < 0 || leaves * found_.rows.size() != before;
    found_.rows.push_back(rows);
  }

  chunk_location read_chunk() noexcept {
    chunk_location chunk;
    chunk_storage storage = chunk_storage::here;
    bool is_described = false;
    for (thrift_field field; reader_.next(field);) {
      if (field.id == 3 && field.type == thrift_type::record) {
        is_described = describe(chunk);
        continue;
      }
      // Some writers give every chunk an empty path.
      const bool has_path = field.id == 1 && !reader_.rest().empty() && reader_.rest()[0] != 0;
      if (has_path) storage = chunk_storage::other_file;
      if (field.id == 8) storage = chunk_storage::encrypted;
      reader_.skip(field.type);
    }
    if (storage != chunk_storage::here) return {.storage = storage};
    is_wrong_ = is_wrong_ || !is_described;
    return chunk;
  }

  /// From a `ColumnMetaData`. Returns whether that is valid.
  bool describe(chunk_location& chunk) noexcept {
    std::array<std::int64_t, 12> fields{};
    fields.fill(absent);
    for (thrift_field field; reader_.next(field);) {
      const std::int64_t value = number(field.type);
      if (field.id < fields.size()) fields[field.id] = value;
    }
    // Writers give 0 for a page that a chunk lacks.
    const std::int64_t data = fields[9];
    const std::int64_t dictionary = fields[11];
    chunk = {dictionary > 0 && (dictionary < data || data == 0) ? dictionary : data, fields[7],
             fields[6], fields[5], static_cast<cudec::parquet::compression>(fields[4])};
    return (chunk.offset | chunk.size | chunk.uncompressed_size | chunk.num_values) >= 0 &&
           fields[4] == static_cast<std::int32_t>(fields[4]);
  }

  thrift_reader reader_;
  cudec::parquet::file_chunks found_;
  bool is_wrong_ = false;
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::parquet
