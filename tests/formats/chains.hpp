// The oracle of a composed codec, made from those of its parts.
#pragma once

#include <cstddef>
#include <cudec/cudec.hpp>

#include "formats/integers.hpp"
#include "formats/lz4.hpp"
#include "formats/snappy.hpp"
#include "formats/stored_data.hpp"
#include "support/run_length.hpp"

namespace test {

oracle serial_oracle(const oracle& first, const oracle& second);
oracle composite_oracle(const oracle& first, const oracle& second);

inline oracle oracle_of(cudec::copy /*codec*/) { return copy_oracle(); }
inline oracle oracle_of(cudec::vbyte /*codec*/) { return vbyte_oracle(); }
inline oracle oracle_of(cudec::bp32 /*codec*/) { return bp32_oracle(); }
inline oracle oracle_of(cudec::lz4_block /*codec*/) { return lz4_format::reference(); }
inline oracle oracle_of(cudec::snappy /*codec*/) { return snappy_format::reference(); }
inline oracle oracle_of(serial_run_length /*codec*/) { return run_length_oracle(); }

template <class T>
oracle oracle_of(cudec::delta<T> /*codec*/) {
  return delta_oracle(sizeof(T));
}

template <class T>
oracle oracle_of(cudec::zigzag<T> /*codec*/) {
  return zigzag_oracle(sizeof(T));
}

template <class T>
oracle oracle_of(cudec::leb128<T> /*codec*/) {
  return leb128_oracle(sizeof(T));
}

template <std::size_t Width>
oracle oracle_of(cudec::byte_shuffle<Width> /*codec*/) {
  return shuffle_oracle(Width);
}

template <class First, class Second>
oracle oracle_of(cudec::composite<First, Second> /*codec*/);

template <class First, class... Rest>
oracle oracle_of(cudec::serial<First, Rest...> /*codec*/) {
  if constexpr (sizeof...(Rest) == 0) {
    return oracle_of(First{});
  } else {
    return serial_oracle(oracle_of(First{}), oracle_of(cudec::serial<Rest...>{}));
  }
}

template <class First, class Second>
oracle oracle_of(cudec::composite<First, Second> /*codec*/) {
  return composite_oracle(oracle_of(First{}), oracle_of(Second{}));
}

/// A codec that has no parameters.
template <class Codec>
struct format_of {
  CUDEC_HOST_DEVICE static Codec codec(cudec::const_byte_span /*dictionary*/) { return {}; }
  static oracle reference() { return oracle_of(Codec{}); }
};

/// LZ4, as one of several.
struct choice_format {
  CUDEC_HOST_DEVICE static cudec::one_of<cudec::bp32, cudec::lz4_block, serial_run_length> codec(
      cudec::const_byte_span dictionary) {
    return lz4_format::codec(dictionary);
  }
  static oracle reference() { return lz4_format::reference(); }
};

} // namespace test
