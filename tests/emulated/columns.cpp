#include "conformance/columns.hpp"

#include <catch2/catch_test_macros.hpp>

namespace test {
namespace {

TEST_CASE("an emulated block decodes a thousand chunks of each kind of column") {
  const auto wanted = [](const subject& each) {
    return is_lz(each) && each.name.ends_with("96 emulated threads, ascending");
  };
  require_columns_decoded<1024>(each_subject(wanted));
}

} // namespace
} // namespace test
