// The choices that a schema and a call offer, and what a call reports.
#pragma once

#include <cudec/core/result.hpp>
#include <string>
#include <vector>

namespace cudec::inline CUDEC_DETAIL_ABI::protobuf {

struct schema_options {
  /// The fields to keep, as paths such as `user.address.city`, or none to keep all. A path goes
  /// through lists, and through maps to their values' fields.
  std::vector<std::string> fields = {};
  /// How often one message type may occur on a path. Fields that would pass that are left out,
  /// unless `fields` names them. With 0, a recursive schema is refused.
  std::uint32_t max_recursion = 0;
  /// Enums become strings. An open enum's undeclared number is written in decimal.
  bool enums_as_names = false;
  /// Absent numbers, enums and strings take their defaults and are not null, except in oneofs.
  bool fill_defaults = false;
  /// Strings that protobuf leaves unchecked must be UTF-8 too. Otherwise they become `binary`.
  bool check_all_strings = false;
  /// Strings, bytes and lists get 64-bit offsets. Arrow has no such type for maps.
  bool large_offsets = false;
  /// `binary` becomes a list of `uint8`, and `map` a list of structs, which cuDF can import.
  bool bytes_and_maps_as_lists = false;
};

enum class on_bad_row : std::uint8_t { fail, set_null };

/// The arrays are where the call runs: on the GPU for a stream, on the CPU for `on_host`.
struct decode_options {
  on_bad_row bad_rows = on_bad_row::fail;
  /// An Arrow bitmap in which a clear bit is a null row, whose bytes are not read. May be null.
  const std::uint8_t* validity = nullptr;
  /// The bit of `validity` that belongs to the first row.
  std::size_t validity_offset = 0;
  /// Takes each row's status and cause, with `bytes` 0. May be null.
  result* results = nullptr;
  /// The most that the call may hold of its allocator's memory, the array included. One that needs
  /// more is `out_of_memory`, with the cause `over_budget`, before it asks for that.
  std::size_t memory_budget = SIZE_MAX;
  /// Whether each row begins as Confluent's serialisers write it: a zero, a schema's ID, and the
  /// message indexes, which must be those of the root type.
  bool confluent_header = false;
  /// With such headers, takes each row's ID, or -1 if the row is null or has none. May be null.
  std::int32_t* schema_ids = nullptr;
};

struct outcome {
  /// Unless this is `ok`, there is no array.
  cudec::status status = status::ok;
  /// The first bad row's, `size_limit` if a column's offsets would pass 2^31 - 1, or `over_budget`.
  cudec::cause cause = cause::none;
  std::size_t bad_rows = 0;
  std::size_t first_bad_row = 0; ///< If there is any.
  std::string column = {};       ///< The path of the column that is too large, if one is.
  std::size_t needed_bytes = 0;  ///< With `over_budget`: the budget that would take it further.
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::protobuf
