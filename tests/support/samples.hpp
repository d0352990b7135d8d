// Seeded plain data of the kinds that stress an LZ77 decoder, and seeded damage.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <random>
#include <vector>

#include "support/bytes.hpp"

namespace test {

/// The same numbers with every standard library, which the distributions do not promise.
class random_source {
 public:
  explicit random_source(std::uint32_t seed) : engine_{seed} {}

  std::size_t below(std::size_t bound) { return engine_() % bound; }
  std::size_t between(std::size_t low, std::size_t high) { return low + below(high - low + 1); }
  std::uint8_t byte() { return static_cast<std::uint8_t>(engine_()); }

  bytes noise(std::size_t size) {
    bytes data(size);
    std::ranges::generate(data, [&] { return byte(); });
    return data;
  }

 private:
  std::mt19937 engine_;
};

enum class texture : std::uint8_t { zeros, noise, words, integers, runs, records, patchwork };

inline constexpr std::array all_textures{texture::zeros,    texture::noise, texture::words,
                                         texture::integers, texture::runs,  texture::records,
                                         texture::patchwork};

/// Words come from one vocabulary, so one sample of them is a useful dictionary for another.
inline bytes sample(texture kind, std::size_t size, random_source& random) {
  bytes data;
  const auto append = [&](const bytes& more) { data.insert(data.end(), more.begin(), more.end()); };
  while (data.size() < size) {
    switch (kind == texture::patchwork ? all_textures[random.below(all_textures.size() - 1)]
                                       : kind) {
      case texture::noise: append(random.noise(random.between(1, 200))); break;
      case texture::words: {
        const std::size_t word = random.below(random.between(1, 300));
        for (std::size_t i = 0; i < 2 + word % 9; ++i) {
          data.push_back(static_cast<std::uint8_t>('a' + (word * (i + 3) + word / 26 * i) % 26));
        }
        data.push_back(' ');
        break;
      }
      case texture::integers: {
        const auto value = static_cast<std::uint32_t>(random.below(200)) - 100;
        for (int i = 0; i < 32; i += 8) data.push_back(static_cast<std::uint8_t>(value >> i));
        break;
      }
      case texture::runs: {
        const bytes period = random.noise(random.between(1, 40));
        for (std::size_t n = random.between(1, 30); n > 0; --n) append(period);
        break;
      }
      case texture::records:
        append(random.noise(random.between(1, 30)));
        data.resize((data.size() + 511) / 512 * 512);
        break;
      default: data.resize(data.size() + random.between(1, 300)); break;
    }
  }
  data.resize(size);
  return data;
}

/// `data`, which is not empty, with a few bytes changed, inserted or removed.
inline bytes mutated(bytes data, random_source& random) {
  for (std::size_t edits = random.between(1, 3); edits > 0 && !data.empty(); --edits) {
    // Formats have rules of their own for the end, so a share of the damage goes there.
    const std::size_t back =
        random.below(random.below(4) == 0 ? std::min<std::size_t>(16, data.size()) : data.size());
    const auto at = data.end() - 1 - static_cast<std::ptrdiff_t>(back);
    switch (random.below(6)) {
      case 0: *at ^= static_cast<std::uint8_t>(1U << random.below(8)); break;
      case 1: *at = random.byte(); break;
      case 2: std::fill(at, at + std::min<std::ptrdiff_t>(2, data.end() - at), 0); break;
      case 3: *at = 0xff; break;
      case 4: data.insert(at, random.byte()); break;
      default: data.erase(at); break;
    }
  }
  return data;
}

} // namespace test
