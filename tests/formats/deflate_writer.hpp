// Writes any blocks, valid or not, as a Deflate stream or a GDeflate page.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "support/bits.hpp"
#include "support/bytes.hpp"

namespace test::deflate {

enum class dialect : std::uint8_t { deflate, gdeflate };

inline constexpr std::size_t end_of_block = 256;
inline constexpr std::size_t lane_count = 32;
inline constexpr std::array<std::size_t, 19> precode_order{16, 17, 18, 0, 8,  7, 9,  6, 10, 5,
                                                           11, 4,  12, 3, 13, 2, 14, 1, 15};

/// The values of a length or distance symbol.
struct range {
  std::size_t least;
  std::size_t extra_bits;
};

range length_range(std::size_t symbol, dialect kind);
range distance_range(std::size_t symbol);

/// A symbol and the bits after its code. One that has no code is written as a single 1.
struct item {
  std::size_t symbol;
  bits extra = {};
};

struct token {
  item first;
  item distance = {}; ///< If `first` is past the end of the block.
};

std::vector<token> literals(const bytes& data);
token match(std::size_t length, std::size_t distance, dialect kind);

/// Each symbol's code length, or 0.
using lengths = std::vector<std::size_t>;

/// A Huffman code for the symbols whose weight is not 0.
lengths code_for(std::vector<std::size_t> weights, std::size_t max_bits = 15);

lengths fixed_literal_code();

/// Precode symbols for `list`, with runs of at most `longest` entries.
std::vector<item> describe(const lengths& list, std::size_t longest = 138);

struct block {
  enum class kind : std::uint8_t { stored, fixed, dynamic, reserved };

  kind type;
  bytes data = {};                ///< Of a stored block.
  std::vector<token> tokens = {}; ///< Without the end of the block.
  lengths literal_code = {};
  lengths distance_code = {};
  std::vector<item> description = {}; ///< If not empty, it stands in for that of the two codes.
  lengths precode = {};               ///< If not empty, it stands in for a fitting one.

  [[nodiscard]] lengths both_codes() const { return literal_code + distance_code; }
};

block stored(const bytes& data);
block fixed(const std::vector<token>& tokens);

/// With the best codes for its tokens.
block dynamic(const std::vector<token>& tokens);

/// Literals below 127 with codes of 7 bits each, in which a reader that is out of step stays so.
block out_of_step(const bytes& data);

/// The last block is marked as final, if it `ends`.
bytes write(const std::vector<block>& blocks, dialect kind, bool ends = true);

} // namespace test::deflate
