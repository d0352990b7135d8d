// Times one container that holds what the shape `bulk` does, beside that batch and `lz4 -d`.
#pragma once

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <cudec/c_api/byte_formats.hpp>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

#include "codecs.cuh"
#include "containers.hpp"
#include "gpu.cuh"
#include "report.hpp"
#include "workload.cuh"

namespace bench {

struct file_settings {
  std::size_t runs;
  bool workspace;
  std::string lz4_tool; ///< Empty for none.
};

/// The GB/s of decoding `file` to the workload's output, which it must fill rightly.
template <class Codec>
double time_file(const bytes& file, workload& bulk, const file_settings& how) {
  const cudec::batch_decoder<Codec> decoder;
  const std::size_t size = bulk.decoded_bytes;
  const thrust::device_vector<std::uint8_t> input = file;
  thrust::device_vector<std::uint8_t> workspace(
      how.workspace ? decoder.workspace_bytes({1, size, size}) : 0);
  thrust::device_vector<std::uint8_t> outcome(sizeof(cudec::result));
  auto* const result = reinterpret_cast<cudec::result*>(raw(outcome));
  void* const output = bulk.outputs[0];
  bulk.poison();
  const double seconds = median_seconds(how.runs, [&] {
    check(decoder.decode(cudec::equal_chunks(raw(input), file.size(), file.size()),
                         cudec::equal_chunks(output, size, size), result,
                         {.workspace = {raw(workspace), workspace.size()}}, nullptr));
  });
  cudec::result actual{};
  check(cudaMemcpy(&actual, result, sizeof(actual), cudaMemcpyDeviceToHost));
  if (actual != cudec::success(size)) throw std::runtime_error{cudec::to_string(actual.cause)};
  bulk.verify();
  return gigabytes_per_second(size, seconds);
}

/// The tool reads from the page cache and writes to /dev/null. The faster of two runs counts.
inline double lz4_tool_seconds(const bytes& file, const std::string& tool) {
  const auto path =
      std::filesystem::temp_directory_path() / ("cudec_bench_" + std::to_string(getpid()) + ".lz4");
  std::ofstream{path, std::ios::binary}.write(reinterpret_cast<const char*>(file.data()),
                                              std::ssize(file));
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

inline std::vector<table> measure_files(const std::vector<sample>& corpus,
                                        const file_settings& how) {
  const codec blocks = all_codecs().front();
  const shape bulk = all_shapes().front();
  std::vector<table> tables{{"lz4-frame", "independent 64 KiB blocks", 1, {}, {}},
                            {"lz4-frame", "other blocks", 1, {}, {}},
                            {"other containers", "usual blocks", 1, {}, {}}};
  for (sample source : corpus) {
    source.data.resize(std::min<std::size_t>(source.data.size(), 4 << 20));
    if (source.data.size() < 4 << 20) throw std::runtime_error{source.name + " is under 4 MiB"};
    workload work{bulk, source, blocks.encode};
    const std::size_t copies = work.decoded_bytes / source.data.size();
    for (table& each : tables) each.rows.push_back({source.name, {}});

    const double batch = gigabytes_per_second(
        work.decoded_bytes, blocks.decode(work, {how.runs, how.workspace, 0}).seconds);
    tables[0].add("bulk", batch);
    LZ4F_frameInfo_t plain{};
    plain.blockMode = LZ4F_blockIndependent;
    for (const std::string name : {"unsized", "sized"}) {
      LZ4F_frameInfo_t frame = plain;
      frame.contentSize = name == "sized" ? work.decoded_bytes : 0;
      const double speed =
          time_file<cudec::lz4_frame>(lz4_file(source.data, copies, frame), work, how);
      tables[0].add(name, speed);
      tables[0].add(name + "_%", 100 * speed / batch);
    }

    for (const std::string name : {"linked", "4MiB", "checksum"}) {
      LZ4F_frameInfo_t frame = plain;
      if (name == "linked") frame.blockMode = LZ4F_blockLinked;
      if (name == "4MiB") frame.blockSizeID = LZ4F_max4MB;
      if (name == "checksum") frame.contentChecksumFlag = LZ4F_contentChecksumEnabled;
      const bytes file = lz4_file(source.data, copies, frame);
      tables[1].add(name, time_file<cudec::lz4_frame>(file, work, how));
      if (how.lz4_tool.empty()) continue;
      tables[1].add("lz4_" + name,
                    gigabytes_per_second(work.decoded_bytes, lz4_tool_seconds(file, how.lz4_tool)));
    }

    const bytes& data = source.data;
    tables[2].add("snappy-framed",
                  time_file<cudec::snappy_framed>(snappy_framed_file(data, copies), work, how));
    tables[2].add("snappy-xerial",
                  time_file<cudec::snappy_xerial>(xerial_file(data, copies), work, how));
    tables[2].add("snappy-hadoop", time_file<cudec::hadoop<cudec::snappy>>(
                                       hadoop_file(data, copies, encode_snappy), work, how));
    tables[2].add("lz4-hadoop", time_file<cudec::hadoop<cudec::lz4_block>>(
                                    hadoop_file(data, copies, encode_lz4), work, how));
  }
  for (table& each : tables) each.add_geometric_mean();
  return tables;
}

} // namespace bench
