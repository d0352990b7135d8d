// The codec that runs a tree: by vectors if it is an array, and otherwise by tiles.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/codec.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/decoder.hpp>
#include <cudec/core/encoder.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/base/scheduling.hpp>
#include <cudec/detail/values/plain.hpp>
#include <cudec/detail/values/tiles.hpp>
#include <cudec/detail/values/tree.hpp>
#include <cudec/detail/values/vectors.hpp>
#include <cudec/detail/values/views.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

/// A leaf of tiles that knows how many values it has before it reads them. They are the `bytes` of
/// its `stated_count`.
template <class Leaf>
concept counted_leaf = requires(const Leaf leaf, const_byte_span input) {
  { leaf.stated_count(input) } -> std::same_as<result>;
};

/// The members that do not depend on how a tree is read.
template <class Tree>
struct tree_engine {
  using tree_type = Tree;
  using value_type = typename Tree::value_type;
  static constexpr bool preserves_size = keeps_size<Tree>;
  static constexpr bool works_in_place = is_plain<leaf_t<Tree>>;
  static constexpr bool reads_empty_input = is_array<leaf_t<Tree>> || counted_leaf<leaf_t<Tree>>;

  template <class Group>
  union storage {
    std::conditional_t<is_array<Tree>, vector_storage<Tree, Group>, tile_storage<Tree, Group>> read;
    write_storage<Tree, Group> write;
  };

  Tree root;

  [[nodiscard]] CUDEC_DETAIL_INLINE constexpr Tree tree() const noexcept { return root; }

  [[nodiscard]] CUDEC_HOST_DEVICE static constexpr std::size_t max_encoded_bytes(
      std::size_t bytes) noexcept {
    const std::size_t count = parts_of(bytes, sizeof(value_type));
    return count > max_values ? SIZE_MAX : max_tree_bytes<Tree>(count);
  }

  template <thread_group Group>
    requires is_writable<Tree>
  CUDEC_DETAIL_INLINE result encode(Group group, const_byte_span input, byte_span output,
                                    storage<Group>& memory) const noexcept {
    if (input.size() % sizeof(value_type) != 0) return failure(cause::partial_element);
    return write_values(root, group, view_as<value_type>(input), output, memory.write);
  }
};

/// What a tree over an array decodes to, unless its data has a fault.
template <class Tree>
CUDEC_DETAIL_INLINE result stated_size(const Tree& tree, const_byte_span input,
                                       std::size_t capacity) noexcept {
  const array_shape shape = shape_of(array_in(tree), input);
  if (shape.fault != cause::none) return failure(shape.fault);
  const std::size_t bytes = shape.count * sizeof(typename Tree::value_type);
  return bytes > capacity ? failure(cause::output_full) : success(bytes);
}

/// The same for a tree over a `counted_leaf`.
template <class Tree>
  requires counted_leaf<leaf_t<Tree>>
CUDEC_DETAIL_INLINE result stated_size(const Tree& tree, const_byte_span input,
                                       std::size_t capacity) noexcept {
  const result count = leaf_in(tree).stated_count(input);
  if (count.status != status::ok) return count;
  const std::size_t bytes = count.bytes * sizeof(typename Tree::value_type);
  return bytes > capacity ? failure(cause::output_full) : success(bytes);
}

template <class Tree>
struct tile_engine : tree_engine<Tree> {
  using value_type = typename Tree::value_type;
  /// A count from the parameters may be far above the input's size, so it must not be walked.
  static constexpr bool states_count =
      (is_array<leaf_t<Tree>> && !is_plain<leaf_t<Tree>>) || counted_leaf<leaf_t<Tree>>;
  static constexpr bool declares_size = keeps_size<Tree> || states_count;

  template <class Group>
  using storage = typename tree_engine<Tree>::template storage<Group>;

  template <thread_group Group>
  CUDEC_DETAIL_INLINE result decode(Group group, const_byte_span input, byte_span output,
                                    storage<Group>& memory) const noexcept {
    if constexpr (states_count) {
      const result size = stated_size(this->root, input, output.size());
      if (size.status != status::ok) return size;
    }
    const std::size_t capacity = output.size() / sizeof(value_type);
    const result all = read_packs(
        this->root, group, input, memory.read,
        [&](std::size_t index, const auto& values, std::uint32_t count, std::size_t end) {
          if (end <= capacity)
            store_some(output.data() + index * sizeof(value_type), values, count);
        });
    return all.bytes > output.size() ? failure(cause::output_full) : all;
  }

