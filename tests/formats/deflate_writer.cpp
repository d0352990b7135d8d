#include "formats/deflate_writer.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace test::deflate {
namespace {

using std::size_t;

/// Takes each step of a lane. Deflate is one lane, whose bits stay in a row.
class lane_writer {
 public:
  explicit lane_writer(dialect kind) : lanes_(kind == dialect::gdeflate ? lane_count : 1) {
    for (size_t i = 0; i < lanes_.size(); ++i) takers_.push_back(i);
  }

  [[nodiscard]] size_t size() const { return lanes_.size(); }

  void step(size_t turn, bits field) {
    lane& own = lanes_[turn % size()];
    own.fields.push_back(field);
    own.held -= field.count;
    if (own.held >= 32) return;
    own.held += 32;
    takers_.push_back(turn % size());
  }

  void align_to_byte() { step(0, {0, lanes_[0].held % 8}); }

  [[nodiscard]] bytes finish() const {
    if (size() == 1) return packed(lanes_[0].fields);
    bytes page(4 * takers_.size());
    for (size_t index = 0; index < size(); ++index) {
      const bytes own = packed(lanes_[index].fields);
      for (size_t at = 0, taken = 0; taken < own.size(); ++at) {
        if (takers_[at / 4] == index) page[at] = own[taken++];
      }
    }
    return page;
  }

 private:
  struct lane {
    std::vector<bits> fields;
    size_t held = 32;
  };

  std::vector<lane> lanes_;
  std::vector<size_t> takers_; // the lane that each word goes to
};

class code_book {
 public:
  explicit code_book(const lengths& code) : codes_(288, {1, 1}) {
    for (size_t length = 1, next = 0; length <= 15; ++length, next *= 2) {
      for (size_t symbol = 0; symbol < code.size(); ++symbol) {
        if (code[symbol] != length) continue;
        size_t reversed = 0;
        for (size_t bit = 0; bit < length; ++bit) reversed = 2 * reversed + (next >> bit & 1);
        codes_[symbol] = {reversed, length};
        ++next;
      }
    }
  }

  bits operator()(const item& coded) const {
    const bits code = codes_[coded.symbol];
    return {code.value | coded.extra.value << code.count, code.count + coded.extra.count};
  }

 private:
  std::vector<bits> codes_;
};

void write_stored(lane_writer& out, const bytes& data, dialect kind) {
  if (kind == dialect::deflate) out.align_to_byte();
  out.step(0, {data.size(), 16});
  if (kind == dialect::deflate) out.step(0, {~data.size(), 16});
  for (size_t i = 0; i < data.size(); ++i) out.step(i, {data[i], 8});
}

void write_codes(lane_writer& out, const block& coded) {
  const std::vector<item> items =
      coded.description.empty() ? describe(coded.both_codes()) : coded.description;
  std::vector<size_t> uses(precode_order.size());
  ++uses[items.front().symbol == 0 ? 1 : 0]; // a precode needs two symbols
  for (const item& each : items) ++uses[each.symbol];
  const lengths precode = coded.precode.empty() ? code_for(uses, 7) : coded.precode;

  size_t sent = precode_order.size();
  while (sent > 4 && precode[precode_order[sent - 1]] == 0) --sent;
  out.step(0, {(coded.literal_code.size() - 257) | (coded.distance_code.size() - 1) << 5 |
                   (sent - 4) << 10,
               14});
  for (size_t i = 0; i < sent; ++i) out.step(i, {precode[precode_order[i]], 3});
  const code_book book{precode};
  for (size_t i = 0; i < items.size(); ++i) out.step(i, book(items[i]));
}

/// A lane's distance comes in its next turn.
void write_tokens(lane_writer& out, const block& coded) {
  const code_book firsts{coded.literal_code};
  const code_book distances{coded.distance_code};
  std::vector<const item*> owed(out.size());
  size_t turn = 0;
  const auto settle = [&] {
    const item* const distance = std::exchange(owed[turn % out.size()], nullptr);
    if (distance != nullptr) out.step(turn, distances(*distance));
    return distance != nullptr;
  };
  const auto add = [&](const item& first, const item* distance) {
    while (settle()) ++turn;
    out.step(turn, firsts(first));
    owed[turn++ % out.size()] = first.symbol > end_of_block ? distance : nullptr;
  };
  for (const token& each : coded.tokens) add(each.first, &each.distance);
  add({end_of_block}, nullptr);
  for (const size_t last = turn + out.size(); turn < last; ++turn) settle();
}

} // namespace

