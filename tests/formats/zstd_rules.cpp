// A frame for each rule of RFC 8878, on either side of it.
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "formats/zstd.hpp"
#include "formats/zstd_writer.hpp"

namespace test::zstd {
namespace {

using cudec::failure;
using cudec::success;
using std::size_t;
using enum cudec::cause;

struct case_list {
  std::vector<rule_case> all;

  void add(std::string name, bytes input, cudec::cause broken) {
    all.push_back({std::move(name), std::move(input), failure(broken)});
  }
  void add(std::string name, bytes input, size_t size) {
    all.push_back({std::move(name), std::move(input), success(size)});
  }
};

bytes text(size_t size) { return bytes(size, 't'); }
bytes one_block(const bytes& sections) { return frame({compressed(sections)}); }

bytes without_last(bytes data) {
  data.pop_back();
  return data;
}

bytes with_last(const bytes& data, std::uint8_t byte) { return without_last(data) + bytes{byte}; }

/// A block of raw literals, which its sequences take all of.
block matches(const std::vector<sequence>& sequences, const std::array<table, 3>& tables = {}) {
  size_t literals = 0;
  for (const sequence& each : sequences) literals += each.literals;
  return compressed(rle_literals('t', literals) + sequences_section(sequences, tables));
}

/// 2^`log` states, nearly all for code 0, and one for each other up to `last`.
table up_to(size_t last, size_t log) {
  std::vector<int> counts(last + 1, 1);
  counts[0] = (1 << log) - static_cast<int>(last);
  return {table::described, counts};
}

table only(size_t code) {
  std::vector<int> counts(code + 1);
  counts.back() = 1;
  return {table::rle, counts};
}

void add_frame_rules(case_list& cases) {
  const std::vector blocks{stored(text(300))};
  const bytes whole = frame(blocks);
  cases.add("another magic number", little_endian(0xfd2f'b529, 4) + text(9), unknown_magic);
  cases.add("past the skippable numbers", skippable({}, 16), unknown_magic);
  cases.add("garbage after a frame", whole + text(4), unknown_magic);
  cases.add("three bytes after a frame", whole + text(3), unknown_magic);
  cases.add("part of a magic number", whole + bytes{0x28, 0xb5}, truncated);
  for (const std::uint32_t magic : {0x1eb5'2ffdU, 0xfd2f'b522U, 0xfd2f'b527U}) {
    cases.add("a version before 1.0", little_endian(magic, 4) + text(9), old_version);
  }
  cases.add("only skippable frames", skippable({}) + skippable(text(3), 15), 0);
  cases.add("an empty frame between two", whole + frame({stored({})}) + whole, 600);
  cases.add("a cut skippable frame", whole + without_last(skippable(text(3))), truncated);
  cases.add("no block", frame({}), truncated);
  cases.add("the reserved bit", frame(blocks, {.more_flags = 8}), reserved_field);
  cases.add("the unused bit", frame(blocks, {.more_flags = 16}), 300);
  cases.add("the largest window", frame(blocks, {.window = 0xff}), 300);
  cases.add("a dictionary ID of 0", frame(blocks, {.id_bytes = 4}), 300);
  cases.add("a dictionary ID", frame(blocks, {.dictionary_id = 7, .id_bytes = 1}),
            missing_dictionary);

  const auto stating = [](std::uint64_t size) { return header{.size = size, .size_bytes = 8}; };
  const std::vector two{stored(text(300)), matches({{1, 40, 1}})};
  cases.add("a size one too small", frame(two, stating(340)), size_mismatch);
  cases.add("a size below a block's", frame(blocks, stating(299)), size_mismatch);
  cases.add("a size one too large", frame(two, stating(342)), size_mismatch);
  for (const std::uint64_t size : {1ULL << 31, (1ULL << 32) + 341, (1ULL << 62) - 1}) {
    cases.add("a size within the limit", frame(two, stating(size)), output_full);
  }
  for (const std::uint64_t size : {1ULL << 62, ~0ULL}) {
    cases.add("a size past the limit", frame(two, stating(size)), size_limit);
  }

  const bytes summed = compress(text(100), {.checksum = true});
  cases.add("a wrong checksum", with_last(summed, summed.back() ^ 128), checksum_mismatch);
  cases.add("a cut checksum", without_last(summed), truncated);
  cases.add("each frame's own checksum", summed + whole + summed, 500);
  cases.add("a match into the frame before", whole + frame({matches({{1, 4, 5}})}),
            offset_before_start);
}

void add_padding_rules(case_list& cases) {
  const bytes next = frame({stored(text(1))});
  const auto padded = [&](const bytes& first) { return first + bytes(5) + next + bytes(2); };
  const block coded = matches({{1, 3, 1}});
  cases.add("only zeros", bytes(9), unknown_magic);
  cases.add("zeros after a checksum", padded(compress(bytes(9), {.checksum = true})), 10);
  cases.add("zeros after sequences", padded(frame({coded})), 5);
  cases.add("zeros after raw bytes", padded(frame({stored(text(9))})), 10);
  cases.add("zeros in and after raw bytes", padded(frame({stored(text(9) + bytes(1))})),
            unknown_magic);
  cases.add("zeros in and after raw literals", padded(one_block(raw_literals(bytes(9)) + bytes{0})),
            unknown_magic);
  cases.add("zeros after a run of them", padded(frame({coded, rle(0, 512)})), 517);
  cases.add("zeros from a run's size on", padded(frame({coded, rle(0, 31)})), unknown_magic);
  cases.add("zeros after a flush", padded(frame({coded, stored({})})), 5);
  cases.add("zeros from a raw block's size on", padded(frame({stored(text(9)), stored({})})),
            unknown_magic);
  cases.add("zeros from a first block's size on", padded(frame({stored({})})), unknown_magic);
  cases.add("zeros after a size that holds",
            padded(frame({stored(text(9)), stored({})}, {.size = 9, .size_bytes = 4})), 10);
  cases.add("zeros after a skippable frame", padded(skippable(text(3))), 1);
  cases.add("zeros in and after a skippable frame", padded(skippable(bytes(3))), unknown_magic);
}

void add_block_rules(case_list& cases) {
  const header narrow{.window = 1};
  constexpr size_t limit = 1024 + 128;
  cases.add("the reserved type", frame({{3, 0, {}}}), reserved_field);
  cases.add("an RLE block far above the capacity", frame({rle(1, 128 << 10)}), output_full);
  cases.add("a block above 128 KiB", frame({rle(1, (128 << 10) + 1)}, {.window = 0xff}),
            block_too_large);
  cases.add("blocks of the window's size", frame({stored(text(limit)), rle(1, limit)}, narrow),
            2 * limit);
  cases.add("a raw block above it", frame({stored(text(limit + 1))}, narrow), block_too_large);
  cases.add("an RLE block above it", frame({rle(1, limit + 1)}, narrow), block_too_large);
  cases.add("a compressed block above it",
            frame({compressed(raw_literals(text(limit - 2)) + bytes{0})}, narrow), block_too_large);
  cases.add("literals above it", frame({compressed(rle_literals(1, 3000) + bytes{0})}, narrow),
            block_too_large);
  cases.add("a match up to it", frame({matches({{1, limit - 1, 1}})}, narrow), limit);
  cases.add("a match past it", frame({matches({{1, limit, 1}})}, narrow), block_too_large);
  cases.add(
      "last literals past it",
      frame({compressed(raw_literals(text(2)) + sequences_section({{1, limit - 1, 1}}))}, narrow),
      block_too_large);
  cases.add("a block above a single segment",
            frame({compressed(raw_literals(text(2)) + bytes{0})},
                  {.window = {}, .size = 2, .size_bytes = 1}),
            block_too_large);
  cases.add("an offset beyond the window",
            frame({stored(text(limit)), stored(text(9)), matches({{0, 3, limit + 12}})}, narrow),
            limit + 12);
  cases.add("an empty compressed block", one_block({}), truncated);
}

void add_literals_rules(case_list& cases) {
  const auto alone = [](size_t count, const bytes& tree, const bytes& streams, size_t format = 0) {
    return one_block(huffman_literals(count, tree, streams, format) + bytes{0});
  };
  const auto with_weights = [&](const std::vector<int>& weights,
                                const std::vector<int>& counts = {}) {
    return alone(3, tree(weights, counts), huffman_stream({0, 0, 0}, weights));
  };
  cases.add("a cut header", one_block({0x0c, 0}), truncated);
  cases.add("cut raw literals", one_block(without_last(raw_literals(text(9)))), truncated);
  cases.add("no byte to repeat", one_block(without_last(rle_literals(1, 9))), truncated);
  cases.add("a cut tree", alone(1, {130, 0x11}, {}), truncated);
  cases.add("no tree so far", alone(1, {}, {2}), missing_table);

  cases.add("codes of 11 bits", with_weights({1, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}), 3);
  const std::vector longest{1, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
  bytes of_each_length = random_source{1}.noise(900);
  for (std::uint8_t& symbol : of_each_length) symbol %= 13;
  cases.add("codes of 12 bits", alone(900, tree(longest), four_streams(of_each_length, longest), 1),
            900);
  const auto counting = [](int ones) { return std::vector{0, ones} + std::vector(11, 1); };
  const std::vector heaviest_first{12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 1};
  cases.add("a weight of 12 in a table of 32", with_weights(heaviest_first, counting(21)), 3);
  cases.add("a weight of 12 in a table of 64", with_weights(heaviest_first, counting(53)),
            invalid_huffman_code);
  cases.add("codes of 13 bits", with_weights(longest + std::vector{13}), invalid_huffman_code);
  cases.add("a weight of 15", with_weights({1, 15, 1}), invalid_huffman_code);
  cases.add("a gap that no one code fills", with_weights({1, 3, 1}), invalid_huffman_code);
  cases.add("no weight of 1", with_weights({2, 2}), invalid_huffman_code);
  cases.add("no weights", alone(1, tree({0, 1}), {2}), invalid_huffman_code);
  cases.add("no bytes of weights", alone(1, {0}, {2}), invalid_huffman_code);
  cases.add("a table of 64 for weights", with_weights({1, 1, 2}, {32, 32}), 3);
  cases.add("a table of 128 for weights", with_weights({1, 1, 2}, {64, 64}), invalid_huffman_code);
  cases.add("255 weights", with_weights(std::vector(256, 1), {16, 16}), 3);
  std::vector too_many(257, 1);
  too_many[1] = 0;
  cases.add("256 weights", with_weights(too_many, {16, 16}), invalid_huffman_code);
  const auto coded = [&](const bytes& stream) {
    const bytes body = describe({0, 31, 1}) + stream;
    return alone(1, little_endian(body.size(), 1) + body, {3});
  };
  cases.add("weights with no start mark", coded({0, 4, 0}), invalid_huffman_code);
  cases.add("weights with too few bits to start", coded({0, 2}), invalid_huffman_code);

  const std::vector weights{1, 1, 2};
  const bytes code = tree(weights);
  for (const size_t count : {6U, 100U}) {
    const bytes stream = huffman_stream(bytes(count, 2), weights);
    cases.add("one stream", alone(count, code, stream), count);
    cases.add("a bit left over", alone(count - 1, code, stream), invalid_literals);
    cases.add("a bit too few", alone(count + 1, code, stream), invalid_literals);
    cases.add("far too few bits", alone(count + 900, code, stream), invalid_literals);
    cases.add("no start mark", alone(count, code, stream + bytes{0}), invalid_literals);

    const bytes four = four_streams(bytes(count, 2), weights);
    cases.add("four streams", alone(count, code, four, 1), count);
    cases.add("no fourth stream",
              alone(count, code, {four.begin(), four.end() - (count == 6 ? 1 : 4)}, 1),
              invalid_literals);
    for (size_t i = 0; i < 4; ++i) {
      bytes changed = four;
      changed[6 + (i + 1) * four[0] - 1] |= 128;
      cases.add("bits left over in one of four", alone(count, code, changed, 1), invalid_literals);
      changed = four;
      changed[2 * (i % 3) + 1] = 1;
      cases.add("a size past the streams", alone(count, code, changed, 1), invalid_literals);
    }
  }
  cases.add("no stream", alone(1, code, {}), invalid_literals);
  cases.add("a cut table of sizes", alone(6, code, {1, 0, 1, 0, 1}, 1), invalid_literals);
  cases.add("four streams for four literals", alone(4, code, four_streams(bytes(4), weights), 1),
            invalid_literals);

  const block with_tree = compressed(huffman_literals(1, code, {3}, 0) + bytes{0});
  const block treeless = compressed(huffman_literals(1, {}, {3}, 0) + bytes{0});
  cases.add("a tree from three blocks before",
            frame({with_tree, stored(text(1)), matches({{1, 3, 1}}), treeless}), 7);
  cases.add("a tree from the frame before", frame({with_tree}) + frame({treeless}), missing_table);
}

void add_table_rules(case_list& cases) {
  const auto section = [](const bytes& data) { return one_block(raw_literals(text(1)) + data); };
  cases.add("no count", section({}), truncated);
  cases.add("a cut count of two bytes", section({128}), truncated);
  cases.add("a cut count of three bytes", section({255, 0}), truncated);
  cases.add("bytes after a count of 0", section({0, 0}), trailing_bytes);
  cases.add("no modes", section({1}), truncated);
  cases.add("a reserved bit of the modes", section({1, 1, 0, 0, 2}), reserved_field);
  cases.add("no code to repeat", section({1, 0x04}), truncated);
  cases.add("a cut description",
            section(bytes{1, 0x80} + without_last(describe(up_to(9, 6).counts))),
            invalid_fse_table);

  for (size_t field = 0; field < 3; ++field) {
    const auto with = [&](const table& coded) {
      std::array<table, 3> tables;
      tables[field] = coded;
      return matches({{1, 3, 1}}, tables);
    };
    const size_t last = std::array{35U, 31U, 52U}[field];
    const size_t log = field == 1 ? 8 : 9;
    cases.add("the largest table", frame({with(up_to(last, log))}), 4);
    cases.add("a larger table", frame({with(up_to(last, log + 1))}), invalid_fse_table);
    cases.add("a code too many", frame({with(up_to(last + 1, log))}), invalid_fse_table);
    table gap = up_to(1, 5);
    gap.counts.resize(last + 9);
    gap.counts.push_back(32);
    cases.add("zeros past the last code", frame({with(gap)}), invalid_fse_table);
    cases.add("an RLE code too large",
              section(bytes{1} + little_endian(64 >> 2 * field, 1) + little_endian(last + 1, 1) +
                      text(4)),
              invalid_fse_table);

    for (table given : {table{}, only(field == 0 ? 1 : 0), up_to(3, 7)}) {
      const block first = with(given);
      given.repeated = true;
      cases.add("a table repeated after no sequences", frame({first, matches({}), with(given)}), 8);
      cases.add("a table from the frame before", frame({first}) + frame({with(given)}),
                missing_table);
    }
  }
}

void add_sequence_rules(case_list& cases) {
  // Each rule is met at the start, and at the edges of a step, of a row and of a list.
  for (const size_t count : {0U, 7U, 8U, 31U, 32U, 127U, 128U, 384U}) {
    const size_t before = 4 * count;
    const auto around = [&](const sequence& one) {
      std::vector<sequence> all(count, {1, 3, 4});
      all.push_back(one);
      all.insert(all.end(), 20, {1, 3, 4});
      return all;
    };
    const auto add = [&](const std::string& name, const bytes& input, auto expected) {
      cases.add(name + ", after " + std::to_string(count) + " sequences", input, expected);
    };
    add("offset to the start", frame({matches(around({2, 3, before + 5}))}), before + 85);
    add("offset past the start", frame({matches(around({2, 3, before + 6}))}), offset_before_start);
    add("offset 0", frame({stored(text(9)), matches(around({0, 3, 3}))}), zero_offset);
    add("the largest offset",
        frame({matches(around({1, 3, 0xffff'ffff}), {table{}, up_to(31, 8), table{}})}),
        offset_before_start);
    add("a literal too few",
        one_block(raw_literals(text(count + 1)) + sequences_section(around({2, 3, 4}))),
        too_few_literals);

    const std::vector<sequence> sequences(count + 1, {1, 3, 4});
    const bytes literals = rle_literals('t', count + 2);
    const bytes stream = sequences_section(sequences, {only(1), only(2), only(0)}, 2);
    const auto stating = [&](size_t number) {
      return one_block(literals + little_endian(128 + number / 256, 1) + little_endian(number, 1) +
                       bytes{stream.begin() + 2, stream.end()});
    };
    add("the right count", stating(count + 1), before + 5);
    add("a sequence too few", stating(count + 2), invalid_sequences);
    add("far too few sequences", stating(count + 100), invalid_sequences);
    if (count != 0) add("a sequence too many", stating(count), invalid_sequences);
    add("no start mark", one_block(literals + stream + bytes{0}), invalid_sequences);
  }
  cases.add("no stream", one_block(raw_literals(text(1)) + bytes{1, 0}), invalid_sequences);
  cases.add("the first repeat offsets", frame({matches({{8, 3, 3}, {1, 3, 3}, {1, 3, 3}})}), 19);
  cases.add("a first repeat offset too far", frame({matches({{7, 3, 3}})}), offset_before_start);
  cases.add("the first of two faults", frame({matches({{1, 3, 9}}), {3, 0, {}}}),
            offset_before_start);
}

} // namespace

std::vector<rule_case> rule_cases() {
  case_list cases;
  add_frame_rules(cases);
  add_padding_rules(cases);
  add_block_rules(cases);
  add_literals_rules(cases);
  add_table_rules(cases);
  add_sequence_rules(cases);
  return cases.all;
}

} // namespace test::zstd
