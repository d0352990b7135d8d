#include <array>
#include <exception>
#include <utility>

#include "formats/deflate_writer.hpp"
#include "formats/gdeflate.hpp"

namespace test::gdeflate {
namespace {

using deflate::lane_count;
using deflate::lengths;
using std::size_t;

struct rejected : std::exception {};

void require(bool holds) {
  if (!holds) throw rejected{};
}

/// The symbols of each code length, in order.
using code = std::array<std::vector<size_t>, 16>;

code code_of(const lengths& list) {
  code symbols;
  size_t used = 0;
  size_t space = 0;
  for (size_t symbol = 0; symbol < list.size(); ++symbol) {
    if (list[symbol] == 0) continue;
    symbols[list[symbol]].push_back(symbol);
    ++used;
    space += size_t{1} << (15 - list[symbol]);
  }
  require(space == 1 << 15 || used == 0 || (used == 1 && space == 1 << 14));
  return symbols;
}

class page_decoder {
 public:
  page_decoder(const bytes& page, size_t capacity) : page_{page}, capacity_{capacity} {}

  bytes run() {
    for (size_t lane = 0; lane < lane_count; ++lane) top_up(lane);
    for (size_t header = 0; header % 2 == 0;) {
      header = step(0, 3);
      require(header / 2 != 3);
      if (header / 2 == 0) {
        const size_t count = step(0, 16);
        for (size_t i = 0; i < count; ++i) append(1, step(i % lane_count, 8));
      } else if (header / 2 == 1) {
        read_symbols(code_of(deflate::fixed_literal_code()), code_of(lengths(32, 5)));
      } else {
        read_dynamic();
      }
    }
    return plain_;
  }

 private:
  struct queue {
    std::uint64_t bits = 0;
    size_t held = 0;
    size_t match_at = 0;
    size_t match_length = 0; ///< Not 0 while it owes a distance.
  };

  void top_up(size_t lane) {
    if (lanes_[lane].held >= 32) return;
    for (size_t i = 0; i < 4; ++i, lanes_[lane].held += 8) {
      require(cursor_ < page_.size());
      lanes_[lane].bits |= std::uint64_t{page_[cursor_++]} << lanes_[lane].held;
    }
  }

  size_t take(size_t lane, size_t bits) {
    lanes_[lane].held -= bits;
    return std::exchange(lanes_[lane].bits, lanes_[lane].bits >> bits) % (size_t{1} << bits);
  }

  /// Ends a lane's step with a field.
  size_t step(size_t lane, size_t bits) {
    const size_t value = take(lane, bits);
    top_up(lane);
    return value;
  }

  size_t take_symbol(size_t lane, const code& symbols) {
    for (size_t length = 1, past_shorter = 0; length < symbols.size(); ++length) {
      const size_t nth = 2 * past_shorter + take(lane, 1);
      if (nth < symbols[length].size()) return symbols[length][nth];
      past_shorter = nth - symbols[length].size();
    }
    throw rejected{};
  }

  void append(size_t count, size_t byte) {
    require(plain_.size() + count <= capacity_);
    plain_.resize(plain_.size() + count, static_cast<std::uint8_t>(byte));
  }

  void read_dynamic() {
    const size_t counts = step(0, 14);
    const size_t firsts = 257 + counts % 32;
    const size_t total = firsts + 1 + counts / 32 % 32;
    lengths list(deflate::precode_order.size());
    for (size_t i = 0; i < 4 + counts / 1024; ++i) list[deflate::precode_order[i]] = step(i, 3);
    const code precode = code_of(std::exchange(list, {}));

    for (size_t lane = 0; list.size() < total; lane = (lane + 1) % lane_count) {
      const size_t symbol = take_symbol(lane, precode);
      if (symbol < 16) {
        list.push_back(symbol);
        top_up(lane);
      } else if (symbol == 16) {
        require(!list.empty());
        const size_t last = list.back();
        list.resize(list.size() + 3 + step(lane, 2), last);
      } else {
        list.resize(list.size() + (symbol == 17 ? 3 + step(lane, 3) : 11 + step(lane, 7)));
      }
    }
    require(list.size() == total && list[deflate::end_of_block] != 0);
    const auto middle = list.begin() + static_cast<std::ptrdiff_t>(firsts);
    read_symbols(code_of({list.begin(), middle}), code_of({middle, list.end()}));
  }

  void settle(size_t lane, const code& distances) {
    const deflate::range values = deflate::distance_range(take_symbol(lane, distances));
    const size_t distance = values.least + step(lane, values.extra_bits);
    queue& own = lanes_[lane];
    require(distance <= own.match_at);
    for (; own.match_length != 0; --own.match_length, ++own.match_at) {
      plain_[own.match_at] = plain_[own.match_at - distance];
    }
  }

  void read_symbols(const code& firsts, const code& distances) {
    for (size_t turn = 0, end = SIZE_MAX; turn < end; ++turn) {
      const size_t lane = turn % lane_count;
      if (lanes_[lane].match_length != 0) {
        settle(lane, distances);
      } else if (end == SIZE_MAX) {
        const size_t symbol = take_symbol(lane, firsts);
        require(symbol < 286);
        if (symbol < deflate::end_of_block) append(1, symbol);
        if (symbol == deflate::end_of_block) end = turn + lane_count;
        if (symbol > deflate::end_of_block) {
          const deflate::range values = deflate::length_range(symbol, deflate::dialect::gdeflate);
          lanes_[lane].match_at = plain_.size();
          lanes_[lane].match_length = values.least + take(lane, values.extra_bits);
          append(lanes_[lane].match_length, 0);
        }
        top_up(lane);
      }
    }
  }

  const bytes& page_;
  size_t capacity_;
  size_t cursor_ = 0;
  std::array<queue, lane_count> lanes_{};
  bytes plain_;
};

} // namespace

std::optional<bytes> decode_page(const bytes& page, size_t capacity) try {
  return page_decoder{page, capacity}.run();
} catch (const rejected&) {
  return std::nullopt;
}

} // namespace test::gdeflate
