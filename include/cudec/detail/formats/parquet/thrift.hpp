// Thrift's compact protocol, as far as page headers and footers need it.
//
// A struct is its fields and then a zero. A field begins with a byte: the step from the last
// field's ID, and below that the type. A step of 0 means that the ID follows. Integers are zigzag
// varints, and a field that is a boolean has its value in its type.
#pragma once

#include <cudec/core/byte_reader.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/core/varint.hpp>
#include <cudec/integers/zigzag.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::parquet {

enum class thrift_type : std::uint8_t {
  stop,
  yes,
  no,
  i8,
  i16,
  i32,
  i64,
  real,
  binary,
  list,
  set,
  map,
  record,
  uuid
};

struct thrift_field {
  std::uint64_t id = 0;
  thrift_type type = thrift_type::stop;
};

/// After a fault, it reads only zeros. So every struct ends.
class thrift_reader {
 public:
  CUDEC_DETAIL_INLINE explicit thrift_reader(const_byte_span bytes) noexcept : bytes_{bytes} {}

  [[nodiscard]] CUDEC_DETAIL_INLINE cause fault() const noexcept { return fault_; }
  [[nodiscard]] CUDEC_DETAIL_INLINE const_byte_span rest() const noexcept { return bytes_.rest(); }

  /// Moves from one field of a struct to the next. Returns false at the struct's end.
  CUDEC_DETAIL_INLINE bool next(thrift_field& field) noexcept {
    const std::uint32_t head = byte();
    field.type = static_cast<thrift_type>(head % 16);
    if (field.type == thrift_type::stop) return false;
    field.id = head / 16 != 0 ? field.id + head / 16 : integer();
    return true;
  }

  /// In two's complement.
  CUDEC_DETAIL_INLINE std::uint64_t integer() noexcept {
    return zigzag_map<std::uint64_t>::decode_word(varint());
  }

  /// Calls `read_item()` for each item of a field, if that is a list of structs.
  CUDEC_DETAIL_CALLS_USER_CODE
  template <class ReadItem>
  CUDEC_DETAIL_INLINE void for_each_struct(thrift_type type, ReadItem read_item) {
    if (type != thrift_type::list) {
      fail(cause::invalid_metadata);
      return;
    }
    container items = enter(type);
    while (next_in(items, type) && fault_ == cause::none) {
      if (type != thrift_type::record) {
        fail(cause::invalid_metadata);
        return;
      }
      read_item();
    }
  }

  /// Passes over a field's value.
  CUDEC_DETAIL_INLINE void skip(thrift_type type) noexcept {
    container open[most_depth];
    std::uint32_t depth = 0;
    CUDEC_DETAIL_NO_UNROLL
    do {
      if (const container entered = enter(type); entered.left != 0) {
        if (depth == most_depth) {
          fail(cause::invalid_metadata);
          return;
        }
        open[depth++] = entered;
      }
      CUDEC_DETAIL_NO_UNROLL
      while (depth != 0 && !next_in(open[depth - 1], type)) --depth;
    } while (depth != 0 && fault_ == cause::none);
  }

 private:
  static constexpr std::uint32_t most_depth = 8;
  static constexpr std::uint64_t until_stop = UINT64_MAX;

  /// Its items take two types in turn, as a map's keys and values do.
  struct container {
    std::uint64_t left;
    std::uint32_t types;
  };

  CUDEC_DETAIL_INLINE void fail(cause broken) noexcept {
    if (fault_ == cause::none) fault_ = broken;
    bytes_ = byte_reader{{}};
  }

  CUDEC_DETAIL_INLINE std::uint32_t byte() noexcept {
    std::uint8_t value = 0;
    if (!bytes_.read(value)) fail(cause::truncated);
    return value;
  }

  CUDEC_DETAIL_INLINE std::uint64_t varint() noexcept {
    std::uint64_t value = 0;
    if (const cause broken = read_leb128(bytes_, value); broken != cause::none) fail(broken);
    return fault_ == cause::none ? value : 0;
  }

  CUDEC_DETAIL_INLINE void drop(std::uint64_t count) noexcept {
    const_byte_span unused;
    if (!bytes_.take(count, unused)) fail(cause::truncated);
  }

  /// Each item takes a byte or more, so a count above the input's size runs out of that.
  CUDEC_DETAIL_INLINE std::uint64_t item_count() noexcept {
    return min<std::uint64_t>(varint(), UINT64_MAX / 4);
  }

  /// Reads a plain value, or the start of a container.
  CUDEC_DETAIL_INLINE container enter(thrift_type type) noexcept {
    switch (type) {
      case thrift_type::yes:
      case thrift_type::no: break;
      case thrift_type::i8: drop(1); break;
      case thrift_type::real: drop(8); break;
      case thrift_type::uuid: drop(16); break;
      case thrift_type::i16:
      case thrift_type::i32:
      case thrift_type::i64: varint(); break;
      case thrift_type::binary: drop(varint()); break;
      case thrift_type::list:
      case thrift_type::set: {
        const std::uint32_t head = byte();
        return {head / 16 == 15 ? item_count() : head / 16, head % 16 * 17};
      }
      case thrift_type::map: {
        const std::uint64_t pairs = item_count();
        return {2 * pairs, pairs != 0 ? byte() : 0};
      }
      case thrift_type::record: return {until_stop, 0};
      default: fail(cause::invalid_metadata);
    }
    return {};
  }

  /// Finds the `type` of the container's next value, if it has one.
  CUDEC_DETAIL_INLINE bool next_in(container& own, thrift_type& type) noexcept {
    if (own.left == until_stop) {
      thrift_field field;
      const bool has_more = next(field);
      type = field.type;
      return has_more;
    }
    if (own.left == 0) return false;
    type = static_cast<thrift_type>(own.types >> --own.left % 2 * 4 & 15);
    if (type == thrift_type::yes || type == thrift_type::no) type = thrift_type::i8;
    return true;
  }

  byte_reader bytes_;
  cause fault_ = cause::none;
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::parquet
