// FastLanes' delta. A lane's rows are the differences of a run of neighbours, so a thread sums a
// word of lanes in registers. Shared memory then puts the runs in order.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/word.hpp>
#include <cudec/detail/collective/copy.hpp>
#include <cudec/detail/formats/fastlanes/layout.hpp>
#include <cudec/detail/values/engine.hpp>
#include <cudec/integers/fastlanes/buffers.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI {
namespace detail::fastlanes {
template <class T>
struct delta_stage;
} // namespace detail::fastlanes

namespace fastlanes {

/// Vortex's `fastlanes.delta`. Its child holds whole vectors of differences, in transposed order.
/// Older files end with a short vector in plain order instead, which has one base.
template <detail::integer T>
struct delta {
  array_ref<T> bases = {};  ///< `base_count` of them. An encoder fills them.
  std::size_t count = 0;    ///< Of values. An encoder takes it from its input.
  std::uint32_t offset = 0; ///< Of a slice in its first vector: below 1,024, and 0 to encode.

  /// How many bases go with `values` values from offset 0.
  [[nodiscard]] CUDEC_HOST_DEVICE static constexpr std::size_t base_count(
      std::size_t values) noexcept {
    return detail::parts_of(values, detail::vector_size) * detail::fastlanes::lane_count<T>;
  }

  [[nodiscard]] CUDEC_HOST_DEVICE constexpr auto engine() const noexcept {
    return detail::engine_over_plain(detail::fastlanes::delta_stage<T>{*this});
  }
};

} // namespace fastlanes

namespace detail::fastlanes {

template <class T>
struct delta_stage {
  using value_type = T;
  using encoded_type = T;
  using bits = bits_t<T>;
  static constexpr bool encodes = true;

  // Neighbouring threads store a period apart. A gap after each keeps them in different banks.
  static constexpr std::uint32_t period = max<std::uint32_t>(256, 64 * sizeof(T));
  static constexpr std::uint32_t gap = sizeof(T) == 1 ? 64 : vector_bytes;

  struct buffer {
    vector_buffer<T, vector_size * sizeof(T) / period * gap> values;
    std::uint8_t bases[row_bytes];
  };

  cudec::fastlanes::delta<T> given;

