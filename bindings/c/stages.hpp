// The stages that descriptions are made of.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string_view>

#include "stage.hpp"

namespace cudec::inline CUDEC_DETAIL_ABI::detail::c_api {

/// One stage of a description.
struct link {
  shared_stage alone;
  std::size_t index = 0; ///< Of its entry.
  std::function<shared_stage(const link& own, const shared_stage& rest)> before;
  /// For a stage that does better at the very end of a chain than `before` would make it.
  shared_stage (*after)(const link& earlier, const shared_stage& own) = nullptr;
};

/// The numbers that follow a name.
struct arguments {
  std::size_t width = 0;
  std::size_t block_elements = 0;
};

struct entry {
  std::string_view name;
  std::string_view takes;   ///< Its arguments, as a user is shown them.
  std::size_t integer_bits; ///< Or 0.
  link (*make)(std::size_t index, arguments given);
};

/// In the order of `stage_names`.
std::span<const entry> all_entries() noexcept;

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::c_api
