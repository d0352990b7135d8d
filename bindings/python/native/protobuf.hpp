// Protobuf's part of the module.
#pragma once

#include <nanobind/nanobind.h>

namespace native {

void bind_protobuf(nanobind::module_& module);

} // namespace native
