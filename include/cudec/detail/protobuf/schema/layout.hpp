// A compiled schema: its rules, and its tree of columns.
#pragma once

#include <cudec/detail/protobuf/wire/rules.hpp>
#include <string>
#include <vector>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::pb {

inline constexpr std::size_t max_columns = 65'536;

enum class column_kind : std::uint8_t {
  ghost, ///< Not in the output, but required or in a oneof, so its presence matters.
  structure,
  boolean,
  fixed_32,
  fixed_64,
  bytes,
  enum_name,
  list,
  map,
};

CUDEC_DETAIL_INLINE bool is_list(column_kind kind) noexcept { return kind >= column_kind::list; }
CUDEC_DETAIL_INLINE bool has_offsets(column_kind kind) noexcept {
  return kind >= column_kind::bytes;
}

/// Bytes of the schema's text, or of a message.
struct alignas(8) extent {
  std::uint32_t at;
  std::uint32_t size;
};

/// One Arrow array. Columns are numbered depth first, so a list's elements are the next.
struct column {
  std::string name;
  const char* format; ///< Arrow's.
  column_kind kind;
  std::uint32_t parent;
  std::uint32_t end = 0; ///< Past its last descendant.
  std::uint32_t rule = 0;
  bool nullable = true;
  bool required = false;
  bool follows_parent = false; ///< Valid wherever its parent is, even if it was not sent.
  std::uint32_t oneof = none;  ///< The first column of its oneof.
  std::uint64_t default_bits = 0;
  extent default_text = {};
  std::uint32_t longest_name = 0; ///< Of an `enum_name`.
  bool is_byte_list = false; ///< Of `bytes`: it is exported as a list, with a child of its own.
};

struct layout {
  std::vector<rule> rules;
  std::vector<std::uint32_t> numbers;
  std::string text;
  std::vector<column> columns;
  std::vector<std::uint32_t> root_indexes;
  bool large_offsets;
  bool nests;         ///< Whether any field is a message.
  std::uint64_t seed; ///< Of the hash of map keys, so that input cannot be made to collide.

  /// As `a.b.c`, in which lists and maps add no name of their own.
  [[nodiscard]] std::string path_of(std::uint32_t index) const {
    std::string path;
    for (; index != 0; index = columns[index].parent) {
      if (is_list(columns[columns[index].parent].kind)) continue;
      path.insert(0, columns[index].name + (path.empty() ? "" : "."));
    }
    return path;
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::pb
