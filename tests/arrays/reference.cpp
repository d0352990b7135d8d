// FastLanes a bit at a time. Vortex's own arrays check this decoder too.
#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <numeric>

#include "arrays/array.hpp"

namespace test {
namespace {

constexpr std::array<std::size_t, 8> reversed{0, 4, 2, 6, 1, 5, 3, 7};

struct invalid_array {};

void require(bool rule) {
  if (!rule) throw invalid_array{};
}

/// Values, and where the first lies in its vector.
struct decoded {
  numbers values;
  std::size_t offset = 0;

  [[nodiscard]] std::size_t vectors() const { return (offset + values.size() + 1023) / 1024; }
};

decoded slice_of(const numbers& all, const stage& slice) {
  require(slice.offset < 1024 && slice.count <= all.size() &&
          slice.offset + slice.count <= all.size());
  const std::uint64_t* const first = all.data() + slice.offset;
  return {{first, first + slice.count}, slice.offset};
}

void patch(decoded& target, const stage& owner) {
  const numbers positions = owner.positions.values();
  const numbers values = owner.patches.values();
  const numbers index = owner.index.values();
  require(owner.base <= std::uint64_t{1} << 56 && positions.size() == values.size());
  require(index.empty() || index.size() == target.vectors());
  for (std::size_t i = 0; i < positions.size(); ++i) {
    require(positions[i] >= owner.base && positions[i] - owner.base < target.values.size());
    require(i == 0 || positions[i - 1] < positions[i]);
    target.values[positions[i] - owner.base] = values[i];
  }
  for (std::size_t vector = 0; vector < index.size() && !positions.empty(); ++vector) {
    const auto earlier = std::ranges::count_if(positions, [&](std::uint64_t position) {
      return position - owner.base + target.offset < 1024 * vector;
    });
    require(std::max(index[vector] - index[0], owner.skip) - owner.skip ==
            static_cast<std::uint64_t>(earlier));
  }
}

decoded unpack(const stage& packing, const bytes& input) {
  const std::size_t bits = 8 * packing.value_bytes;
  const std::size_t lanes = 1024 / bits;
  require(packing.width <= bits && packing.offset < 1024 && packing.count < 1U << 24);
  const std::size_t vectors = (packing.offset + packing.count + 1023) / 1024;
  require(input.size() == vectors * 128 * packing.width);
  const numbers packed = to_numbers(input, packing.value_bytes);
  numbers all(1024 * vectors);
  for (std::size_t i = 0; i < packed.size(); ++i) {
    const std::size_t vector = i / lanes / packing.width;
    for (std::size_t bit = 0, at = i / lanes % packing.width * bits; bit < bits; ++bit, ++at) {
      all[1024 * vector + slot(at / packing.width, i % lanes)] |= (packed[i] >> bit & 1)
                                                                  << at % packing.width;
    }
  }
  decoded slice = slice_of(all, packing);
  patch(slice, packing);
  return slice;
}

decoded sum_lanes(const stage& delta, const decoded& child) {
  const std::size_t bits = 8 * delta.value_bytes;
  const std::size_t lanes = 1024 / bits;
  const std::size_t whole = child.values.size() / 1024;
  const numbers bases = delta.table.values();
  require(child.offset == 0 && bases.size() == whole * lanes + (child.vectors() - whole));
  numbers all(child.values.size());
  for (std::size_t i = 0; i < whole * lanes; ++i) {
    std::uint64_t sum = bases[i];
    for (std::size_t row = 0; row < bits; ++row) {
      sum += child.values[i / lanes * 1024 + slot(row, i % lanes)];
      all[i / lanes * 1024 + lane_start(i % lanes) + row] = sum;
    }
  }
  for (std::size_t i = 1024 * whole; i < all.size(); ++i) {
    all[i] = (i % 1024 == 0 ? bases.back() : all[i - 1]) + child.values[i];
  }
  return slice_of(all, delta);
}

decoded expand_runs(const stage& rle, const decoded& child) {
  const numbers table = rle.table.values();
  numbers firsts = rle.index.values();
  require(child.offset == 0 && firsts.size() == child.vectors());
  for (std::size_t i = firsts.size(); i-- > 0;) firsts[i] -= firsts[0];
  firsts.push_back(table.size());
  require(std::ranges::is_sorted(firsts));
  decoded slice = slice_of(child.values, rle);
  for (std::size_t i = slice.offset; std::uint64_t& value : slice.values) {
    const std::size_t first = firsts[i / 1024];
    const std::size_t runs = firsts[i++ / 1024 + 1] - first;
    require(runs == 1 || value < runs);
    value = table[first + (runs == 1 ? 0 : value)];
  }
  return slice;
}

template <class Float, class Integer>
void scale(decoded& target, const stage& alp, std::size_t limit,
           Float (*parse)(const char*, char**)) {
  require(alp.e <= limit && alp.f <= limit);
  const Float up = parse(("1e" + std::to_string(alp.f)).c_str(), nullptr);
  const Float down = parse(("1e-" + std::to_string(alp.e)).c_str(), nullptr);
  for (std::uint64_t& value : target.values) {
    const Float product = static_cast<Float>(static_cast<Integer>(value)) * up * down;
    value = static_cast<std::uint64_t>(std::bit_cast<Integer>(product));
  }
  patch(target, alp);
}

decoded apply(const stage& outer, decoded child) {
  numbers& values = child.values;
  switch (outer.kind) {
    case encoding::delta: return sum_lanes(outer, child);
    case encoding::rle: return expand_runs(outer, child);
    case encoding::reference:
      for (std::uint64_t& value : values) value += outer.reference;
      return child;
    case encoding::zigzag:
      for (std::uint64_t& value : values) value = from_zigzag(value, 64);
      return child;
    case encoding::dictionary:
      for (const numbers table = outer.table.values(); std::uint64_t& value : values) {
        require(value < table.size());
        value = table[value];
      }
      return child;
    case encoding::alp:
      if (outer.value_bytes == 4) scale<float, std::int32_t>(child, outer, 10, std::strtof);
      if (outer.value_bytes == 8) scale<double, std::int64_t>(child, outer, 23, std::strtod);
      return child;
    default: std::partial_sum(values.begin(), values.end(), values.begin()); return child;
  }
}

} // namespace

std::string name_of(const tree& stages) {
  constexpr std::array names{"bp", "for", "delta", "zigzag", "dict", "rle", "alp", "sum"};
  std::string name;
  for (const stage& each : stages) {
    if (!name.empty()) name += '>';
    name.append(names.at(static_cast<std::size_t>(each.kind)))
        .append(std::to_string(8 * each.value_bytes));
  }
  return name;
}

std::size_t slot(std::size_t row, std::size_t lane) {
  return 128 * (row % 8) + 16 * reversed.at(row / 8) + lane;
}

std::size_t lane_start(std::size_t lane) { return 64 * (lane % 16) + 8 * reversed.at(lane / 16); }

std::optional<bytes> reference_decode(const array& encoded) try {
  const stage& last = encoded.stages.back();
  require(encoded.input.size() % last.value_bytes == 0);
  decoded current{to_numbers(encoded.input, last.value_bytes)};
  for (auto each = encoded.stages.rbegin(); each != encoded.stages.rend(); ++each) {
    current = each->kind == encoding::bitpacked ? unpack(*each, encoded.input)
                                                : apply(*each, std::move(current));
    for (std::uint64_t& value : current.values) value = low_bits(value, 8 * each->value_bytes);
  }
  return to_bytes(current.values, encoded.stages.front().value_bytes);
} catch (const invalid_array&) {
  return std::nullopt;
}

} // namespace test
