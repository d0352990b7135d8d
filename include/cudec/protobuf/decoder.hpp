// Decodes a batch of protobuf messages to one Arrow struct array.
#pragma once

#include <cudec/batch/stream_ref.hpp>
#include <cudec/core/chunks.hpp>
#include <cudec/detail/arrow/memory.hpp>
#include <cudec/detail/dispatch/any_chunks.hpp>
#include <cudec/detail/dispatch/arena.hpp>
#include <cudec/detail/dispatch/plain_arrays.hpp>
#include <cudec/detail/protobuf/passes/executors.hpp>
#include <cudec/detail/protobuf/passes/pipeline.hpp>
#include <cudec/protobuf/arrow.hpp>
#include <cudec/protobuf/memory.hpp>
#include <cudec/protobuf/options.hpp>
#include <cudec/protobuf/schema.hpp>
#include <new>
#include <utility>
#include <vector>

namespace cudec::inline CUDEC_DETAIL_ABI::protobuf {

/// Each chunk of `messages` is a row. If a call's status is `ok`, `array` is complete on return, is
/// of the schema's `to_arrow()` type, and is the caller's to release. Otherwise it is left
/// released.
///
/// A call on a stream waits for it two to four times, so a CUDA graph cannot capture one. It is
/// defined only under a CUDA compiler.
template <byte_allocator Allocator>
class decoder {
 public:
  /// The arrays and the scratch come from `allocator`.
  decoder(protobuf::schema schema, Allocator allocator)
      : schema_{std::move(schema)}, allocator_{std::move(allocator)} {}

  template <input_chunks Messages>
  [[nodiscard]] outcome decode(const Messages& messages, ArrowDeviceArray& array,
                               const decode_options& options, stream_ref stream) const noexcept;

  template <input_chunks Messages>
  [[nodiscard]] outcome decode(const Messages& messages, ArrowDeviceArray& array,
                               const decode_options& options, on_host_t /*where*/) const noexcept {
    detail::pb::host_executor where;
    if constexpr (std::convertible_to<Messages, detail::any_inputs>) {
      return detail::pb::decode_with(where, layout_of(schema_), allocator_, messages, array,
                                     options);
    } else {
      array = {};
      if (!messages.valid()) return {status::invalid_argument};
      try {
        std::vector<const void*> pointers(messages.size());
        std::vector<std::size_t> sizes(messages.size());
        for (std::size_t row = 0; row < sizes.size(); ++row) {
          const chunk<const void> message = detail::chunk_at<const void>(messages, row);
          pointers[row] = message.data;
          sizes[row] = message.size;
        }
        return decode(chunks(pointers.data(), sizes.data(), sizes.size()), array, options, on_host);
      } catch (const std::bad_alloc&) {
        return {status::out_of_memory};
      }
    }
  }

  // The same, with default options.

  template <input_chunks Messages>
  [[nodiscard]] outcome decode(const Messages& messages, ArrowDeviceArray& array,
                               stream_ref stream) const noexcept {
    return decode(messages, array, {}, stream);
  }

  template <input_chunks Messages>
  [[nodiscard]] outcome decode(const Messages& messages, ArrowDeviceArray& array,
                               on_host_t where) const noexcept {
    return decode(messages, array, {}, where);
  }

 private:
  protobuf::schema schema_;
  Allocator allocator_;
};

#ifdef CUDEC_DETAIL_GPU_COMPILER

template <byte_allocator Allocator>
template <input_chunks Messages>
outcome decoder<Allocator>::decode(const Messages& messages, ArrowDeviceArray& array,
                                   const decode_options& options,
                                   stream_ref stream) const noexcept {
  static_assert(!std::same_as<Allocator, host_allocator>, "a stream needs the GPU's memory");
  array = {};
  if (!messages.valid()) return {status::invalid_argument};
  detail::pb::gpu_executor where{stream};
  detail::scratch_scope scope{where, {}};
  const auto arrays = scope.carve(
      [&](detail::arena& memory) { return detail::arrays_for<const void>(memory, messages); });
  const detail::any_inputs rows = detail::as_plain(where, messages, arrays);
  return detail::pb::decode_with(where, layout_of(schema_), allocator_, rows, array, options);
}

#endif

} // namespace cudec::inline CUDEC_DETAIL_ABI::protobuf
