// Each framing against its inner format on the same streams, and described chains against `serial`.
#pragma once

#include <vector>

#include "codecs.cuh"
#include "report.hpp"

namespace bench {

void report_framings(const std::vector<sample>& corpus, const std::vector<shape>& shapes,
                     const settings& how, reporter& report);

} // namespace bench
