#include <algorithm>

#include "conformance/host_executor.hpp"
#include "gpu/device_tasks.cuh"

namespace test {
namespace {

/// After each output. compute-sanitizer does better with none: it also sees loads.
std::size_t guard_bytes() { return exact_allocations() ? 0 : 64; }

enum class direction : std::uint8_t { scatter, gather };

__global__ void move_parts(std::uint8_t* whole, const std::size_t* offsets,
                           const cudec::byte_span* parts, direction way) {
  const cudec::byte_span part = parts[blockIdx.x];
  std::uint8_t* const from = way == direction::scatter ? whole + offsets[blockIdx.x] : part.data();
  std::uint8_t* const to = way == direction::scatter ? part.data() : whole + offsets[blockIdx.x];
  for (std::size_t i = threadIdx.x; i < part.size(); i += blockDim.x) to[i] = from[i];
}

/// Moves bytes between `parts` and their concatenation, far faster than a transfer each would.
bytes transfer(bytes content, const std::vector<cudec::byte_span>& parts, direction way) {
  std::vector<std::size_t> offsets{0};
  for (const cudec::byte_span& part : parts) offsets.push_back(offsets.back() + part.size());
  content.resize(offsets.back());
  device_memory memory;
  const cudec::byte_span whole = memory.place(content, 0);
  move_parts<<<static_cast<unsigned>(parts.size()), 32>>>(whole.data(), memory.upload(offsets),
                                                          memory.upload(parts), way);
  check(cudaGetLastError());
  return device_memory::fetch(whole);
}

} // namespace

device_tasks::device_tasks(const std::vector<task>& tasks, const bytes& history,
                           std::size_t scratch_bytes)
    : tasks_{tasks} {
  std::vector<cudec::byte_span> from;
  std::vector<cudec::byte_span> to;
  std::vector<cudec::byte_span> between;
  bytes content;
  for (const task& each : tasks) {
    from.push_back(memory_.allocate(each.input_skew, each.input.size()));
    guarded_.push_back(memory_.allocate(0, each.output_skew + each.capacity + guard_bytes()));
    to.push_back(guarded_.back().subspan(each.output_skew, each.capacity));
    between.push_back(scratch_bytes == 0 ? cudec::byte_span{}
                                         : memory_.allocate(each.input_skew, scratch_bytes));
    content = std::move(content) + each.input;
  }
  inputs = memory_.upload(std::vector<cudec::const_byte_span>(from.begin(), from.end()));
  outputs = memory_.upload(to);
  scratch = memory_.upload(between);
  decoded = memory_.upload(std::vector<cudec::result>(tasks.size()));
  sized = memory_.upload(std::vector<cudec::result>(tasks.size()));

  dictionary = from.emplace_back(memory_.allocate(3, history.size()));
  content = std::move(content) + history;
  for (const cudec::byte_span& output : guarded_) {
    from.push_back(output);
    content.resize(content.size() + output.size(), untouched);
  }
  transfer(std::move(content), from, direction::scatter);
}

std::vector<outcome> device_tasks::outcomes() const {
  const std::vector<cudec::result> results = download(decoded, tasks_.size());
  const std::vector<cudec::result> sizes = download(sized, tasks_.size());
  bytes content = transfer({}, guarded_, direction::gather);
  std::vector<outcome> all;
  std::uint8_t* next = content.data();
  for (std::size_t i = 0; i < tasks_.size(); next += guarded_[i++].size()) {
    const cudec::byte_span output{next + tasks_[i].output_skew, tasks_[i].capacity};
    outcome& each = all.emplace_back(make_outcome(results[i], sizes[i], output));
    std::ranges::fill(output, untouched);
    each.stayed_inside &=
        std::all_of(next, next + guarded_[i].size(), [](auto byte) { return byte == untouched; });
  }
  return all;
}

} // namespace test
