#include "protobuf/emulated.hpp"

namespace test {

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
