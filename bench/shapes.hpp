// The batches that the benchmark times.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace bench {

/// `count` chunks that each decode to `bytes`.
struct part {
  std::size_t count;
  std::size_t bytes;
};

enum class content : std::uint8_t { corpus, zeros, random, columns, dense };

struct shape {
  std::string name;
  content data;
  std::vector<part> parts;    ///< Several parts are shuffled into one batch.
  std::size_t alignment = 16; ///< Of the compressed chunks. 16 suits every peer.
};

inline std::vector<shape> all_shapes() {
  constexpr std::size_t kib = 1024;
  constexpr part bulk{16'384, 64 * kib};
  constexpr part pages{1024, 1024 * kib};
  constexpr part few{32, 4096 * kib};
  return {
      {"bulk", content::corpus, {bulk}},
      {"tiny", content::corpus, {{262'144, 4 * kib}}},
      {"pages", content::corpus, {pages}},
      {"small", content::corpus, {{256, 64 * kib}}},
      {"few", content::corpus, {few}},
      {"skewed", content::corpus, {bulk, few}},
      {"odd", content::corpus, {{20'000, 50'001}}, 1},
      {"zeros", content::zeros, {bulk}},
      {"random", content::random, {bulk}},
      {"columns-bulk", content::columns, {bulk}},
      {"columns-pages", content::columns, {pages}},
      {"dense-bulk", content::dense, {bulk}},
      {"dense-pages", content::dense, {pages}},
      {"dense-few", content::dense, {few}},
  };
}

} // namespace bench
