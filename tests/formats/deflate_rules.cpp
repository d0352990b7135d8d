// A stream for each rule of Deflate's blocks, in both dialects, and of zlib's and gzip's frames.
#include <string>

#include "formats/deflate.hpp"
#include "support/numbers.hpp"

namespace test::deflate {
namespace {

using cudec::cause;
using cudec::failure;
using cudec::success;
using std::size_t;

std::vector<token> filler(size_t count) { return literals(random_source{1}.noise(count)); }

/// A code of `count` symbols, of which only those given have a length.
lengths sparse(size_t count, const std::vector<std::pair<size_t, size_t>>& used) {
  lengths code(count);
  for (const auto& [symbol, length] : used) code[symbol] = length;
  return code;
}

class block_cases {
 public:
  explicit block_cases(dialect kind) : kind_{kind} {
    add_blocks();
    add_codes();
    add_descriptions();
    add_extremes();
    // Each is met at the start, at the edges of a round of lanes, and among many spans.
    for (const size_t before : {1U, 31U, 32U, 200U, 1500U}) add_tokens(before);
  }

  std::vector<rule_case> cases;

 private:
  [[nodiscard]] bool is_wide() const { return kind_ == dialect::gdeflate; }

  void add(const std::string& name, const std::vector<block>& blocks, cudec::result expected) {
    cases.push_back({name, write(blocks, kind_), expected});
  }

  void add_blocks() {
    add("empty blocks of each type", {stored({}), fixed({}), dynamic({}), fixed({})}, success(0));
    add("fixed codes on both sides of others",
        {fixed(filler(9)), dynamic(filler(9)), fixed(filler(9)), stored({1}), fixed(filler(9))},
        success(37));
    add("block type 3", {fixed(filler(9)), {block::kind::reserved}},
        failure(cause::reserved_field));
    for (const block& last : {stored({1}), fixed(filler(200))}) {
      cases.push_back({"no final block", write({last}, kind_, false), failure(cause::truncated)});
    }
    const bytes whole = write({stored(bytes(300, 1))}, kind_);
    cases.push_back(
        {"a missing byte", {whole.begin(), whole.end() - 1}, failure(cause::truncated)});
    cases.push_back({"a byte after the final block", whole + bytes{0},
                     is_wide() ? success(300) : failure(cause::trailing_bytes)});
    if (is_wide()) {
      cases.push_back({"a page of 124 bytes", bytes(124, 3), failure(cause::truncated)});
    } else {
      cases.push_back({"a wrong complement",
                       {1, 1, 0, 0xfe, 0xfe, 'a'},
                       failure(cause::invalid_stored_length)});
      cases.push_back(
          {"set bits before a stored length", {0xf9, 1, 0, 0xfe, 0xff, 'a'}, success(1)});
    }
  }

  void add_codes() {
    const auto with = [](const lengths& firsts, const lengths& distances,
                         const std::vector<token>& tokens = {}) {
      return std::vector<block>{{block::kind::dynamic, {}, tokens, firsts, distances}};
    };
    const cudec::result invalid = failure(cause::invalid_huffman_code);
    const cudec::result reserved = failure(cause::reserved_symbol);
    const lengths three = sparse(258, {{'a', 1}, {256, 2}, {257, 2}});
    add("too many literal codes", with(sparse(257, {{0, 1}, {1, 15}, {256, 1}}), {0}), invalid);
    add("too few literal codes", with(sparse(257, {{0, 1}, {256, 2}}), {0}), invalid);
    add("one literal code of two bits", with(sparse(257, {{256, 2}}), {0}), invalid);
    add("one literal code", with(sparse(257, {{256, 1}}), {0}), success(0));
    add("the other bit of one literal code", with(sparse(257, {{256, 1}}), {0}, {{{0}}}), reserved);
    add("no code for the end", with(sparse(257, {{0, 1}, {1, 1}}), {0}),
        failure(cause::missing_end_of_block));

    add("too many distance codes", with(three, {1, 1, 1}), invalid);
    add("too few distance codes", with(three, {2, 2}), invalid);
    add("one distance code of two bits", with(three, {2}), invalid);
    const std::vector<token> run = literals(bytes(500, 'a'));
    const std::vector<token> tokens = run + std::vector{match(3, 2, kind_)} + run;
    add("no distance code", with(three, {0}, run), success(500));
    add("a match with no distance code", with(three, {0}, tokens), reserved);
    add("one distance code", with(three, {0, 1}, tokens), success(1003));
    add("the other bit of one distance code", with(three, {1, 0}, tokens), reserved);

    const cudec::result if_wide = is_wide() ? success(0) : failure(cause::invalid_code_lengths);
    add("286 and 30 lengths", with(sparse(286, {{256, 1}}), lengths(30)), success(0));
    add("287 literal lengths", with(sparse(287, {{256, 1}}), {0}), if_wide);
    add("31 distance lengths", with(three, lengths(31)), if_wide);
  }

