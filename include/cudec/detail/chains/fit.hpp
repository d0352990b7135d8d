// How each FastLanes stage chooses its parameters.
#pragma once

#include <cudec/compose/serial.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/arch/bit.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/integers/fastlanes/bitpacked.hpp>
#include <cudec/integers/fastlanes/delta.hpp>
#include <cudec/integers/fastlanes/frame_of_reference.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::fastlanes {

template <class Stage, class Group, class View>
CUDEC_DETAIL_INLINE void choose(Stage& /*has no parameters*/, Group /*group*/, View /*values*/,
                                scan_storage<Group>& /*memory*/) noexcept {}

template <class T, class Group, class View>
CUDEC_DETAIL_INLINE void choose(cudec::fastlanes::delta<T>& stage, Group /*group*/, View values,
                                scan_storage<Group>& /*memory*/) noexcept {
  stage.bases.shrink(stage.base_count(values.size));
  stage.count = values.size;
  stage.offset = 0;
}

template <class T, class Group, class View>
CUDEC_DETAIL_INLINE void choose(cudec::fastlanes::frame_of_reference<T>& stage, Group group,
                                View values, scan_storage<Group>& /*memory*/) noexcept {
  // Flipping these bits turns the least value into the highest.
  constexpr auto flip = low_bits<bits_t<T>>(bit_count<T> - (std::is_signed_v<T> ? 1 : 0));
  bits_t<T> most = 0;
  for (std::size_t i = group.rank(); i < values.size; i += Group::size) {
    most = max(most, static_cast<bits_t<T>>(values[i] ^ flip));
  }
  stage.reference = static_cast<T>(highest<bit_count<T>>(group, most) ^ flip);
}

/// Takes the smallest width that costs least, counting a patch as its value and four bytes.
template <class T, class Group, class View>
CUDEC_DETAIL_INLINE void choose(cudec::fastlanes::bitpacked<T>& stage, Group group, View values,
                                scan_storage<Group>& memory) noexcept {
  std::uint64_t of_length[bit_count<T> + 1] = {};
  for (std::size_t i = group.rank(); i < values.size; i += Group::size) {
    ++of_length[bit::bit_width(word_t<T>{values[i]})];
  }
  patch_list<T>& patches = stage.patches;
  const std::size_t room = min(patches.positions.size(), patches.values.size());
  std::size_t least = SIZE_MAX;
  std::size_t chosen_patches = 0;
  std::size_t wider = 0;
  CUDEC_DETAIL_NO_UNROLL
  for (std::uint32_t width = bit_count<T> + 1; width-- > 0 && wider <= room;) {
    const std::size_t cost = parts_of(width * values.size, 8) + wider * (sizeof(T) + 4);
    if (cost <= least) {
      least = cost;
      chosen_patches = wider;
      stage.width = width;
    }
    wider += scan(group, of_length[width], memory).total;
  }
  stage.count = values.size;
  stage.offset = 0;
  patches.base = patches.skip = 0;
  patches.positions.shrink(chosen_patches);
  patches.values.shrink(chosen_patches);
  patches.chunks.shrink(chosen_patches == 0 ? 0 : parts_of(values.size, vector_size));
}

/// Fits a stage to `values`, and returns a view of what it makes of them.
template <class Stage, class Group, class View>
CUDEC_DETAIL_INLINE auto fit_stage(Stage& stage, Group group, View values,
                                   scan_storage<Group>& memory) noexcept {
  choose(stage, group, values, memory);
  if constexpr (requires { stage_engine(stage).root.stage; }) {
    return encoded_view(stage_engine(stage).root.stage, values);
  } else {
    return values;
  }
}

template <std::size_t Index = 0, class... Stages, class Group, class View>
CUDEC_DETAIL_INLINE auto fit_stage(serial<Stages...>& chain, Group group, View values,
                                   scan_storage<Group>& memory) noexcept {
  const auto next = fit_stage(chain.template stage<Index>(), group, values, memory);
  if constexpr (Index + 1 == sizeof...(Stages)) {
    return next;
  } else {
    return fit_stage<Index + 1>(chain, group, next, memory);
  }
}

/// A chain that fuses whole, encodes, and ends in bit-packing.
template <class Codec>
concept packing_chain =
    encoder<Codec> &&
    requires(leaf_t<typename engine_t<Codec>::tree_type> leaf) { leaf.given.width; };

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::fastlanes
