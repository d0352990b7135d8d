// Deflate, zlib and gzip for tests: the zlib library as the oracle, libdeflate as a second encoder,
// and streams that neither would write.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cudec/formats/deflate.hpp>
#include <cudec/formats/gzip.hpp>
#include <cudec/formats/zlib.hpp>
#include <vector>

#include "conformance/subject.hpp"
#include "formats/deflate_writer.hpp"

namespace test {

struct deflate_format {
  CUDEC_HOST_DEVICE static cudec::deflate codec(cudec::const_byte_span dictionary) {
    return {.dictionary = dictionary};
  }
  static oracle reference();
};

struct zlib_format {
  CUDEC_HOST_DEVICE static cudec::zlib codec(cudec::const_byte_span dictionary) {
    return {.dictionary = dictionary};
  }
  static oracle reference();
};

struct gzip_format {
  CUDEC_HOST_DEVICE static cudec::gzip codec(cudec::const_byte_span /*dictionary*/) { return {}; }
  static oracle reference();
};

namespace deflate {

enum class framing : std::uint8_t { none, zlib, gzip };

/// What the zlib library writes at level 6.
bytes compress(const bytes& plain, framing frame, const bytes& dictionary = {});

bytes compress_with_libdeflate(const bytes& plain, framing frame, int level);

/// Frames for a valid `stream`. A gzip member gets each optional field that `flags` names.
bytes zlib_stream(const bytes& stream);
bytes gzip_member(const bytes& stream, std::uint8_t flags = 0);

/// Valid blocks of the odd kind, which may reach into `history` bytes before them.
std::vector<block> invent(random_source& random, std::size_t history, dialect kind);

std::vector<rule_case> block_rules(dialect kind);
std::vector<rule_case> bare_rules();
std::vector<rule_case> zlib_rules();
std::vector<rule_case> gzip_rules();

} // namespace deflate
} // namespace test
