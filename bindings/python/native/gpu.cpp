#include "gpu.hpp"

#include <cuda.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <deque>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "errors.hpp"

namespace native {
namespace {

/// What each pool keeps between calls. Mapping memory anew takes longer than decoding into it.
constexpr std::uint64_t kept_bytes = std::uint64_t{2} << 30;

std::atomic<pid_t> cuda_process = 0;

bool is_forked() {
  const pid_t first = cuda_process;
  return first != 0 && first != getpid();
}

void keep_memory(cudaMemPool_t pool) {
  std::uint64_t kept = 0;
  check(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept));
  kept = std::max(kept, kept_bytes);
  check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept));
}

struct gpu_state {
  explicit gpu_state(location gpu) {
    check(cudaStreamCreateWithFlags(&frees, cudaStreamNonBlocking));
    check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    int has_pools = 0;
    check(cudaDeviceGetAttribute(&has_pools, cudaDevAttrMemoryPoolsSupported, gpu));
    if (has_pools == 0) return;
    cudaMemPoolProps wanted{};
    wanted.allocType = cudaMemAllocationTypePinned;
    wanted.location.type = cudaMemLocationTypeDevice;
    wanted.location.id = gpu;
    check(cudaMemPoolCreate(&buffers, &wanted));
    check(cudaDeviceGetMemPool(&scratch, gpu));
    keep_memory(buffers);
    keep_memory(scratch);
  }

  // A pool's threshold counts what is in use, so live buffers would crowd out the library's
  // scratch.
  cudaMemPool_t buffers = nullptr;
  cudaMemPool_t scratch = nullptr;
  cudaStream_t frees = nullptr;
  cudaEvent_t event = nullptr;
  std::deque<lane> lanes;
  std::vector<lane*> idle;
};

/// Never destroyed, since buffers may outlive the interpreter and the CUDA runtime.
struct registry {
  std::mutex lock;
  std::map<location, gpu_state> gpus;
};

registry& all() {
  static auto& kept = *new registry;
  return kept;
}

template <class Function>
Function* driver_entry(const char* name) {
  void* entry = nullptr;
#if CUDART_VERSION >= 12'050
  cudaGetDriverEntryPointByVersion(name, &entry, 12'050, cudaEnableDefault);
#else
  cudaGetDriverEntryPoint(name, &entry, cudaEnableDefault);
#endif
  return reinterpret_cast<Function*>(entry);
}

struct gpu_block final : owner {
  gpu_block(location where, bool pooled) : gpu{where}, is_pooled{pooled} {}

  ~gpu_block() override {
    if (data == nullptr) return;
    const auto to_pool = [](void* block, cudaStream_t stream) { cudaFreeAsync(block, stream); };
    const auto to_driver = [](void* block, cudaStream_t) { cudaFree(block); };
    free_on_gpu(gpu, is_shared, is_pooled ? +to_pool : +to_driver, data);
  }

  location gpu;
  bool is_pooled;
  void* data = nullptr;
};

} // namespace

void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  cudaGetLastError();
  if (error == cudaErrorMemoryAllocation) fail(CUDEC_ERR_OUT_OF_MEMORY, "the GPU is out of memory");
  fail(CUDEC_ERR_CUDA, cudaGetErrorString(error));
}

bool has_gpu() {
  try {
    return find_gpu(any_gpu) >= 0;
  } catch (const cuda_error&) {
    return false;
  }
}

location find_gpu(location wanted) {
  int count = 0;
  const cudaError_t error = is_forked() ? cudaErrorInitializationError : cudaGetDeviceCount(&count);
  if (error == cudaErrorInitializationError) {
    throw cuda_error{
        "CUDA cannot start, as in a process that was forked after its parent had used it; "
        "use the start method 'spawn', or pass device=\"cpu\""};
  }
  if (error != cudaSuccess) {
    throw cuda_error{std::string{"no GPU was found ("} + cudaGetErrorString(error) +
                     "); pass device=\"cpu\" to use the host"};
  }
  if (cuda_process == 0) cuda_process = getpid();
  if (wanted == any_gpu) check(cudaGetDevice(&wanted));
  if (wanted >= count)
    throw cuda_error{"there is no " + name_of(wanted) + "; the last GPU is " + name_of(count - 1)};
  return wanted;
}

