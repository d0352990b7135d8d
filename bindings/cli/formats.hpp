// The formats that the tool knows, and how a file's bytes and its name tell which it is in.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "job.hpp"
#include "source.hpp"

namespace tool {

struct format {
  std::string_view name;      ///< The codec's description, or `zip_name`.
  void (*decode)(job& work);  ///< Null for a ZIP.
  bool may_be_joined = false; ///< Whether its usual readers go on after one stream.
  bool may_be_empty = false;  ///< Whether a file may have no bytes, as Parquet's pages do.
  bool bounds_blocks = false; ///< Whether it can always be cut into blocks of a few MiB.
};

inline constexpr std::string_view zip_name = "zip";

/// Any description that the tool has no rules for is decoded whole. `name` must outlive it. Throws
/// `std::invalid_argument` for a bad one.
format format_named(std::string_view name);

[[nodiscard]] bool encodes(const format& kind);

/// What a path's suffix means, if anything.
std::optional<format> format_of_name(std::string_view path);

/// The format whose magic number the input has, or else one with none that its suffix means.
/// Consumes only skippable frames.
format recognise(source& input);

/// The path of the output that is named after an input.
std::string decoded_name(const std::string& path);
std::string entry_name(const std::string& archive, const std::string& entry);
std::string encoded_name(const std::string& path, const format& kind);

} // namespace tool
