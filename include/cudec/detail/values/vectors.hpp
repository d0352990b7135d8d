// Decodes a tree whose values come in independent vectors of 1,024: an array.
//
// A team of threads opens one vector at a time. Opening gives a getter, which any of them can call
// as `getter(count_of<K>{}, i)` for the pack of K values at position i, a multiple of K. K is 16
// at most. Getters nest, so a value passes through all stages in registers. A part that must
// reorder or patch values does so as it opens, in its `buffer` of shared memory.
//
// A leaf has `buffer`, `shape(input)` and `open(team, input, vector, buffer, worst, access)`. A
// stage is a `value_map`, or has `buffer`, `shape(child_shape)` and `open(team, place, buffer,
// worst, open_child)`. It may give `open_child` an access, or else its own is passed on.
//
// `shape` checks all that takes constant time. Whatever else a thread finds wrong, it notes in
// `worst` and goes on safely. The cause with the highest number wins, so a result does not depend
// on how vectors are shared out. Bad patches outrank bad codes, which they may have led to.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/values/pack.hpp>
#include <cudec/detail/values/tree.hpp>
#include <cudec/values/map.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

inline constexpr std::uint32_t vector_size = 1024;

/// No array has more values, so vectors are numbered in 32 bits.
inline constexpr std::size_t max_array_values = std::size_t{1} << 40;

/// Positions in a vector.
struct position_range {
  std::uint32_t begin;
  std::uint32_t end;

  [[nodiscard]] CUDEC_DETAIL_INLINE bool whole() const noexcept {
    return end - begin == vector_size;
  }
};

/// The `count` values that follow the first `offset` positions of the first vector.
struct array_shape {
  std::size_t count = 0;
  std::uint32_t offset = 0;
  cause fault = cause::none;

  /// The fault of a slice that no array has, if any.
  [[nodiscard]] CUDEC_DETAIL_INLINE cause slice_fault() const noexcept {
    if (count > max_array_values) return cause::size_limit;
    return offset < vector_size ? cause::none : cause::invalid_slice;
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t vectors() const noexcept {
    return static_cast<std::uint32_t>((offset + count + vector_size - 1) / vector_size);
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE position_range range(std::uint32_t vector) const noexcept {
    const bool full = vector < static_cast<std::uint32_t>((offset + count) / vector_size);
    return {vector == 0 ? offset : 0,
            full ? vector_size : static_cast<std::uint32_t>(offset + count) % vector_size};
  }

  /// The index of the value at a position that is in `range(vector)`.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::size_t index(std::uint32_t vector,
                                                      std::uint32_t position) const noexcept {
    return std::size_t{vector} * vector_size + position - offset;
  }
};

/// How a getter will mostly be called: for 16 bytes of the output at once, or for a word.
struct by_packs {};
struct by_words {};

/// What a stage is asked to open.
struct vector_place {
  std::uint32_t vector;
  array_shape child;
};

CUDEC_DETAIL_INLINE void note(cause& worst, cause fault) noexcept { worst = max(worst, fault); }

/// The worst of all that the group's threads have noted.
template <class Group>
CUDEC_DETAIL_INLINE cause worst_of(Group group, cause worst) noexcept {
  if (!any_of(group, worst != cause::none)) return cause::none;
  return static_cast<cause>(highest<8>(group, static_cast<std::uint32_t>(worst)));
}

/// Room for one vector.
template <class T, std::uint32_t Padding = 0>
struct alignas(vector_bytes) vector_buffer {
  std::uint8_t bytes[vector_size * sizeof(T) + Padding];

