// Oracles for the integer codecs. They have no reference library, so each is its layout, written
// the slow and plain way. GENIE's own streams check those of its codecs.
#pragma once

#include <cstddef>

#include "conformance/subject.hpp"

namespace test {

// A width is in bytes.
oracle copy_oracle();
oracle delta_oracle(std::size_t width);
oracle zigzag_oracle(std::size_t width);
oracle shuffle_oracle(std::size_t width);
oracle leb128_oracle(std::size_t width);
oracle vbyte_oracle();
oracle bp32_oracle();
oracle run_length_oracle();

} // namespace test
