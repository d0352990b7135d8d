#include "formats/zstd_writer.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <initializer_list>
#include <utility>

#include "support/bits.hpp"

namespace test::zstd {
namespace {

using std::size_t;

size_t log2_of(size_t value) { return std::bit_width(value) - 1; }

/// The last of `fields` is read first.
bytes marked(std::vector<bits> fields) {
  fields.push_back({1, 1});
  return packed(fields);
}

size_t total_of(const std::vector<int>& counts) {
  size_t total = 0;
  for (const int count : counts) total += static_cast<size_t>(std::abs(count));
  return total;
}

/// Encodes from the last symbol to the first, by searching the decoder's states.
class fse_encoder {
 public:
  explicit fse_encoder(const std::vector<int>& counts) : states_(total_of(counts)) {
    const size_t size = states_.size();
    size_t common = size;
    for (size_t symbol = 0; symbol < counts.size(); ++symbol) {
      if (counts[symbol] < 0) states_[--common].symbol = symbol;
    }
    for (size_t symbol = 0, at = 0; symbol < counts.size(); ++symbol) {
      for (int i = 0; i < counts[symbol]; ++i) {
        states_[at].symbol = symbol;
        do {
          at = (at + size / 2 + size / 8 + 3) % size;
        } while (at >= common);
      }
    }
    std::vector<size_t> seen(counts.size());
    for (state& each : states_) {
      const size_t number =
          static_cast<size_t>(std::abs(counts[each.symbol])) + seen[each.symbol]++;
      each.width = log2_of(size) - log2_of(number);
      each.base = (number << each.width) - size;
    }
  }

  /// The bits that lead from a state of `symbol` to the one before. None for the first call.
  bits prepend(size_t symbol) {
    const auto found = std::ranges::find_if(states_, [&](const state& each) {
      return each.symbol == symbol && (!current_ || (*current_ - each.base) >> each.width == 0);
    });
    const auto index = static_cast<size_t>(found - states_.begin());
    const bits step = current_ ? bits{*current_ - states_.at(index).base, found->width} : bits{};
    current_ = index;
    return step;
  }

  [[nodiscard]] bits start() const { return {current_.value_or(0), log2_of(states_.size())}; }

 private:
  struct state {
    size_t symbol;
    size_t base;
    size_t width;
  };

