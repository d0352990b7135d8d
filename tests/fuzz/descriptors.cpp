// Any bytes give a `schema_error`, or a schema that decodes to consistent arrays. An input is a
// seed for a valid descriptor set, then edits to it. With a seed of 0, it is the set itself.
#include <fuzzer/FuzzedDataProvider.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <stdexcept>

#include "protobuf/invent.hpp"
#include "protobuf/subject.hpp"

namespace test {
namespace {

void fuzz(FuzzedDataProvider source) {
  const auto seed = source.ConsumeIntegral<std::uint8_t>();
  const invented_batch made = invent_batch(seed, 3);
  bytes set = seed % 2 == 0 ? made.descriptors : as_edition(made.descriptors);
  if (seed == 0) set = source.ConsumeRemainingBytes<std::uint8_t>();
  for (int edits = 0; edits < 6 && source.remaining_bytes() > 0; ++edits) {
    const auto at = source.ConsumeIntegralInRange<std::size_t>(0, set.size() - 1);
    set[at] ^= source.ConsumeIntegral<std::uint8_t>();
  }
  std::optional<pb::schema> schema;
  try {
    schema.emplace(view(set), "test.M0", made.options);
  } catch (const pb::schema_error&) {
    return;
  }
  if (decode_on_host(*schema, {made.rows}).rows.size() != made.rows.size()) {
    throw std::logic_error{"a schema that was accepted does not decode"};
  }
}

} // namespace
} // namespace test

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  test::fuzz({data, size});
  return 0;
}
