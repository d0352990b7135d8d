// The leaf of values that are stored as they are. A stage on its own stands over it, and `serial`
// replaces it with what comes next.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/collective/copy.hpp>
#include <cudec/detail/values/pack.hpp>
#include <cudec/detail/values/tiles.hpp>
#include <cudec/detail/values/vectors.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

/// A thread or team reads no value but those that it passes on, so a tree can decode in place.
template <class T>
struct plain {
  using value_type = T;
  using buffer = vector_buffer<T>;
  static constexpr bool reads_tiles = true;
  static constexpr bool encodes = true;

  template <class Group>
  struct storage {};

  [[nodiscard]] CUDEC_DETAIL_INLINE static array_shape shape(const_byte_span input) noexcept {
    const array_shape whole{input.size() / sizeof(T)};
    return {whole.count, 0,
            input.size() % sizeof(T) == 0 ? whole.slice_fault() : cause::partial_element};
  }

  template <class Team, class Access>
  CUDEC_DETAIL_INLINE static auto open(Team team, const_byte_span input, std::uint32_t vector,
                                       buffer& values, cause& /*worst*/,
                                       Access /*access*/) noexcept {
    const std::uint8_t* const from = input.data() + vector * sizeof(buffer);
    const std::uint32_t bytes = shape(input).range(vector).end * std::uint32_t{sizeof(T)};
    const std::uint32_t most = bytes / vector_bytes * vector_bytes;
    start_copy(team, values.bytes, from, most);
    load_few<vector_bytes>(team, from + most, bytes - most)(values.bytes + most);
    finish_copies(team);
    return values.getter();
  }

  template <class Group, class Sink>
  CUDEC_DETAIL_INLINE static cause read(Group group, const_byte_span input,
                                        storage<Group>& /*memory*/, Sink& sink) noexcept {
    using values = pack<bits_t<T>, per_vector<T>>;
    constexpr std::uint32_t ahead = 4 * Group::size * vector_bytes;
    const array_shape whole = shape(input);
    if (whole.fault != cause::none) return whole.fault;
    prefetch_range(group, input, 0, ahead);
    const auto load = [&](std::size_t index, std::uint32_t count) {
      const std::size_t at = index * sizeof(T);
      if (Group::size > 1 && at + ahead < input.size()) prefetch(input.data() + at + ahead);
      return load_some<values>(input.data() + at, count);
    };
    emit_tiles<values>(group, whole.count, load, sink);
    return cause::none;
  }

  template <class Group, class View>
  CUDEC_DETAIL_INLINE static result write(Group group, View values, byte_span output,
                                          storage<Group>& /*memory*/) noexcept {
    if (values.size > output.size() / sizeof(T)) return failure(cause::output_full);
    for (std::size_t i = group.rank(); i < values.size; i += Group::size) {
      store_value<bits_t<T>>(output.data(), i, values[i]);
    }
    return success(values.size * sizeof(T));
  }
};

template <class Leaf>
inline constexpr bool is_plain = false;

template <class T>
inline constexpr bool is_plain<plain<T>> = true;

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
