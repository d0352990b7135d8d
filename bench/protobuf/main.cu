// Times protobuf::decoder, whole calls with their allocations and waits.
#include <CLI/CLI.hpp>
#include <chrono>
#include <cstdio>
#include <cudec/protobuf.hpp>
#include <sstream>
#include <thread>

#include "gpu.cuh"
#include "protobuf/compare.cuh"
#include "protobuf/workloads.hpp"
#include "report.hpp"

namespace bench {
namespace {

namespace pb = cudec::protobuf;

struct settings {
  std::filesystem::path vectors;
  std::vector<std::string> shapes{"flat", "large", "wide", "nested"};
  std::size_t runs = 5;
  std::string csv;
};

/// Checks the last rows, whose places depend on all the others. Returns the host's GB/s on them.
double compare_with_host(const pb::schema& schema, const message_column& column,
                         const ArrowArray& got) {
  constexpr std::int64_t checked_bytes = 32 << 20;
  const auto first =
      std::ranges::lower_bound(column.offsets, column.offsets.back() - checked_bytes);
  const auto rows = static_cast<std::size_t>(column.offsets.end() - first) - 1;
  const pb::decoder decoder{schema, pb::host_allocator{}};
  ArrowDeviceArray expected{};
  const auto start = std::chrono::steady_clock::now();
  check(
      decoder
          .decode(cudec::offset_chunks(column.data.data(), &*first, rows), expected, cudec::on_host)
          .status);
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  ArrowSchema type = schema.to_arrow();
  if (!ends_with(type, got, expected.array))
    throw std::runtime_error{"the GPU and the host disagree"};
  type.release(&type);
  expected.array.release(&expected.array);
  return gigabytes_per_second(static_cast<std::size_t>(column.offsets.back() - *first),
                              time.count());
}

/// Adds a row of figures, and returns the time.
double measure(table& figures, const std::string& name, const message_column& column,
               const settings& flags) {
  const pb::schema schema{column.types, column.root, {.max_recursion = 2}};
  const pb::decoder decoder{schema, pb::stream_allocator{nullptr}};
  const thrust::device_vector<char> data(column.data.data(),
                                         column.data.data() + column.data.size());
  const thrust::device_vector<std::int64_t> offsets = column.offsets;
  ArrowDeviceArray array{};
  take_pool_peak();
  const double seconds = median_seconds(flags.runs, [&] {
    if (array.array.release != nullptr) array.array.release(&array.array);
    check(
        decoder.decode(cudec::offset_chunks(raw(data), raw(offsets), column.rows()), array, nullptr)
            .status);
  });
  const double on_host = compare_with_host(schema, column, array.array);
  array.array.release(&array.array);
  check(cudaDeviceSynchronize());

  figures.rows.push_back({name, {}});
  figures.add("cudec", gigabytes_per_second(column.data.size(), seconds));
  figures.add("ms", seconds * 1e3);
  figures.add("row_bytes",
              static_cast<double>(column.data.size()) / static_cast<double>(column.rows()));
  figures.add("memory_MiB", static_cast<double>(take_pool_peak()) / (1 << 20));
  figures.add("on_host", on_host);
  return seconds;
}

constexpr std::size_t batch_bytes = std::size_t{1} << 30;

void measure_flat(table& figures, const settings& flags) {
  const message_column events = flat_events(10'000'000);
  const double own = measure(figures, "events", events, flags);
  const double peer = libprotobuf_seconds(events, std::thread::hardware_concurrency(), flags.runs);
  figures.chunks = events.rows();
  figures.add("libprotobuf", gigabytes_per_second(events.data.size(), peer));
  figures.add("times_peer", peer / own);
}

void measure_large(table& figures, const settings& flags) {
  const message_column events = flat_events(1'000'000);
  for (const auto& [name, kind] : {std::pair{"string", large_field::string},
                                   std::pair{"packed varints", large_field::packed_varints},
                                   std::pair{"packed floats", large_field::packed_floats}}) {
    const message_column column = with_large_rows(events, kind, batch_bytes);
    figures.chunks = column.rows();
    measure(figures, name, column, flags);
  }
}

void measure_wide(table& figures, const settings& flags) {
  figures.chunks = 10'000;
  for (const std::int32_t fields : {10, 200}) {
    measure(figures, std::to_string(fields) + " fields", wide_rows(figures.chunks, fields), flags);
  }
}

void measure_nested(table& figures, const settings& flags) {
  std::ifstream manifest{flags.vectors / "manifest.tsv"};
  std::string line;
  if (!std::getline(manifest, line)) throw std::runtime_error{"--vectors has no manifest.tsv"};
  for (std::string messages, descriptors, root; std::getline(manifest, line);) {
    std::istringstream{line} >> messages >> descriptors >> root;
    measure(figures, messages,
            repeated_file(flags.vectors / messages, flags.vectors / descriptors, root, batch_bytes),
            flags);
  }
  figures.add_geometric_mean();
}

/// Has the stream-ordered allocator keep its memory between calls, as an application's pool does.
void keep_pool() {
  std::uint64_t threshold = UINT64_MAX;
  check(cudaMemPoolSetAttribute(device_pool(), cudaMemPoolAttrReleaseThreshold, &threshold));
}

} // namespace
} // namespace bench

int main(int argc, char** argv) try {
  using namespace bench;
  const std::map<std::string, void (*)(table&, const settings&)> shapes{{"flat", measure_flat},
                                                                        {"large", measure_large},
                                                                        {"wide", measure_wide},
                                                                        {"nested", measure_nested}};
  settings flags;
  CLI::App app{"Times the protobuf decoder, in GB/s of input."};
  app.add_option("--vectors", flags.vectors, "The folder of messages for the shape 'nested'");
  app.add_option("--shapes", flags.shapes, "Default: all")
      ->delimiter(',')
      ->check(CLI::IsMember(shapes));
  app.add_option("--runs", flags.runs, "Timed calls per figure")->check(CLI::PositiveNumber);
  app.add_option("--csv", flags.csv, "Also write the figures to this file");
  CLI11_PARSE(app, argc, argv);

  keep_pool();
  const std::string peer = libprotobuf_version() + " on " +
                           std::to_string(std::thread::hardware_concurrency()) + " threads";
  reporter report{{describe_gpu(), peer, flags.runs, copy_bandwidth(flags.runs)}, flags.csv};
  for (const std::string& shape : flags.shapes) {
    table figures{"protobuf", shape, 0, {}, {}, "input GB/s"};
    shapes.at(shape)(figures, flags);
    report(figures);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "cudec_bench_protobuf: %s\n", error.what());
  return 1;
}
