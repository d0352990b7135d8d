// Chooses a FastLanes chain's parameters for the values that it is to encode.
#pragma once

#include <cudec/core/config.hpp>
#include <cudec/detail/chains/fit.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::fastlanes {

/// Returns `codec` with the parameters that Vortex would choose for `input`: counts, the least
/// value as a reference, and the width that takes the fewest bytes. It is called like `encode`, and
/// writes no side buffer.
///
/// The side buffers of `codec` say how much room there is, and are cut to what is needed. With no
/// room for patches, the width is that of the largest value. The result both encodes `input` and
/// decodes it again.
template <thread_group Group, detail::fastlanes::packing_chain Codec, detail::plain_data In,
          std::size_t Extent>
[[nodiscard]] CUDEC_DETAIL_INLINE Codec fit(Codec codec, Group group,
                                            cuda::std::span<In, Extent> input,
                                            encode_storage_t<Codec, Group>& storage) noexcept {
  using value = typename detail::engine_t<Codec>::value_type;
  group.sync();
  detail::fastlanes::fit_stage(codec, group, detail::view_as<value>(detail::bytes_of(input)),
                               storage.write);
  group.sync();
  return codec;
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::fastlanes
