// The array suite's executors on the GPU.
#include <string>

#include "arrays/executor.hpp"
#include "arrays/trees.hpp"
#include "gpu/device_memory.cuh"

namespace test {
namespace {

struct on_gpu {
  using memory = device_memory;
  static constexpr std::size_t tasks_per_turn = SIZE_MAX;
};

struct gpu_batch : on_gpu {
  static std::string name() { return "a GPU batch"; }

  template <class Call>
  static void run(std::vector<Call>& calls) {
    using codec = typename Call::codec_type;
    const std::size_t count = calls.size();
    std::vector<const void*> from;
    std::vector<void*> to;
    std::vector<std::size_t> sizes;
    for (const Call& each : calls) from.push_back(each.input.data());
    for (const Call& each : calls) to.push_back(each.output.data());
    for (const Call& each : calls) sizes.push_back(each.input.size());
    for (const Call& each : calls) sizes.push_back(each.output.size());

    device_memory arrays;
    const std::size_t* const all_sizes = arrays.upload(sizes);
    cudec::result* const results = arrays.upload(std::vector<cudec::result>(2 * count));
    run_as_batch<operation::decode>(
        cudec::per_chunk<codec>{arrays.upload(column(calls, &Call::codec)), count},
        cudec::chunks(arrays.upload(from), all_sizes, count),
        cudec::chunks(arrays.upload(to), all_sizes + count, count), results, results + count, {},
        cudaStream_t{});
    const std::vector<cudec::result> all = download(results, 2 * count);
    for (std::size_t i = 0; i < count; ++i) calls[i].results = {all[i], all[count + i]};
  }
};

/// A block per call.
template <class Group, class Call>
__global__ void __launch_bounds__(Group::size) make_calls(Call* calls) {
  __shared__ cudec::storage_t<typename Call::codec_type, Group> storage;
  Call call = calls[blockIdx.x];
  call.results = call(Group{}, storage, call.codec);
  if (Group::rank() == blockIdx.x % Group::size) calls[blockIdx.x] = call;
}

template <class Group>
struct in_kernel : on_gpu {
  static std::string name() { return std::to_string(Group::size) + " threads in a user's kernel"; }

  template <class Call>
  static void run(std::vector<Call>& calls) {
    device_memory arrays;
    Call* const on_device = arrays.upload(calls);
    make_calls<Group><<<static_cast<unsigned>(calls.size()), Group::size>>>(on_device);
    check(cudaGetLastError());
    calls = download(on_device, calls.size());
  }
};

} // namespace

std::vector<array_subject> array_subjects() {
  skip_without_gpu();
  std::vector<array_subject> list;
  trees::for_each_tree(
      [&]<class Codec>(Codec /*codec*/) { list.push_back(decoding_subject<Codec, gpu_batch>()); });
  trees::for_each_main_tree([&]<class Codec>(Codec /*codec*/) {
    list.push_back(full_subject<Codec, in_kernel<cudec::block<224>>>());
  });
  list.push_back(full_subject<trees::falling<std::int16_t>, in_kernel<cudec::thread>>());
  list.push_back(full_subject<trees::falling<std::int32_t>, in_kernel<cudec::warp>>());
  return list;
}

} // namespace test
