// Valid frames whose modes, tables, codes and field widths are all drawn at random.
#include <algorithm>
#include <array>
#include <cstddef>
#include <utility>
#include <vector>

#include "formats/zstd.hpp"
#include "formats/zstd_writer.hpp"

namespace test::zstd {
namespace {

using std::size_t;

class inventor {
 public:
  inventor(random_source& random, size_t dictionary_size)
      : random_{random}, history_{dictionary_size} {}

  /// Decodes to at most `most` bytes.
  bytes make_frame(size_t most) {
    std::vector<block> blocks;
    size_t largest = 0;
    for (size_t left = random_.between(1, one_in(4) ? 12 : 3); left > 0; --left) {
      const size_t before = size_;
      blocks.push_back(make_block((most - size_) / left));
      largest = std::max({largest, blocks.back().size, size_ - before});
    }

    header fields{
        .size = size_, .size_bytes = pick({0, 1, 2, 4, 8}), .id_bytes = pick({0, 0, 1, 2, 4})};
    if (fields.size_bytes == 1 || fields.size_bytes == 2) fields.size_bytes = size_ < 256 ? 1 : 2;
    auto window = static_cast<std::uint8_t>(one_in(4) ? random_.byte() : 0);
    while (window < 0x38 && (size_t{8} + window % 8) << (7 + window / 8) < largest) ++window;
    fields.window = window;
    if (fields.size_bytes != 0 && largest <= size_ && one_in(2)) fields.window.reset();
    if (fields.size_bytes == 1 && fields.window) fields.size_bytes = 4;
    return frame(blocks, fields);
  }

 private:
  bool one_in(size_t times) { return random_.below(times) == 0; }

  size_t pick(std::initializer_list<size_t> choices) {
    return choices.begin()[random_.below(choices.size())];
  }

  block make_block(size_t most) {
    if (one_in(6)) {
      const size_t size = one_in(4) ? 0 : random_.below(most + 1);
      size_ += size;
      return one_in(2) ? stored(random_.noise(size)) : rle(random_.byte(), size);
    }
    const size_t end = size_ + (one_in(8) ? random_.below(most + 1) : most);
    const std::vector<sequence> sequences = make_sequences(end);
    size_t literals = random_.below(sequences.empty() || one_in(2) ? end - size_ + 1 : 1);
    size_ += literals;
    for (const sequence& each : sequences) literals += each.literals;
    for (size_t field = 0; field < 3 && !sequences.empty(); ++field) choose_table(field, sequences);
    has_tables_ |= !sequences.empty();
    const bytes section = make_literals(literals);
    return compressed(section + sequences_section(sequences, tables_, random_.between(1, 2)));
  }

  std::vector<sequence> make_sequences(size_t end) {
    const size_t longest_literals = pick({0, 1, 3, 20, 70, 300});
    const size_t longest_match = pick({3, 4, 8, 40, 140, 900});
    const size_t reach = pick({1, 5, 40, 700, 65535, 65535});
    const size_t repeats_in_8 = pick({0, 2, 7, 8});
    std::vector<sequence> sequences;
    for (size_t left = pick({0, 1, 8, 9, 128, 129, 9000, 9000, 9000}); left > 0; --left) {
      const size_t literals =
          std::max<size_t>(random_.below((one_in(200) ? 1200 : longest_literals) + 1),
                           history_ + size_ == 0 ? 1 : 0);
      const size_t match = random_.between(3, one_in(200) ? 2400 : longest_match);
      if (size_ + literals + match > end) break;
      const size_t available = history_ + size_ + literals;

      const std::array choices{offsets_[0], offsets_[1], offsets_[2], offsets_[0] - 1};
      size_t value = random_.between(1, 3);
      size_t choice = value - (literals == 0 ? 0 : 1);
      size_t offset = choices[choice];
      if (random_.below(8) >= repeats_in_8 || offset == 0 || offset > available) {
        const size_t farthest = std::min(reach, available);
        offset = one_in(8) ? farthest : random_.between(1, farthest);
        value = offset + 3;
        choice = 3;
      }
      for (size_t i = std::min<size_t>(choice, 2); i > 0; --i) offsets_[i] = offsets_[i - 1];
      offsets_[0] = offset;
      sequences.push_back({literals, match, value});
      size_ += literals + match;
    }
    return sequences;
  }

