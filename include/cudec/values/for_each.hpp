// Decodes integers straight into a callable, with no output buffer.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/codec.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/values/engine.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI {

/// An integer codec, or a chain that fuses whole.
template <class Codec>
concept value_codec = requires { typename detail::engine_t<Codec>::tree_type; };

/// A `value_codec` that decodes any part of its input alone, as FastLanes' chains do.
template <class Codec>
concept array_codec =
    value_codec<Codec> && detail::is_array<typename detail::engine_t<Codec>::tree_type>;

/// The type of the values that a codec decodes to.
template <value_codec Codec>
using value_t = typename detail::engine_t<Codec>::value_type;

/// One of `count` nearly equal shares of an array. Together they hold each value once.
struct share {
  std::uint32_t index = 0;
  std::uint32_t count = 1;
};

namespace detail {

/// Where share `index` of `count` begins among `total` things.
CUDEC_DETAIL_INLINE std::uint32_t share_begin(std::uint32_t total, std::uint32_t index,
                                              std::uint32_t count) noexcept {
  return total / count * index + min(total % count, index);
}

CUDEC_DETAIL_CALLS_USER_CODE
template <class T, class Pack, class Visit>
CUDEC_DETAIL_INLINE void visit_values(std::size_t index, const Pack& values, std::uint32_t count,
                                      Visit& visit) noexcept {
  CUDEC_DETAIL_UNROLL
  for (std::uint32_t k = 0; k < Pack::size; ++k) {
    if (k < count) visit(index + k, bit_cast<T>(values[k]));
  }
}

} // namespace detail

/// As the `for_each` below, for one share of an array, so that many groups can split it. The size
/// in the result is the whole array's, and a fault in its data is reported by the share it lies in.
template <thread_group Group, array_codec Codec, detail::plain_data In, std::size_t Extent,
          class Visit>
[[nodiscard]] CUDEC_DETAIL_INLINE result for_each(const Codec& codec, Group group,
                                                  cuda::std::span<In, Extent> input, share part,
                                                  storage_t<Codec, Group>& storage,
                                                  Visit&& visit) noexcept {
  using namespace detail;
  using value = value_t<Codec>;
  const auto engine = engine_of(codec);
  const const_byte_span bytes = bytes_of(input);
  group.sync();
  if (part.index >= part.count) return failure(cause::invalid_parameter);
  const result size = engine.expected(bytes, SIZE_MAX);
  if (size.status != status::ok) return size;

  const auto use = [&](auto team, const auto& getter, position_range range, std::size_t index) {
    if (range.whole()) {
      visit_packs<value>(team, getter, [&](std::uint32_t position, const auto& values) {
        visit_values<value>(index + position, values, per_vector<value>, visit);
      });
    } else {
      CUDEC_DETAIL_NO_UNROLL
      for (std::uint32_t i = team.rank(); i < range.end - range.begin; i += team.size) {
        visit_values<value>(index + i, getter(count_of<1>{}, range.begin + i), 1, visit);
      }
    }
  };
  const std::uint32_t vectors = engine.piece_count(bytes);
  const cause fault =
      read_vectors(engine.root, group, bytes, share_begin(vectors, part.index, part.count),
                   share_begin(vectors, part.index + 1, part.count), storage.read, use);
  return fault == cause::none ? size : failure(fault);
}

/// Calls `visit(index, value)` once for each decoded value, on some thread of the group and in no
/// stated order. It must not use the group's barrier. Otherwise this is called like `decode`.
///
/// On failure, `visit` may have been given any values.
template <thread_group Group, value_codec Codec, detail::plain_data In, std::size_t Extent,
          class Visit>
[[nodiscard]] CUDEC_DETAIL_INLINE result for_each(const Codec& codec, Group group,
                                                  cuda::std::span<In, Extent> input,
                                                  storage_t<Codec, Group>& storage,
                                                  Visit&& visit) noexcept {
  if constexpr (array_codec<Codec>) {
    return cudec::for_each(codec, group, input, share{}, storage, visit);
  } else {
    result outcome = success(0);
    group.sync();
    if (detail::reads_empty_input<Codec> || !input.empty()) {
      outcome = detail::read_packs(
          detail::engine_of(codec).root, group, detail::bytes_of(input), storage.read,
          [&](std::size_t index, const auto& values, std::uint32_t count, std::size_t /*end*/) {
            detail::visit_values<value_t<Codec>>(index, values, count, visit);
          });
    }
    group.sync();
    return outcome;
  }
}

} // namespace cudec::inline CUDEC_DETAIL_ABI
