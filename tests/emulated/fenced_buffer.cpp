#include "emulated/fenced_buffer.hpp"

#include <sanitizer/asan_interface.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <new>
#include <stdexcept>

#include "emulated/emulator.hpp"

namespace {

constexpr std::align_val_t alignment{128};

/// A live buffer, and the bytes just before it.
struct fence {
  std::uintptr_t begin;
  std::uintptr_t end; // where the buffer begins
  std::size_t buffer_bytes;
  std::size_t buffer_accesses;
};

// Enough for an array with all its side buffers. They are destroyed in reverse order.
constexpr std::size_t max_fences = 16;
fence fences[max_fences];
std::size_t fence_count = 0;
std::size_t access_count = 0;

[[gnu::no_sanitize("address", "undefined"), gnu::always_inline]] inline void check_fences(
    std::uintptr_t address, std::size_t size) {
  ++access_count;
  constexpr std::uintptr_t nearby_frames = 4096; // most accesses, and never a fenced buffer
  if (address - reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) < nearby_frames)
    return;
  test::watch_access(address);
  for (std::size_t i = 0; i < fence_count; ++i) {
    if (address - fences[i].end < fences[i].buffer_bytes) ++fences[i].buffer_accesses;
    if (address < fences[i].end && address + size > fences[i].begin) {
      std::fputs("ERROR: access just before a fenced buffer\n", stderr);
      __sanitizer_print_stack_trace();
      std::abort();
    }
  }
}

} // namespace

// The linker's --wrap sends AddressSanitizer's own checks here first.
#define CUDEC_TEST_WRAP(access, size)                                                        \
  extern "C" void __real___asan_##access##size(std::uintptr_t);                              \
  extern "C" [[gnu::no_sanitize("address", "undefined")]] void __wrap___asan_##access##size( \
      std::uintptr_t address) {                                                              \
    check_fences(address, size);                                                             \
    __real___asan_##access##size(address);                                                   \
  }
CUDEC_TEST_WRAP(load, 1)
CUDEC_TEST_WRAP(load, 2)
CUDEC_TEST_WRAP(load, 4)
CUDEC_TEST_WRAP(load, 8)
CUDEC_TEST_WRAP(load, 16)
CUDEC_TEST_WRAP(store, 1)
CUDEC_TEST_WRAP(store, 2)
CUDEC_TEST_WRAP(store, 4)
CUDEC_TEST_WRAP(store, 8)
CUDEC_TEST_WRAP(store, 16)

namespace test {

fenced_buffer::fenced_buffer(const bytes& content, std::size_t skew)
    : block_{static_cast<std::uint8_t*>(operator new(skew + content.size(), alignment))},
      skew_{skew},
      size_{content.size()},
      fence_{fence_count} {
  if (fence_count == max_fences) throw std::length_error{"too many fenced buffers"};
  std::ranges::copy(content, block_ + skew);
  // A request for no bytes still gets one.
  __asan_poison_memory_region(block_, skew + size_ == 0 ? 1 : skew);
  const std::uintptr_t begin = cudec::detail::address_of(block_);
  fences[fence_count++] = {begin, begin + skew, size_, 0};
}

fenced_buffer::~fenced_buffer() {
  --fence_count;
  operator delete(block_, alignment);
}

std::size_t fenced_buffer::accesses() const { return fences[fence_].buffer_accesses; }

std::size_t all_accesses() { return access_count; }

} // namespace test