  template <thread_group Group>
  CUDEC_DETAIL_INLINE result decoded_size(Group group, const_byte_span input,
                                          storage<Group>& memory) const noexcept {
    if constexpr (states_count) {
      return stated_size(this->root, input, SIZE_MAX);
    } else if constexpr (declares_size) {
      return success(input.size());
    } else {
      return read_packs(this->root, group, input, memory.read, [](const auto&... /*unused*/) {});
    }
  }
};

/// Its pieces, which a batch can spread over the GPU, are the vectors.
template <class Tree>
struct vector_engine : tree_engine<Tree> {
  using value_type = typename Tree::value_type;
  static constexpr bool declares_size = true;

  template <class Team>
  using piece_storage = array_buffers<Tree>;

  template <class Group>
  using storage = typename tree_engine<Tree>::template storage<Group>;

  /// What `decode` gives, unless a piece has a fault.
  [[nodiscard]] CUDEC_DETAIL_INLINE result expected(const_byte_span input,
                                                    std::size_t capacity) const noexcept {
    return stated_size(this->root, input, capacity);
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t piece_count(
      const_byte_span input) const noexcept {
    return shape_of(this->root, input).vectors();
  }

  /// For a chunk that is `expected` to succeed. Returns the worst that the calling thread found.
  template <class Team>
  CUDEC_DETAIL_INLINE cause run_pieces(Team team, const_byte_span input, byte_span output,
                                       std::uint32_t first, std::uint32_t last,
                                       piece_storage<Team>& memory) const noexcept {
    return read_run(this->root, team, input, {first, last}, memory,
                    [&](const auto&... vector) { storing_in(output)(team, vector...); });
  }

  template <thread_group Group>
  CUDEC_DETAIL_INLINE result decode(Group group, const_byte_span input, byte_span output,
                                    storage<Group>& memory) const noexcept {
    const result size = expected(input, output.size());
    if (size.status != status::ok) return size;
    const cause fault = read_vectors(this->root, group, input, 0, piece_count(input), memory.read,
                                     storing_in(output));
    return fault == cause::none ? size : failure(fault);
  }

  template <thread_group Group>
  CUDEC_DETAIL_INLINE result decoded_size(Group /*group*/, const_byte_span input,
                                          storage<Group>& /*memory*/) const noexcept {
    return expected(input, SIZE_MAX);
  }

 private:
  CUDEC_DETAIL_INLINE static auto storing_in(byte_span output) noexcept {
    return [=](auto team, const auto& getter, position_range range, std::size_t index) {
      store_vector<value_type>(team, getter, range, output.data() + index * sizeof(value_type));
    };
  }
};

template <class Tree>
struct scheduler_of<vector_engine<Tree>, operation::decode>
    : scheduled_by<tiled<vector_engine<Tree>>> {};

/// A warp alone would wait for each of its tiles.
template <class Tree>
  requires counted_leaf<leaf_t<Tree>>
struct scheduler_of<tile_engine<Tree>, operation::decode>
    : scheduled_by<single_group<bottleneck::lookups>> {};

/// Whether an engine's `tree()`, if it has one, may fuse with others.
template <class Engine>
inline constexpr bool may_fuse = false;
template <class Tree>
inline constexpr bool may_fuse<tile_engine<Tree>> = true;
template <class Tree>
inline constexpr bool may_fuse<vector_engine<Tree>> = true;

template <class Tree>
CUDEC_DETAIL_INLINE constexpr auto engine_for(const Tree& tree) noexcept {
  return std::conditional_t<is_array<Tree>, vector_engine<Tree>, tile_engine<Tree>>{{tree}};
}

/// The engine of a stage on its own.
template <class Stage>
CUDEC_DETAIL_INLINE constexpr auto engine_over_plain(const Stage& stage) noexcept {
  return engine_for(over<Stage, plain<typename Stage::encoded_type>>{stage, {}});
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
