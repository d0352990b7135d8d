// FastLanes' bit-packing. Each lane's rows are one bit string, whose words lie a row apart.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/collective/copy.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/formats/fastlanes/layout.hpp>
#include <cudec/detail/values/engine.hpp>
#include <cudec/integers/fastlanes/patches.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI {
namespace detail::fastlanes {
template <class T>
struct packed_leaf;
} // namespace detail::fastlanes

namespace fastlanes {

/// Vortex's `fastlanes.bitpacked`. The input is exactly `packed_bytes()` long.
template <detail::integer T>
struct bitpacked {
  std::uint32_t width = 0;  ///< Bits per value, up to those of `T`.
  std::size_t count = 0;    ///< Of values. An encoder takes it from its input.
  std::uint32_t offset = 0; ///< Of a slice in its first vector: below 1,024, and 0 to encode.
  patch_list<T> patches = {};

  [[nodiscard]] CUDEC_HOST_DEVICE constexpr std::size_t packed_bytes() const noexcept {
    return detail::parts_of(offset + count, detail::vector_size) * width *
           detail::fastlanes::row_bytes;
  }

  [[nodiscard]] CUDEC_HOST_DEVICE constexpr auto engine() const noexcept {
    return detail::engine_for(detail::fastlanes::packed_leaf<T>{*this});
  }
};

} // namespace fastlanes

namespace detail::fastlanes {

template <class T>
struct packed_leaf {
  using value_type = T;
  using bits = bits_t<T>;
  using buffer = vector_buffer<T>;
  static constexpr bool encodes = true;

  template <class Group>
  using storage = scan_storage<Group>;

  cudec::fastlanes::bitpacked<T> given;

