// Times the integer codecs against a device copy. docs/performance/integers.md gives the method.
#include <CLI/CLI.hpp>
#include <exception>
#include <iostream>
#include <map>

#include "integers/harness.cuh"

namespace bench {

void harness::poison() {
  for_items(output_.size(), [to = raw(output_), right = raw(expected_)] __device__(std::size_t i) {
    to[i] = ~right[i];
  });
}

void harness::verify(std::size_t bytes) {
  if (!thrust::equal(thrust::device, output(), output() + bytes, expected())) {
    throw std::runtime_error{"the output is wrong"};
  }
}

} // namespace bench

int main(int argc, char** argv) try {
  const std::map<std::string, bench::table (*)(bench::harness&)> tables{
      {"unpack", bench::measure_unpacking}, {"trees", bench::measure_trees},
      {"filter", bench::measure_filter},    {"lists", bench::measure_lists},
      {"streams", bench::measure_streams},  {"parquet", bench::measure_parquet}};
  std::vector<std::string> chosen{"unpack", "trees", "filter", "lists", "streams", "parquet"};
  std::size_t runs = 9;
  bool workspace = false;
  std::string csv_path;

  CLI::App app{"Times cudec's integer codecs on 1 GiB of output, and verifies every byte."};
  app.add_option("--tables", chosen, "Default: all")->delimiter(',')->check(CLI::IsMember(tables));
  app.add_flag("--workspace", workspace, "Give cudec its scratch before the clock starts");
  app.add_option("--runs", runs, "Timed calls per figure")
      ->check(CLI::PositiveNumber)
      ->capture_default_str();
  app.add_option("--csv", csv_path, "Also write the figures to this file");
  CLI11_PARSE(app, argc, argv);

  const std::string gpu = bench::describe_gpu();
  bench::harness bench{runs, workspace};
  bench::reporter report{{gpu, "no peer", runs, bench.copy}, csv_path};
  for (const std::string& name : chosen) report(tables.at(name)(bench));
  return 0;
} catch (const std::exception& error) {
  std::cerr << "cudec_bench_integers: " << error.what() << '\n';
  return 1;
}
