// Each sequential codec alone, for each type.
#include <string>

#include "integers/encoded_batch.cuh"

namespace bench {
namespace {

constexpr std::size_t chunks = 16'384;

/// Each value has a random number of random bits.
template <class T>
void fill(harness& bench) {
  for_items(output_bytes / sizeof(T), [to = bench.expected<T>()] __device__(std::size_t i) {
    to[i] = static_cast<T>(static_cast<T>(scramble(i)) >> scramble(~i) % (8 * sizeof(T)));
  });
}

template <class T>
void add_rows(harness& bench, table& figures) {
  fill<T>(bench);
  const auto add = [&](const std::string& name, const auto& codec) {
    figures.rows.push_back(
        round_trip(bench, name + ", " + type_name<T>(), codec, {bench, codec, chunks}));
  };
  add("delta", cudec::delta<T>{});
  add("zigzag", cudec::zigzag<T>{});
  add("leb128", cudec::leb128<T>{});
  if (sizeof(T) > 1) add("byte_shuffle", cudec::byte_shuffle<>{.width = sizeof(T)});
}

} // namespace

table measure_streams(harness& bench) {
  table figures = harness::start_table("Integer codecs", "bulk", chunks);
  figures.columns.insert(figures.columns.end(), {"compression", "encoding"});
  add_rows<std::uint8_t>(bench, figures);
  add_rows<std::uint16_t>(bench, figures);
  add_rows<std::uint32_t>(bench, figures);
  add_rows<std::uint64_t>(bench, figures);
  return figures;
}

} // namespace bench
