// Times one long stream on the whole GPU.
#pragma once

#include <vector>

#include "codecs.cuh"
#include "report.hpp"
#include "samples.hpp"

namespace bench {

void report_streams(std::vector<sample> corpus, const settings& how, reporter& report);

} // namespace bench
