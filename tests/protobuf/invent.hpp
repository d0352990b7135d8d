// Random schemas, and messages in every form that the wire allows.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cudec/protobuf/options.hpp>
#include <string>
#include <vector>

#include "support/bytes.hpp"

namespace test {

struct invented_batch {
  std::string source; ///< A .proto file, whose root is `test.M0`.
  bytes descriptors;
  cudec::protobuf::schema_options options;
  std::vector<bytes> rows; ///< A few are malformed.
};

invented_batch invent_batch(std::uint32_t seed, std::size_t rows);

/// Changes, inserts or removes a few bytes of each row.
void mutate(std::vector<bytes>& rows, std::uint32_t seed);

} // namespace test
