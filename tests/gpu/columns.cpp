#include "conformance/columns.hpp"

#include <catch2/catch_test_macros.hpp>

namespace test {
namespace {

TEST_CASE("a thousand chunks of each kind of column decode", "[sharded]") {
  require_columns_decoded<16'384>(each_subject(is_lz));
}

} // namespace
} // namespace test
