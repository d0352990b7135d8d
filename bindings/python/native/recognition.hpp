// Tells each chunk's format, wherever it lies.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "call.hpp"
#include "memory.hpp"

namespace native {

/// The descriptions that the chunks' magic numbers show, and each chunk's choice of them. A chunk
/// of no known format gets one that will refuse it. `name` is that of their file.
std::pair<std::vector<std::string>, std::vector<std::uint32_t>> recognize(call& work,
                                                                          const batch& inputs,
                                                                          const std::string& name);

} // namespace native