  /// A getter for values that are stored in order.
  [[nodiscard]] CUDEC_DETAIL_INLINE auto getter() const noexcept {
    return [from = &bytes[0]]<class Count>(Count /*count*/, std::uint32_t position) {
      return pack<bits_t<T>, Count::value>::load(from + position * sizeof(T));
    };
  }
};

template <class Part>
concept has_buffer = requires { typename Part::buffer; };

template <class Tree>
inline constexpr bool is_array = has_buffer<Tree>;

template <class Stage, class Child>
inline constexpr bool is_array<over<Stage, Child>> =
    (has_buffer<Stage> || value_map<Stage>) && is_array<Child>;

/// The part of a tree that is an array. The stages above it keep its count.
template <class Tree>
CUDEC_DETAIL_INLINE constexpr auto array_in(const Tree& tree) noexcept {
  if constexpr (is_array<Tree>) {
    return tree;
  } else {
    return array_in(tree.child);
  }
}

/// The shared memory of one team.
template <class Tree>
struct array_buffers {
  typename Tree::buffer own;
};

template <value_map Stage, class Child>
struct array_buffers<over<Stage, Child>> {
  array_buffers<Child> child;
};

template <has_buffer Stage, class Child>
struct array_buffers<over<Stage, Child>> {
  typename Stage::buffer own;
  array_buffers<Child> child;
};

/// The count and offset are right if there is no fault.
template <class Tree>
CUDEC_DETAIL_INLINE array_shape shape_of(const Tree& tree, const_byte_span input) noexcept {
  if constexpr (!has_stage<Tree>) {
    return tree.shape(input);
  } else if constexpr (value_map<typename Tree::stage_type>) {
    return shape_of(tree.child, input);
  } else {
    const array_shape child = shape_of(tree.child, input);
    array_shape shape = tree.stage.shape(child);
    if (child.fault != cause::none) shape.fault = child.fault;
    return shape;
  }
}

/// The tree's shape must have no fault. The team must meet before it opens another vector.
template <class Tree, class Team, class Access>
CUDEC_DETAIL_INLINE auto open_vector(const Tree& tree, Team team, const_byte_span input,
                                     std::uint32_t vector, array_buffers<Tree>& buffers,
                                     cause& worst, Access access) noexcept {
  if constexpr (!has_stage<Tree>) {
    return tree.open(team, input, vector, buffers.own, worst, access);
  } else {
    const auto open_child = [&]<class Wanted = Access>(Wanted wanted = {}) {
      return open_vector(tree.child, team, input, vector, buffers.child, worst, wanted);
    };
    if constexpr (value_map<typename Tree::stage_type>) {
      return [stage = tree.stage, child = open_child()](auto count, std::uint32_t position) {
        return decode_each(stage, child(count, position));
      };
    } else {
      return tree.stage.open(team, {vector, shape_of(tree.child, input)}, buffers.own, worst,
                             open_child);
    }
  }
}

/// Calls `visit(position, values)` for each 16 bytes of a whole vector, side by side in the team.
template <class T, class Team, class Getter, class Visit>
CUDEC_DETAIL_INLINE void visit_packs(Team team, const Getter& getter, Visit visit) noexcept {
  constexpr std::uint32_t step = Team::size * per_vector<T>;
  const std::uint32_t mine = team.rank() * per_vector<T>;
  CUDEC_DETAIL_UNROLL_4
  for (std::uint32_t first = 0; first < vector_size; first += step) {
    const std::uint32_t position = first + mine;
    if (vector_size % step != 0 && position >= vector_size) break;
    visit(position, getter(count_of<per_vector<T>>{}, position));
  }
}

/// Stores a whole vector at `to`, but for `head` bytes before its first aligned 16 and those after
/// its last. Each store is cut from two neighbouring packs.
template <class T, class Team, class Getter>
CUDEC_DETAIL_INLINE void store_shifted(Team team, const Getter& getter, std::uint32_t head,
                                       std::uint8_t* to) noexcept {
  const auto words_at = [&](std::uint32_t position) {
    return bit_cast<words<4>>(getter(count_of<per_vector<T>>{}, position));
  };
  CUDEC_DETAIL_NO_UNROLL
  for (std::uint32_t position = team.rank() * per_vector<T>; position < vector_size - per_vector<T>;
       position += Team::size * per_vector<T>) {
    store_words(to + head + position * sizeof(T),
                shift_vectors(words_at(position), words_at(position + per_vector<T>), head));
  }
}

/// Stores the values in `range`, the first at `to`, which may have any alignment.
template <class T, class Team, class Getter>
CUDEC_DETAIL_INLINE void store_vector(Team team, const Getter& getter, position_range range,
                                      std::uint8_t* to) noexcept {
  const std::uint32_t head = (0 - misalignment(to, vector_bytes)) % vector_bytes;
  if (range.whole() && head == 0) {
    return visit_packs<T>(team, getter, [&](std::uint32_t position, const auto& values) {
      values.store(to + position * sizeof(T));
    });
  }
  // The values that go one by one: a run, which for a shifted vector wraps round its end.
  std::uint32_t first = range.begin;
  std::uint32_t count = range.end - range.begin;
  if (range.whole() && head % sizeof(T) == 0) {
    store_shifted<T>(team, getter, head, to);
    first = vector_size - per_vector<T> + head / std::uint32_t{sizeof(T)};
    count = per_vector<T>;
  }
  CUDEC_DETAIL_NO_UNROLL
  for (std::uint32_t i = team.rank(); i < count; i += Team::size) {
    const std::uint32_t position = (first + i) % vector_size;
    store_value(to, position - range.begin, getter(count_of<1>{}, position)[0]);
  }
}

/// Every `step`-th vector from `first`, below `last`.
struct vector_run {
  std::uint32_t first;
  std::uint32_t last;
  std::uint32_t step = 1;
};

/// Has one team call `use(getter, range, index)` for each vector of `run`. The index is that of
/// the range's first value. Returns the worst that the calling thread found.
template <class Tree, class Team, class Use>
CUDEC_DETAIL_INLINE cause read_run(const Tree& tree, Team team, const_byte_span input,
                                   vector_run run, array_buffers<Tree>& buffers, Use use) noexcept {
  const array_shape shape = shape_of(tree, input);
  cause worst = cause::none;
  CUDEC_DETAIL_NO_UNROLL
  for (std::uint32_t vector = run.first; vector < run.last; vector += run.step) {
    const position_range range = shape.range(vector);
    use(open_vector(tree, team, input, vector, buffers, worst, by_packs{}), range,
        shape.index(vector, range.begin));
    team.sync();
  }
  return worst;
}

/// Buffers for as many of a group's warps as fit in 40 KiB, or in 160 bytes per thread.
template <class Tree, class Group>
struct vector_storage {
  static constexpr std::uint32_t budget = max(40U << 10, 160 * Group::size);
  static constexpr std::uint32_t teams =
      max(1U, min<std::uint32_t>(team_count<Group>, budget / sizeof(array_buffers<Tree>)));

  array_buffers<Tree> of_team[teams];
};

/// Shares vectors `first` to `last` among a group's teams, which call `use(team, getter, range,
/// index)`. Returns the worst that any found.
template <class Tree, class Group, class Use>
CUDEC_DETAIL_INLINE cause read_vectors(const Tree& tree, Group group, const_byte_span input,
                                       std::uint32_t first, std::uint32_t last,
                                       vector_storage<Tree, Group>& memory, Use use) noexcept {
  constexpr std::uint32_t teams = vector_storage<Tree, Group>::teams;
  const auto team = team_of(group);
  const std::uint32_t mine = team_index(group);
  cause worst = cause::none;
  if (mine < teams) {
    worst = read_run(tree, team, input, {first + mine, last, teams}, memory.of_team[mine],
                     [&](const auto&... vector) { use(team, vector...); });
  }
  return worst_of(group, worst);
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
