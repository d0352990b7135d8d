#include "call.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <stdexcept>
#include <string>

#include "errors.hpp"

namespace native {
namespace {

struct host_block final : owner {
  ~host_block() override { std::free(data); }

  void* data = nullptr;
};

} // namespace

call::call(location place, std::optional<std::uintptr_t> stream) : place_{place}, stream_{stream} {
  if (stream && is_on_host()) throw std::invalid_argument{"a call on the host takes no stream"};
}

void call::close() noexcept {
  if (lane_ != nullptr) return_lane(place_, *std::exchange(lane_, nullptr));
  scope_.reset();
}

location call::place() {
  if (!is_on_host()) resources();
  return place_;
}

lane& call::resources() {
  if (lane_ == nullptr) {
    place_ = find_gpu(place_);
    scope_.emplace(place_);
    lane_ = &borrow_lane(place_);
  }
  return *lane_;
}

cudaStream_t call::stream() {
  auto* const own = resources().stream;
  if (!stream_) return own;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): Python passes a stream as a number
  return *stream_ == 0 ? cudaStreamLegacy : reinterpret_cast<cudaStream_t>(*stream_);
}

void call::admit(location place, bool is_output) {
  if (place_ == any_gpu && place >= 0) place_ = place;
  if (place == place_ || (place < 0 && !is_output)) return;
  throw std::invalid_argument{std::string{is_output ? "out" : "an input"} + " is on " +
                              name_of(place) + " and the call runs on " + name_of(place_) +
                              "; move it, or pass device=\"" + name_of(place) + '"'};
}

void call::follow(cudaStream_t producer) {
  if (producer == followed_ || producer == stream()) return;
  check(cudaEventRecord(resources().event, producer));
  check(cudaStreamWaitEvent(stream(), resources().event));
  followed_ = producer;
}

void call::follow_all() {
  if (!std::exchange(follows_all_, true)) follow_all_streams(stream(), resources().event);
}

void call::wait() {
  if (!is_on_host()) check(cudaStreamSynchronize(stream()));
}

std::size_t call::total_memory() {
  if (is_on_host())
    return static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  resources();
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total));
  return total;
}

memory call::allocate(std::size_t bytes) {
  return is_on_host() ? allocate_on_host(bytes) : allocate_on_gpu(place(), bytes, stream());
}

void call::copy(const memory& from, const memory& to) {
  to.require(0, from.size);
  if (from.size == 0) return;
  if (is_on_host()) {
    std::memcpy(to.data, from.data, from.size);
    return;
  }
  check(cudaMemcpyAsync(to.data, from.data, from.size, cudaMemcpyDefault, stream()));
  wait();
}

memory allocate_on_host(std::size_t bytes) {
  // Faults on small pages would take longer than decoding. Arrow and JAX want the lesser alignment.
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  const bool is_large = bytes >= 2 * huge_page;
  const auto block = std::make_shared<host_block>();
  if (posix_memalign(&block->data, is_large ? huge_page : 64, std::max<std::size_t>(bytes, 1)) != 0)
    fail(CUDEC_ERR_OUT_OF_MEMORY, "the host has no " + std::to_string(bytes) + " bytes");
  if (is_large) madvise(block->data, bytes, MADV_HUGEPAGE);
  return {static_cast<std::uint8_t*>(block->data), bytes, on_host, false, block};
}

} // namespace native
