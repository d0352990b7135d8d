// A FastLanes array as plain data, whatever its tree and types, with an oracle for it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "support/numbers.hpp"

namespace test {

/// `running_sum` is `cudec::delta`, which is no stage of FastLanes but can stand over one.
enum class encoding : std::uint8_t {
  bitpacked,
  reference,
  delta,
  zigzag,
  dictionary,
  rle,
  alp,
  running_sum
};

struct side_buffer {
  bytes data = {};
  std::size_t width = 4;

  [[nodiscard]] numbers values() const { return to_numbers(data, width); }
  void assign(const numbers& all) { data = to_bytes(all, width); }

  bool operator==(const side_buffer&) const = default;
};

/// Each encoding uses the members that its codec has.
struct stage {
  encoding kind;
  std::size_t value_bytes;

  std::uint64_t width = 0;
  std::uint64_t count = 0;
  std::uint64_t offset = 0;
  std::uint64_t reference = 0;
  std::uint64_t e = 0;
  std::uint64_t f = 0;
  std::uint64_t base = 0;
  std::uint64_t skip = 0;

  side_buffer table = {{}, value_bytes}; ///< Or the bases.
  side_buffer patches = {{}, value_bytes};
  side_buffer positions = {};
  side_buffer index = {}; ///< The patches' `chunks`, or `table_offsets`.

  bool operator==(const stage&) const = default;
};

inline constexpr std::array all_parameters = {&stage::width,     &stage::count, &stage::offset,
                                              &stage::reference, &stage::e,     &stage::f,
                                              &stage::base,      &stage::skip};
inline constexpr std::array all_side_buffers = {&stage::table, &stage::patches, &stage::positions,
                                                &stage::index};

/// Outermost first. If the last is not bit-packing, the input is its child's plain values.
using tree = std::vector<stage>;

struct array {
  tree stages;
  bytes input = {};

  bool operator==(const array&) const = default;
};

/// Such as "delta32>for32>bp32".
std::string name_of(const tree& stages);

/// The position of a row's value in a lane, and where under delta the lane's run starts.
std::size_t slot(std::size_t row, std::size_t lane);
std::size_t lane_start(std::size_t lane);

/// What it decodes to, or nothing if it is invalid.
std::optional<bytes> reference_decode(const array& encoded);

/// A valid array of `count` values with the encodings and types of `kinds`. It may be a slice.
array invent(const tree& kinds, std::size_t count, random_source& random);

/// `valid`, with one parameter or buffer changed.
array damaged(array valid, random_source& random);

} // namespace test
