// Decodes a tree whose values come in order, a tile at a time.
//
// A tile is a pack per thread, in the order of their ranks, of which the first `count` values are
// real. All threads of the group hand each tile to a sink, as `sink(values, count)`. A stage wraps
// the sink of its parent, so a value passes through all stages in registers.
//
// A leaf has `storage<Group>` and `read(group, input, storage, sink)`, which returns a cause. It
// knows no capacity, so what is valid cannot depend on one. A stage is a `value_map`, or has a
// `state` and `decode_tile(group, values, count, state, scan_storage)`. An array can stand for a
// leaf.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/values/pack.hpp>
#include <cudec/detail/values/tree.hpp>
#include <cudec/detail/values/vectors.hpp>
#include <cudec/values/map.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

template <class Stage>
concept tile_stage = value_map<Stage> || requires { typename Stage::state; };

template <class Leaf>
concept tile_leaf = requires { requires Leaf::reads_tiles; };

template <class Tree>
inline constexpr bool is_tiled = tile_leaf<Tree> || is_array<Tree>;

template <class Stage, class Child>
inline constexpr bool is_tiled<over<Stage, Child>> =
    (tile_stage<Stage> && is_tiled<Child>) || is_array<over<Stage, Child>>;

template <class Tree>
concept has_tile_stage = tile_stage<typename Tree::stage_type>;

template <class Tree, class Group>
struct tile_storage {
  array_buffers<Tree> buffers;
};

template <tile_leaf Leaf, class Group>
struct tile_storage<Leaf, Group> {
  typename Leaf::template storage<Group> own;
};

template <has_tile_stage Tree, class Group>
struct tile_storage<Tree, Group> {
  tile_storage<typename Tree::child_type, Group> child;
  scan_storage<Group> sums;
};

/// How many of the calling thread's values are real, or more than it has.
template <class Pack, class Group>
CUDEC_DETAIL_INLINE std::uint32_t own_count(Group group, std::uint32_t count) noexcept {
  return count - min(count, group.rank() * Pack::size);
}

/// Cuts `count` values into tiles, whose packs come from `load(index, own_count)`.
template <class Pack, class Group, class Load, class Sink>
CUDEC_DETAIL_INLINE void emit_tiles(Group group, std::size_t count, Load load,
                                    Sink& sink) noexcept {
  constexpr std::uint32_t tile = Group::size * Pack::size;
  CUDEC_DETAIL_NO_UNROLL
  for (std::size_t first = 0; first < count; first += tile) {
    const auto real = static_cast<std::uint32_t>(min<std::size_t>(count - first, tile));
    const std::uint32_t own = own_count<Pack>(group, real);
    sink(own == 0 ? Pack{} : load(first + group.rank() * Pack::size, own), real);
  }
}

/// The whole group is one team here, so that its tiles stay in order.
template <class Tree, class Group, class Sink>
CUDEC_DETAIL_INLINE cause read_array_tiles(const Tree& tree, Group group, const_byte_span input,
                                           array_buffers<Tree>& buffers, Sink& sink) noexcept {
  using values = pack<bits_t<typename Tree::value_type>, 4>;
  const array_shape shape = shape_of(tree, input);
  if (shape.fault != cause::none) return shape.fault;
  const auto emit = [&](const auto& getter, position_range range, std::size_t /*index*/) {
    const auto load = [&](std::size_t first, std::uint32_t count) {
      const auto position = static_cast<std::uint32_t>(range.begin + first);
      return values::generate(
          [&](std::uint32_t k) { return k < count ? getter(count_of<1>{}, position + k)[0] : 0; });
    };
    emit_tiles<values>(group, range.end - range.begin, load, sink);
  };
  return worst_of(group, read_run(tree, group, input, {0, shape.vectors()}, buffers, emit));
}

template <class Tree, class Group, class Sink>
CUDEC_DETAIL_INLINE cause read_tiles(const Tree& tree, Group group, const_byte_span input,
                                     tile_storage<Tree, Group>& memory, Sink sink) noexcept {
  if constexpr (tile_leaf<Tree>) {
    return tree.read(group, input, memory.own, sink);
  } else if constexpr (!has_tile_stage<Tree>) {
    return read_array_tiles(tree, group, input, memory.buffers, sink);
  } else if constexpr (value_map<typename Tree::stage_type>) {
    return read_tiles(tree.child, group, input, memory.child,
                      [&](const auto& values, std::uint32_t count) {
                        sink(decode_each(tree.stage, values), count);
                      });
  } else {
    typename Tree::stage_type::state state{};
    return read_tiles(
        tree.child, group, input, memory.child, [&](const auto& values, std::uint32_t count) {
          sink(tree.stage.decode_tile(group, values, count, state, memory.sums), count);
        });
  }
}

/// Reads a tree, and calls `use(index, values, own_count, end)` on each thread that has real
/// values. `end` is the index at which their tile ends. The result is the size of all values.
template <class Tree, class Group, class Use>
CUDEC_DETAIL_INLINE result read_packs(const Tree& tree, Group group, const_byte_span input,
                                      tile_storage<Tree, Group>& memory, Use use) noexcept {
  std::size_t done = 0;
  const cause fault = read_tiles(
      tree, group, input, memory, [&]<class Pack>(const Pack& values, std::uint32_t count) {
        const std::uint32_t own = own_count<Pack>(group, count);
        if (own != 0) use(done + group.rank() * Pack::size, values, own, done + count);
        done += count;
      });
  return fault == cause::none ? success(done * sizeof(typename Tree::value_type)) : failure(fault);
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
