#include "formats/toy.hpp"

#include <algorithm>
#include <array>

#include "support/numbers.hpp"

namespace test {
namespace {

using cudec::cause;
using cudec::failure;

constexpr std::size_t most_literals = 128;
constexpr std::size_t least_match = 3;
constexpr std::size_t most_match = 130;
constexpr std::size_t most_offset = 65'535;

bytes literals(const bytes& run) {
  return run.empty() ? bytes{} : little_endian(run.size() - 1, 1) + run;
}

bytes match(std::size_t offset, std::size_t length) {
  return little_endian(offset << 8 | (length + 125), 3);
}

/// Greedy, with the latest position of each hash.
std::vector<bytes> encode(const bytes& plain, const bytes& dictionary, encoders /*chosen*/) {
  const bytes all = dictionary + plain;
  std::array<std::size_t, 4093> latest{};
  bytes stream;
  bytes run;
  for (std::size_t at = 0, next = dictionary.size(); at < all.size(); ++at) {
    const std::size_t room = std::min(most_match, all.size() - at);
    const std::size_t key = room < 3 ? 0 : (all[at] * 256U + all[at + 1]) * 256 + all[at + 2];
    const std::size_t offset = at - std::exchange(latest[key % latest.size()], at);
    if (at != next) continue;
    std::size_t length = 0;
    while (length < room && all[at + length] == all[at - offset + length]) ++length;
    const bool matches = length >= least_match && offset != 0 && offset <= most_offset;
    if (!matches) run.push_back(all[at]);
    if (matches || run.size() == most_literals) {
      stream = std::move(stream) + literals(std::exchange(run, {}));
    }
    if (matches) stream = std::move(stream) + match(offset, length);
    next += matches ? length : 1;
  }
  return {stream + literals(run)};
}

std::optional<bytes> decode(const bytes& input, std::size_t capacity, const bytes& dictionary) {
  bytes all = dictionary;
  for (std::size_t at = 0; at < input.size();) {
    const std::size_t first = input[at++];
    if (input.size() - at < (first < 128 ? first + 1 : 2)) return std::nullopt;
    if (first < 128) {
      for (std::size_t i = 0; i <= first; ++i) all.push_back(input[at++]);
      continue;
    }
    const std::size_t offset = input[at] + input[at + 1] * 256U;
    at += 2;
    if (offset == 0 || offset > all.size()) return std::nullopt;
    for (std::size_t i = 125; i < first; ++i) all.push_back(all[all.size() - offset]);
  }
  if (all.size() - dictionary.size() > capacity) return std::nullopt;
  return bytes{all.begin() + std::ssize(dictionary), all.end()};
}

bytes invent(random_source& random, std::size_t dictionary_size) {
  const std::size_t longest = random.below(2) == 0 ? 4 : most_literals;
  const std::size_t literal_share = random.below(11);
  const std::size_t goal = dictionary_size + random.between(1, 6000);
  bytes stream;
  for (std::size_t size = dictionary_size; size < goal;) {
    const std::size_t length = random.between(1, longest);
    const bool is_literal = size == 0 || random.below(10) < literal_share;
    const std::size_t offset = is_literal || random.below(8) == 0 ? size : random.between(1, size);
    stream = std::move(stream) +
             (is_literal ? literals(random.noise(length)) : match(offset, length + 2));
    size += is_literal ? length : length + 2;
  }
  return stream;
}

std::vector<rule_case> rule_cases() {
  const bytes filler = repeated(literals({'a', 'b'}) + match(2, 3), 100);
  return {
      {"a missing literal", filler + bytes{2, 'a', 'b'}, failure(cause::truncated)},
      {"part of an offset", filler + bytes{128, 1}, failure(cause::truncated)},
      {"offset 0", filler + match(0, 3) + filler, failure(cause::zero_offset)},
      {"offset to the start", filler + match(500, 3) + filler, cudec::success(1003)},
      {"offset past the start", filler + match(501, 3) + filler,
       failure(cause::offset_before_start)},
  };
}

} // namespace

oracle toy_format::reference() {
  return {.name = "toy",
          .encode = encode,
          .decode = decode,
          .invent = invent,
          .rule_cases = rule_cases,
          .has_dictionary = true};
}

} // namespace test
