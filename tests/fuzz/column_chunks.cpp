// Holds the Parquet reader on emulated blocks to the host path. An input is a seed for a valid
// file, and then bytes that replace a part of each chunk.
#include <fuzzer/FuzzedDataProvider.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <stdexcept>

#include "parquet/emulated.hpp"
#include "parquet/invent.hpp"

namespace test::parquet {
namespace {

void fuzz(FuzzedDataProvider source) {
  file made = invent_file(source.ConsumeIntegral<std::uint16_t>(), 20).content;
  for (chunk& each : made.chunks) {
    const std::string part =
        source.ConsumeRandomLengthString(std::min<std::size_t>(each.data.size(), 4));
    const auto at = source.ConsumeIntegralInRange<std::size_t>(0, each.data.size() - part.size());
    std::ranges::copy(part, each.data.data() + at);
  }
  const ours::read_options options{.memory_budget = 1 << 24, .verify_checksums = false};
  const verdict alone = read_on_host(made, options);
  const verdict tested = read_emulated(made, options);
  if (tested.rows != alone.rows || to_string(tested.done) != to_string(alone.done))
    throw std::logic_error{"the blocks and the host disagree"};
}

} // namespace
} // namespace test::parquet

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  test::parquet::fuzz({data, size});
  return 0;
}
