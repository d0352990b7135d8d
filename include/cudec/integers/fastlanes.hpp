// The encodings of FastLanes, as Vortex stores them. Each is a stage of `serial`.
#pragma once

#include <cudec/integers/fastlanes/alp.hpp>
#include <cudec/integers/fastlanes/bitpacked.hpp>
#include <cudec/integers/fastlanes/delta.hpp>
#include <cudec/integers/fastlanes/dictionary.hpp>
#include <cudec/integers/fastlanes/frame_of_reference.hpp>
#include <cudec/integers/fastlanes/rle.hpp>
#include <cudec/integers/zigzag.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::fastlanes {

using cudec::zigzag; // Vortex's `vortex.zigzag` is the same

} // namespace cudec::inline CUDEC_DETAIL_ABI::fastlanes
