// Reads the column chunks of some row groups to one Arrow struct array.
#pragma once

#include <cudec/batch/stream_ref.hpp>
#include <cudec/detail/parquet/executors.hpp>
#include <cudec/detail/parquet/pipeline.hpp>
#include <cudec/parquet/columns.hpp>
#include <cudec/parquet/schema.hpp>
#include <cudec/protobuf/arrow.hpp>
#include <cudec/protobuf/memory.hpp>
#include <utility>

namespace cudec::inline CUDEC_DETAIL_ABI::parquet {

using protobuf::byte_allocator;
using protobuf::host_allocator;
#ifdef CUDEC_DETAIL_GPU_COMPILER
using protobuf::stream_allocator;
#endif

/// If a call's status is `ok`, `array` is complete on return, is of the type that the schema was
/// made from, and is the caller's to release. Otherwise it is left released.
///
/// A call on a stream waits for it up to five times, so a CUDA graph cannot capture one. It is
/// defined only under a CUDA compiler.
template <byte_allocator Allocator>
class reader {
 public:
  /// The arrays and the scratch come from `allocator`.
  reader(parquet::schema schema, Allocator allocator)
      : schema_{std::move(schema)}, allocator_{std::move(allocator)} {}

  [[nodiscard]] outcome read(row_groups groups, ArrowDeviceArray& array,
                             const read_options& options, stream_ref stream) const noexcept;

  [[nodiscard]] outcome read(row_groups groups, ArrowDeviceArray& array,
                             const read_options& options, on_host_t /*where*/) const noexcept {
    detail::parquet::host_executor where;
    return detail::parquet::read_with(where, layout_of(schema_), allocator_, groups, array,
                                      options);
  }

  // The same, with default options.

  [[nodiscard]] outcome read(row_groups groups, ArrowDeviceArray& array,
                             stream_ref stream) const noexcept {
    return read(groups, array, {}, stream);
  }

  [[nodiscard]] outcome read(row_groups groups, ArrowDeviceArray& array,
                             on_host_t where) const noexcept {
    return read(groups, array, {}, where);
  }

 private:
  parquet::schema schema_;
  Allocator allocator_;
};

#ifdef CUDEC_DETAIL_GPU_COMPILER

template <byte_allocator Allocator>
outcome reader<Allocator>::read(row_groups groups, ArrowDeviceArray& array,
                                const read_options& options, stream_ref stream) const noexcept {
  static_assert(!std::same_as<Allocator, host_allocator>, "a stream needs the GPU's memory");
  detail::parquet::gpu_executor where{stream};
  return detail::parquet::read_with(where, layout_of(schema_), allocator_, groups, array, options);
}

#endif

} // namespace cudec::inline CUDEC_DETAIL_ABI::parquet
