// GENIE's posting lists, as one fused chain and as two batches.
#include <string>

#include "integers/encoded_batch.cuh"

namespace bench {
namespace {

using gaps = cudec::delta<std::uint32_t>;
constexpr std::size_t list_size = 1024;
constexpr std::size_t lists = output_bytes / 4 / list_size;

template <class Packing>
table::row lists_row(harness& bench, const std::string& name) {
  const cudec::serial<gaps, Packing> chain;
  const encoded_batch batch{bench, chain, lists};
  table::row row = round_trip(bench, name, chain, batch);

  device_array<std::uint8_t> middle(output_bytes);
  const auto between = cudec::equal_chunks(raw(middle), output_bytes, 4 * list_size);
  const cudec::batch_decoder<Packing> unpacker;
  const double unpacking =
      bench.time_batch(unpacker, lists, [&](auto* results, const auto& options) {
        return unpacker.decode(batch.streams(), between, results, options, nullptr);
      });
  const double apart = unpacking + bench.time_decoding(gaps{}, between);
  row.figures.push_back(row.figures[0] / gigabytes_per_second(output_bytes, apart));
  return row;
}

} // namespace

table measure_lists(harness& bench) {
  // A list's gaps are uniform below a power of two, from 2^4 to 2^12.
  for_items(lists, [to = bench.expected<std::uint32_t>()] __device__(std::size_t list) {
    const std::uint32_t bound = 16U << scramble(~list) % 9;
    std::uint32_t id = 0;
    for (std::size_t i = list * list_size; i < (list + 1) * list_size; ++i) {
      id += static_cast<std::uint32_t>(scramble(i) % (bound - 1)) + 1;
      to[i] = id;
    }
  });
  table figures = harness::start_table("delta<u32>", "sorted lists of 1,024", lists);
  figures.columns.insert(figures.columns.end(), {"compression", "encoding", "times_apart"});
  figures.rows = {lists_row<cudec::bp32>(bench, "over bp32"),
                  lists_row<cudec::vbyte>(bench, "over vbyte")};
  return figures;
}

} // namespace bench
