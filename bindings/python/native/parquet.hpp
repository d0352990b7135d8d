// The C library's Parquet reader.
#pragma once

#include <nanobind/nanobind.h>

namespace native {

void bind_parquet(nanobind::module_& module);

} // namespace native