  /// Of 256 zeros, two ones, and the four lengths of a distance code.
  void add_descriptions() {
    const auto with = [](const std::vector<item>& first, const std::vector<item>& last,
                         const lengths& precode = {}) {
      block coded{block::kind::dynamic, {}, {}, sparse(258, {{256, 1}, {257, 1}}), lengths(4)};
      coded.description =
          first + std::vector<item>{{18, {127, 7}}, {18, {101, 7}}, {1}, {1}} + last;
      coded.precode = precode;
      return std::vector{coded};
    };
    const cudec::result invalid = failure(cause::invalid_code_lengths);
    const item three_zeros{17, {0, 3}};
    const item four_zeros{17, {1, 3}};
    const item three_more{16, {0, 2}};
    add("a repeat of a run of zeros", with({three_zeros, three_more}, {four_zeros}), success(0));
    add("a repeat of nothing", with({three_more, three_zeros}, {four_zeros}), invalid);
    const std::vector<item> six{three_zeros, three_zeros};
    add("zeros past the last length", with(six, {{17, {2, 3}}}), invalid);
    add("a repeat past the last length", with(six, {{0}, {0}, three_more}), invalid);
    add("too many precode codes", with(six, {four_zeros}, sparse(19, {{1, 1}, {17, 1}, {18, 1}})),
        failure(cause::invalid_huffman_code));
    add("too few precode codes", with(six, {four_zeros}, sparse(19, {{1, 2}, {17, 2}, {18, 2}})),
        failure(cause::invalid_huffman_code));

    const lengths four = sparse(260, {{256, 2}, {257, 2}, {258, 2}, {259, 2}});
    add("a repeat from one code into the other",
        {{block::kind::dynamic, {}, {}, four, lengths(4, 2)}}, success(0));
  }

  void add_extremes() {
    const size_t window = is_wide() ? 65'536 : 32'768;
    const size_t longest = is_wide() ? 65'538 : 258;
    const block noise = stored(random_source{2}.noise(window / 2));
    const token most{
        {is_wide() ? 285U : 284U, {longest - (is_wide() ? 3 : 227), is_wide() ? 16U : 5U}},
        match(3, window, kind_).distance};
    const size_t count = is_wide() ? 2 : 100;
    block widest = dynamic(std::vector(count, most));
    for (size_t bits = 1; bits <= 14; ++bits)
      widest.literal_code[bits] = widest.distance_code[bits] = bits;
    widest.literal_code[end_of_block] = widest.literal_code[most.first.symbol] = 15;
    widest.distance_code[0] = widest.distance_code[most.distance.symbol] = 15;
    add("the widest tokens", {noise, noise, widest}, success(window + count * longest));
    add("the narrowest literals", {dynamic(literals(bytes(9000)))}, success(9000));
    add("the narrowest matches", {stored({1}), dynamic(std::vector(3000, match(3, 1, kind_)))},
        success(9001));
  }

  void add_tokens(size_t before) {
    const auto around = [&](const std::string& name, const token& odd, cudec::result expected) {
      add(name + ", after " + std::to_string(before) + " literals",
          {fixed(filler(before) + std::vector{odd} + filler(100))}, expected);
    };
    around("a distance to the start", match(5, before, kind_), success(before + 105));
    around("a distance past the start", match(5, before + 1, kind_),
           failure(cause::offset_before_start));
    for (const size_t symbol : {0U, 1U}) {
      around("a reserved length", {{286 + symbol}}, failure(cause::reserved_symbol));
      if (is_wide()) continue;
      around("a reserved distance", {{257}, {30 + symbol}}, failure(cause::reserved_symbol));
    }
  }

