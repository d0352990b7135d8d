#include "formats/lz4.hpp"

#include <lz4.h>
#include <lz4hc.h>

#include <algorithm>
#include <array>
#include <memory>
#include <utility>

namespace test {
namespace {

using cudec::cause;
using cudec::failure;
using cudec::success;

// liblz4 does arithmetic on its pointers even where they have no bytes.
const char* chars(const bytes& data) {
  return data.empty() ? "" : reinterpret_cast<const char*>(data.data());
}
int size_of(const bytes& data) { return static_cast<int>(data.size()); }

std::vector<bytes> encode(const bytes& plain, const bytes& dictionary, encoders chosen) {
  std::vector<bytes> blocks;
  const auto add = [&](auto compress) {
    std::vector<char> block(static_cast<std::size_t>(LZ4_compressBound(size_of(plain))));
    const int size = compress(block.data(), static_cast<int>(block.size()));
    blocks.emplace_back(block.begin(), block.begin() + size);
  };
  for (const int acceleration : {1, 20}) {
    add([&](char* block, int capacity) {
      if (dictionary.empty()) {
        return LZ4_compress_fast(chars(plain), block, size_of(plain), capacity, acceleration);
      }
      const std::unique_ptr<LZ4_stream_t, int (*)(LZ4_stream_t*)> stream{LZ4_createStream(),
                                                                         LZ4_freeStream};
      LZ4_loadDict(stream.get(), chars(dictionary), size_of(dictionary));
      return LZ4_compress_fast_continue(stream.get(), chars(plain), block, size_of(plain), capacity,
                                        acceleration);
    });
    if (chosen == encoders::usual) return blocks;
  }
  for (const int level : {LZ4HC_CLEVEL_DEFAULT, LZ4HC_CLEVEL_MAX}) {
    add([&](char* block, int capacity) {
      const std::unique_ptr<LZ4_streamHC_t, int (*)(LZ4_streamHC_t*)> stream{LZ4_createStreamHC(),
                                                                             LZ4_freeStreamHC};
      LZ4_resetStreamHC_fast(stream.get(), level);
      if (!dictionary.empty()) LZ4_loadDictHC(stream.get(), chars(dictionary), size_of(dictionary));
      return LZ4_compress_HC_continue(stream.get(), chars(plain), block, size_of(plain), capacity);
    });
  }
  return blocks;
}

/// liblz4 measures the end-of-block rules from the capacity. The `lz4` tool gives it some to spare.
std::optional<bytes> decode(const bytes& input, std::size_t capacity, const bytes& dictionary) {
  if (input.empty()) return bytes{}; // the library's rule for every format
  bytes plain(capacity + 12);
  const int size = LZ4_decompress_safe_usingDict(
      chars(input), reinterpret_cast<char*>(plain.data()), size_of(input), size_of(plain),
      chars(dictionary), size_of(dictionary));
  if (size < 0 || std::cmp_greater(size, capacity)) return std::nullopt;
  plain.resize(static_cast<std::size_t>(size));
  return plain;
}

bool is_strict(const bytes& block, std::size_t size) {
  std::vector<char> plain(size + 1);
  return LZ4_decompress_safe(chars(block), plain.data(), size_of(block), static_cast<int>(size)) >=
         0;
}

/// liblz4 takes offset 0, and does not always count the last literals.
bool may_accept_wrongly(const bytes& /*input*/, cause broken) {
  return broken == cause::zero_offset || broken == cause::match_near_end;
}

/// Each block draws its lengths and offsets from ranges of its own, which straddle the points where
/// the format or the engine changes its ways.
bytes invent(random_source& random, std::size_t dictionary_size) {
  using range = std::array<std::size_t, 2>;
  constexpr std::array literal_ranges{range{0, 0},   range{0, 2},     range{1, 1},    range{0, 20},
                                      range{13, 17}, range{138, 146}, range{265, 275}};
  constexpr std::array match_ranges{range{4, 4},   range{4, 8},     range{17, 21},
                                    range{4, 140}, range{265, 273}, range{270, 278}};
  constexpr std::array<std::size_t, 6> reaches{1, 5, 40, 140, 700, 65535};
  const range literal_range = literal_ranges[random.below(literal_ranges.size())];
  const range match_range = match_ranges[random.below(match_ranges.size())];
  const std::size_t reach = reaches[random.below(reaches.size())];
  const auto draw = [&](range usual) {
    return random.between(usual[0], random.below(100) == 0 ? 1200 : usual[1]);
  };

  bytes block;
  for (std::size_t size = 0, goal = random.between(1, 6000); size < goal;) {
    const std::size_t literals =
        std::max<std::size_t>(draw(literal_range), size + dictionary_size == 0 ? 1 : 0);
    const std::size_t match = draw(match_range);
    const std::size_t farthest = std::min(reach, dictionary_size + size + literals);
    const std::size_t offset = random.below(8) == 0 ? farthest : random.between(1, farthest);
    block = std::move(block) + lz4_sequence(random.noise(literals), offset, match);
    size += literals + match;
  }
  return block + lz4_last(random.noise(random.between(5, 20)));
}

/// `count` tokens of 1 literal and a match of 4, so that the fast path meets what follows them.
bytes filler(std::size_t count) { return repeated(lz4_sequence({'f'}, 1, 4), count); }

bytes text(std::size_t size) { return bytes(size, 't'); }

std::vector<rule_case> rule_cases() {
  std::vector<rule_case> cases{
      {"the empty block", {0x00}, success(0)},
      {"a last token's match nibble is unused", {0x1f, 'a'}, success(1)},
      {"few literals, and no match before them", lz4_last(text(4)), success(4)},
  };
  const bytes ending = filler(20) + lz4_last(text(12));
  constexpr std::size_t ending_size = 20 * 5 + 12;

  // The fast path counts bytes in 18 bits, and a block's stops reading a length at about 1,500.
  constexpr std::size_t wrapping = (1 << 18) + 4;
  cases.push_back({"a match of just over 2^18", filler(20) + lz4_sequence({}, 1, wrapping) + ending,
                   success(100 + wrapping + ending_size)});
  for (std::size_t match = 1200; match < 2400; match += 200) {
    cases.push_back({"a last match of " + std::to_string(match),
                     filler(20) + lz4_sequence({}, 1, match) + lz4_last(text(5)),
                     success(100 + match + 5)});
  }

  // Each rule is met at the start, inside a round, at its edges, and in a later window.
  for (const std::size_t tokens : {0U, 1U, 31U, 32U, 33U, 62U, 100U}) {
    const std::size_t before = 5 * tokens;
    const auto add = [&](const std::string& name, const bytes& rest, cudec::result expected) {
      cases.push_back({name + ", after " + std::to_string(tokens) + " tokens",
                       filler(tokens) + rest, expected});
    };
    add("offset 0", lz4_sequence(text(2), 0, 4) + ending, failure(cause::zero_offset));
    add("offset to the start", lz4_sequence(text(2), before + 2, 4) + ending,
        success(before + 6 + ending_size));
    add("offset past the start", lz4_sequence(text(2), before + 3, 4) + ending,
        failure(cause::offset_before_start));

    add("no literal length", {0xf0}, failure(cause::truncated));
    add("unfinished literal length", {0xf0, 0xff}, failure(cause::truncated));
    add("missing literal", {0x30, 'a', 'b'}, failure(cause::truncated));
    add("half an offset", {0x10, 'a', 0x01}, failure(cause::truncated));
    add("no match length", {0x1f, 'a', 0x01, 0x00}, failure(cause::truncated));
    add("unfinished match length", {0x1f, 'a', 0x01, 0x00, 0xff}, failure(cause::truncated));
    add("a match at the very end", lz4_sequence(text(20), 1, 20), failure(cause::truncated));

    for (std::size_t match = 4; match <= 13; ++match) {
      for (std::size_t last = 0; last <= 9; ++last) {
        add("a match of " + std::to_string(match) + " and " + std::to_string(last) + " literals",
            lz4_sequence(text(1), 1, match) + lz4_last(text(last)),
            last >= 5 ? success(before + 1 + match + last) : failure(cause::match_near_end));
      }
    }
  }
  return cases;
}

/// A nibble, and the bytes that extend it.
std::pair<std::size_t, bytes> split_length(std::size_t length) {
  if (length < 15) return {length, {}};
  bytes more((length - 15) / 255, 0xff);
  more.push_back(static_cast<std::uint8_t>((length - 15) % 255));
  return {15, more};
}

} // namespace

bytes lz4_last(const bytes& literals) {
  const auto [nibble, more] = split_length(literals.size());
  return bytes{static_cast<std::uint8_t>(nibble << 4)} + more + literals;
}

bytes lz4_sequence(const bytes& literals, std::size_t offset, std::size_t match) {
  const auto [nibble, more] = split_length(match - 4);
  bytes token = lz4_last(literals);
  token[0] |= static_cast<std::uint8_t>(nibble);
  return token + bytes{static_cast<std::uint8_t>(offset), static_cast<std::uint8_t>(offset >> 8)} +
         more;
}

oracle lz4_format::reference() {
  return {.name = "lz4-block",
          .encode = encode,
          .decode = decode,
          .invent = invent,
          .rule_cases = rule_cases,
          .may_accept_wrongly = may_accept_wrongly,
          .has_dictionary = true,
          .is_lz = true,
          .finds_matches = true,
          .is_strict = is_strict};
}

} // namespace test
