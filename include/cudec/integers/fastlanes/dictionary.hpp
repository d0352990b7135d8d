// Values as indices into a table.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/values/engine.hpp>
#include <cudec/integers/fastlanes/buffers.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI {
namespace detail::fastlanes {

/// A getter for the entries that `codes` name, in a table of `size`. A code outside it gives 0.
template <class T, class Getter>
CUDEC_DETAIL_INLINE auto look_up(const std::uint8_t* table, std::size_t size, Getter codes,
                                 cause& worst) noexcept {
  return [=, &worst]<class Count>(Count count, std::uint32_t position) {
    using bits = bits_t<T>;
    const auto wanted = codes(count, position);
    bool outside = false;
    const auto with = [&](auto entry_at) {
      return pack<bits, Count::value>::generate([&](std::uint32_t k) {
        outside |= wanted[k] >= size;
        return wanted[k] < size ? entry_at(wanted[k]) : bits{0};
      });
    };
    const auto values = misalignment(table, sizeof(T)) == 0
                            ? with([&](std::size_t i) { return load_aligned<bits>(table, i); })
                            : with([&](std::size_t i) { return load_value<bits>(table, i); });
    if (outside) note(worst, cause::code_out_of_range);
    return values;
  };
}

template <class T, class Code>
struct dictionary_stage {
  using value_type = T;
  using encoded_type = Code;
  struct buffer {};

  array_ref<T> table;

  [[nodiscard]] CUDEC_DETAIL_INLINE array_shape shape(array_shape child) const noexcept {
    return {child.count, child.offset, table.valid() ? cause::none : cause::invalid_parameter};
  }

  template <class Team, class OpenChild>
  CUDEC_DETAIL_INLINE auto open(Team /*team*/, vector_place /*place*/, buffer& /*memory*/,
                                cause& worst, OpenChild open_child) const noexcept {
    return look_up<T>(bytes_in(table), table.size(), open_child(), worst);
  }
};

} // namespace detail::fastlanes

namespace fastlanes {

/// Vortex's `vortex.dict`: each value is the entry of `table` that its child's `Code` names.
template <detail::element T, detail::integer Code>
struct dictionary {
  array_ref<T> table = {};

  [[nodiscard]] CUDEC_HOST_DEVICE constexpr auto engine() const noexcept {
    return detail::engine_over_plain(detail::fastlanes::dictionary_stage<T, Code>{table});
  }
};

} // namespace fastlanes
} // namespace cudec::inline CUDEC_DETAIL_ABI