  CUDEC_HOST_DEVICE static constexpr std::size_t max_bytes(std::size_t count) noexcept {
    return max_padded_count(count) * sizeof(T);
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE array_shape shape(const_byte_span input) const noexcept {
    cause fault = parameter_fault();
    if (fault == cause::none && input.size() != given.packed_bytes()) {
      fault = input.size() < given.packed_bytes() ? cause::truncated : cause::trailing_bytes;
    }
    return {given.count, given.offset, fault};
  }

  /// A vector is widened to whole values if it has patches, or is read by words: finding a row's
  /// bits costs as much for a word as for 16 bytes.
  template <class Team, class Access>
  CUDEC_DETAIL_INLINE auto open(Team team, const_byte_span input, std::uint32_t vector,
                                buffer& packed, cause& worst, Access /*access*/) const noexcept {
    std::uint8_t* const rows = packed.bytes;
    const std::uint32_t bytes = given.width * row_bytes;
    start_copy(team, rows, input.data() + std::size_t{vector} * bytes, bytes);

    const vector_patches<T> patches{
        team, given.patches, {given.count, given.offset}, vector, worst};
    const bool widened = std::same_as<Access, by_words> || !patches.empty();
    const patch<T> first = patches.fetch(team, 0);
    finish_copies(team);
    if (widened) {
      widen(team, rows, given.width);
      patches.apply(team, first, worst, [&](std::uint32_t position, bits value) {
        pack<bits, 1>{{value}}.store(rows + widened_place(position));
      });
    }
    return [=, width = given.width]<class Count>(Count /*count*/, std::uint32_t position) {
      return widened ? pack<bits, Count::value>::load(rows + widened_place(position))
                     : unpack<Count::value>(rows, width, row_of<T>(position), lane_of<T>(position));
    };
  }

  template <class Group, class View>
  CUDEC_DETAIL_INLINE result write(Group group, View values, byte_span output,
                                   storage<Group>& memory) const noexcept {
    packed_leaf whole = *this;
    whole.given.count = values.size;
    if (given.offset != 0) return failure(cause::invalid_parameter);
    if (const cause fault = whole.parameter_fault(); fault != cause::none) {
      return failure(fault == cause::patch_out_of_range ? cause::side_buffer_size : fault);
    }
    const std::size_t size = whole.given.packed_bytes();
    if (size > output.size()) return failure(cause::output_full);
    const bits largest = low_bits<bits>(given.width);
    const cause fault = write_patches(given.patches, group, values, largest, memory);
    if (fault != cause::none) return failure(fault);

    const std::uint32_t words = given.width * lane_count<T>; // in a vector
    for (std::size_t vector = team_index(group); vector * words < size / sizeof(T);
         vector += team_count<Group>) {
      const auto team = team_of(group);
      for (std::uint32_t i = team.rank(); i < words; i += team.size) {
        const auto in_row = [&](std::uint32_t row) {
          const std::size_t index = vector * vector_size + slot(row, i % lane_count<T>);
          return static_cast<bits>(index < values.size ? values[index] & largest : 0);
        };
        store_value(output.data(), vector * words + i,
                    packed_word<bits>(i / lane_count<T>, given.width, in_row));
      }
    }
    return success(size);
  }

 private:
  [[nodiscard]] CUDEC_DETAIL_INLINE cause parameter_fault() const noexcept {
    const array_shape slice{given.count, given.offset};
    if (given.width > bit_count<T>) return cause::invalid_width;
    if (const cause fault = slice.slice_fault(); fault != cause::none) return fault;
    return patch_fault(given.patches, slice);
  }

  CUDEC_DETAIL_INLINE static std::uint32_t widened_place(std::uint32_t position) noexcept {
    return row_of<T>(position) * row_bytes + lane_of<T>(position) * std::uint32_t{sizeof(T)};
  }

  /// `Count` lanes of a row. Narrow lanes share a word, and are shifted together.
  template <std::uint32_t Count>
  CUDEC_DETAIL_INLINE static pack<bits, Count> unpack(const std::uint8_t* rows, std::uint32_t width,
                                                      std::uint32_t row,
                                                      std::uint32_t lane) noexcept {
    using lanes = pack<bits, Count>;
    const std::uint32_t shift = row * width % bit_count<T>;
    const std::uint8_t* const from =
        rows + row * width / bit_count<T> * row_bytes + lane * sizeof(T);
    const lanes low = lanes::load(from);
    const lanes high = shift + width > bit_count<T> ? lanes::load(from + row_bytes) : lanes{};
    const word_t<T> mask = splat(low_bits<bits>(width));
    const word_t<T> in_low = splat(static_cast<bits>(low_bits<bits>(bit_count<T>) >> shift));
    lanes values{};
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t i = 0; i < lanes::word_count; ++i) {
      if constexpr (sizeof(T) == 4) {
        values.words[i] = funnel_shift(low.words[i], high.words[i], shift) & mask;
      } else if constexpr (sizeof(T) == 8) {
        values.words[i] = (low.words[i] >> shift | high.words[i] << (0 - shift) % 64) & mask;
      } else {
        const word_t<T> rest = high.words[i] << (bit_count<T> - shift);
        values.words[i] = ((low.words[i] >> shift & in_low) | (rest & ~in_low)) & mask;
      }
    }
    return values;
  }

  /// Unpacks a vector in place. Row r is packed in rows 0 to r, so the last rows go first.
  template <class Team>
  CUDEC_DETAIL_INLINE static void widen(Team team, std::uint8_t* rows,
                                        std::uint32_t width) noexcept {
    constexpr std::uint32_t step = Team::size * vector_bytes;
    constexpr auto batch = min<std::uint32_t>(4, parts_of(sizeof(buffer), step));
    constexpr bool even = sizeof(buffer) % (batch * step) == 0;
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t turn = parts_of(sizeof(buffer), batch * step); turn-- > 0;) {
      const std::uint32_t first = turn * batch * step + team.rank() * vector_bytes;
      pack<bits, per_vector<T>> values[batch];
      CUDEC_DETAIL_UNROLL
      for (std::uint32_t i = 0, at = first; i < batch; ++i, at += step) {
        const std::uint32_t row = even || at < sizeof(buffer) ? at / row_bytes : 0;
        values[i] = unpack<per_vector<T>>(rows, width, row, at % row_bytes / sizeof(T));
      }
      team.sync();
      CUDEC_DETAIL_UNROLL
      for (std::uint32_t i = 0, at = first; i < batch; ++i, at += step) {
        if (even || at < sizeof(buffer)) values[i].store(rows + at);
      }
    }
  }
};

} // namespace detail::fastlanes
} // namespace cudec::inline CUDEC_DETAIL_ABI
