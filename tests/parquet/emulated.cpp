#include "parquet/emulated.hpp"

namespace test::parquet {

std::vector<reader> readers() { return {{"the host", read_on_host}, {"emulated", read_emulated}}; }

} // namespace test::parquet