device_scope::device_scope(location gpu) noexcept {
  cudaGetDevice(&before_);
  cudaSetDevice(gpu); // in any case, since a new thread has no context yet
  if (before_ == gpu) before_ = -1;
}

device_scope::~device_scope() {
  if (before_ >= 0) cudaSetDevice(before_);
}

lane::lane() {
  // It follows the legacy default stream, where a producer that names no stream works.
  check(cudaStreamCreate(&stream));
  check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
}

lane::buffers lane::arrays(std::size_t bytes) {
  if (bytes <= array_bytes_) return arrays_;
  release_arrays();
  const std::size_t ample = std::max<std::size_t>(bytes + bytes / 2, 1 << 20);
  check(cudaMallocHost(reinterpret_cast<void**>(&arrays_.pinned), ample));
  check(cudaMalloc(reinterpret_cast<void**>(&arrays_.device), ample));
  array_bytes_ = ample;
  return arrays_;
}

cudec_stream_ctx* lane::streaming() {
  if (streaming_ == nullptr) check(cudec_stream_ctx_create(&streaming_));
  return streaming_;
}

void lane::release_streaming() noexcept {
  cudec_stream_ctx_destroy(std::exchange(streaming_, nullptr));
}

void lane::release_arrays() noexcept {
  cudaFreeHost(arrays_.pinned);
  cudaFree(arrays_.device);
  arrays_ = {};
  array_bytes_ = 0;
}

void lane::release() noexcept {
  release_streaming();
  release_arrays();
}

lane& borrow_lane(location gpu) {
  const std::scoped_lock held{all().lock};
  gpu_state& state = all().gpus.try_emplace(gpu, gpu).first->second;
  if (state.idle.empty()) {
    state.idle.reserve(state.lanes.size() + 1);
    return state.lanes.emplace_back();
  }
  lane& found = *state.idle.back();
  state.idle.pop_back();
  return found;
}

void return_lane(location gpu, lane& idle) {
  const std::scoped_lock held{all().lock};
  all().gpus.at(gpu).idle.push_back(&idle);
}

memory allocate_on_gpu(location gpu, std::size_t bytes, cudaStream_t stream) {
  std::unique_lock held{all().lock};
  auto* const pool = all().gpus.at(gpu).buffers;
  held.unlock();
  const auto block = std::make_shared<gpu_block>(gpu, pool != nullptr);
  const std::size_t taken = std::max<std::size_t>(bytes, 1);
  check(pool != nullptr ? cudaMallocFromPoolAsync(&block->data, taken, pool, stream)
                        : cudaMalloc(&block->data, taken));
  return {static_cast<std::uint8_t*>(block->data), bytes, gpu, false, block};
}

void follow_all_streams(cudaStream_t stream, cudaEvent_t event) noexcept {
  static auto* const current = driver_entry<CUresult(CUcontext*)>("cuCtxGetCurrent");
  static auto* const record = driver_entry<CUresult(CUcontext, CUevent)>("cuCtxRecordEvent");
  CUcontext context = nullptr;
  if (record != nullptr && current(&context) == CUDA_SUCCESS &&
      record(context, event) == CUDA_SUCCESS) {
    cudaStreamWaitEvent(stream, event);
  } else {
    cudaDeviceSynchronize(); // before CUDA 12.5
  }
}

void free_on_gpu(location gpu, bool is_shared, void (*free)(void*, cudaStream_t),
                 void* what) noexcept {
  if (is_forked()) return;
  const device_scope scope{gpu};
  const std::scoped_lock held{all().lock};
  const gpu_state& state = all().gpus.find(gpu)->second;
  if (is_shared) follow_all_streams(state.frees, state.event);
  free(what, state.frees);
}

void release_memory() {
  if (is_forked()) return;
  const std::scoped_lock held{all().lock};
  for (auto& [gpu, state] : all().gpus) {
    const device_scope scope{gpu};
    for (lane* each : state.idle) each->release();
    check(cudaDeviceSynchronize());
    if (state.buffers == nullptr) continue;
    check(cudaMemPoolTrimTo(state.buffers, 0));
    check(cudaMemPoolTrimTo(state.scratch, 0));
  }
}

} // namespace native
