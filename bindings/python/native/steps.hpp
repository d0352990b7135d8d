// One stream of any length, a step at a time.
#pragma once

#include <nanobind/nanobind.h>

namespace native {

void bind_steps(nanobind::module_& module);

} // namespace native