  std::vector<state> states_;
  std::optional<size_t> current_;
};

std::vector<int> runs(std::initializer_list<std::pair<int, size_t>> values) {
  std::vector<int> all;
  for (const auto& [value, times] : values) all.insert(all.end(), times, value);
  return all;
}

std::vector<int> counts_of(const table& coded, size_t field) {
  if (coded.mode != table::predefined) return coded.counts;
  if (field == 0) {
    return runs({{4, 1}, {3, 1}, {2, 11}, {1, 3}, {2, 9}, {3, 1}, {2, 1}, {1, 5}, {-1, 4}});
  }
  if (field == 1) return runs({{1, 6}, {2, 3}, {1, 15}, {-1, 5}});
  return runs({{1, 1}, {4, 1}, {3, 1}, {2, 6}, {1, 37}, {-1, 7}});
}

struct coded_value {
  size_t code;
  bits extra;
};

/// Values below `starts[0]` are their own codes. Beyond the last start, each code spans an octave.
coded_value code_length(size_t value, std::vector<size_t> starts) {
  if (value < starts.front()) return {value, {}};
  while (starts.back() <= value) starts.push_back(2 * starts.back());
  const auto next = std::ranges::upper_bound(starts, value);
  return {starts.front() + static_cast<size_t>(next - starts.begin()) - 1,
          {value - next[-1], log2_of(*next - next[-1])}};
}

std::array<coded_value, 3> code(const sequence& one) {
  const size_t offset_code = log2_of(one.offset_value);
  return {code_length(one.literals, {16, 18, 20, 22, 24, 28, 32, 40, 48, 64}),
          coded_value{offset_code, {one.offset_value, offset_code}},
          code_length(one.match - 3, {32, 34, 36, 38, 40, 44, 48, 56, 64, 80, 96, 128})};
}

bytes plain_header(size_t type, size_t count, size_t header_bytes) {
  if (header_bytes == 1 && count < 32) return little_endian(count << 3 | type, 1);
  if (header_bytes <= 2 && count < 4096) return little_endian(count << 4 | 4 | type, 2);
  return little_endian(count << 4 | 12 | type, 3);
}

} // namespace

bytes describe(const std::vector<int>& counts) {
  size_t left = total_of(counts);
  std::vector<bits> fields{{log2_of(left) - 5, 4}};
  for (size_t symbol = 0; left != 0;) {
    const int count = counts[symbol++];
    const size_t value = static_cast<size_t>(count) + 1;
    const size_t width = log2_of(left + 1);
    const size_t spare = (size_t{2} << width) - (left + 2);
    fields.push_back(value < spare ? bits{value, width}
                                   : bits{value >> width == 0 ? value : value + spare, width + 1});
    left -= static_cast<size_t>(std::abs(count));
    for (size_t zeros = count == 0 ? 3 : 0; zeros == 3; fields.push_back({zeros, 2})) {
      for (zeros = 0; zeros < 3 && counts[symbol] == 0; ++zeros) ++symbol;
    }
  }
  return packed(fields);
}

std::array<size_t, 3> codes_of(const sequence& one) {
  const auto coded = code(one);
  return {coded[0].code, coded[1].code, coded[2].code};
}

bool has_code(const table& coded, size_t field, size_t code) {
  const std::vector<int> counts = counts_of(coded, field);
  return code < counts.size() && counts[code] != 0;
}

bytes sequences_section(const std::vector<sequence>& sequences, const std::array<table, 3>& tables,
                        size_t count_bytes) {
  const size_t count = sequences.size();
  bytes section = little_endian(count, 1);
  if (count >= 128 || count_bytes > 1) section = little_endian(128 + count / 256, 1) + section;
  if (count >= 0x7f00) section = bytes{255} + little_endian(count - 0x7f00, 2);
  if (count == 0) return section;

  size_t modes = 0;
  bytes descriptions;
  std::vector<fse_encoder> states;
  for (const table& each : tables) {
    states.emplace_back(counts_of(each, states.size()));
    modes = (modes | (each.repeated ? 3 : size_t{each.mode})) << 2;
    if (each.repeated) continue;
    if (each.mode == table::rle)
      descriptions = descriptions + little_endian(each.counts.size() - 1, 1);
    if (each.mode == table::described) descriptions = descriptions + describe(each.counts);
  }

  std::vector<bits> fields;
  for (size_t i = count; i-- > 0;) {
    const auto coded = code(sequences[i]);
    for (const size_t field : {1U, 2U, 0U})
      fields.push_back(states[field].prepend(coded[field].code));
    for (const size_t field : {0U, 2U, 1U}) fields.push_back(coded[field].extra);
  }
  for (const size_t field : {2U, 1U, 0U}) fields.push_back(states[field].start());
  return section + little_endian(modes, 1) + descriptions + marked(fields);
}

bytes tree(const std::vector<int>& weights, const std::vector<int>& counts) {
  const size_t count = weights.size() - 1;
  const auto weight = [&](size_t i) { return i < count ? static_cast<size_t>(weights[i]) : 0; };
  std::vector<bits> fields;
  if (counts.empty()) {
    for (size_t i = 0; i < count + count % 2; ++i) fields.push_back({weight(i ^ 1), 4});
    return little_endian(127 + count, 1) + packed(fields);
  }
  // The first state of a symbol needs the most bits, so the stream ends where it should.
  std::array states{fse_encoder{counts}, fse_encoder{counts}};
  for (size_t i = count; i-- > 0;) fields.push_back(states[i % 2].prepend(weight(i)));
  fields.insert(fields.end(), {states[1].start(), states[0].start()});
  const bytes body = describe(counts) + marked(fields);
  return little_endian(body.size(), 1) + body;
}

bytes huffman_stream(const bytes& literals, const std::vector<int>& weights) {
  std::vector<size_t> starts(weights.size());
  size_t total = 0;
  for (int weight = 1; weight < 16; ++weight) {
    for (size_t symbol = 0; symbol < weights.size(); ++symbol) {
      if (weights[symbol] != weight) continue;
      starts[symbol] = std::exchange(total, total + (size_t{1} << (weight - 1)));
    }
  }
  std::vector<bits> fields;
  for (size_t i = literals.size(); i-- > 0;) {
    const size_t padding = static_cast<size_t>(weights.at(literals[i])) - 1;
    fields.push_back({starts[literals[i]] >> padding, log2_of(total) - padding});
  }
  return marked(fields);
}

bytes four_streams(const bytes& literals, const std::vector<int>& weights) {
  const auto bound = [&](size_t i) {
    return literals.data() + std::min(literals.size(), (literals.size() + 3) / 4 * i);
  };
  bytes sizes;
  bytes streams;
  for (size_t i = 0; i < 4; ++i) {
    const bytes stream = huffman_stream({bound(i), bound(i + 1)}, weights);
    if (i < 3) sizes = sizes + little_endian(stream.size(), 2);
    streams = streams + stream;
  }
  return sizes + streams;
}

bytes raw_literals(const bytes& literals, size_t header_bytes) {
  return plain_header(0, literals.size(), header_bytes) + literals;
}

bytes rle_literals(std::uint8_t byte, size_t count, size_t header_bytes) {
  return plain_header(1, count, header_bytes) + bytes{byte};
}

bytes huffman_literals(size_t count, const bytes& tree, const bytes& streams, size_t format) {
  const size_t size = tree.size() + streams.size();
  size_t width = format < 2 ? 10 : 6 + 4 * format;
  for (; std::max(count, size) >> width != 0; width += 4) ++format;
  return packed({{tree.empty() ? 3U : 2U, 2}, {format, 2}, {count, width}, {size, width}}) + tree +
         streams;
}

bytes frame(const std::vector<block>& blocks, const header& fields) {
  const size_t flags = (fields.size_bytes < 2 ? 0 : log2_of(fields.size_bytes) << 6) |
                       (fields.window ? 0U : 32U) | std::bit_width(fields.id_bytes) |
                       fields.more_flags;
  bytes data = little_endian(0xfd2f'b528, 4) + little_endian(flags, 1);
  if (fields.window) data.push_back(*fields.window);
  data = data + little_endian(fields.dictionary_id, fields.id_bytes) +
         little_endian(fields.size - (fields.size_bytes == 2 ? 256 : 0), fields.size_bytes);
  for (const block& each : blocks) {
    const size_t last = &each == &blocks.back() ? 1 : 0;
    data =
        std::move(data) + little_endian(each.size << 3 | each.type << 1 | last, 3) + each.content;
  }
  return data;
}

bytes skippable(const bytes& content, size_t variant) {
  return little_endian(0x184d'2a50 + variant, 4) + little_endian(content.size(), 4) + content;
}

} // namespace test::zstd
