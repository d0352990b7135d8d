#include <algorithm>
#include <iterator>
#include <string>

#include "conformance/described.hpp"
#include "formats/all.hpp"
#include "gpu/device_tasks.cuh"
#include "gpu/gpu_batch.cuh"

namespace test {
namespace {

struct c_on_gpu {
  static std::string name() { return "a GPU batch of the C library's"; }

  template <class Format, operation Op = operation::decode>
  static std::vector<outcome> run(const std::vector<task>& tasks, const bytes& dictionary) {
    const device_tasks batch{tasks, dictionary};
    std::vector<const void*> inputs;
    std::vector<void*> outputs;
    for (const auto& each : download(batch.inputs, tasks.size())) inputs.push_back(each.data());
    for (const auto& each : download(batch.outputs, tasks.size())) outputs.push_back(each.data());
    device_memory memory;
    run_described<Op>(
        Format::description, tasks, inputs, outputs, batch.decoded, batch.sized,
        [&](const auto& array) { return memory.upload(array); }, nullptr);
    std::vector<outcome> outcomes = batch.outcomes();
    for (outcome& each : outcomes)
      each = {from_c(each.decoded), from_c(each.sized), each.output, each.stayed_inside};
    return outcomes;
  }
};

} // namespace

std::vector<subject> subjects() {
  skip_without_gpu();
  std::vector<subject> all = in_kernel_subjects();
  std::ranges::copy(main_formats_on<gpu_batch<0>, gpu_batch<32>, gpu_batch<128>, gpu_batch<512>,
                                    gpu_batch<1024>>(),
                    std::back_inserter(all));
  add_subjects<zstd_format, gpu_batch<256>, gpu_batch<512>, gpu_batch<1024>>(all);
  add_subjects<deflate_format, gpu_batch<0>, decoding<gpu_batch<32>>, decoding<gpu_batch<128>>,
               decoding<gpu_batch<512>>, decoding<gpu_batch<1024>>>(all);
  add_subjects<zlib_format, gpu_batch<32>, decoding<gpu_batch<1024>>>(all);
  add_subjects<gzip_format, gpu_batch<32>, decoding<gpu_batch<128>>, decoding<gpu_batch<512>>,
               decoding<gpu_batch<1024>>>(all);
  add_subjects<gdeflate_format, gpu_batch<32>, decoding<gpu_batch<128>>, decoding<gpu_batch<512>>,
               decoding<gpu_batch<1024>>>(all);
  add_subjects<gdeflate_tiles_format, gpu_batch<0>>(all);
  add_subjects<lz4_frame_format, gpu_batch<0>, gpu_batch<32>, gpu_batch<128>, gpu_batch<1024>>(all);
  add_subjects<snappy_framed_format, gpu_batch<32>, decoding<gpu_batch<512>>>(all);
  add_subjects<snappy_xerial_format, gpu_batch<0>>(all);
  add_subjects<snappy_hadoop_format, gpu_batch<128>>(all);
  add_subjects<lz4_hadoop_format, gpu_batch<0>, decoding<gpu_batch<32>>>(all);
  add_subjects<blosc_format, gpu_batch<0>>(all);
  add_subjects<bit_shuffle_lz4_format, gpu_batch<0>>(all);
  add_subjects<lz4_java_format, gpu_batch<0>>(all);
  add_subjects<lz4_sized_format, gpu_batch<0>>(all);
  add_subjects<lz4_parquet_format, gpu_batch<0>>(all);
  add_subjects<orc_deflate_format, gpu_batch<0>>(all);
  add_subjects<orc_lz4_format, gpu_batch<32>>(all);
  add_subjects<orc_snappy_format, gpu_batch<32>>(all);
  add_subjects<orc_zstd_format, gpu_batch<0>>(all);
  add_subjects<bit_shuffle_format, gpu_batch<0>>(all);
  add_subjects<fletcher32_format, gpu_batch<0>>(all);
  add_subjects<crc32c_format, gpu_batch<128>>(all);
  add_described_chains<c_on_gpu>(all);
  return all;
}

} // namespace test
