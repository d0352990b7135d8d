// Reads a description such as `delta:u32,shuffle:4,zstd`.
#pragma once

#include <string>
#include <string_view>

#include "stage.hpp"

namespace cudec::inline CUDEC_DETAIL_ABI::detail::c_api {

/// Throws a `refusal` that names the word at fault.
shared_stage parse_description(std::string_view description);

/// Null for an unknown format.
const stage* stage_of(cudec_format format);

/// Every name with its arguments, separated by commas.
const std::string& stage_choices();

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::c_api
