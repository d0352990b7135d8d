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

const codec& plain_copy() {
  static const auto& kept = *new codec{{"copy"}};
  return kept;
}

/// A batch's arrays, on the host.
struct request {
  request(chosen_codec with, const batch& from, const batch* to, std::size_t max_chunk_bytes)
      : handle{with.alternatives.get()}, done(from.count()) {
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
    arrays.results = done.data();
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

  /// A failure with no cause is a stage of a chain that found no memory.
  results finish() {
    for (const cudec_result& each : done) {
      if (each.status != CUDEC_OK && each.cause == 0)
        fail(static_cast<cudec_status>(each.status), cudec_status_string(each.status));
    }
    return std::move(done);
  }

  const cudec_codec* handle;
  results done;
  cudec_batch arrays{};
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

void run_on_host(operation run, const request& all) {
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
    check(run(all.handle, &part, CUDEC_ON_HOST)); // NOLINT(performance-no-int-to-ptr)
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
  upload(there.src_ptrs);
  upload(there.src_sizes);
  upload(there.dst_ptrs);
  upload(there.dst_capacities);
  upload(there.choices);
  there.results = reinterpret_cast<cudec_result*>(arrays.device);

  const waits_at_end step{work};
  check(cudaMemcpyAsync(arrays.device + result_bytes, arrays.pinned + result_bytes,
                        used - result_bytes, cudaMemcpyHostToDevice, work.stream()));
  check(run(all.handle, &there, work.stream()));
  check(cudaMemcpyAsync(arrays.pinned, arrays.device, result_bytes, cudaMemcpyDeviceToHost,
                        work.stream()));
  step.wait();
  std::memcpy(all.done.data(), arrays.pinned, result_bytes);
  return there;
}

void run_in_place(call& work, operation run, request& all) {
  if (all.arrays.count == 0) return;
  if (work.is_on_host()) return run_on_host(run, all);
  run_on_gpu(work, run, all);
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
  work.wait(); // the context has its own streams
  lane& resources = work.resources();
  const cudec_status ran =
      cudec_codec_stream_decode(all.handle, resources.streaming(), &all.arrays, CUDEC_MEM_DEVICE);
  if (ran != CUDEC_OK ||
      std::max(inputs.largest(), all.arrays.max_chunk_size) > most_kept_chunk_bytes)
    resources.release_streaming();
  state.failure.rethrow();
  check(ran);
}

/// New memory for chunks of these sizes, each on a multiple of 16.
batch allocate_chunks(call& work, std::vector<std::size_t> sizes) {
  const auto slot = [](std::size_t size) { return (size + 15) / 16 * 16; };
  const memory room = work.allocate(
      std::transform_reduce(sizes.begin(), sizes.end(), std::size_t{0}, std::plus{}, slot));
  batch made{room};
  made.pointers.resize(sizes.size());
  std::transform_exclusive_scan(sizes.begin(), sizes.end(), made.pointers.begin(), room.data,
                                std::plus{}, slot);
  made.sizes = std::move(sizes);
  return made;
}

constexpr std::size_t magic_bytes = 16;

/// Up to `magic_bytes` of each chunk, that far apart.
std::vector<std::uint8_t> read_magics(call& work, const batch& heads) {
  std::vector<std::uint8_t> magics(heads.count() * magic_bytes);
  if (heads.place < 0) {
    for (std::size_t i = 0; i < heads.count(); ++i)
      read_chunk(heads, heads.pointers[i], &magics[i * magic_bytes], heads.sizes[i]);
    return magics;
  }
  const batch slots = allocate_chunks(work, std::vector(heads.count(), magic_bytes));
  check(cudaMemsetAsync(slots.pointers.front(), 0, magics.size(), work.stream()));
  decode(work, {plain_copy()}, heads, slots, false);
  work.copy({slots.pointers.front(), magics.size(), slots.place, true, {}},
            {magics.data(), magics.size(), on_host, false, {}});
  return magics;
}

} // namespace

codec::codec(const std::vector<std::string>& descriptions, std::span<const char> dictionary,
             std::uint64_t flags) {
  cudec_codec* made = nullptr;
  if (descriptions.size() == 1) {
    const cudec_codec_options options{sizeof(options), dictionary.data(), dictionary.size(), flags};
    check(cudec_codec_create(descriptions.front().c_str(), &options, &made));
  } else {
    std::vector<codec> parts;
    std::vector<const cudec_codec*> handles;
    handles.reserve(descriptions.size());
    for (const std::string& each : descriptions)
      handles.push_back(parts.emplace_back(std::vector{each}, dictionary, flags).get());
    check(cudec_codec_one_of(handles.data(), static_cast<std::uint32_t>(handles.size()), &made));
  }
  handle_.reset(made);
}

batch fetch(call& work, const batch& inputs) {
  if (inputs.place == work.place()) return inputs;
  batch fetched = allocate_chunks(work, inputs.sizes);
  batch from;
  batch to;
  from.place = inputs.place;
  from.keepers = inputs.keepers;
  for (std::size_t i = 0; i < inputs.count(); ++i) {
    for (std::size_t at = 0; at < inputs.sizes[i]; at += piece_bytes) {
      from.add(inputs.pointers[i] + at, std::min(piece_bytes, inputs.sizes[i] - at));
      to.add(fetched.pointers[i] + at, from.sizes.back());
    }
  }
  if (work.is_on_host()) {
    in_parallel(from.sizes.data(), from.count(), [&](std::size_t first, std::size_t end) {
      for (std::size_t i = first; i < end; ++i)
        read_chunk(from, from.pointers[i], to.pointers[i], to.sizes[i]);
    });
  } else {
    decode(work, {plain_copy()}, from, to, true);
  }
  return fetched;
}

results decode(call& work, chosen_codec with, const batch& inputs, const batch& outputs,
               bool exact) {
  if (inputs.place == in_files && work.is_on_host())
    return decode(work, with, fetch(work, inputs), outputs, exact);
  request all{with, inputs, &outputs, outputs.largest()};
  all.arrays.flags = exact ? CUDEC_EXACT : 0;
  if (inputs.place != work.place()) {
    stream_to_gpu(work, inputs, all);
    return all.finish();
  }
  for (std::size_t i = 0; i < inputs.count(); ++i) {
    if (std::max(inputs.pointers[i], outputs.pointers[i]) <
        std::min(inputs.pointers[i] + inputs.sizes[i], outputs.pointers[i] + outputs.sizes[i]))
      throw std::invalid_argument{"out overlaps the input; pass another buffer"};
  }
  run_in_place(work, cudec_codec_decode, all);
  return all.finish();
}

results measure(call& work, chosen_codec with, const batch& inputs, std::size_t max_chunk_bytes) {
  request all{with, inputs, nullptr, max_chunk_bytes};
  run_in_place(work, cudec_codec_decoded_sizes, all);
  return all.finish();
}

std::pair<memory, results> encode(call& work, chosen_codec with, const batch& inputs) {
  if ((cudec_codec_abilities(with.alternatives.get()) & CUDEC_ENCODES) == 0)
    throw std::invalid_argument{
        "cudec only decodes this format; compress with zstd, lz4-frame, lz4-block or snappy-raw"};
  std::vector<std::size_t> capacities(inputs.count());
  for (std::size_t i = 0; i < inputs.count(); ++i)
    check(cudec_codec_max_encoded_size(with.alternatives.get(), inputs.sizes[i], &capacities[i]));
  const batch streams = allocate_chunks(work, std::move(capacities));
  request all{with, inputs, &streams, inputs.largest()};
  const bool is_on_gpu = !work.is_on_host() && inputs.count() != 0;
  const cudec_batch there = is_on_gpu ? run_on_gpu(work, cudec_codec_encode, all) : cudec_batch{};
  if (!is_on_gpu) run_on_host(cudec_codec_encode, all);

  results done = all.finish();
  std::size_t total = 0;
  for (const cudec_result& each : done) total += each.bytes;
  memory packed = work.allocate(total);
  if (is_on_gpu) {
    const memory offsets = work.allocate((there.count + 1) * sizeof(std::size_t));
    const waits_at_end step{work};
    const cudec_status ran =
        cudec_pack(there.dst_ptrs, there.dst_capacities, there.count, there.results, packed.data,
                   total, reinterpret_cast<std::size_t*>(offsets.data), work.stream());
    if (ran != CUDEC_OK) fail(ran, cudec_status_string(ran));
    step.wait();
  } else {
    std::uint8_t* next = packed.data;
    for (std::size_t i = 0; i < done.size(); ++i)
      next = std::copy_n(streams.pointers[i], done[i].bytes, next);
  }
  return {std::move(packed), std::move(done)};
}

std::pair<std::vector<std::string>, std::vector<std::uint32_t>> recognize(call& work,
                                                                          const batch& inputs,
                                                                          const std::string& name) {
  constexpr int most_skippable_frames = 64;
  std::vector<std::string> descriptions;
  std::vector<std::uint32_t> choices(inputs.count());
  std::vector<std::size_t> skipped(inputs.count());
  std::vector<std::size_t> open(inputs.count());
  std::iota(open.begin(), open.end(), 0);
  for (int round = 0; !open.empty(); ++round) {
    batch heads;
    heads.place = inputs.place;
    heads.keepers = inputs.keepers;
    for (const std::size_t i : open)
      heads.add(inputs.pointers[i] + skipped[i],
                std::min(magic_bytes, inputs.sizes[i] - skipped[i]));
    const std::vector<std::uint8_t> magics = read_magics(work, heads);
    const std::vector<std::size_t> asked = std::exchange(open, {});
    for (std::size_t k = 0; k < asked.size(); ++k) {
      const std::size_t i = asked[k];
      std::uint32_t words[2] = {};
      std::memcpy(words, &magics[k * magic_bytes], sizeof(words));
      const std::size_t after = skipped[i] + sizeof(words) + words[1];
      if ((words[0] & ~15U) == 0x184d'2a50 && after <= inputs.sizes[i] &&
          round < most_skippable_frames) {
        skipped[i] = after;
        open.push_back(i);
        continue;
      }
      const char* const found =
          cudec_codec_recognize(&magics[k * magic_bytes], heads.sizes[k], name.c_str());
      const bool is_codec = found != nullptr && (!name.empty() || std::strcmp(found, "zip") != 0);
      const std::string description = is_codec ? found : "zstd";
      choices[i] = static_cast<std::uint32_t>(std::ranges::find(descriptions, description) -
                                              descriptions.begin());
      if (choices[i] == descriptions.size()) descriptions.push_back(description);
    }
  }
  return {descriptions, choices};
}

} // namespace native
