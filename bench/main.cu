// Times batch decoding and encoding beside nvCOMP. docs/performance/method.md gives the method.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <exception>
#include <iostream>

#include "codecs.cuh"
#include "composed.cuh"
#include "encoding.cuh"
#include "files.cuh"
#include "framings.cuh"
#include "gpu.cuh"
#include "report.hpp"
#include "shared_limit.hpp"
#include "streaming.cuh"
#include "streams.cuh"

namespace bench {
namespace {

struct options {
  std::string corpus;
  std::string csv;
  std::string suite = "batches";
  std::string lz4_tool = "lz4";
  std::vector<std::string> codecs;
  std::vector<std::string> shapes;
  std::vector<std::uint32_t> group_sizes;
  std::size_t runs = 5;
  int level = 0;
  bool workspace = false;
  bool no_peer = false;
};

template <class Item>
std::vector<std::string> names_of(const std::vector<Item>& items) {
  std::vector<std::string> names(items.size());
  std::ranges::transform(items, names.begin(), &Item::name);
  return names;
}

template <class Item>
std::vector<Item> chosen(std::vector<Item> items, const std::vector<std::string>& names) {
  std::erase_if(items, [&](const Item& item) { return std::ranges::count(names, item.name) == 0; });
  return items;
}

table measure(const codec& format, const shape& batch, const std::vector<sample>& corpus,
              const options& flags) {
  table measured{format.name, batch.name, 0, {}, {}};
  for (const sample& source : samples_of(batch.data, corpus)) {
    workload work{batch, source, format.encode};
    measured.chunks = work.count;
    measured.rows.push_back({source.name, {}});
    const auto run = [&](trial timed, std::uint32_t group_size = 0) {
      return timed(work, {flags.runs, flags.workspace, group_size});
    };
    const auto speed = [&](cost taken) {
      return gigabytes_per_second(work.decoded_bytes, taken.seconds);
    };
    const auto mebibytes = [](cost taken) {
      return static_cast<double>(taken.scratch_bytes) / 0x1p20;
    };

    measured.add("compression",
                 static_cast<double>(work.decoded_bytes) / static_cast<double>(work.encoded_bytes));
    const cost ours = run(format.decode);
    measured.add("cudec", speed(ours));
    if (knows_scratch(flags.workspace)) measured.add("scratch_MiB", mebibytes(ours));
    if (format.peer_decode != nullptr && format.peer_alignment <= batch.alignment &&
        !flags.no_peer) {
      const cost theirs = run(format.peer_decode);
      measured.add("nvCOMP", speed(theirs));
      measured.add("nvCOMP_MiB", mebibytes(theirs));
      measured.add("times_nvCOMP", theirs.seconds / ours.seconds);
    }
    measured.add("decoded_sizes", speed(run(format.decoded_sizes)));
    for (const std::uint32_t size : flags.group_sizes) {
      measured.add("group_" + std::to_string(size), speed(run(format.decode, size)));
    }
  }
  if (measured.rows.size() > 1) measured.add_geometric_mean();
  return measured;
}

void report_batches(const std::vector<sample>& corpus, const options& flags, reporter& report) {
  for (const codec& format : chosen(all_codecs(), flags.codecs)) {
    for (const shape& batch : chosen(all_shapes(), flags.shapes)) {
      if (std::ranges::max(batch.parts, {}, &part::bytes).bytes > format.max_chunk_bytes) continue;
      if (flags.suite == "batches") {
        report(measure(format, batch, corpus, flags));
      } else if (has_encoder(format) && batch.alignment > 1) {
        report(measure_encoding(format, batch, corpus,
                                {flags.runs, flags.workspace, 0, flags.level}, !flags.no_peer));
      }
    }
  }
}

void run(const options& flags) {
  const std::vector<sample> corpus = read_corpus(flags.corpus);
  reporter report{{describe_gpu(), describe_peer(), flags.runs, copy_bandwidth(flags.runs)},
                  flags.csv};
  if (flags.suite == "streaming") {
    report(measure_streaming(corpus, flags.runs));
  } else if (flags.suite == "files") {
    report_files(corpus, {flags.runs, flags.workspace, flags.no_peer ? "" : flags.lz4_tool},
                 report);
  } else if (flags.suite == "streams") {
    report_streams(corpus, {flags.runs, flags.workspace, 0}, report);
  } else if (flags.suite == "composed") {
    report_composed(corpus, chosen(all_shapes(), flags.shapes), {flags.runs, flags.workspace, 0},
                    report);
  } else if (flags.suite == "framings") {
    report_framings(corpus, chosen(all_shapes(), flags.shapes), {flags.runs, flags.workspace, 0},
                    report);
  } else {
    report_batches(corpus, flags, report);
  }
}

} // namespace
} // namespace bench

int main(int argc, char** argv) try {
  bench::options flags;
  flags.codecs = bench::names_of(bench::all_codecs());
  flags.shapes = bench::names_of(bench::all_shapes());

  CLI::App app{"Times cudec's batch calls beside nvCOMP's, and verifies every byte."};
  app.add_option("corpus", flags.corpus, "A folder of uncompressed files, 4 MiB or more each")
      ->required()
      ->check(CLI::ExistingDirectory);
  app.add_option("--suite", flags.suite,
                 "Batches on the GPU, their encoding, chains and mixes, framings, one large file, "
                 "one long stream, or from the host")
      ->check(CLI::IsMember(
          {"batches", "encoders", "composed", "framings", "files", "streams", "streaming"}))
      ->capture_default_str();
  app.add_option("--lz4", flags.lz4_tool, "The program that files are compared with")
      ->capture_default_str();
  app.add_option("--codecs", flags.codecs, "Default: all")
      ->delimiter(',')
      ->check(CLI::IsMember(flags.codecs));
  app.add_option("--shapes", flags.shapes, "Default: all")
      ->delimiter(',')
      ->check(CLI::IsMember(flags.shapes));
  app.add_option("--group-sizes", flags.group_sizes, "Also time these forced groups")
      ->delimiter(',');
  app.add_option("--level", flags.level, "Of cudec's encoders; -2 codes only entropy");
  app.add_flag("--workspace", flags.workspace, "Give cudec its scratch before the clock starts");
#ifdef CUDEC_DETAIL_CUDA
  app.add_option_function<std::uint32_t>(
         "--shared-kib", bench::impose_shared_kib,
         "Give cudec only this much shared memory on a multiprocessor: 164 is an A100's, "
         "and 100 an L4's")
      ->check(CLI::Range(64, 228));
#endif
  app.add_option("--runs", flags.runs, "Timed calls per figure")
      ->check(CLI::PositiveNumber)
      ->capture_default_str();
  app.add_option("--csv", flags.csv, "Also write the figures to this file");
  app.add_flag("--no-peer", flags.no_peer, "Leave nvCOMP and lz4 out");
  CLI11_PARSE(app, argc, argv);

  bench::run(flags);
  return 0;
} catch (const std::exception& error) {
  std::cerr << "cudec_bench: " << error.what() << '\n';
  return 1;
}
