#include "coding.hpp"

#include <algorithm>
#include <cstring>
#include <cudec/detail/streaming/thread_pool.hpp>

#include "errors.hpp"
#include "files.hpp"

namespace native {
namespace {

using cudec::detail::streaming::thread_pool;
using operation = cudec_status (*)(const cudec_codec*, const cudec_batch*, cudec_stream_t);

/// Of a task on the host, and of a piece of an upload.
constexpr std::size_t piece_bytes = std::size_t{256} << 10;

/// A context keeps room for the largest chunk that it has met.
constexpr std::size_t most_kept_chunk_bytes = std::size_t{64} << 20;

/// A batch's arrays, on the host.
struct request {
  request(chosen_codec with, const batch& from, const batch* to, std::size_t max_chunk_bytes)
      : handle{with.alternatives.get()}, inputs{&from}, outputs{to} {
    const auto require = [&](std::size_t count, const char* what) {
      if (count != from.count()) {
        throw std::invalid_argument{"there are " + std::to_string(from.count()) + " inputs and " +
                                    std::to_string(count) + what};
      }
    };
    arrays.struct_size = sizeof(arrays);
    arrays.count = from.count();
    arrays.src_ptrs = reinterpret_cast<const void* const*>(from.pointers.data());
    arrays.src_sizes = from.sizes.data();
    arrays.max_chunk_size = std::max<std::size_t>(max_chunk_bytes, 1);
    if (!with.choices.empty()) {
      require(with.choices.size(), " codecs");
      arrays.choices = with.choices.data();
    }
    if (to == nullptr) return;
    require(to->count(), " outputs");
    arrays.dst_ptrs = reinterpret_cast<void* const*>(to->pointers.data());
    arrays.dst_capacities = to->sizes.data();
  }

  void report_to_host() {
    held_.resize(arrays.count);
    done = held_;
    arrays.results = held_.data();
  }

  /// A failure with no cause is a stage of a chain that found no memory.
  [[nodiscard]] results finish(bool may_be_empty = false) const {
    results made{};
    for (const cudec_result& each : done) {
      made.bytes += each.bytes;
      if (each.status == CUDEC_OK) continue;
      if (each.cause == 0)
        fail(static_cast<cudec_status>(each.status), cudec_status_string(each.status));
      made.failures.push_back(static_cast<std::size_t>(&each - done.data()));
    }
    if (!may_be_empty || !made.failures.empty() || made.bytes != outputs->bytes)
      made.each.assign(done.begin(), done.end());
    return made;
  }

  const cudec_codec* handle;
  const batch* inputs;
  const batch* outputs;
  cudec_batch arrays{};
  std::span<const cudec_result> done;

