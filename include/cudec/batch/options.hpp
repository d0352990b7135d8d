// What a caller may say about a batch, beyond its chunks.
#pragma once

#include <cudec/core/config.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI {

enum class memory_space : std::int32_t { host = 0, device = 1 };

/// Memory that the caller lends to a call, where the batch runs, at any alignment.
struct workspace_ref {
  void* data = nullptr;
  std::size_t bytes = 0;

  constexpr workspace_ref() = default;
  constexpr workspace_ref(void* memory, std::size_t size) noexcept : data{memory}, bytes{size} {}

  template <class T, std::size_t Extent>
    requires(!std::is_const_v<T>)
  constexpr workspace_ref(cuda::std::span<T, Extent> memory) noexcept
      : data{memory.data()}, bytes{memory.size_bytes()} {}
};

struct batch_options {
  /// Scratch of `workspace_bytes`, in use until the stream has run the call. With it, the call
  /// allocates nothing. Without it, scratch comes from the stream-ordered allocator.
  workspace_ref workspace = {};

  /// The largest decoded chunk. It sizes the scratch of codecs that need some, and that with which
  /// a long stream gets the whole GPU.
  std::size_t max_chunk_bytes = std::size_t{16} << 20;

  /// Whether a decoded chunk that does not fill its output is `corrupt_input`.
  bool exact = false;

  /// The threads that work on each chunk, or 0 to choose by its size. The call takes the largest
  /// group that it has of at most this size, or else its smallest. Results do not depend on it.
  std::uint32_t group_size = 0;
};

/// Upper bounds on a batch, in decoded bytes.
struct batch_shape {
  std::size_t chunks = 0;
  std::size_t max_chunk_bytes = 0;
  std::size_t total_bytes = 0;

  /// Whether to leave out the scratch that only makes long streams faster.
  bool is_frugal = false;
};

} // namespace cudec::inline CUDEC_DETAIL_ABI
