// Where a segment's bytes come from, in 31 bits.
//
// The gather is bound by accesses to shared memory, and a distance between addresses would take
// two. So a distance's range names a buffer, and the buffer's shift makes up the rest:
//
//   source = destination - distance + shift
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/lz/output.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::lz {

struct source_map {
  /// Offsets are below this. A match in the output has its offset for a distance, and no shift.
  static constexpr std::uint32_t offset_limit = 1U << 29;
  /// A match in the dictionary has this much more.
  static constexpr std::uint32_t in_dictionary = offset_limit;
  static constexpr std::uint32_t in_literals = 2 * offset_limit;

  /// A map serves for this many bytes of output, and of the buffer that has the literals.
  static constexpr std::uint32_t reach = 1U << 28;

  std::uintptr_t literal_shift;
  std::uintptr_t dictionary_shift;
  bool is_plain; ///< All is in global memory, and there is no dictionary.

  /// For what follows the end of `out`. `global` tells that it and the `literals` are in global
  /// memory.
  CUDEC_DETAIL_INLINE static source_map after(const output& out, const std::uint8_t* literals,
                                              bool global) noexcept {
    return {address_of(literals) - address_of(out.data) - out.size + in_literals + 2 * reach,
            out.dictionary_shift() + in_dictionary, global && out.dictionary.empty()};
  }

  struct match_source {
    bool exists; ///< Wholly in the output, or wholly in the dictionary.
    std::uint32_t distance;
  };

  /// Of a match that begins at position `at` of `out`.
  CUDEC_DETAIL_INLINE static match_source locate(const output& out, std::uint32_t at,
                                                 std::uint32_t offset,
                                                 std::uint32_t match) noexcept {
    match_source source{offset - 1 < at, offset};
    if (!out.dictionary.empty() && out.is_in_dictionary(at, offset, match)) {
      source.exists = true;
      source.distance += in_dictionary;
    }
    return source;
  }

  /// The distance of literals that go from one address to another.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t literal_distance(
      std::uintptr_t to, std::uintptr_t from) const noexcept {
    return static_cast<std::uint32_t>(to - from + literal_shift);
  }

  /// Gives `address`, plus the shift that goes with a distance. `Plain` promises `is_plain`.
  template <bool Plain>
  [[nodiscard]] CUDEC_DETAIL_INLINE auto origins(std::uintptr_t address) const noexcept {
    return
        [address, literals = opaque(address + literal_shift),
         dictionary = address + dictionary_shift](std::uint32_t distance, std::int32_t /*from*/) {
          if (distance >= in_literals) return literals;
          return !Plain && distance >= in_dictionary ? dictionary : address;
        };
  }
};

/// A queue's segments, as the tile writer takes them.
template <bool Plain>
struct mapped_sources {
  static constexpr bool global = Plain;

  const std::uint32_t* slots;
  source_map map;

  CUDEC_DETAIL_INLINE static std::uint32_t distance(std::uint32_t slot) noexcept { return slot; }

  [[nodiscard]] CUDEC_DETAIL_INLINE auto origins(std::uintptr_t tile) const noexcept {
    return map.origins<Plain>(tile);
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::lz
