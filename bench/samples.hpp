// The plain data that batches are cut from.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <random>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "shapes.hpp"

namespace bench {

using bytes = std::vector<std::uint8_t>;

using encoder = bytes (*)(std::span<const std::uint8_t> plain);

struct sample {
  std::string name;
  bytes data;
};

/// Every file in `folder`, by name.
inline std::vector<sample> read_corpus(const std::filesystem::path& folder) {
  std::vector<sample> files;
  for (const auto& entry : std::filesystem::directory_iterator{folder}) {
    if (!entry.is_regular_file()) continue;
    bytes data(entry.file_size());
    std::ifstream file{entry.path(), std::ios::binary};
    if (!file.read(reinterpret_cast<char*>(data.data()), std::ssize(data))) {
      throw std::runtime_error{"cannot read " + entry.path().string()};
    }
    files.push_back({entry.path().filename().string(), std::move(data)});
  }
  if (files.empty()) throw std::runtime_error{"no files in " + folder.string()};
  std::ranges::sort(files, {}, &sample::name);
  return files;
}

inline void cut_to(std::vector<sample>& corpus, std::size_t size) {
  for (sample& source : corpus) {
    if (source.data.size() < size)
      throw std::runtime_error{source.name + " is under " + std::to_string(size) + " bytes"};
    source.data.resize(size);
  }
}

/// 4 MiB of the values that `next(random)` makes, in the host's byte order.
template <class Next>
sample synthesize(std::string name, Next next) {
  std::mt19937 random{1};
  bytes data(std::size_t{4} << 20);
  for (std::size_t at = 0; at < data.size(); at += sizeof(next(random))) {
    const auto value = next(random);
    std::memcpy(&data[at], &value, sizeof(value));
  }
  return {std::move(name), std::move(data)};
}

/// Ordinary columns whose bytes look like long lengths, or whose tokens are all long.
inline std::vector<sample> columns() {
  using source = std::mt19937&;
  return {
      synthesize("int32 +-1000",
                 [](source r) { return static_cast<std::int32_t>(r() % 2001) - 1000; }),
      synthesize("int32 5% -1",
                 [](source r) { return r() % 20 == 0 ? -1 : static_cast<std::int32_t>(r()); }),
      synthesize("int64 +-10", [](source r) { return static_cast<std::int64_t>(r() % 21) - 10; }),
      synthesize("padded records",
                 [](source r) {
                   std::array<std::uint8_t, 512> record{}; // 16 to 127 letters, then zeros
                   std::generate_n(record.begin(), 16 + r() % 112, [&] { return 'a' + r() % 26; });
                   return record;
                 }),
  };
}

inline sample base64() {
  return synthesize("base64", [](auto& r) {
    return "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"[r() % 64];
  });
}

/// Data with hardly a match, whose Huffman codes are all of about one length.
inline std::vector<sample> dense() {
  using source = std::mt19937&;
  return {
      synthesize("float32",
                 [](source r) {
                   std::int32_t sum = 0; // a bell curve that is the same with any library
                   for (int i = 0; i < 4; ++i) sum += static_cast<std::int32_t>(r()) / 4;
                   return static_cast<float>(sum) / 0x1p31F;
                 }),
      base64(),
      synthesize("7-bit bytes", [](source r) { return static_cast<std::uint8_t>(r() % 128); }),
  };
}

inline std::vector<sample> samples_of(content kind, const std::vector<sample>& corpus) {
  switch (kind) {
    case content::zeros: return {synthesize("zeros", [](auto& /*random*/) { return 0; })};
    case content::random:
      return {synthesize("random", [](auto& r) { return static_cast<std::uint32_t>(r()); })};
    case content::columns: return columns();
    case content::dense: return dense();
    default: return corpus;
  }
}

} // namespace bench
