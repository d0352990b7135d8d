// FastLanes' run-length encoding: a dictionary per vector, with an entry per run.
#pragma once

#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/formats/fastlanes/layout.hpp>
#include <cudec/detail/values/engine.hpp>
#include <cudec/integers/fastlanes/buffers.hpp>
#include <cudec/integers/fastlanes/dictionary.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI {
namespace detail::fastlanes {
template <class T, class Index>
struct rle_stage;
} // namespace detail::fastlanes

namespace fastlanes {

/// Vortex's `fastlanes.rle`. Its child holds whole vectors of `Index`: the number of each value's
/// run within its vector.
template <detail::element T, detail::integer Index = std::uint16_t>
struct rle {
  array_ref<T> table = {};      ///< The value of each run.
  index_ref table_offsets = {}; ///< Each vector's first run, counted from that of the first.
  std::size_t count = 0;        ///< Of values.
  std::uint32_t offset = 0;     ///< Of a slice in its first vector: below 1,024.

  [[nodiscard]] CUDEC_HOST_DEVICE constexpr auto engine() const noexcept {
    return detail::engine_over_plain(detail::fastlanes::rle_stage<T, Index>{*this});
  }
};

} // namespace fastlanes

namespace detail::fastlanes {

template <class T, class Index>
struct rle_stage {
  using value_type = T;
  using encoded_type = Index;
  struct buffer {};

  cudec::fastlanes::rle<T, Index> given;

  CUDEC_HOST_DEVICE static constexpr std::size_t max_child_count(std::size_t count) noexcept {
    return max_padded_count(count);
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE array_shape shape(array_shape child) const noexcept {
    array_shape slice{given.count, given.offset};
    const bool valid = given.table.valid() && given.table_offsets.valid();
    slice.fault = valid ? slice_fault(slice, child) : cause::invalid_parameter;
    if (slice.fault == cause::none && given.table_offsets.size() != child.vectors()) {
      slice.fault = cause::side_buffer_size;
    }
    return slice;
  }

  template <class Team, class OpenChild>
  CUDEC_DETAIL_INLINE auto open(Team /*team*/, vector_place place, buffer& /*memory*/, cause& worst,
                                OpenChild open_child) const noexcept {
    const std::size_t last = first_run(place.vector + 1);
    const std::size_t first = first_run(place.vector);
    const bool inside = first <= last && last <= given.table.size();
    if (!inside) note(worst, cause::code_out_of_range);
    const std::size_t runs = inside ? last - first : 0;
    // The indices of a vector with one run are arbitrary.
    const auto indices = [runs, stored = open_child()](auto count, std::uint32_t position) {
      const auto stated = stored(count, position);
      return runs == 1 ? decltype(stated){} : stated;
    };
    return look_up<T>(bytes_in(given.table) + (inside ? first : 0) * sizeof(T), runs, indices,
                      worst);
  }

 private:
  [[nodiscard]] CUDEC_DETAIL_INLINE std::size_t first_run(std::uint32_t vector) const noexcept {
    if (vector == given.table_offsets.size()) return given.table.size();
    return given.table_offsets[vector] - given.table_offsets[0];
  }
};

} // namespace detail::fastlanes
} // namespace cudec::inline CUDEC_DETAIL_ABI
