// Writes pages as parquet.thrift describes them.
#pragma once

#include <cudec/detail/formats/parquet/page_header.hpp>
#include <cudec/parquet/columns.hpp>
#include <optional>
#include <vector>

#include "support/bytes.hpp"
#include "support/numbers.hpp"

namespace test::parquet {

using cudec::detail::parquet::encoding;
using cudec::detail::parquet::page_type;
using cudec::detail::parquet::thrift_type;

/// A struct in Thrift's compact protocol. Each ID is written in full, unless it is a short step on.
class thrift_struct {
 public:
  thrift_struct& add(std::int64_t id, thrift_type type, const bytes& value = {});
  thrift_struct& add(std::int64_t id, std::int64_t number);
  thrift_struct& add(std::int64_t id, const thrift_struct& inner);
  thrift_struct& add(std::int64_t id, const std::vector<thrift_struct>& list);

  [[nodiscard]] bytes finished() const { return data_ + bytes{0}; }

 private:
  bytes data_;
  std::int64_t last_ = 0;
};

/// Some bytes, after their 32-bit length.
inline bytes sized(const bytes& data) { return to_bytes({data.size()}, 4) + data; }

struct page {
  page_type type = page_type::data;
  std::int64_t entries = 0;
  encoding how = encoding::plain;
  bytes values = {};
  std::optional<bytes> definitions = {};
  std::optional<bytes> repetitions = {};
  encoding levels = encoding::rle;
  bool has_crc = false;
  bool is_compressed = true;     ///< Only version 2 can say that it is not.
  bool has_other_fields = false; ///< Of every Thrift type, as a later version might add.

  [[nodiscard]] bytes written(
      cudec::parquet::compression codec = cudec::parquet::compression::uncompressed) const;
};

} // namespace test::parquet
