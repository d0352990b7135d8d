// Protobuf's wire format, field by field and with no schema.
#pragma once

#include <cudec/core/byte_reader.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/core/varint.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::protobuf {

inline constexpr std::uint32_t max_field_number = (1U << 29) - 1;

/// How many levels of messages and groups may lie below the root.
inline constexpr std::uint32_t max_nesting = 100;

enum class wire_type : std::uint8_t {
  varint = 0,
  fixed64 = 1,
  delimited = 2,
  start_group = 3,
  end_group = 4,
  fixed32 = 5,
};

struct wire_field {
  std::uint32_t number;
  wire_type type;
  std::uint64_t value;     ///< The bits of a varint or a fixed value, or the payload's size.
  const_byte_span payload; ///< Of a `delimited` field, as a view of the message.
};

/// Reads one message's fields in order, on the host or in a kernel. A group comes as its start, its
/// fields and its end, which the caller matches. It is safe on any bytes.
class field_reader {
 public:
  CUDEC_HOST_DEVICE constexpr explicit field_reader(const_byte_span message) noexcept
      : reader_{message} {}

  /// Returns false at the message's end, and from a malformed field on.
  [[nodiscard]] CUDEC_HOST_DEVICE constexpr bool next(wire_field& field) noexcept {
    if (fault_ != cause::none || reader_.empty()) return false;
    field = {};
    fault_ = read_tag(field);
    if (fault_ == cause::none) fault_ = read_value(field);
    return fault_ == cause::none;
  }

  /// What was wrong with the malformed field, or else `cause::none`.
  [[nodiscard]] CUDEC_HOST_DEVICE constexpr cause fault() const noexcept { return fault_; }

  /// The bytes after the last field read.
  [[nodiscard]] CUDEC_HOST_DEVICE constexpr const_byte_span rest() const noexcept {
    return reader_.rest();
  }

 private:
  static constexpr std::uint32_t short_varint_bytes = 5; // of a tag or a length

  CUDEC_HOST_DEVICE constexpr cause read_tag(wire_field& field) noexcept {
    std::uint64_t tag = 0;
    const cause fault = read_leb128(reader_, tag, short_varint_bytes);
    if (fault != cause::none) return fault;
    field.number = static_cast<std::uint32_t>(tag / 8);
    field.type = static_cast<wire_type>(tag % 8);
    const bool valid = tag >= 8 && tag / 8 <= max_field_number && field.type <= wire_type::fixed32;
    return valid ? cause::none : cause::invalid_tag;
  }

  CUDEC_HOST_DEVICE constexpr cause read_value(wire_field& field) noexcept {
    bool fits = true;
    if (field.type == wire_type::varint) return read_leb128(reader_, field.value);
    if (field.type == wire_type::fixed64) fits = reader_.read(field.value);
    if (field.type == wire_type::fixed32) {
      std::uint32_t bits = 0;
      fits = reader_.read(bits);
      field.value = bits;
    }
    if (field.type == wire_type::delimited) {
      const cause fault = read_leb128(reader_, field.value, short_varint_bytes);
      if (fault != cause::none) return fault;
      fits = reader_.take(field.value, field.payload);
    }
    return fits ? cause::none : cause::truncated;
  }

  byte_reader reader_;
  cause fault_ = cause::none;
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::protobuf
