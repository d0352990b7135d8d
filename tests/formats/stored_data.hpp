// The framings and filters that arrays, columns and shuffles are stored in. c-blosc, the bitshuffle
// filter and HDF5 are their oracles. The others are unwrapped here, around their blocks' libraries.
#pragma once

#include <array>
#include <cstddef>
#include <cudec/formats/bit_shuffle_lz4.hpp>
#include <cudec/formats/blosc.hpp>
#include <cudec/formats/checksums.hpp>
#include <cudec/formats/lz4_java.hpp>
#include <cudec/formats/lz4_parquet.hpp>
#include <cudec/formats/lz4_sized.hpp>
#include <cudec/formats/orc.hpp>
#include <cudec/integers/bit_shuffle.hpp>

#include "conformance/subject.hpp"

namespace test {

oracle oracle_of(cudec::blosc codec);
oracle oracle_of(cudec::lz4_java codec);
oracle oracle_of(cudec::lz4_sized codec);
oracle oracle_of(cudec::lz4_parquet codec);
oracle oracle_of(cudec::orc<cudec::deflate> codec);
oracle oracle_of(cudec::orc<cudec::snappy> codec);
oracle oracle_of(cudec::orc<cudec::lz4_block> codec);
oracle oracle_of(cudec::orc<cudec::zstd> codec);
oracle oracle_of(cudec::fletcher32 codec);
oracle oracle_of(cudec::crc32c codec);

/// A block of 0 elements is the filter's default.
oracle bit_shuffle_oracle(std::size_t width, std::size_t block = 0);
oracle bit_shuffle_lz4_oracle(std::size_t width, std::size_t block);

template <std::size_t Width>
oracle oracle_of(cudec::bit_shuffle<Width> /*codec*/) {
  return bit_shuffle_oracle(Width);
}

template <std::size_t Width>
oracle oracle_of(cudec::bit_shuffle_lz4<Width> /*codec*/) {
  return bit_shuffle_lz4_oracle(Width, 64);
}

inline constexpr std::array blosc_codecs{"blosclz", "lz4", "lz4hc", "snappy", "zlib", "zstd"};

struct blosc_style {
  const char* codec = "lz4";
  int shuffle = 1; ///< 0 for none, 1 for bytes and 2 for bits.
  std::size_t width = 4;
  std::size_t block_bytes = 0; ///< A wish, which c-blosc raises if it splits blocks.
  int level = 5;
};

/// By c-blosc.
bytes blosc_chunk(const bytes& plain, const blosc_style& style);

} // namespace test
