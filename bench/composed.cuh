// Times composed batches beside their parts run alone.
#pragma once

#include <vector>

#include "codecs.cuh"
#include "report.hpp"

namespace bench {

/// Chains and `one_of` on each of `shapes`, and then one large chunk among many small ones.
void report_composed(const std::vector<sample>& corpus, const std::vector<shape>& shapes,
                     const settings& how, reporter& report);

} // namespace bench
