// The formats that the tool knows.
#pragma once

#include <cudec.h>

#include <span>
#include <string_view>

#include "files.hpp"
#include "job.hpp"

namespace tool {

struct format {
  std::string_view name;
  cudec_format id;
  void (*decode)(job& work);
};

std::span<const format> all_formats();

/// The format whose magic number the input has. Consumes only skippable frames.
const format& recognise(source& input);

} // namespace tool
