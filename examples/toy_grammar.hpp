// A toy LZ format. A first byte n below 128 precedes n + 1 literals. Any other is a match of
// n - 125 bytes, and precedes its 16-bit offset.
#pragma once

#include <cstdint>
#include <cudec/formats/lz_codec.hpp>

struct toy_grammar {
  CUDEC_HOST_DEVICE static cudec::cause read(cudec::byte_reader& input, cudec::lz_sequence& next) {
    std::uint8_t first = 0;
    std::uint16_t offset = 0;
    const bool is_whole = input.read(first) && (first < 128 ? input.take(first + 1U, next.literals)
                                                            : input.read(offset));
    next.offset = offset;
    next.match = first < 128 ? 0 : first - 125U;
    return is_whole ? cudec::cause::none : cudec::cause::truncated;
  }

  CUDEC_HOST_DEVICE static std::uint32_t short_size(std::uint8_t first, std::uint8_t /*second*/) {
    return first < 128 ? first + 2U : 3;
  }
};

using toy = cudec::lz_codec<toy_grammar>;