  dialect kind_;
};

bytes changed(bytes data, std::ptrdiff_t index, std::uint8_t flipped) {
  *((index < 0 ? data.end() : data.begin()) + index) ^= flipped;
  return data;
}

bytes cut(const bytes& data, std::ptrdiff_t size) { return {data.begin(), data.begin() + size}; }

} // namespace

std::vector<rule_case> block_rules(dialect kind) { return block_cases{kind}.cases; }

std::vector<rule_case> bare_rules() {
  std::vector<rule_case> cases = block_rules(dialect::deflate);
  for (const block& only : {fixed(filler(900)), stored(bytes(900, 's'))}) {
    const bytes framed = zlib_stream(write({only}, dialect::deflate));
    const bytes summed{framed.begin() + 2, framed.end()};
    for (std::ptrdiff_t missing = 0; missing < 4; ++missing) {
      const bytes trimmed = cut(summed, std::ssize(summed) - missing);
      cases.push_back({"the start of an Adler-32", trimmed, success(900)});
      cases.push_back(
          {"the start of another", changed(trimmed, -1, 1), failure(cause::trailing_bytes)});
    }
    cases.push_back(
        {"a zero after an Adler-32", summed + bytes{0}, failure(cause::trailing_bytes)});
  }
  return cases;
}

std::vector<rule_case> zlib_rules() {
  const bytes stream = zlib_stream(write({fixed(filler(50))}, dialect::deflate));
  const auto headed = [&](std::uint8_t method, std::uint8_t flags) {
    return bytes{method, flags} + bytes{stream.begin() + 2, stream.end()};
  };
  return {
      {"the smallest window", headed(0x08, 0x1d), success(50)},
      {"a window of 64 KiB", headed(0x88, 0x1c), failure(cause::unknown_magic)},
      {"method 7", headed(0x77, 0x09), failure(cause::unknown_magic)},
      {"wrong check bits", headed(0x78, 0x9d), failure(cause::unknown_magic)},
      {"a named dictionary", compress({1}, framing::zlib, {1}), failure(cause::missing_dictionary)},
      {"part of a dictionary's name", {0x78, 0xbb, 0, 0, 0}, failure(cause::truncated)},
      {"a wrong sum", changed(stream, -1, 1), failure(cause::checksum_mismatch)},
      {"a wrong sum of sums", changed(stream, -4, 0x80), failure(cause::checksum_mismatch)},
      {"part of a checksum", cut(stream, std::ssize(stream) - 1), failure(cause::truncated)},
      {"a second stream", stream + stream, success(100)},
      {"a wrong sum before a good stream", changed(stream, -1, 1) + stream,
       failure(cause::checksum_mismatch)},
      {"a distance into the last stream",
       stream + zlib_stream(write({fixed({match(3, 1, dialect::deflate)})}, dialect::deflate)),
       failure(cause::offset_before_start)},
      {"part of a second stream", stream + cut(stream, 1), failure(cause::truncated)},
      {"other data after a stream", stream + bytes{'\n'}, failure(cause::trailing_bytes)},
      {"only zeros", bytes(9), failure(cause::unknown_magic)},
      {"the largest sums", compress(bytes(300'000, 0xff), framing::zlib), success(300'000)},
  };
}

std::vector<rule_case> gzip_rules() {
  const bytes stream = write({fixed(filler(50))}, dialect::deflate);
  const bytes member = gzip_member(stream);
  const bytes empty = gzip_member(write({fixed({})}, dialect::deflate), 4);
  const bytes reaching =
      gzip_member(write({fixed({match(3, 1, dialect::deflate)})}, dialect::deflate));
  std::vector<rule_case> cases{
      {"another magic number", changed(member, 1, 1), failure(cause::unknown_magic)},
      {"method 9", changed(member, 2, 1), failure(cause::unknown_magic)},
      {"a reserved flag", changed(member, 3, 0x20), failure(cause::reserved_field)},
      {"a changed header", changed(gzip_member(stream, 2), 4, 1),
       failure(cause::checksum_mismatch)},
      {"a wrong checksum", changed(member, -5, 0x80), failure(cause::checksum_mismatch)},
      {"a wrong size", changed(member, -1, 0x80), failure(cause::size_mismatch)},
      {"members, some empty", empty + member + empty + empty + member + empty, success(100)},
      {"a wrong checksum before a good member", changed(member, -8, 1) + member,
       failure(cause::checksum_mismatch)},
      {"a distance into the last member", member + reaching, failure(cause::offset_before_start)},
      {"part of a second member", member + bytes{0x1f}, failure(cause::truncated)},
      {"other data after a member", member + bytes{'\n'}, failure(cause::unknown_magic)},
      {"zero padding", member + bytes(1000), success(50)},
      {"zeros between members", member + bytes(999) + member, success(100)},
      {"only zero padding", bytes(1000), failure(cause::unknown_magic)},
      {"other data after padding", member + bytes(999) + bytes{1}, failure(cause::trailing_bytes)},
  };
  for (std::uint8_t flags = 0; flags < 32; ++flags) {
    const std::string number = std::to_string(flags);
    cases.push_back({"flags " + number, gzip_member(stream, flags), success(50)});
    cases.push_back({"every field, cut after byte " + number,
                     cut(gzip_member(stream, 31), flags + 1), failure(cause::truncated)});
  }
  return cases;
}

} // namespace test::deflate
