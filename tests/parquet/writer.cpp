#include "parquet/writer.hpp"

#include <zlib.h>

#include "formats/deflate.hpp"
#include "formats/lz4.hpp"
#include "formats/snappy.hpp"
#include "formats/zstd.hpp"

namespace test::parquet {
namespace {

using cudec::parquet::compression;

bytes signed_varint(std::int64_t number) {
  return varint(static_cast<std::uint64_t>(number) << 1 ^ static_cast<std::uint64_t>(number >> 63));
}

bytes compressed(const bytes& plain, compression codec) {
  if (codec == compression::uncompressed) return plain;
  oracle library = lz4_format::reference(); // which `lz4` may be too
  if (codec == compression::snappy) library = snappy_format::reference();
  if (codec == compression::gzip) library = gzip_format::reference();
  if (codec == compression::zstd) library = zstd_format::reference();
  return library.encode(plain, {}, encoders::usual).front();
}

void add_other_fields(thrift_struct& to) {
  using enum thrift_type;
  thrift_struct inner;
  inner.add(1, binary, {3, 0, 0x15, 0}).add(2, no).add(3, i64, {0x80, 1});
  to.add(40, real, bytes(8)).add(41, uuid, bytes(16)).add(42, i8, {0}).add(-3, i16, {2});
  to.add(43, {inner, {}, inner}).add(44, set, bytes{0xf1, 20} + bytes(20, 1));
  to.add(45, map, {0}).add(46, map, {2, 0x89, 1, 0, 0x13, 0, 0, 0x05});
}

} // namespace

thrift_struct& thrift_struct::add(std::int64_t id, thrift_type type, const bytes& value) {
  const bool is_near = id > last_ && id - last_ < 16;
  data_.push_back(
      static_cast<std::uint8_t>((is_near ? id - last_ : 0) * 16 + static_cast<int>(type)));
  data_ = std::move(data_) + (is_near ? bytes{} : signed_varint(id)) + value;
  last_ = id;
  return *this;
}

thrift_struct& thrift_struct::add(std::int64_t id, std::int64_t number) {
  return add(id, thrift_type::i32, signed_varint(number));
}

thrift_struct& thrift_struct::add(std::int64_t id, const thrift_struct& inner) {
  return add(id, thrift_type::record, inner.finished());
}

thrift_struct& thrift_struct::add(std::int64_t id, const std::vector<thrift_struct>& list) {
  bytes all = bytes{0xfc} + varint(list.size());
  for (const thrift_struct& each : list) all = std::move(all) + each.finished();
  return add(id, thrift_type::list, all);
}

bytes page::written(compression codec) const {
  const auto number = [](auto value) { return static_cast<std::int64_t>(value); };
  thrift_struct own;
  own.add(1, entries);
  bytes front;
  bytes body = values;
  if (type == page_type::data_v2) {
    front = repetitions.value_or(bytes{}) + definitions.value_or(bytes{});
    own.add(2, 0).add(3, 0).add(4, number(how)).add(5, std::ssize(definitions.value_or(bytes{})));
    own.add(6, std::ssize(repetitions.value_or(bytes{})));
    if (!is_compressed) own.add(7, thrift_type::no);
    if (!is_compressed || values.empty()) codec = compression::uncompressed;
  } else {
    body = (repetitions ? sized(*repetitions) : bytes{}) +
           (definitions ? sized(*definitions) : bytes{}) + values;
    own.add(2, number(how));
    if (type == page_type::data) own.add(3, number(levels)).add(4, number(levels));
  }
  const bytes stored = front + compressed(body, codec);

  thrift_struct header;
  header.add(1, number(type)).add(2, number(front.size() + body.size())).add(3, std::ssize(stored));
  if (has_crc) header.add(4, static_cast<std::int32_t>(crc32_z(0, stored.data(), stored.size())));
  if (has_other_fields) {
    add_other_fields(own);
    add_other_fields(header);
  }
  return header.add(5 + number(type), own).finished() + stored;
}

} // namespace test::parquet
