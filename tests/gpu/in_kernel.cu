// Executors that work inside a kernel, from and to both shared and global memory.
#include <string>

#include "formats/all.hpp"
#include "gpu/device_tasks.cuh"

namespace test {
namespace {

constexpr std::size_t max_shared_bytes = 10'000;

template <class Group>
__device__ void copy(Group group, cudec::const_byte_span from, std::uint8_t* to) {
  group.sync();
  for (std::size_t i = group.rank(); i < from.size(); i += Group::size) to[i] = from[i];
  group.sync();
}

/// Moves `data` to `shared`, at the same alignment, if it is `wanted` there and fits.
template <class Group, class Byte>
__device__ cuda::std::span<Byte> place(Group group, cuda::std::span<Byte> data, bool wanted,
                                       std::uint8_t* shared) {
  if (!wanted || data.size() > max_shared_bytes) return data;
  shared += cudec::detail::misalignment(data.data(), 128);
  copy(group, data, shared);
  return {shared, data.size()};
}

/// Returns `call(storage)`, with the storage where a user would put it.
template <class Storage, class Group, class Call>
__device__ result_pair with_storage(Call call) {
  if constexpr (Group::size == 1) {
    Storage local;
    return call(local);
  } else {
    __shared__ Storage shared;
    return call(shared);
  }
}

/// A block per task. The low bits of its index say which buffers are in shared memory.
template <class Format, operation Op, class Group>
__global__ void __launch_bounds__(Group::size)
    run_tasks(cudec::const_byte_span dictionary, int level, const cudec::const_byte_span* inputs,
              const cudec::byte_span* outputs, const cudec::byte_span* scratch,
              cudec::result* decoded, cudec::result* sized) {
  using codec_type = decltype(Format::codec({}));
  extern __shared__ __align__(128) std::uint8_t buffers[][max_shared_bytes + 240];
  const Group group;
  const unsigned i = blockIdx.x;
  const auto input = place(group, inputs[i], (i & 1) != 0, buffers[0]);
  const auto output = place(group, outputs[i], (i & 2) != 0, buffers[1]);
  const codec_type codec =
      codec_for<Format>(place(group, dictionary, (i & 4) != 0, buffers[2]), level);

  const result_pair results =
      with_storage<storage_for<Op, codec_type, Group>, Group>([&](auto& storage) {
        return run_in_group<Op>(codec, group, input, output, storage, scratch[i]);
      });
  if (output.data() != outputs[i].data()) copy(group, output, outputs[i].data());
  if (group.rank() == i % Group::size) {
    decoded[i] = results.done;
    sized[i] = results.sized;
  }
}

template <class Group>
struct in_kernel {
  static std::string name() { return std::to_string(Group::size) + " threads in a user's kernel"; }

  template <class Format, operation Op = operation::decode>
  static std::vector<outcome> run(const std::vector<task>& tasks, const bytes& dictionary) {
    device_tasks batch{tasks, dictionary,
                       scratch_for<Op>(codec_for<Format>(view(dictionary), level_of(tasks)),
                                       max_chunk_bytes(tasks))};
    constexpr int shared_bytes = 3 * (max_shared_bytes + 240);
    const auto kernel = run_tasks<Format, Op, Group>;
    check(cudaFuncSetAttribute(reinterpret_cast<const void*>(kernel),
                               cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes));
    const dim3 threads =
        Group::size == 1 ? dim3{1} : dim3{4, 4, Group::size / 16}; // any shape will do
    kernel<<<static_cast<unsigned>(tasks.size()), threads, shared_bytes>>>(
        batch.dictionary, level_of(tasks), batch.inputs, batch.outputs, batch.scratch,
        batch.decoded, batch.sized);
    check(cudaGetLastError());
    return batch.outcomes();
  }
};

} // namespace

std::vector<subject> in_kernel_subjects() {
  std::vector<subject> list = main_formats_on<in_kernel<cudec::thread>, in_kernel<cudec::warp>,
                                              in_kernel<cudec::block<224>>>();
  add_variations<in_kernel<cudec::block<96>>>(list);
  add_subjects<zstd_format, in_kernel<cudec::thread>, in_kernel<cudec::warp>,
               in_kernel<cudec::block<224>>>(list);
  add_subjects<deflate_format, in_kernel<cudec::warp>, decoding<in_kernel<cudec::block<224>>>>(
      list);
  add_subjects<zlib_format, in_kernel<cudec::thread>>(list);
  add_subjects<gzip_format, in_kernel<cudec::block<224>>>(list);
  add_subjects<gdeflate_format, decoding<in_kernel<cudec::thread>>, in_kernel<cudec::warp>>(list);
  add_subjects<gdeflate_tiles_format, decoding<in_kernel<cudec::block<224>>>>(list);
  add_subjects<lz4_frame_format, in_kernel<cudec::block<224>>>(list);
  add_subjects<snappy_framed_format, decoding<in_kernel<cudec::warp>>>(list);
  add_subjects<lz4_hadoop_format, decoding<in_kernel<cudec::thread>>>(list);
  add_subjects<blosc_format, in_kernel<cudec::warp>>(list);
  add_subjects<format_of<codecs::with_checksum>, in_kernel<cudec::block<96>>>(list);
  return list;
}

} // namespace test
