// Writes Zstandard piece by piece, in every mode, and checks nothing. It shares no code or table
// with the library.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "support/bytes.hpp"
#include "support/numbers.hpp"

namespace test::zstd {

struct table {
  enum kind : std::uint8_t { predefined, rle, described };

  kind mode = predefined;
  std::vector<int> counts = {}; ///< For `rle`, a 1 after zeros.
  bool repeated = false;        ///< An earlier block has given it.
};

/// The description of counts that add up to a power of two.
bytes describe(const std::vector<int>& counts);

struct sequence {
  std::size_t literals;
  std::size_t match;
  std::size_t offset_value; ///< 1 to 3 repeat an offset. Otherwise the offset plus 3.
};

/// Of the literal length, the offset and the match length.
std::array<std::size_t, 3> codes_of(const sequence& one);

/// Whether `coded` has a state for that code of a field.
bool has_code(const table& coded, std::size_t field, std::size_t code);

/// The count takes at least `count_bytes`.
bytes sequences_section(const std::vector<sequence>& sequences,
                        const std::array<table, 3>& tables = {}, std::size_t count_bytes = 1);

/// The tree of all `weights` but the last. They are FSE-coded if there are `counts` for them.
bytes tree(const std::vector<int>& weights, const std::vector<int>& counts = {});

bytes huffman_stream(const bytes& literals, const std::vector<int>& weights);

/// With the table of sizes before them.
bytes four_streams(const bytes& literals, const std::vector<int>& weights);

/// The header of raw or RLE literals takes at least `header_bytes`.
bytes raw_literals(const bytes& literals, std::size_t header_bytes = 1);
bytes rle_literals(std::uint8_t byte, std::size_t count, std::size_t header_bytes = 1);

/// `format` is 0 for one stream, and 1 to 3 for four. With no `tree` they are treeless.
bytes huffman_literals(std::size_t count, const bytes& tree, const bytes& streams,
                       std::size_t format);

struct block {
  std::size_t type;
  std::size_t size;
  bytes content;
};

inline block stored(const bytes& data) { return {0, data.size(), data}; }
inline block rle(std::uint8_t byte, std::size_t count) { return {1, count, {byte}}; }
inline block compressed(const bytes& sections) { return {2, sections.size(), sections}; }

struct header {
  std::optional<std::uint8_t> window = 0x38; ///< 128 KiB. With none the frame is a single segment.
  std::uint64_t size = 0;
  std::size_t size_bytes = 0;
  std::uint32_t dictionary_id = 0;
  std::size_t id_bytes = 0;
  std::uint8_t more_flags = 0;
};

bytes frame(const std::vector<block>& blocks, const header& fields = {});
bytes skippable(const bytes& content, std::size_t variant = 0);

} // namespace test::zstd
