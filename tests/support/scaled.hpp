// A `value_map` as a user would write it.
#pragma once

#include <cstdint>
#include <cudec/cudec.hpp>

namespace test {

/// Whole numbers of a step.
struct scaled {
  using value_type = double;
  using encoded_type = std::uint32_t;

  double step = 1;

  [[nodiscard]] CUDEC_HOST_DEVICE double decode_value(std::uint32_t steps) const {
    return steps * step;
  }

  [[nodiscard]] CUDEC_HOST_DEVICE std::uint32_t encode_value(double value) const {
    return static_cast<std::uint32_t>(value / step);
  }
};

} // namespace test
