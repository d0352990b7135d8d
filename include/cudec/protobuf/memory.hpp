// Where a decoder's memory comes from.
#pragma once

#include <cudec/batch/stream_ref.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/runtime.hpp>
#include <new>
#include <utility>

namespace cudec::inline CUDEC_DETAIL_ABI::protobuf {

/// A handle to memory where the call runs, at any alignment. `allocate` fails by returning null or
/// by throwing `std::bad_alloc`. An array keeps a copy of the handle until its release.
template <class Allocator>
concept byte_allocator = std::copy_constructible<Allocator> &&
                         requires(Allocator from, void* memory, std::size_t bytes) {
                           { from.allocate(bytes) } -> std::convertible_to<void*>;
                           from.deallocate(memory, bytes);
                         };

/// For `on_host`.
struct host_allocator {
  [[nodiscard]] static void* allocate(std::size_t bytes) noexcept {
    return ::operator new(bytes, std::nothrow);
  }
  static void deallocate(void* memory, std::size_t /*bytes*/) noexcept {
    ::operator delete(memory);
  }
};

#ifdef CUDEC_DETAIL_GPU_COMPILER

/// `cudaMallocAsync` and `cudaFreeAsync`, on a stream that outlives the arrays. Decode on the same.
/// With no memory pools, and under HIP, it allocates plainly, and freeing waits for the stream.
struct stream_allocator {
  stream_ref stream;

  [[nodiscard]] void* allocate(std::size_t bytes) const noexcept {
    void* memory = nullptr;
    return detail::allocate_on(stream, &memory, bytes) == status::ok ? memory : nullptr;
  }
  void deallocate(void* memory, std::size_t /*bytes*/) const noexcept {
    detail::free_on(stream, memory);
  }
};

#endif

} // namespace cudec::inline CUDEC_DETAIL_ABI::protobuf
