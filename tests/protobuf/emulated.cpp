#include "protobuf/emulated.hpp"

#include <catch2/catch_test_macros.hpp>
#include <utility>

#include "protobuf/writer.hpp"

namespace test {

TEST_CASE("protobuf: launches and waits do not grow with the fields") {
  const auto cost_of = [](std::uint32_t fields) {
    pb::message_type wide{"Wide", {}};
    bytes row;
    for (std::uint32_t number = 1; number <= fields; ++number) {
      wide.fields.push_back(
          {'f' + std::to_string(number), static_cast<std::int32_t>(number), pb::field_type::string,
           number % 2 == 0 ? pb::field_label::repeated : pb::field_label::optional});
      row = std::move(row) + delimited(number, {'a'});
    }
    emulating_executor::launches = emulating_executor::waits = 0;
    const pb::schema schema{pb::type_set{{wide}}, wide.name};
    CHECK(decode_emulated(thread_order::ascending, schema, {{row}}).done.status ==
          cudec::status::ok);
    return std::pair{emulating_executor::launches, emulating_executor::waits};
  };
  CHECK(cost_of(2) == cost_of(300));
  CHECK(cost_of(300).second == 2);
}

std::vector<message_subject> message_subjects() {
  const auto in = [](thread_order order) {
    return [=](const pb::schema& schema, const message_batch& batch) {
      return decode_emulated(order, schema, batch);
    };
  };
  return {{"ascending warps", in(thread_order::ascending)},
          {"descending warps", in(thread_order::descending)}};
}

} // namespace test
