// One array of each type: bit-packed alone, and under delta and frame of reference.
#include <string>

#include "integers/packed_array.cuh"

namespace bench {
namespace {

template <class T>
void add_rows(harness& bench, table& figures) {
  constexpr std::uint32_t bits = 8 * sizeof(T);
  constexpr std::size_t count = output_bytes / sizeof(T);
  const auto bases = random_array<T>(count / bits);
  const auto reference = static_cast<T>(scramble(0));

  // At the odd width, values straddle words.
  for (const std::uint32_t width : {bits / 4, bits / 2 - 1, bits / 2}) {
    for (const bool patched : {false, true}) {
      const packed_array<T> array{count, width, patched};
      const std::string name =
          type_name<T>() + " in " + std::to_string(width) + (patched ? ", 1% patches" : "");
      array.unpack(bench.expected<T>());
      figures.rows.push_back(
          bench.row(name, array.bytes(), bench.time_decoding(array.codec, array.input())));

      sum_lanes(bench.output<T>(), raw(bases), reference, count, bench.expected<T>());
      const cudec::serial chain{fastlanes::delta<T>{{raw(bases), bases.size()}, count},
                                fastlanes::frame_of_reference<T>{reference}, array.codec};
      figures.rows.push_back(bench.row(name + ", delta", array.bytes() + bases.size() * sizeof(T),
                                       bench.time_decoding(chain, array.input())));
    }
  }

  packed_array<T> slice{count, bits / 4, false};
  slice.codec.offset = 1;
  slice.codec.count = count - 1;
  slice.unpack(bench.expected<T>());
  const std::string name = type_name<T>() + " in " + std::to_string(bits / 4);
  figures.rows.push_back(
      bench.row(name + ", sliced at 1", slice.bytes(),
                bench.time_decoding(slice.codec, slice.input(), output_bytes - sizeof(T))));

  packed_array<T> unindexed{count, bits / 4, true};
  unindexed.codec.patches.chunks = {};
  unindexed.unpack(bench.expected<T>());
  figures.rows.push_back(bench.row(name + ", 1% unindexed", unindexed.bytes(),
                                   bench.time_decoding(unindexed.codec, unindexed.input())));
}

} // namespace

table measure_unpacking(harness& bench) {
  table figures = harness::start_table("FastLanes", "one array", 1);
  add_rows<std::uint8_t>(bench, figures);
  add_rows<std::uint16_t>(bench, figures);
  add_rows<std::uint32_t>(bench, figures);
  add_rows<std::uint64_t>(bench, figures);
  return figures;
}

} // namespace bench
