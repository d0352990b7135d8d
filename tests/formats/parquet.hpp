// Parquet's encodings. Their oracles are the specification, written the slow and plain way.
// unit/parquet.cpp has the streams of Apache's library.
#pragma once

#include <cudec/parquet/encodings.hpp>
#include <vector>

#include "conformance/host_executor.hpp"
#include "conformance/subject.hpp"
#include "support/numbers.hpp"

namespace test {
namespace parquet {

/// A page's header has the count. Here the size of the subject's dictionary stands for it.
inline constexpr std::size_t values_per_byte = 7;

/// `size` is a value's, in bytes.
oracle hybrid_oracle(std::size_t size, std::uint32_t width);
oracle dictionary_oracle(std::size_t size);
oracle delta_oracle(std::size_t size);
oracle strings_oracle(bool has_prefixes);

/// These take the liberties that the format allows.
bytes write_hybrid(const numbers& values, std::size_t width, random_source& random);
bytes write_deltas(const numbers& values, std::size_t size, random_source& random);

/// Arrow's offsets, and then the bytes.
bytes joined(const std::vector<bytes>& strings);

std::vector<bytes> random_strings(std::size_t count, random_source& random);

} // namespace parquet

template <class T, std::uint32_t Width>
struct hybrid_format {
  CUDEC_HOST_DEVICE static cudec::parquet::hybrid<T> codec(cudec::const_byte_span dictionary) {
    return {parquet::values_per_byte * dictionary.size(), Width};
  }
  static oracle reference() { return parquet::hybrid_oracle(sizeof(T), Width); }
};

template <class T>
struct parquet_dictionary_format {
  CUDEC_HOST_DEVICE static cudec::parquet::dictionary<T> codec(cudec::const_byte_span table) {
    return {{static_cast<const void*>(table.data()), table.size() / sizeof(T)},
            parquet::values_per_byte * table.size()};
  }
  static oracle reference() { return parquet::dictionary_oracle(sizeof(T)); }
};

template <class T>
struct parquet_delta_format {
  CUDEC_HOST_DEVICE static cudec::parquet::delta_binary_packed<T> codec(
      cudec::const_byte_span /*dictionary*/) {
    return {};
  }
  static oracle reference() { return parquet::delta_oracle(sizeof(T)); }
};

template <class Codec>
struct parquet_strings_format {
  CUDEC_HOST_DEVICE static Codec codec(cudec::const_byte_span /*dictionary*/) { return {}; }
  static oracle reference() {
    return parquet::strings_oracle(std::is_same_v<Codec, cudec::parquet::delta_byte_array>);
  }
};

using levels_format = hybrid_format<std::uint8_t, 3>;
using codes_format = hybrid_format<std::uint32_t, cudec::parquet::leading_width>;
using delta_length_format = parquet_strings_format<cudec::parquet::delta_length_byte_array>;
using delta_strings_format = parquet_strings_format<cudec::parquet::delta_byte_array>;

template <class... Executors>
std::vector<subject> parquet_formats_on() {
  std::vector<subject> list;
  add_subjects<levels_format, Executors...>(list);
  add_subjects<codes_format, Executors...>(list);
  add_subjects<parquet_dictionary_format<double>, Executors...>(list);
  add_subjects<parquet_delta_format<std::int32_t>, Executors...>(list);
  add_subjects<parquet_delta_format<std::int64_t>, Executors...>(list);
  add_subjects<delta_length_format, Executors...>(list);
  add_subjects<delta_strings_format, Executors...>(list);
  return list;
}

/// Defined by each test program. They are apart from `subjects()`, since not all bytes are their
/// decoded data.
std::vector<subject> parquet_subjects();

} // namespace test
