// ALP: decimals as integers and a pair of powers of ten.
#pragma once

#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/rounding.hpp>
#include <cudec/detail/values/engine.hpp>
#include <cudec/integers/fastlanes/patches.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI {
namespace detail::fastlanes {

template <class Float>
struct alp_stage;

template <class Float>
concept binary_float = std::same_as<Float, float> || std::same_as<Float, double>;

} // namespace detail::fastlanes

namespace fastlanes {

/// Vortex's `vortex.alp`. Each signed integer n of its child, as wide as `Float`, gives
/// `n * 10^f * 10^-e`, rounded at each step.
template <detail::fastlanes::binary_float Float>
struct alp {
  std::uint32_t e = 0; ///< At most 10 for `float` and 23 for `double`, as is `f`.
  std::uint32_t f = 0;
  patch_list<Float> patches = {}; ///< They replace the products.

  [[nodiscard]] CUDEC_HOST_DEVICE constexpr auto engine() const noexcept {
    return detail::engine_over_plain(detail::fastlanes::alp_stage<Float>{*this});
  }
};

} // namespace fastlanes

namespace detail::fastlanes {

template <class Float>
struct alp_stage {
  using value_type = Float;
  using encoded_type = std::make_signed_t<bits_t<Float>>;
  using buffer = vector_buffer<Float>;
  static constexpr std::uint32_t max_exponent = sizeof(Float) == 4 ? 10 : 23;

  cudec::fastlanes::alp<Float> given;

  [[nodiscard]] CUDEC_DETAIL_INLINE array_shape shape(array_shape child) const noexcept {
    const bool known = given.e <= max_exponent && given.f <= max_exponent;
    return {child.count, child.offset,
            known ? patch_fault(given.patches, child) : cause::invalid_exponent};
  }

  template <class Team, class OpenChild>
  CUDEC_DETAIL_INLINE auto open(Team team, vector_place place, buffer& memory, cause& worst,
                                OpenChild open_child) const noexcept {
    const vector_patches<Float> patches{team, given.patches, place.child, place.vector, worst};
    const auto products = [scale = scaling{power(given.f, false), power(given.e, true)},
                           integers = open_child()](auto count, std::uint32_t position) {
      return decode_each(scale, integers(count, position));
    };
    if (!patches.empty()) {
      const position_range range = place.child.range(place.vector);
      const patch<Float> first = patches.fetch(team, 0);
      store_vector<Float>(team, products, range, memory.bytes + range.begin * sizeof(Float));
      patches.apply(team, first, worst, [&](std::uint32_t position, bits_t<Float> value) {
        pack<bits_t<Float>, 1>{{value}}.store(memory.bytes + position * sizeof(Float));
      });
    }
    return [=, direct = patches.empty(), patched = memory.getter()](auto count,
                                                                    std::uint32_t position) {
      return direct ? products(count, position) : patched(count, position);
    };
  }

 private:
  struct scaling {
    using value_type = Float;
    using encoded_type = alp_stage::encoded_type;

    Float up;
    Float down;

    [[nodiscard]] CUDEC_DETAIL_INLINE Float decode_value(encoded_type n) const noexcept {
      return rounded_product(rounded_product(static_cast<Float>(n), up), down);
    }
  };

  /// The `Float` nearest to 10^`exponent`, or to its reciprocal. For `float`, rounding twice gives
  /// the same.
  CUDEC_DETAIL_INLINE static Float power(std::uint32_t exponent, bool reciprocal) noexcept {
    static constexpr double table[2][24] = {
        {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
         1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22, 1e23},
        {1e-0,  1e-1,  1e-2,  1e-3,  1e-4,  1e-5,  1e-6,  1e-7,  1e-8,  1e-9,  1e-10, 1e-11,
         1e-12, 1e-13, 1e-14, 1e-15, 1e-16, 1e-17, 1e-18, 1e-19, 1e-20, 1e-21, 1e-22, 1e-23}};
    return static_cast<Float>(table[reciprocal ? 1 : 0][exponent]);
  }
};

} // namespace detail::fastlanes
} // namespace cudec::inline CUDEC_DETAIL_ABI