 private:
  std::vector<cudec_result> held_;
};

/// Has threads run `body(first, end)` over ranges of chunks.
template <class Body>
void in_parallel(const std::size_t* weights, std::size_t count, const Body& body) {
  first_exception failure;
  {
    thread_pool pool{0};
    for (std::size_t first = 0, end = 0; first < count; first = end) {
      for (std::size_t bytes = 0; end < count && bytes < piece_bytes;) bytes += weights[end++];
      pool.add([&failure, &body, first, end] { failure.attempt([&] { body(first, end); }); });
    }
  }
  failure.rethrow();
}

void run_on_host(operation run, request& all) {
  all.report_to_host();
  const cudec_batch& whole = all.arrays;
  const std::size_t* const weights =
      whole.dst_ptrs != nullptr ? whole.dst_capacities : whole.src_sizes;
  in_parallel(weights, whole.count, [&](std::size_t first, std::size_t end) {
    const auto from_first = [&](auto*& array) { array += array != nullptr ? first : 0; };
    cudec_batch part = whole;
    part.count = end - first;
    from_first(part.src_ptrs);
    from_first(part.src_sizes);
    from_first(part.dst_ptrs);
    from_first(part.dst_capacities);
    from_first(part.results);
    from_first(part.choices);
    check(run(all.handle, &part, CUDEC_ON_HOST));
  });
}

/// Returns the batch as it lies on the GPU, which lasts until the lane's next.
cudec_batch run_on_gpu(call& work, operation run, request& all) {
  cudec_batch there = all.arrays;
  const std::size_t result_bytes = there.count * sizeof(cudec_result);
  const lane::buffers arrays = work.resources().arrays(result_bytes + there.count * 40);
  std::size_t used = result_bytes;
  const auto upload = [&]<class T>(const T*& array) {
    if (array == nullptr) return;
    const std::size_t bytes = there.count * sizeof(T); // NOLINT(bugprone-sizeof-expression)
    std::memcpy(arrays.pinned + used, static_cast<const void*>(array), bytes);
    array = reinterpret_cast<const T*>(arrays.device + std::exchange(used, used + bytes));
  };
  const auto describe = [&]<class Pointer>(const batch* chunks, const Pointer*& pointers,
                                           const std::size_t*& sizes) {
    if (chunks == nullptr || chunks->arrays.size == 0) {
      upload(pointers);
      upload(sizes);
      return;
    }
    pointers = reinterpret_cast<const Pointer*>(chunks->arrays.data);
    sizes = reinterpret_cast<const std::size_t*>(pointers + there.count);
  };
  describe(all.inputs, there.src_ptrs, there.src_sizes);
  describe(all.outputs, there.dst_ptrs, there.dst_capacities);
  upload(there.choices);
  there.results = reinterpret_cast<cudec_result*>(arrays.device);

  const waits_at_end step{work};
  check(cudaMemcpyAsync(arrays.device + result_bytes, arrays.pinned + result_bytes,
                        used - result_bytes, cudaMemcpyHostToDevice, work.stream()));
  check(run(all.handle, &there, work.stream()));
  check(cudaMemcpyAsync(arrays.pinned, arrays.device, result_bytes, cudaMemcpyDeviceToHost,
                        work.stream()));
  step.wait();
  all.done = {reinterpret_cast<const cudec_result*>(arrays.pinned), there.count};
  return there;
}

void run_in_place(call& work, operation run, request& all) {
  if (all.arrays.count == 0) return;
  if (work.is_on_host()) {
    run_on_host(run, all);
  } else {
    run_on_gpu(work, run, all);
  }
}

void stream_to_gpu(call& work, const batch& inputs, request& all) {
  struct reading {
    const batch& inputs;
    first_exception failure;
  } state{inputs, {}};
  if (inputs.place == in_files) {
    all.arrays.read_context = &state;
    all.arrays.read = [](void* context, const void* from, std::size_t offset, void* to,
                         std::size_t size) {
      auto& own = *static_cast<reading*>(context);
      const auto* const first = static_cast<const std::uint8_t*>(from) + offset;
      return own.failure.attempt([&] { read_chunk(own.inputs, first, to, size); }) ? 0 : 1;
    };
  }
  all.report_to_host();
  work.wait(); // the context has its own streams
  lane& resources = work.resources();
  const cudec_status ran =
      cudec_codec_stream_decode(all.handle, resources.streaming(), &all.arrays, CUDEC_MEM_DEVICE);
  if (ran != CUDEC_OK ||
      std::max(inputs.largest, all.arrays.max_chunk_size) > most_kept_chunk_bytes)
    resources.release_streaming();
  state.failure.rethrow();
  check(ran);
}

/// The host does not read files itself.
results decode_directly(call& work, chosen_codec with, const batch& inputs, const batch& outputs,
                        bool exact) {
  request all{with, inputs, &outputs, outputs.largest};
  all.arrays.flags = exact ? CUDEC_EXACT : 0;
  if (inputs.place != work.place()) {
    stream_to_gpu(work, inputs, all);
    return all.finish(true);
  }
  if (inputs.overlaps(outputs))
    throw std::invalid_argument{"out overlaps the input; pass another buffer"};
  run_in_place(work, cudec_codec_decode, all);
  return all.finish(true);
}

} // namespace

codec::codec(const std::vector<std::string>& descriptions, std::span<const char> dictionary,
             std::uint64_t flags, std::int64_t level) {
  const cudec_codec_options options{sizeof(options), dictionary.data(), dictionary.size(), flags,
                                    level};
  std::vector<decltype(handle_)> parts;
  std::vector<const cudec_codec*> handles;
  cudec_codec* made = nullptr;
  for (const std::string& each : descriptions) {
    check(cudec_codec_create(each.c_str(), &options, &made));
    handles.push_back(parts.emplace_back(made, cudec_codec_destroy).get());
  }
  if (parts.size() == 1) {
    handle_ = std::move(parts.front());
    return;
  }
  check(cudec_codec_one_of(handles.data(), static_cast<std::uint32_t>(handles.size()), &made));
  handle_.reset(made);
}

batch allocate_chunks(call& work, const std::vector<std::size_t>& sizes) {
  const auto slot = [](std::size_t size) { return (size + 15) / 16 * 16; };
  const memory room = work.allocate(
      std::transform_reduce(sizes.begin(), sizes.end(), std::size_t{0}, std::plus{}, slot));
  batch made{room.place, {room.keeper}};
  std::uint8_t* next = room.data;
  for (const std::size_t size : sizes) made.add(std::exchange(next, next + slot(size)), size);
  return made;
}

void copy_chunks(call& work, const batch& from, const batch& to) {
  static const auto& plain = *new codec{{"copy"}};
  if (!work.is_on_host()) {
    decode_directly(work, {plain}, from, to, false);
    return;
  }
  in_parallel(from.sizes.data(), from.count(), [&](std::size_t first, std::size_t end) {
    for (std::size_t i = first; i < end; ++i)
      read_chunk(from, from.pointers[i], to.pointers[i], from.sizes[i]);
  });
}

void keep_arrays_on_gpu(call& work, batch& chunks) {
  constexpr std::size_t least_count = 1024;
  if (chunks.place < 0 || chunks.count() < least_count) return;
  work.resources(); // which throws in a forked child, where the lock may be held
  static std::mutex lock;
  const std::scoped_lock held{lock};
  if (chunks.arrays.size != 0) return;
  const std::size_t half = chunks.count() * sizeof(std::size_t);
  const memory there = work.allocate(2 * half);
  const memory staged{work.resources().arrays(there.size).pinned, there.size, on_host, false, {}};
  std::memcpy(staged.data, static_cast<const void*>(chunks.pointers.data()), half);
  std::memcpy(staged.data + half, chunks.sizes.data(), half);
  work.copy(staged, there);
  chunks.arrays = there;
}

batch fetch(call& work, const batch& inputs) {
  if (inputs.place == work.place()) return inputs;
  batch fetched = allocate_chunks(work, inputs.sizes);
  batch from{inputs.place, inputs.keepers};
  batch to{fetched.place, {}};
  for (std::size_t i = 0; i < inputs.count(); ++i) {
    for (std::size_t at = 0; at < inputs.sizes[i]; at += piece_bytes) {
      from.add(inputs.pointers[i] + at, std::min(piece_bytes, inputs.sizes[i] - at));
      to.add(fetched.pointers[i] + at, from.sizes.back());
    }
  }
  copy_chunks(work, from, to);
  return fetched;
}

results decode(call& work, chosen_codec with, const batch& inputs, const batch& outputs,
               bool exact) {
  if (inputs.place == in_files && work.is_on_host())
    return decode_directly(work, with, fetch(work, inputs), outputs, exact);
  return decode_directly(work, with, inputs, outputs, exact);
}

results measure(call& work, chosen_codec with, const batch& inputs, std::size_t max_chunk_bytes) {
  request all{with, inputs, nullptr, max_chunk_bytes};
  run_in_place(work, cudec_codec_decoded_sizes, all);
  return all.finish();
}

std::pair<memory, results> encode(call& work, chosen_codec with, const batch& inputs) {
  if ((cudec_codec_abilities(with.alternatives.get()) & CUDEC_ENCODES) == 0) {
    throw std::invalid_argument{
        "cudec only decodes this format; compress with zstd, lz4-frame, lz4-block or snappy-raw"};
  }
  std::vector<std::size_t> capacities(inputs.count());
  for (std::size_t i = 0; i < inputs.count(); ++i)
    check(cudec_codec_max_encoded_size(with.alternatives.get(), inputs.sizes[i], &capacities[i]));
  const batch streams = allocate_chunks(work, capacities);
  request all{with, inputs, &streams, inputs.largest};
  const bool is_on_gpu = !work.is_on_host() && inputs.count() != 0;
  const cudec_batch there = is_on_gpu ? run_on_gpu(work, cudec_codec_encode, all) : cudec_batch{};
  if (!is_on_gpu) run_on_host(cudec_codec_encode, all);

  results done = all.finish();
  memory packed = work.allocate(done.bytes);
  if (is_on_gpu) {
    const memory offsets = work.allocate((there.count + 1) * sizeof(std::size_t));
    const waits_at_end step{work};
    const cudec_status ran =
        cudec_pack(there.dst_ptrs, there.dst_capacities, there.count, there.results, packed.data,
                   done.bytes, reinterpret_cast<std::size_t*>(offsets.data), work.stream());
    if (ran != CUDEC_OK) fail(ran, cudec_status_string(ran));
    step.wait();
  } else {
    std::uint8_t* next = packed.data;
    for (std::size_t i = 0; i < done.each.size(); ++i)
      next = std::copy_n(streams.pointers[i], done.each[i].bytes, next);
  }
  return {std::move(packed), std::move(done)};
}

} // namespace native
