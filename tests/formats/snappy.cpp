#include "formats/snappy.hpp"

#include <snappy.h>

#include <algorithm>
#include <array>
#include <string>

#include "support/numbers.hpp"

namespace test {
namespace {

using cudec::cause;
using cudec::failure;
using cudec::success;

std::vector<bytes> encode(const bytes& plain, const bytes& /*dictionary*/, encoders /*chosen*/) {
  std::string stream;
  snappy::Compress(reinterpret_cast<const char*>(plain.data()), plain.size(), &stream);
  return {{stream.begin(), stream.end()}};
}

std::optional<bytes> decode(const bytes& input, std::size_t capacity, const bytes& /*dictionary*/) {
  if (input.empty()) return bytes{}; // the library's rule for every format
  const auto* const stream = reinterpret_cast<const char*>(input.data());
  std::size_t size = 0;
  std::string plain;
  if (!snappy::GetUncompressedLength(stream, input.size(), &size) || size > capacity ||
      !snappy::Uncompress(stream, input.size(), &plain)) {
    return std::nullopt;
  }
  return bytes{plain.begin(), plain.end()};
}

/// libsnappy 1.1.9 wraps a count of 2^32 literals to none.
bool may_accept_wrongly(const bytes& input, cause broken) {
  return broken == cause::size_mismatch &&
         !std::ranges::search(input, bytes{0xfc, 0xff, 0xff, 0xff, 0xff}).empty();
}

/// Each stream draws its elements from a mix of its own, with fields wider than they need be.
bytes invent(random_source& random, std::size_t /*dictionary_size*/) {
  using range = std::array<std::size_t, 2>;
  constexpr std::array literal_ranges{range{1, 1},   range{1, 8},     range{58, 63},
                                      range{1, 130}, range{122, 130}, range{254, 259}};
  constexpr std::array match_ranges{range{1, 1}, range{1, 12}, range{4, 11}, range{60, 64},
                                    range{1, 64}};
  constexpr std::array<std::size_t, 6> reaches{1, 5, 40, 300, 2047, 65535};
  const range literal_range = literal_ranges[random.below(literal_ranges.size())];
  const range match_range = match_ranges[random.below(match_ranges.size())];
  const std::size_t reach = reaches[random.below(reaches.size())];
  const std::size_t literal_share = random.below(11);
  const std::size_t wide_odds = random.below(2) == 0 ? 5 : 300;

  bytes elements;
  std::size_t size = 0;
  for (const std::size_t goal = random.between(1, 6000); size < goal;) {
    const bool wide = random.below(wide_odds) == 0;
    std::size_t length = 0;
    if (size == 0 || random.below(10) < literal_share) {
      length = random.between(literal_range[0], random.below(200) == 0 ? 2500 : literal_range[1]);
      elements = std::move(elements) +
                 snappy_literals(random.noise(length), wide ? random.between(1, 4) : 0);
    } else {
      length = random.between(match_range[0], match_range[1]);
      const std::size_t farthest = std::min(reach, size);
      const std::size_t offset = random.below(8) == 0 ? farthest : random.between(1, farthest);
      const std::size_t narrowest = length >= 4 && length <= 11 && offset < 2048 ? 1 : 2;
      elements = std::move(elements) + snappy_match(offset, length, wide ? 4 : narrowest);
    }
    size += length;
  }
  return snappy_header(size) + elements;
}

/// `count` elements of 5 bytes each, so that the fast path meets what follows them.
bytes filler(std::size_t count) {
  bytes elements;
  for (std::size_t i = 0; i < count; ++i) {
    elements =
        std::move(elements) + (i % 4 == 0 ? snappy_literals(bytes(5, 'f')) : snappy_match(2, 5, 1));
  }
  return elements;
}

/// A match to every two bytes, which fills the engine's queue to its last slots.
rule_case densest_matches() {
  random_source random{2};
  bytes elements = filler(20);
  std::size_t size = 100;
  for (int i = 0; i < 8000; ++i) {
    const std::size_t length = random.between(4, 5);
    elements = std::move(elements) + snappy_match(100, length, 1);
    size += length;
  }
  return {"the densest matches", snappy_header(size) + elements, success(size)};
}

std::vector<rule_case> rule_cases() {
  const bytes far = random_source{1}.noise(70'000);
  std::vector<rule_case> cases{
      {"the empty stream", {0x00}, success(0)},
      {"a header with needless bytes", {0x81, 0x80, 0x80, 0x80, 0x00, 0x00, 'a'}, success(1)},
      {"an unfinished header", {0x80}, failure(cause::truncated)},
      {"a header past 32 bits", {0x80, 0x80, 0x80, 0x80, 0x10}, failure(cause::invalid_varint)},
      {"a header of six bytes",
       {0x80, 0x80, 0x80, 0x80, 0x80, 0x00},
       failure(cause::invalid_varint)},
      {"a header at the limit", snappy_header(cudec::max_decoded_bytes),
       failure(cause::output_full)},
      {"a header past the limit", snappy_header(0x8000'0000), failure(cause::size_limit)},
      {"an offset past 16 bits",
       snappy_header(70'110) + snappy_literals(far) + snappy_match(70'000, 10, 4) + filler(20),
       success(70'110)},
      densest_matches(),
  };
  const bytes two = snappy_literals({'a', 'b'});

  // Each rule is met at the start, inside a round, at its edges, and in a later window.
  for (const std::size_t count : {0U, 1U, 30U, 31U, 32U, 62U, 150U, 300U}) {
    const std::size_t before = 5 * count;
    const auto add = [&](const std::string& name, std::size_t more, const bytes& rest,
                         cause broken) {
      cases.push_back({name + ", after " + std::to_string(count) + " elements",
                       snappy_header(before + more) + filler(count) + rest,
                       broken == cause::none ? success(before + more) : failure(broken)});
    };
    for (const std::size_t width : {1U, 2U, 4U}) {
      const std::string wide = " in " + std::to_string(width) + " bytes";
      const auto match = [&](std::size_t offset) {
        return two + snappy_match(offset, 4, width) + filler(20);
      };
      add("offset 0" + wide, 106, match(0), cause::zero_offset);
      add("offset to the start" + wide, 106, match(before + 2), cause::none);
      add("offset past the start" + wide, 106, match(before + 3), cause::offset_before_start);
      bytes cut = two + snappy_match(1, 4, width);
      cut.pop_back();
      add("part of an offset" + wide, 6, cut, cause::truncated);
    }
    add("the largest offset", 106, two + snappy_match(0xffff'ffff, 4, 4) + filler(20),
        cause::offset_before_start);
    add("part of a literal count", 300, {0xf4, 0x2b}, cause::truncated);
    add("a missing literal", 3, {0x08, 'a', 'b'}, cause::truncated);
    add("2^32 literals", 100, bytes{0xfc, 0xff, 0xff, 0xff, 0xff} + filler(20),
        cause::size_mismatch);
    add("less than the header says", 101, filler(20), cause::size_mismatch);
    add("more than the header says", 99, filler(20), cause::size_mismatch);
    add("much more than the header says", 0, filler(40), cause::size_mismatch);
  }
  return cases;
}

} // namespace

bytes snappy_header(std::size_t size) {
  bytes varint;
  for (; size >= 128; size /= 128) varint.push_back(static_cast<std::uint8_t>(size | 128));
  return varint + little_endian(size, 1);
}

bytes snappy_literals(const bytes& literals, std::size_t length_bytes) {
  const std::size_t stored = literals.size() - 1;
  if (length_bytes == 0 && stored < 60) return little_endian(stored << 2, 1) + literals;
  while (stored >> 8 * length_bytes != 0) ++length_bytes;
  return little_endian(stored << 8 | (59 + length_bytes) << 2, 1 + length_bytes) + literals;
}

bytes snappy_match(std::size_t offset, std::size_t length, std::size_t offset_bytes) {
  const std::size_t tag = offset_bytes == 1 ? offset / 256 << 5 | (length - 4) << 2 | 1
                                            : (length - 1) << 2 | (offset_bytes == 2 ? 2 : 3);
  return little_endian(offset << 8 | tag, 1 + offset_bytes);
}

oracle snappy_format::reference() {
  return {.name = "snappy-raw",
          .encode = encode,
          .decode = decode,
          .invent = invent,
          .rule_cases = rule_cases,
          .may_accept_wrongly = may_accept_wrongly,
          .is_lz = true,
          .finds_matches = true};
}

} // namespace test