  /// Gives the `used` symbols and some others their shares of 2^`log` states.
  std::vector<int> make_counts(std::vector<int> used, size_t log) {
    for (size_t more = random_.below(4); more > 0; --more) used[random_.below(used.size())] = 1;
    std::vector<size_t> common;
    int left = -static_cast<int>(std::ranges::count(used, 1));
    while (left + (1 << log) < 0) ++log;
    left += 1 << log;
    for (size_t symbol = 0; symbol < used.size(); ++symbol) {
      if (used[symbol] == 0) continue;
      if (common.empty() || !one_in(4)) {
        common.push_back(symbol);
      } else {
        used[symbol] = -1;
      }
    }
    for (const size_t spread = random_.between(1, common.size()); left > 0; --left) {
      ++used[common[random_.below(spread)]];
    }
    return used;
  }

  void choose_table(size_t field, const std::vector<sequence>& sequences) {
    std::vector<int> used(std::array<size_t, 3>{36, 32, 53}[field]);
    for (const sequence& each : sequences) used[codes_of(each)[field]] = 1;
    table& chosen = tables_[field];
    chosen.repeated = has_tables_ && !one_in(4);
    for (size_t code = 0; code < used.size(); ++code) {
      chosen.repeated &= used[code] == 0 || has_code(chosen, field, code);
    }
    if (chosen.repeated) return;
    if (one_in(4)) {
      chosen = {};
    } else if (std::ranges::count(used, 1) == 1 && one_in(2)) {
      chosen = {table::rle, {used.begin(), std::ranges::find(used, 1) + 1}};
    } else {
      chosen = {table::described, make_counts(used, random_.between(5, field == 1 ? 8 : 9))};
    }
  }

  /// Draws `weights_`, and returns their tree, or nothing if it is too long.
  bytes make_tree() {
    const size_t alphabet = pick({2, 3, 20, 129, 256});
    std::vector<int> lengths{1, 1};
    for (size_t splits = random_.below(alphabet - 1), deep = random_.below(14); splits > 0;
         --splits) {
      int& leaf = splits < deep ? lengths.back() : lengths[random_.below(lengths.size())];
      if (leaf < 12) lengths.push_back(++leaf);
    }
    const int longest = std::ranges::max(lengths);
    weights_.assign(alphabet, 0);
    for (size_t i = 0; i < lengths.size(); ++i) weights_[i] = longest + 1 - lengths[i];
    for (size_t i = 1; i < alphabet; ++i) std::swap(weights_[i], weights_[random_.below(i + 1)]);
    while (weights_.back() == 0) weights_.pop_back();
    if (weights_.size() < 3 || (weights_.size() <= 129 && one_in(2))) return tree(weights_);

    // libzstd takes a weight of 12 only in the smaller table.
    const bool has_12 = std::ranges::max(weights_) == 12;
    std::vector<int> used{1, 1};
    used.resize(has_12 ? 13 : 12);
    for (const int weight : weights_) used[static_cast<size_t>(weight)] = 1;
    const bytes coded = tree(weights_, make_counts(used, random_.between(5, has_12 ? 5 : 6)));
    return coded.size() <= 128 ? coded : bytes{};
  }

  bytes make_literals(size_t count) {
    if (one_in(4) || count == 0) {
      const size_t header_bytes = random_.between(1, 3);
      return one_in(2) ? raw_literals(random_.noise(count), header_bytes)
                       : rle_literals(random_.byte(), count, header_bytes);
    }
    bytes described;
    for (const bool is_new = weights_.empty() || one_in(2); is_new && described.empty();) {
      described = make_tree();
    }
    bytes literals(count);
    for (std::uint8_t& each : literals) {
      while (weights_[each = static_cast<std::uint8_t>(random_.below(weights_.size()))] == 0) {
      }
    }
    const bool is_one = count < 6 || (count < 600 && one_in(2));
    return is_one ? huffman_literals(count, described, huffman_stream(literals, weights_), 0)
                  : huffman_literals(count, described, four_streams(literals, weights_),
                                     random_.between(1, 3));
  }

  random_source& random_;
  size_t history_;
  size_t size_ = 0;
  std::array<size_t, 3> offsets_{1, 4, 8};
  std::vector<int> weights_;
  std::array<table, 3> tables_;
  bool has_tables_ = false;
};

} // namespace

bytes invent(random_source& random, size_t dictionary_size) {
  bytes chunk;
  const size_t frames = random.below(4) == 0 ? 3 : 1;
  for (size_t i = 0; i < frames; ++i) {
    const size_t most = random.between(1, 6000 / frames);
    if (random.below(8) == 0) chunk = chunk + skippable(random.noise(most % 20), random.below(16));
    const texture kind = all_textures[random.below(all_textures.size())];
    chunk = chunk + (random.below(8) == 0 ? compress(sample(kind, most, random), {.checksum = true})
                                          : inventor{random, dictionary_size}.make_frame(most));
  }
  return chunk;
}

} // namespace test::zstd
