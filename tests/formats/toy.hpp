// The manual's toy format, which stands for any user's grammar.
#pragma once

#include "../../examples/toy_grammar.hpp"
#include "conformance/subject.hpp"

namespace test {

struct toy_format {
  CUDEC_HOST_DEVICE static toy codec(cudec::const_byte_span dictionary) { return {dictionary}; }
  static oracle reference();
};

} // namespace test
