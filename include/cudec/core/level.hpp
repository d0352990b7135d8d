// How hard the LZ encoders look for matches.
#pragma once

#include <cudec/core/config.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI {

/// A codec's `level` is from 1, the fastest, up to this. 0 stands for 1.
inline constexpr int max_level = 9;

/// The level that looks for no matches. Only a format that codes entropy has it.
inline constexpr int entropy_only = -2;

} // namespace cudec::inline CUDEC_DETAIL_ABI
