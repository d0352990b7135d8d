// The structs of nvCOMP 5.0 to 5.3.
//
// Each of options is 64 bytes, passed by value: a few 32-bit fields, and then zeros. Later releases
// have only added fields for which 0 means what earlier ones did.
#pragma once

#include <cudec.h>

#include <array>
#include <cstdint>

#include "calls.hpp"

namespace cudec::nvcomp {

struct options {
  std::array<std::int32_t, 16> words;
};

struct alignments {
  std::size_t input;
  std::size_t output;
  std::size_t temp;
};

struct properties {
  std::uint32_t version;
  std::uint32_t runtime_version;
};

enum class field : std::uint8_t {
  backend,    ///< 0 lets the library choose, 1 is the hardware engine, and 2 is CUDA.
  sorting,    ///< Only for that engine.
  data_type,  ///< A hint for the search. The stream is plain LZ4 with any.
  bitshuffle, ///< 0 is none.
  effort,     ///< 0 codes only entropy, and 1 to 5 look for matches.
  strategy,   ///< Two ways to decode gzip. cudec chooses its own.
};

/// The fields that a format's struct begins with.
struct layout {
  std::array<field, 4> fields;
  std::size_t count;
};

constexpr layout compress_layout(cudec_format format) noexcept {
  using enum field;
  if (format == CUDEC_FORMAT_LZ4_BLOCK) return {{data_type, bitshuffle}, 2};
  if (format == CUDEC_FORMAT_SNAPPY || format == CUDEC_FORMAT_ZSTD) return {{}, 0};
  return {{effort}, 1};
}

constexpr layout decompress_layout(cudec_format format) noexcept {
  using enum field;
  if (format == CUDEC_FORMAT_LZ4_BLOCK) return {{backend, sorting, data_type, bitshuffle}, 4};
  if (format == CUDEC_FORMAT_GZIP) return {{backend, strategy, sorting}, 3};
  if (format == CUDEC_FORMAT_ZSTD || format == CUDEC_FORMAT_GDEFLATE) return {{backend}, 1};
  return {{backend, sorting}, 2};
}

/// In nvCOMP, efforts 2 and 3 are the same.
inline constexpr std::array<int, 6> level_of_effort{CUDEC_ENTROPY_ONLY, 1, 3, 3, 7, 9};

constexpr status check(field kind, std::int32_t value) noexcept {
  const auto up_to = [&](std::int32_t most) {
    return value >= 0 && value <= most ? status::success : status::invalid_value;
  };
  switch (kind) {
    case field::backend: return value == 1 ? status::not_supported : up_to(2);
    case field::sorting: return status::success;
    case field::data_type: return value == 0xff ? status::success : up_to(10);
    case field::bitshuffle: return value == 0 ? status::success : status::not_supported;
    case field::effort: return up_to(level_of_effort.size() - 1);
    case field::strategy: return up_to(1);
  }
  return status::invalid_value;
}

/// Returns `call(method)`, unless the options are refused. A word past the known fields may be a
/// later release's option, which could change the bytes.
template <class Call>
status with_options(cudec_format format, layout known, const options& given, Call call) noexcept {
  method how{format};
  for (std::size_t i = 0; i < given.words.size(); ++i) {
    const std::int32_t value = given.words[i];
    if (i >= known.count) {
      if (value != 0) return status::not_supported;
      continue;
    }
    if (const status found = check(known.fields[i], value); found != status::success) return found;
    if (known.fields[i] == field::effort)
      how.level = level_of_effort[static_cast<std::size_t>(value)];
  }
  return call(how);
}

} // namespace cudec::nvcomp
