// Valid blocks with codes of any shape, which need not suit their tokens.
#include <algorithm>
#include <array>

#include "formats/deflate.hpp"

namespace test::deflate {
namespace {

using std::size_t;

template <size_t Count>
size_t one_of(const std::array<size_t, Count>& choices, random_source& random) {
  return choices[random.below(Count)];
}

/// Keeps the symbols of `code`, adds some of the first `most`, and gives all new lengths.
lengths reshaped(lengths code, size_t most, random_source& random) {
  code.resize(random.between(code.size(), most));
  const size_t spare_odds = one_of<3>({1, 10, 1000}, random);
  const size_t spread = one_of<3>({1, 6, 24}, random);
  for (size_t& weight : code) {
    if (weight != 0 || random.below(spare_odds) == 0) weight = size_t{1} << random.below(spread);
  }
  return code_for(code);
}

/// Adds at least `count` bytes to `history`, and fewer than 600 more.
std::vector<token> invent_tokens(size_t count, size_t& history, dialect kind,
                                 random_source& random) {
  const size_t literal_share = random.below(11);
  const size_t letters = one_of<3>({1, 7, 256}, random);
  const size_t longest = one_of<4>({3, 12, 70, kind == dialect::deflate ? 258U : 600U}, random);
  const size_t reach = one_of<5>({1, 5, 40, 300, 32'768}, random);
  std::vector<token> tokens;
  for (const size_t goal = history + count; history < goal;) {
    if (history == 0 || random.below(10) < literal_share) {
      tokens.push_back({{random.below(letters)}});
      ++history;
      continue;
    }
    const size_t length = random.below(4) == 0 ? longest : random.between(3, longest);
    const size_t farthest = std::min(reach, history);
    tokens.push_back(
        match(length, random.below(4) == 0 ? farthest : random.between(1, farthest), kind));
    history += length;
  }
  return tokens;
}

} // namespace

std::vector<block> invent(random_source& random, size_t history, dialect kind) {
  const size_t goal = history + random.between(1, 3000);
  const size_t largest = one_of<4>({200, 1000, 3000, 3000}, random);
  const size_t spare_symbols = kind == dialect::deflate ? 0 : 2;
  std::vector<block> blocks;
  while (history < goal || random.below(4) == 0) {
    const size_t count = history >= goal || random.below(6) == 0 ? 0 : random.below(largest);
    const size_t choice = random.below(6);
    if (choice == 0) {
      blocks.push_back(stored(random.noise(count)));
      history += count;
    } else if (choice == 1) {
      blocks.push_back(fixed(invent_tokens(count, history, kind, random)));
    } else {
      block& next = blocks.emplace_back(dynamic(invent_tokens(count, history, kind, random)));
      if (choice == 2) continue;
      next.literal_code = reshaped(next.literal_code, 286 + spare_symbols, random);
      next.distance_code = reshaped(next.distance_code, 30 + spare_symbols, random);
      next.description = describe(next.both_codes(), one_of<4>({1, 4, 11, 138}, random));
    }
  }
  return blocks;
}

} // namespace test::deflate
