// The pages of a column chunk. Each is a `PageHeader` of parquet.thrift, and then its bytes.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/formats/parquet/thrift.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::parquet {

// Both have the format's numbers. A header may hold others.
enum class page_type : std::uint32_t { data, index, dictionary, data_v2 };
enum class encoding : std::uint32_t {
  plain = 0,
  plain_dictionary = 2,
  rle = 3,
  bit_packed = 4,
  delta_binary_packed = 5,
  delta_length_byte_array = 6,
  delta_byte_array = 7,
  rle_dictionary = 8,
  byte_stream_split = 9,
};

/// Its sizes and counts are below 2^31.
struct page_header {
  const std::uint8_t* stored; ///< The bytes after it.
  std::uint32_t stored_size;
  std::uint32_t plain_size;
  page_type type;
  std::uint32_t entries; ///< Values, nulls and empty lists.
  encoding values;
  encoding definitions = encoding::rle;
  encoding repetitions = encoding::rle;

  /// In version 2 the levels come first, and are never compressed.
  std::uint32_t repetition_bytes;
  std::uint32_t definition_bytes;

  std::uint32_t crc; ///< Of the stored bytes.
  bool has_crc;
  bool is_compressed = true;

  [[nodiscard]] CUDEC_HOST_DEVICE bool is_data() const noexcept {
    return type == page_type::data || type == page_type::data_v2;
  }

  [[nodiscard]] CUDEC_HOST_DEVICE std::uint32_t level_bytes() const noexcept {
    return repetition_bytes + definition_bytes;
  }
};

/// The fields of a struct that are 32-bit integers or booleans, by ID.
class number_fields {
 public:
  /// Reads the value of any field.
  CUDEC_DETAIL_INLINE void take(thrift_reader& reader, thrift_field field) noexcept {
    const bool is_flag = field.type == thrift_type::yes || field.type == thrift_type::no;
    if (field.id >= ids || (!is_flag && field.type != thrift_type::i32)) {
      reader.skip(field.type);
      return;
    }
    const std::uint64_t flag = field.type == thrift_type::yes ? 1 : 0;
    const std::uint64_t value = is_flag ? flag : reader.integer();
    values_[field.id] = static_cast<std::uint32_t>(value);
    present_ |= 1U << field.id;
    counts_ = (counts_ & ~(1U << field.id)) | (value <= INT32_MAX ? 1U << field.id : 0);
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE bool has(std::uint32_t id) const noexcept {
    return (present_ >> id & 1) != 0;
  }

  /// Whether fields 1 to `last` are there, and none is negative or too large.
  [[nodiscard]] CUDEC_DETAIL_INLINE bool has_counts(std::uint32_t last) const noexcept {
    return (~counts_ & ((2U << last) - 2)) == 0;
  }

  CUDEC_DETAIL_INLINE std::uint32_t operator[](std::uint32_t id) const noexcept {
    return values_[id];
  }

 private:
  static constexpr std::uint32_t ids = 8;

  std::uint32_t values_[ids] = {};
  std::uint32_t present_ = 0;
  std::uint32_t counts_ = 0;
};

/// Fills in what the struct for the page's type says. Returns whether that is valid.
CUDEC_DETAIL_INLINE bool describe(page_header& page, const number_fields& own) noexcept {
  page.entries = own[1];
  page.values = encoding{own[2]};
  if (page.type == page_type::dictionary) return own.has_counts(2);
  if (page.type == page_type::data) {
    page.definitions = encoding{own[3]};
    page.repetitions = encoding{own[4]};
    return own.has_counts(4);
  }
  page.values = encoding{own[4]};
  page.definition_bytes = own[5];
  page.repetition_bytes = own[6];
  page.is_compressed = !own.has(7) || own[7] != 0;
  return own.has_counts(6) && page.level_bytes() <= min(page.stored_size, page.plain_size);
}

/// Reads the page that `rest` begins with, and leaves `rest` after it.
CUDEC_DETAIL_INLINE cause read_page(const_byte_span& rest, page_header& page) noexcept {
  constexpr std::uint32_t first_struct = 5; // the ID of the data page's. They go in order of type
  thrift_reader reader{rest};
  number_fields outer;
  number_fields inner;
  std::uint64_t described = 0;
  CUDEC_DETAIL_NO_UNROLL
  for (thrift_field field; reader.next(field);) {
    if (field.type != thrift_type::record || field.id - first_struct > 3) {
      outer.take(reader, field);
      continue;
    }
    described = field.id;
    inner = {};
    CUDEC_DETAIL_NO_UNROLL
    for (thrift_field own; reader.next(own);) inner.take(reader, own);
  }
  if (reader.fault() != cause::none) return reader.fault();
  if (!outer.has_counts(3)) return cause::invalid_metadata;

  page = {};
  page.stored = reader.rest().data();
  page.type = page_type{outer[1]};
  page.plain_size = outer[2];
  page.stored_size = outer[3];
  page.crc = outer[4];
  page.has_crc = outer.has(4);
  const bool is_known = page.is_data() || page.type == page_type::dictionary;
  if (is_known && (described != first_struct + outer[1] || !describe(page, inner)))
    return cause::invalid_metadata;
  if (page.stored_size > reader.rest().size()) return cause::truncated;
  rest = reader.rest().subspan(page.stored_size);
  return cause::none;
}

struct chunk_listing {
  std::uint64_t pages; ///< With a `fault`, those before it.
  cause fault;
};

/// Calls `visit(number, header)` for each page, until the data pages have so many `entries`.
template <class Visit>
CUDEC_DETAIL_INLINE chunk_listing walk_pages(const_byte_span chunk, std::uint64_t entries,
                                             Visit visit) noexcept {
  std::uint64_t number = 0;
  CUDEC_DETAIL_NO_UNROLL
  for (page_header page{}; entries != 0; visit(number++, page)) {
    if (const cause fault = read_page(chunk, page); fault != cause::none) return {number, fault};
    if (page.is_data() && page.entries > entries) return {number, cause::size_mismatch};
    entries -= page.is_data() ? page.entries : 0;
  }
  return {number, cause::none};
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::parquet
