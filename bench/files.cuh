// Times one container that holds what the shape `bulk` does, beside that batch and `lz4 -d`.
#pragma once

#include <unistd.h>

#include <algorithm>
#include <c/kernels.hpp>
#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <functional>
#include <sstream>
#include <string>
#include <vector>

#include "codecs.cuh"
#include "containers.hpp"
#include "gpu.cuh"
#include "one_chunk.cuh"
#include "report.hpp"
#include "workload.cuh"

namespace bench {

struct file_settings {
  std::size_t runs;
  bool workspace;
  std::string lz4_tool; ///< Empty for none.
};

/// Each distinct piece crosses the bus once.
inline thrust::device_vector<std::uint8_t> upload(const repetition& file) {
  thrust::device_vector<std::uint8_t> whole(file.size());
  const thrust::device_vector<std::uint8_t> body = file.body;
  std::uint8_t* next = raw(whole);
  file.for_each([&](const bytes& piece) {
    check(cudaMemcpy(next, &piece == &file.body ? raw(body) : piece.data(), piece.size(),
                     cudaMemcpyDefault));
    next += piece.size();
  });
  return whole;
}

/// The tool reads from the page cache and writes to /dev/null. The faster of two runs counts.
inline double lz4_tool_seconds(const repetition& file, const std::string& tool) {
  const auto path =
      std::filesystem::temp_directory_path() / ("cudec_bench_" + std::to_string(getpid()) + ".lz4");
  file.for_each([output = std::ofstream{path, std::ios::binary}](const bytes& piece) mutable {
    output.write(reinterpret_cast<const char*>(piece.data()), std::ssize(piece));
  });
  std::ostringstream command;
  command << std::quoted(tool) << " -dcq " << path << " >/dev/null";
  std::chrono::duration<double> best = std::chrono::hours{1};
  int failed = 0;
  for (int run = 0; run < 2; ++run) {
    const auto start = std::chrono::steady_clock::now();
    failed |= std::system(command.str().c_str()); // NOLINT(bugprone-command-processor)
    best = std::min<decltype(best)>(best, std::chrono::steady_clock::now() - start);
  }
  std::filesystem::remove(path);
  if (failed != 0) throw std::runtime_error{"this failed: " + command.str()};
  return best.count();
}

/// One sample's figures: a row of each table.
class file_trials {
 public:
  static constexpr std::size_t sample_bytes = 4 << 20;

  /// `source` has `sample_bytes`.
  file_trials(const sample& source, const file_settings& how)
      : plain_{source.data},
        how_{how},
        bulk_{all_shapes().front(), source, encode_lz4<>},
        copies_{bulk_.decoded_bytes / sample_bytes} {}

  void independent_blocks(table& figures) {
    const cost taken = all_codecs().front().decode(bulk_, {how_.runs, how_.workspace, 0});
    const double batch = gigabytes_per_second(bulk_.decoded_bytes, taken.seconds);
    figures.add("bulk", batch);
    for (const std::string name : {"unsized", "sized"}) {
      LZ4F_frameInfo_t frame{};
      frame.blockMode = LZ4F_blockIndependent;
      frame.contentSize = name == "sized" ? bulk_.decoded_bytes : 0;
      const double speed = time<cudec::lz4_frame>(lz4_file(plain_, copies_, frame));
      figures.add(name, speed);
      figures.add(name + "_%", 100 * speed / batch);
    }
  }

  void other_blocks(table& figures) {
    for (const std::string name : {"linked", "4MiB", "checksum"}) {
      LZ4F_frameInfo_t frame{};
      if (name != "linked") frame.blockMode = LZ4F_blockIndependent;
      if (name == "4MiB") frame.blockSizeID = LZ4F_max4MB;
      if (name == "checksum") frame.contentChecksumFlag = LZ4F_contentChecksumEnabled;
      const repetition file = lz4_file(plain_, copies_, frame);
      figures.add(name, time<cudec::lz4_frame>(file));
      if (how_.lz4_tool.empty()) continue;
      figures.add("lz4_" + name,
                  gigabytes_per_second(bulk_.decoded_bytes, lz4_tool_seconds(file, how_.lz4_tool)));
    }
  }

  void other_containers(table& figures) {
    using cudec::hadoop;
    figures.add("snappy-framed", time<cudec::snappy_framed>(snappy_framed_file(plain_, copies_)));
    figures.add("snappy-xerial", time<cudec::snappy_xerial>(xerial_file(plain_, copies_)));
    figures.add("snappy-hadoop",
                time<hadoop<cudec::snappy>>(hadoop_file(plain_, copies_, encode_snappy)));
    figures.add("lz4-hadoop",
                time<hadoop<cudec::lz4_block>>(hadoop_file(plain_, copies_, encode_lz4<>)));
  }

 private:
  template <class Codec>
  double time(const repetition& file) {
    return time_chunk<Codec>(upload(file), bulk_, {how_.runs, how_.workspace, 0});
  }

  const bytes& plain_;
  const file_settings& how_;
  workload bulk_;
  std::size_t copies_;
};

inline void report_files(std::vector<sample> corpus, const file_settings& how, reporter& report) {
  cut_to(corpus, file_trials::sample_bytes);
  const auto tabulate = [&](const char* format, const char* blocks, auto fill_row) {
    table figures{format, blocks, 1, {}, {}};
    for (const sample& source : corpus) {
      figures.rows.push_back({source.name, {}});
      std::invoke(fill_row, file_trials{source, how}, figures);
    }
    figures.add_geometric_mean();
    report(figures);
  };
  tabulate("lz4-frame", "independent 64 KiB blocks", &file_trials::independent_blocks);
  tabulate("other containers", "usual blocks", &file_trials::other_containers);
  tabulate("lz4-frame", "other blocks", &file_trials::other_blocks);
}

} // namespace bench
