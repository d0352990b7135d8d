#include "conformance/columns.hpp"

#include <catch2/catch_test_macros.hpp>

#include "emulated/executors.hpp"
#include "formats/all.hpp"

namespace test {
namespace {

TEST_CASE("an emulated block decodes a thousand chunks of each kind of column") {
  for (const subject& tested :
       all_formats_on<emulated<emulated_block<96>, thread_order::ascending>>()) {
    require_columns_decoded(tested, 1024);
  }
}

} // namespace
} // namespace test
