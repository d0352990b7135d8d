// Holds the protobuf decoder on emulated warps to the host path and to libprotobuf. An input is a
// seed for a schema and valid rows, then bytes that replace a part of each row.
#include <fuzzer/FuzzedDataProvider.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <stdexcept>

#include "protobuf/emulated.hpp"
#include "protobuf/invent.hpp"

namespace test {
namespace {

void fuzz(FuzzedDataProvider source) {
  const auto seed = source.ConsumeIntegral<std::uint16_t>();
  invented_batch made = invent_batch(seed, 4);
  for (bytes& row : made.rows) {
    const auto size = static_cast<std::ptrdiff_t>(row.size());
    const auto begin = source.ConsumeIntegralInRange<std::ptrdiff_t>(0, size);
    const auto end = source.ConsumeIntegralInRange(begin, std::min(begin + 8, size));
    const std::string part = source.ConsumeRandomLengthString();
    row.insert(row.erase(row.begin() + begin, row.begin() + end), part.begin(), part.end());
  }
  const pb::schema schema{view(made.descriptors), "test.M0", made.options};
  const decoded_batch alone = decode_on_host(schema, {made.rows});
  const decoded_batch tested = decode_emulated(thread_order::descending, schema, {made.rows});
  if (tested.rows != alone.rows || tested.results != alone.results) {
    throw std::logic_error{"the warps and the host disagree"};
  }
  compare_rows({made.descriptors, "test.M0", made.options}, made.rows, tested);
}

} // namespace
} // namespace test

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  test::fuzz({data, size});
  return 0;
}