range length_range(size_t symbol, dialect kind) {
  if (symbol == 285) return kind == dialect::deflate ? range{258, 0} : range{3, 16};
  range values{3, 0};
  for (size_t next = 258; next <= symbol; ++next) {
    values = {values.least + (size_t{1} << values.extra_bits), next < 265 ? 0 : (next - 261) / 4};
  }
  return values;
}

range distance_range(size_t symbol) {
  range values{1, 0};
  for (size_t next = 1; next <= symbol; ++next) {
    values = {values.least + (size_t{1} << values.extra_bits), next < 4 ? 0 : next / 2 - 1};
  }
  return values;
}

std::vector<token> literals(const bytes& data) {
  std::vector<token> tokens;
  tokens.reserve(data.size());
  for (const std::uint8_t byte : data) tokens.push_back({{byte}});
  return tokens;
}

token match(size_t length, size_t distance, dialect kind) {
  const auto find = [](size_t value, size_t symbol, auto range_of) {
    for (;; ++symbol) {
      const auto [least, extra_bits] = range_of(symbol);
      if ((value - least) >> extra_bits == 0) return item{symbol, {value - least, extra_bits}};
    }
  };
  return {find(length, length == 258 ? 285 : 257,
               [=](size_t symbol) { return length_range(symbol, kind); }),
          find(distance, 0, distance_range)};
}

lengths code_for(std::vector<size_t> weights, size_t max_bits) {
  for (;;) {
    lengths code(weights.size());
    std::multimap<size_t, std::vector<size_t>> trees;
    for (size_t symbol = 0; symbol < weights.size(); ++symbol) {
      if (weights[symbol] != 0) trees.emplace(weights[symbol], std::vector{symbol});
    }
    if (trees.size() == 1) code[trees.begin()->second[0]] = 1;
    while (trees.size() > 1) {
      auto joined = trees.extract(trees.begin());
      const auto other = trees.extract(trees.begin());
      joined.key() += other.key();
      joined.mapped() = std::move(joined.mapped()) + other.mapped();
      for (const size_t symbol : joined.mapped()) ++code[symbol];
      trees.insert(std::move(joined));
    }
    if (std::ranges::max(code) <= max_bits) return code;
    for (size_t& weight : weights) weight = (weight + 1) / 2;
  }
}

lengths fixed_literal_code() {
  lengths code(144, 8);
  code.resize(256, 9);
  code.resize(280, 7);
  code.resize(288, 8);
  return code;
}

std::vector<item> describe(const lengths& list, size_t longest) {
  std::vector<item> items;
  for (size_t at = 0; at < list.size();) {
    size_t run = 1;
    while (run < longest && at + run < list.size() && list[at + run] == list[at]) ++run;
    const bool repeats = at != 0 && list[at - 1] == list[at];
    if (run >= 11 && list[at] == 0) {
      items.push_back({18, {run - 11, 7}});
    } else if (run >= 3 && repeats) {
      run = std::min<size_t>(run, 6);
      items.push_back({16, {run - 3, 2}});
    } else if (run >= 3 && list[at] == 0) {
      items.push_back({17, {run - 3, 3}});
    } else {
      run = 1;
      items.push_back({list[at]});
    }
    at += run;
  }
  return items;
}

block stored(const bytes& data) { return {.type = block::kind::stored, .data = data}; }

block fixed(const std::vector<token>& tokens) {
  return {block::kind::fixed, {}, tokens, fixed_literal_code(), lengths(32, 5)};
}

block dynamic(const std::vector<token>& tokens) {
  std::vector<size_t> firsts(end_of_block + 1);
  std::vector<size_t> distances(1);
  const auto count = [](std::vector<size_t>& uses, size_t symbol) {
    uses.resize(std::max(uses.size(), symbol + 1));
    ++uses[symbol];
  };
  count(firsts, end_of_block);
  for (const token& each : tokens) {
    count(firsts, each.first.symbol);
    if (each.first.symbol > end_of_block) count(distances, each.distance.symbol);
  }
  return {block::kind::dynamic, {}, tokens, code_for(firsts), code_for(distances)};
}

block out_of_step(const bytes& data) {
  return {
      block::kind::dynamic, {}, literals(data), lengths(127, 7) + lengths(129) + lengths{7}, {0}};
}

bytes write(const std::vector<block>& blocks, dialect kind, bool ends) {
  lane_writer out{kind};
  for (const block& each : blocks) {
    out.step(0,
             {2 * static_cast<size_t>(each.type) + (ends && &each == &blocks.back() ? 1 : 0), 3});
    if (each.type == block::kind::stored) write_stored(out, each.data, kind);
    if (each.type == block::kind::dynamic) write_codes(out, each);
    if (!each.literal_code.empty()) write_tokens(out, each);
  }
  return out.finish();
}

} // namespace test::deflate
