#include <algorithm>
#include <iterator>
#include <string>

#include "formats/all.hpp"
#include "gpu/device_tasks.cuh"

namespace test {
namespace {

template <std::uint32_t GroupSize>
struct gpu_batch {
  static std::string name() { return "a GPU batch with group_size " + std::to_string(GroupSize); }

  template <class Format, operation Op = operation::decode>
  static std::vector<outcome> run(const std::vector<task>& tasks, const bytes& dictionary) {
    device_tasks batch{tasks, dictionary};
    run_as_batch<Op>(Format::codec(batch.dictionary), cudec::chunks(batch.inputs, tasks.size()),
                     cudec::chunks(batch.outputs, tasks.size()), batch.decoded, batch.sized,
                     {.max_chunk_bytes = max_chunk_bytes(tasks), .group_size = GroupSize},
                     cudaStream_t{});
    return batch.outcomes();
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
  add_subjects<deflate_format, gpu_batch<0>, gpu_batch<32>, gpu_batch<128>, gpu_batch<512>,
               gpu_batch<1024>>(all);
  add_subjects<zlib_format, gpu_batch<32>, gpu_batch<1024>>(all);
  add_subjects<gzip_format, gpu_batch<32>, gpu_batch<128>, gpu_batch<512>, gpu_batch<1024>>(all);
  add_subjects<gdeflate_format, gpu_batch<32>, gpu_batch<128>, gpu_batch<512>, gpu_batch<1024>>(
      all);
  add_subjects<gdeflate_tiles_format, gpu_batch<0>>(all);
  add_subjects<lz4_frame_format, gpu_batch<0>, gpu_batch<32>, gpu_batch<128>, gpu_batch<1024>>(all);
  add_subjects<snappy_framed_format, gpu_batch<32>, gpu_batch<512>>(all);
  add_subjects<snappy_xerial_format, gpu_batch<0>>(all);
  add_subjects<snappy_hadoop_format, gpu_batch<128>>(all);
  add_subjects<lz4_hadoop_format, gpu_batch<0>, gpu_batch<32>>(all);
  return all;
}

} // namespace test
