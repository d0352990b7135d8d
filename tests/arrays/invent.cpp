// Seeded arrays that take every liberty of the layouts, and seeded damage to them.
#include <algorithm>
#include <bit>
#include <functional>
#include <utility>

#include "arrays/array.hpp"

namespace test {
namespace {

/// Gives `buffer` the values, at any width that holds them.
void assign_indices(side_buffer& buffer, const numbers& values, random_source& random) {
  buffer.width = std::size_t{1} << random.below(4);
  while (!values.empty() && values.back() != low_bits(values.back(), 8 * buffer.width)) {
    buffer.width *= 2;
  }
  buffer.assign(values);
}

/// Lists the values that `wanted` picks, as a slice from `offset` of some longer array would.
template <class Wanted>
void list_patches(stage& owner, const numbers& values, std::size_t offset, Wanted wanted,
                  random_source& random) {
  owner.base = offset + 1024 * (random.below(2) * random_bits(random.below(40), random));
  owner.skip = random.below(offset + 1);
  numbers positions;
  numbers patches;
  numbers index((offset + values.size() + 1023) / 1024, random.below(100));
  for (std::size_t i = 0; i < values.size(); ++i) {
    if ((offset + i) % 1024 == 0 && i != 0) {
      index[(offset + i) / 1024] += owner.skip + positions.size();
    }
    if (!wanted(values[i])) continue;
    positions.push_back(owner.base + i);
    patches.push_back(values[i]);
  }
  assign_indices(owner.positions, positions, random);
  owner.patches.assign(patches);
  if (random.below(3) != 0) assign_indices(owner.index, index, random);
}

/// Pads a slice to whole vectors, and takes its offset.
void pad(stage& slice, numbers& values, std::size_t& offset, std::uint64_t junk) {
  slice.count = values.size();
  slice.offset = std::exchange(offset, 0);
  values.insert(values.begin(), slice.offset, junk);
  values.resize((values.size() + 1023) / 1024 * 1024, junk);
}

bytes pack(stage& packing, numbers values, std::size_t offset, random_source& random) {
  const std::size_t bits = 8 * packing.value_bytes;
  const std::size_t lanes = 1024 / bits;
  const std::size_t enough = values.empty() ? 0 : std::bit_width(std::ranges::max(values));
  packing.width = random.below(3) == 0 ? random.between(0, bits) : enough;
  const auto is_wide = [&](std::uint64_t value) { return value != low_bits(value, packing.width); };
  list_patches(packing, values, offset, is_wide, random);
  pad(packing, values, offset, random_bits(64, random));

  numbers packed(values.size() / bits * packing.width);
  for (std::size_t i = 0; i < packed.size(); ++i) {
    const std::size_t vector = i / lanes / packing.width;
    for (std::size_t bit = 0, at = i / lanes % packing.width * bits; bit < bits; ++bit, ++at) {
      const std::uint64_t value = values[1024 * vector + slot(at / packing.width, i % lanes)];
      packed[i] |= (value >> at % packing.width & 1) << bit;
    }
  }
  return to_bytes(packed, packing.value_bytes);
}

/// Row 0 is not 0, and now and then the tail is an older file's.
numbers differences(stage& delta, numbers values, std::size_t& offset, random_source& random) {
  const std::size_t bits = 8 * delta.value_bytes;
  const std::size_t lanes = 1024 / bits;
  pad(delta, values, offset, random_bits(bits, random));
  if (random.below(4) == 0) values.resize(delta.offset + delta.count);
  numbers deltas(values.size());
  numbers bases;
  const auto add_run = [&](std::size_t first, std::size_t count, auto place_of) {
    std::uint64_t previous = bases.emplace_back(values[first] - random.below(2));
    for (std::size_t i = 0; i < count; ++i) {
      deltas[first / 1024 * 1024 + place_of(i)] = values[first + i] - previous;
      previous = values[first + i];
    }
  };
  for (std::size_t i = 0; i < values.size() / 1024 * lanes; ++i) {
    add_run(i / lanes * 1024 + lane_start(i % lanes), bits,
            [&](std::size_t row) { return slot(row, i % lanes); });
  }
  if (const std::size_t tail = values.size() % 1024; tail != 0) {
    add_run(values.size() - tail, tail, std::identity{});
  }
  delta.table.assign(bases);
  return deltas;
}

numbers run_numbers(stage& rle, numbers values, std::size_t& offset, std::size_t most_runs,
                    random_source& random) {
  pad(rle, values, offset, 0);
  numbers firsts{random.below(300)};
  for (auto vector = values.begin(); vector != values.end(); vector += 1024) {
    const std::size_t runs = random.below(3) == 0 ? 1 : random.between(2, most_runs);
    // The indices of a lone run are arbitrary.
    std::generate_n(vector, 1024, [&] { return random.below(runs == 1 ? most_runs : runs); });
    std::sort(vector, vector + 1024);
    firsts.push_back(firsts.back() + runs);
  }
  rle.table.data = random.noise((firsts.back() - firsts.front()) * rle.value_bytes);
  firsts.pop_back();
  assign_indices(rle.index, firsts, random);
  return values;
}

/// Fills in a stage, and returns its child's values. Those with tables choose their own.
numbers descend(stage& outer, numbers values, std::size_t& offset, std::size_t child_bits,
                random_source& random) {
  const std::size_t most_codes = child_bits == 8 ? 256 : 1024;
  switch (outer.kind) {
    case encoding::delta: return differences(outer, values, offset, random);
    case encoding::rle: return run_numbers(outer, values, offset, most_codes, random);
    case encoding::reference:
      outer.reference = low_bits(0 - random_bits(random.below(child_bits), random), child_bits);
      for (std::uint64_t& value : values) value -= outer.reference;
      return values;
    case encoding::zigzag:
      for (std::uint64_t& value : values) value = to_zigzag(value, child_bits);
      return values;
    case encoding::dictionary: {
      const std::size_t size = random.between(1, most_codes);
      outer.table.data = random.noise(size * outer.value_bytes);
      for (std::uint64_t& value : values) value = random.below(size);
      return values;
    }
    case encoding::alp: {
      outer.e = random.between(0, child_bits == 32 ? 10 : 23);
      outer.f = random.between(0, child_bits == 32 ? 10 : 23);
      const auto by_chance = [&, odds = random.between(1, 1500)](std::uint64_t /*value*/) {
        return random.below(odds) == 0;
      };
      list_patches(outer, values, offset, by_chance, random);
      return values;
    }
    default: return values;
  }
}

void damage(side_buffer& buffer, random_source& random) {
  numbers values = buffer.values();
  if (values.empty()) values.push_back(0);
  const auto at = values.begin() + static_cast<std::ptrdiff_t>(random.below(values.size()));
  switch (random.below(6)) {
    case 0: values.erase(at); break;
    case 1: values.insert(at, *at); break;
    case 2: *at = random_bits(random.between(0, 64), random); break;
    case 3: std::iter_swap(at, values.begin()); break;
    default: *at += random.below(3) - 1; break;
  }
  buffer.assign(values);
}

} // namespace

array invent(const tree& kinds, std::size_t count, random_source& random) {
  array made{kinds};
  const std::size_t bits = 8 * kinds.front().value_bytes;
  numbers values = random_numbers(count, random.between(1, bits), random);
  std::size_t offset = random.below(2) * random.below(1024);
  for (std::size_t i = 0; i < kinds.size(); ++i) {
    if (kinds[i].kind == encoding::bitpacked) {
      made.input = pack(made.stages[i], values, offset, random);
      return made;
    }
    const std::size_t child_bits = 8 * kinds[std::min(i + 1, kinds.size() - 1)].value_bytes;
    values = descend(made.stages[i], values, offset, child_bits, random);
    for (std::uint64_t& value : values) value = low_bits(value, child_bits);
  }
  made.input = to_bytes(values, kinds.back().value_bytes);
  return made;
}

array damaged(array valid, random_source& random) {
  stage& victim = valid.stages[random.below(valid.stages.size())];
  if (random.below(5) == 0) {
    valid.input = valid.input.empty() ? bytes(1) : mutated(valid.input, random);
  } else if (random.below(2) == 0) {
    damage(victim.*all_side_buffers[random.below(all_side_buffers.size())], random);
  } else {
    std::uint64_t& number = victim.*all_parameters[random.below(all_parameters.size())];
    number = random.below(3) == 0 ? random_bits(random.between(0, 64), random)
                                  : number + random.below(3) - 1;
    // These are 32-bit in a codec.
    for (std::uint64_t* const narrow : {&victim.width, &victim.offset, &victim.e, &victim.f}) {
      *narrow = low_bits(*narrow, 32);
    }
  }
  return valid;
}

} // namespace test
