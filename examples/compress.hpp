// The examples' source of LZ4 blocks.
#pragma once

#include <lz4.h>

#include <cstddef>
#include <string>

inline std::string compress(const std::string& plain) {
  const auto size = static_cast<int>(plain.size());
  const int bound = LZ4_compressBound(size);
  std::string block(static_cast<std::size_t>(bound), '\0');
  const int written = LZ4_compress_default(plain.data(), block.data(), size, bound);
  block.resize(static_cast<std::size_t>(written));
  return block;
}
