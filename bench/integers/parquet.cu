// Parquet's encodings of integers, on pages that decode to 1 MiB and are laid out as Apache's are.
#include <algorithm>
#include <cudec/parquet/encodings.hpp>
#include <numeric>
#include <span>
#include <string>
#include <vector>

#include "integers/harness.cuh"

namespace bench {
namespace {

namespace parquet = cudec::parquet;
using numbers = std::span<const std::uint64_t>;

constexpr std::size_t page_bytes = 1 << 20;
constexpr std::size_t pages = output_bytes / page_bytes;

struct page_writer {
  std::vector<std::uint8_t> bytes;

  void varint(std::uint64_t value) {
    for (; value >= 0x80; value >>= 7) bytes.push_back(static_cast<std::uint8_t>(value | 0x80));
    bytes.push_back(static_cast<std::uint8_t>(value));
  }

  /// They fill whole bytes.
  void pack(numbers values, std::uint32_t width) {
    const std::size_t first = bytes.size();
    bytes.resize(first + values.size() * width / 8);
    for (std::size_t bit = 0; bit < values.size() * width; ++bit) {
      bytes[first + bit / 8] |=
          static_cast<std::uint8_t>((values[bit / width] >> bit % width & 1) << bit % 8);
    }
  }
};

std::vector<std::uint64_t> random_numbers(std::size_t count, std::uint32_t width) {
  std::vector<std::uint64_t> values(count);
  for (std::size_t i = 0; i < count; ++i) values[i] = scramble(i) >> (64 - width);
  return values;
}

/// Its width, and then runs of 63 groups.
page_writer hybrid_page(numbers values, std::uint32_t width) {
  page_writer page{{static_cast<std::uint8_t>(width)}};
  for (std::size_t at = 0; at < values.size(); at += 504) {
    const numbers run = values.subspan(at, std::min<std::size_t>(504, values.size() - at));
    page.varint(run.size() / 8 * 2 + 1);
    page.pack(run, width);
  }
  return page;
}

/// From a first value of 0, in blocks of four miniblocks. The last of `deltas` is padding.
page_writer delta_page(numbers deltas, std::uint32_t width, std::size_t block) {
  page_writer page;
  for (const std::size_t each : {block, std::size_t{4}, deltas.size(), std::size_t{0}})
    page.varint(each);
  for (std::size_t at = 0; at < deltas.size(); at += block) {
    page.varint(0);
    page.bytes.insert(page.bytes.end(), 4, static_cast<std::uint8_t>(width));
    page.pack(deltas.subspan(at, block), width);
  }
  return page;
}

template <class T>
device_array<T> repeated(const std::vector<T>& part) {
  const device_array<T> one = part;
  device_array<T> all(pages * part.size());
  for (std::size_t i = 0; i < pages; ++i) {
    check(cudaMemcpyAsync(raw(all) + i * part.size(), raw(one), part.size() * sizeof(T),
                          cudaMemcpyDeviceToDevice));
  }
  return all;
}

/// Each page of the batch is a separate copy of the one that gives `values`.
template <class T, class Codec>
table::row time_pages(harness& bench, const std::string& name, std::uint32_t width,
                      const Codec& codec, const page_writer& page, const std::vector<T>& values) {
  const device_array<T> expected = repeated(values);
  check(cudaMemcpy(bench.expected(), raw(expected), output_bytes, cudaMemcpyDeviceToDevice));
  const device_array<std::uint8_t> stored = repeated(page.bytes);
  const auto inputs = cudec::equal_chunks(raw(stored), stored.size(), page.bytes.size());
  return bench.row(name + ", " + type_name<T>() + ", " + std::to_string(width) + " bits",
                   stored.size(), bench.time_decoding(codec, inputs));
}

template <class T>
void add_rows(harness& bench, table& figures, std::uint32_t width) {
  constexpr std::size_t count = page_bytes / sizeof(T);
  const std::vector<std::uint64_t> codes = random_numbers(count, width);
  const page_writer runs = hybrid_page(codes, width);
  std::vector<T> values(codes.begin(), codes.end());
  figures.rows.push_back(
      time_pages(bench, "hybrid", width, parquet::hybrid<T>{count}, runs, values));

  const device_array<T> entries = random_array<T>(std::size_t{1} << width);
  std::ranges::transform(codes, values.begin(),
                         [](std::uint64_t code) { return static_cast<T>(scramble(code)); });
  const parquet::dictionary<T> lookup{{raw(entries), entries.size()}, count};
  figures.rows.push_back(time_pages(bench, "dictionary", width, lookup, runs, values));

  std::exclusive_scan(codes.begin(), codes.end(), values.begin(), std::uint64_t{0});
  figures.rows.push_back(time_pages(bench, "deltas", width, parquet::delta_binary_packed<T>{},
                                    delta_page(codes, width, 32 * sizeof(T)), values));
}

} // namespace

table measure_parquet(harness& bench) {
  table figures = harness::start_table("Parquet's encodings", "pages", pages);
  for (const std::uint32_t width : {3U, 10U, 17U}) {
    add_rows<std::uint32_t>(bench, figures, width);
    add_rows<std::uint64_t>(bench, figures, width);
  }
  return figures;
}

} // namespace bench