  CUDEC_HOST_DEVICE static constexpr std::size_t max_child_count(std::size_t count) noexcept {
    return max_padded_count(count);
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE array_shape shape(array_shape child) const noexcept {
    array_shape slice{given.count, given.offset};
    const std::size_t bases =
        child.count / vector_size * lane_count<T> + (child.count % vector_size != 0 ? 1 : 0);
    slice.fault = given.bases.valid() ? slice_fault(slice, child) : cause::invalid_parameter;
    if (slice.fault == cause::none && given.bases.size() != bases) {
      slice.fault = cause::side_buffer_size;
    }
    return slice;
  }

  template <class Team, class OpenChild>
  CUDEC_DETAIL_INLINE auto open(Team team, vector_place place, buffer& memory, cause& /*worst*/,
                                OpenChild open_child) const noexcept {
    const std::uint8_t* const bases = bytes_in(given.bases) + std::size_t{place.vector} * row_bytes;
    std::uint8_t* const to = memory.values.bytes;
    const position_range range = place.child.range(place.vector);
    if (range.whole()) start_copy(team, memory.bases, bases, row_bytes);
    const auto deltas = open_child(by_words{});
    finish_copies(team);

    if (range.whole()) {
      for (std::uint32_t first = 0; first < lane_count<T>; first += Team::size * per_word<T>) {
        const std::uint32_t lane = first + team.rank() * per_word<T>;
        if (lane < lane_count<T>) sum_lanes(deltas, lane, memory.bases, to);
      }
    } else if (team.rank() == 0) {
      pack<bits, 1> sum{{load_value<bits>(bases)}};
      CUDEC_DETAIL_NO_UNROLL
      for (std::uint32_t position = 0; position < range.end; ++position) {
        sum.words[0] += deltas(count_of<1>{}, position)[0];
        sum.store(to + place_of(position));
      }
    }
    team.sync();
    return [=]<class Count>(Count /*count*/, std::uint32_t position) {
      return pack<bits, Count::value>::load(to + place_of(position));
    };
  }

  /// The last value is repeated to fill the last vector, which adds no large difference.
  template <class View>
  CUDEC_DETAIL_INLINE static auto encoded(View values) noexcept {
    return make_view(parts_of(values.size, vector_size) * vector_size, [=](std::size_t i) {
      const auto position = static_cast<std::uint32_t>(i % vector_size);
      const std::uint32_t row = row_of<T>(position);
      const std::size_t index = i - position + lane_start(lane_of<T>(position)) + row;
      return static_cast<bits>(
          row == 0 || index >= values.size ? 0 : values[index] - values[index - 1]);
    });
  }

  template <class Group, class View>
  [[nodiscard]] CUDEC_DETAIL_INLINE cause write_side_buffers(Group group,
                                                             View values) const noexcept {
    if (!given.bases.valid() || !given.bases.writable() || given.offset != 0) {
      return cause::invalid_parameter;
    }
    if (given.bases.size() != given.base_count(values.size)) return cause::side_buffer_size;
    for (std::size_t i = group.rank(); i < given.bases.size(); i += Group::size) {
      const std::size_t index = i / lane_count<T> * vector_size + lane_start(i % lane_count<T>);
      store_value<bits>(writable_bytes_in(given.bases), i, values[min(index, values.size - 1)]);
    }
    return cause::none;
  }

 private:
  CUDEC_DETAIL_INLINE static std::uint32_t place_of(std::uint32_t position) noexcept {
    const auto byte = position * std::uint32_t{sizeof(T)};
    return byte + byte / period * gap;
  }

  /// Sums the lanes of the word that begins with `lane`, eight rows at a time.
  template <class Getter>
  CUDEC_DETAIL_INLINE static void sum_lanes(const Getter& deltas, std::uint32_t lane,
                                            const std::uint8_t* bases, std::uint8_t* to) noexcept {
    constexpr std::uint32_t lanes = per_word<T>;
    word_t<T> sum = pack<bits, lanes>::load(bases + lane * sizeof(T)).words[0];
    std::uint8_t* const runs = to + place_of(lane_start(lane)); // all are in one period
    CUDEC_DETAIL_UNROLL // so that every row's address is a constant away
    for (std::uint32_t first = 0; first < bit_count<T>; first += 8) {
      word_t<T> rows[8];
      CUDEC_DETAIL_UNROLL
      for (std::uint32_t row = 0; row < 8; ++row) {
        const auto step = deltas(count_of<lanes>{}, slot(first + row, lane));
        sum = rows[row] = add_each<bits>(sum, step.words[0]);
      }
      CUDEC_DETAIL_UNROLL
      for (std::uint32_t k = 0; k < lanes; ++k) {
        pack<bits, 8> run{};
        CUDEC_DETAIL_UNROLL
        for (std::uint32_t i = 0; i < run.word_count; ++i)
          run.words[i] = column(&rows[i * lanes], k);
        run.store(runs + (lane_start(k) + first) * sizeof(T));
      }
    }
  }

  /// Value `k` of each of the next `per_word` rows.
  CUDEC_DETAIL_INLINE static word_t<T> column(const word_t<T>* rows,
                                              [[maybe_unused]] std::uint32_t k) noexcept {
    if constexpr (sizeof(T) == 1) {
      const std::uint32_t pairs = k < 2 ? 0x5140 : 0x7362; // shared by two values of k
      return pick_bytes(pick_bytes(rows[0], rows[1], pairs), pick_bytes(rows[2], rows[3], pairs),
                        k % 2 == 0 ? 0x5410 : 0x7632);
    } else if constexpr (sizeof(T) == 2) {
      return pick_bytes(rows[0], rows[1], k == 0 ? 0x5410 : 0x7632);
    } else {
      return rows[0];
    }
  }
};

} // namespace detail::fastlanes
} // namespace cudec::inline CUDEC_DETAIL_ABI
