// Encodes a tree. Each stage wraps a view of its values in a view of their encoded form, and the
// leaf pulls from the last in whatever order suits it. So nothing is stored between stages.
//
// A stage is an `invertible_map`, or has `encoded(view)` and perhaps `write_side_buffers(group,
// view)`, which returns a cause. A leaf has `storage<Group>` and `write(group, view, output,
// storage)`.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/values/pack.hpp>
#include <cudec/detail/values/tree.hpp>
#include <cudec/values/map.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

/// `size` unsigned values, which any thread can compute in any order.
template <class At>
struct value_view {
  std::size_t size;
  At at;

  CUDEC_DETAIL_INLINE auto operator[](std::size_t index) const noexcept { return at(index); }
};

template <class At>
CUDEC_DETAIL_INLINE value_view<At> make_view(std::size_t size, At at) noexcept {
  return {size, at};
}

/// The whole elements of `bytes`.
template <class T>
CUDEC_DETAIL_INLINE auto view_as(const_byte_span bytes) noexcept {
  return make_view(bytes.size() / sizeof(T), [array = bytes.data()](std::size_t index) {
    return load_value<bits_t<T>>(array, index);
  });
}

template <class Part>
concept has_encoder = invertible_map<Part> || requires { requires Part::encodes; };

template <class Tree>
inline constexpr bool is_writable = has_encoder<Tree>;

template <class Stage, class Child>
inline constexpr bool is_writable<over<Stage, Child>> = has_encoder<Stage> && is_writable<Child>;

CUDEC_DETAIL_CALLS_USER_CODE
template <class Stage, class View>
CUDEC_DETAIL_INLINE auto encoded_view(const Stage& stage, View values) noexcept {
  if constexpr (value_map<Stage>) {
    return make_view(values.size, [=](std::size_t index) {
      return bit_cast<bits_t<typename Stage::encoded_type>>(
          stage.encode_value(bit_cast<typename Stage::value_type>(values[index])));
    });
  } else {
    return stage.encoded(values);
  }
}

template <class Tree, class Group>
using write_storage = typename leaf_t<Tree>::template storage<Group>;

template <class Tree, class Group, class View>
CUDEC_DETAIL_INLINE result write_values(const Tree& tree, Group group, View values,
                                        byte_span output,
                                        write_storage<Tree, Group>& memory) noexcept {
  if constexpr (has_stage<Tree>) {
    if constexpr (requires { tree.stage.write_side_buffers(group, values); }) {
      const cause fault = tree.stage.write_side_buffers(group, values);
      if (fault != cause::none) return failure(fault);
    }
    return write_values(tree.child, group, encoded_view(tree.stage, values), output, memory);
  } else {
    return tree.write(group, values, output, memory);
  }
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
