// Times the batch encoders.
#pragma once

#include <string>
#include <vector>

#include "codecs.cuh"
#include "report.hpp"

namespace bench {

[[nodiscard]] bool has_encoder(const codec& format);

/// Also has cudec, the reference library and any peer decode cudec's streams, and cudec the peer's.
table measure_encoding(const codec& format, const shape& batch, const std::vector<sample>& corpus,
                       const settings& how, bool with_peer);

} // namespace bench
