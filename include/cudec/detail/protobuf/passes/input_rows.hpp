// A call's input, and each row's fault.
#pragma once

#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/atomics.hpp>
#include <cudec/detail/dispatch/any_chunks.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::pb {

using counter = unsigned long long;

struct row_set {
  any_inputs messages;
  const std::uint8_t* validity;
  std::size_t validity_offset;
  counter* verdicts;                    ///< What `refuse` made of a row's fault, or `passed`.
  const cause* header_faults = nullptr; ///< If rows had headers: why a message is invalid.

  static constexpr counter passed = ~counter{0};

  [[nodiscard]] CUDEC_DETAIL_INLINE bool is_null(std::size_t row) const noexcept {
    const std::size_t bit = validity_offset + row;
    return validity != nullptr && (validity[bit / 8] >> bit % 8 & 1) == 0;
  }

  /// Of several faults in a row, the first in its bytes counts, and then the deepest, whichever
  /// thread finds it.
  CUDEC_DETAIL_INLINE void refuse(std::size_t row, cause fault, std::uint32_t position = 0,
                                  std::uint32_t depth = 0) const noexcept {
    lower_to(verdicts[row],
             counter{position} << 16 | (255 - depth) << 8 | static_cast<std::uint32_t>(fault));
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE cause fault_of(std::size_t row) const noexcept {
    return verdicts[row] == passed ? cause::none : static_cast<cause>(verdicts[row] % 256);
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::pb
