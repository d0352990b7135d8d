// The formats that the tool knows, and how a file's bytes and its name tell which it is in.
#pragma once

#include <cudec.h>

#include <span>
#include <string>
#include <string_view>

#include "job.hpp"
#include "source.hpp"

namespace tool {

struct format {
  std::string_view name;
  cudec_format id;
  void (*decode)(job& work);
  bool has_magic = false;
  bool may_be_empty = false;  ///< Whether a file may have no bytes, as Parquet's pages do.
  bool bounds_blocks = false; ///< Whether it can always be cut into blocks of a few MiB.
};

std::span<const format> all_formats();

/// The name must be one of `all_formats`.
const format& format_named(std::string_view name);

/// What a path's suffix means, or null.
const format* format_of_name(std::string_view path);

/// The format whose magic number the input has, or else one with none that its suffix means.
/// Consumes only skippable frames.
const format& recognise(source& input);

/// The path of the output that is named after an input.
std::string decoded_name(const std::string& path);
std::string encoded_name(const std::string& path, const format& kind);

} // namespace tool
