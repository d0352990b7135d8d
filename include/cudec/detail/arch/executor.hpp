// What a scheduler asks of the place where it runs: a stream, or the tests' emulator.
#pragma once

#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/group/block.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

/// Which block of a launch is running.
struct grid_position {
  std::uint32_t block;
  std::uint32_t blocks;
};

struct no_storage {};

/// A kernel that starts `early` may overlap the one before, once that has called
/// `admit_next_kernel`. One block must call `await_earlier_kernel`, and so must any that reads what
/// the other wrote. That hides a launch, on sm_90 and later.
enum class start : std::uint8_t { in_turn, early };

CUDEC_DETAIL_INLINE void admit_next_kernel() noexcept {
#if CUDEC_DETAIL_SM >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

CUDEC_DETAIL_INLINE void await_earlier_kernel() noexcept {
#if CUDEC_DETAIL_SM >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

/// A kernel, as a value that holds its arguments, and whose bytes a launch copies. Every thread of
/// a block of `threads` calls it with that block and its `shared` memory. It should leave registers
/// for `blocks_per_sm` blocks on a multiprocessor; 0 leaves that to the compiler.
template <class Body>
concept kernel_body = std::is_copy_constructible_v<Body> && requires {
  { Body::threads } -> std::convertible_to<std::uint32_t>;
  { Body::blocks_per_sm } -> std::convertible_to<std::uint32_t>;
  typename Body::template shared<block<Body::threads>>;
};

template <class Body>
inline constexpr std::size_t shared_bytes_of =
    sizeof(typename Body::template shared<block<Body::threads>>);

/// Every GPU has this much for a block.
inline constexpr std::size_t least_shared_bytes = std::size_t{48} << 10;

/// What an AMD GPU has. A block's vote takes a little of it.
inline constexpr std::uint32_t amd_shared_per_sm = 64 << 10;
inline constexpr std::uint32_t amd_shared_per_block = amd_shared_per_sm - 1024;

struct device_limits {
  std::uint32_t multiprocessors;
  std::uint32_t shared_per_block;
  std::uint32_t shared_per_sm;
};

/// Runs its calls in order, perhaps later. After the first that fails, the rest do nothing. It also
/// has `launch(body, blocks, start)` for any `kernel_body`. What it allocates is aligned to a cache
/// line.
template <class Executor>
concept executor = requires(Executor& gpu, void* memory, std::size_t bytes, status outcome,
                            const unsigned long long* counter) {
  { gpu.outcome() } -> std::same_as<status>;
  gpu.report(outcome);
  { gpu.limits() } -> std::same_as<device_limits>;
  { gpu.allocate(bytes) } -> std::same_as<void*>;
  { gpu.try_to_allocate(bytes) } -> std::same_as<void*>;
  gpu.release(memory);
  gpu.clear(memory, bytes);
  { gpu.read(counter, bytes) } -> std::same_as<std::uint64_t>;
};

/// Keeps the first failure of several steps.
class first_failure {
 public:
  void report(status next) noexcept { outcome_ = ok() ? next : outcome_; }
  [[nodiscard]] status outcome() const noexcept { return outcome_; }
  [[nodiscard]] bool ok() const noexcept { return outcome_ == status::ok; }

 private:
  status outcome_ = status::ok;
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
