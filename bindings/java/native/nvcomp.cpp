// The calls of `cudec.NvcompJni`, which trust their addresses.
#include <nvcomp/calls.hpp>

#include "jni.hpp"
#include "results.hpp"

namespace cudec::java {
namespace {

cudec_format format_of(jint number) { return static_cast<cudec_format>(number); }

void require(nvcomp::status ran) {
  if (ran == nvcomp::status::success) return;
  if (ran == nvcomp::status::cuda_error) throw failure{CUDEC_ERR_CUDA, "a CUDA call failed"};
  throw failure{CUDEC_ERR_INVALID_ARGUMENT,
                "an address is null, a chunk too large, or the temporary buffer too small"};
}

/// What `query(bytes)` finds.
template <class Query>
jlong ask(Query query) {
  std::size_t bytes = 0;
  require(query(&bytes));
  if (bytes > INT64_MAX) throw failure{CUDEC_ERR_INVALID_ARGUMENT, "the batch is too large"};
  return static_cast<jlong>(bytes);
}

nvcomp::batch batch_of(jlong count, jlong inputs, jlong sizes, jlong outputs, jlong written,
                       jlong temp, jlong temp_size, jlong stream) {
  return {size_of(count),
          pointer_at<const void*>(inputs),
          pointer_at<std::size_t>(sizes),
          pointer_at<void*>(outputs),
          pointer_at<std::size_t>(written),
          nullptr,
          pointer_at<void>(temp),
          size_of(temp_size),
          stream_at(stream)};
}

jlong compress_temp_size(JNIEnv* /*java*/, jint format, jlong count, jlong largest) {
  return ask([&](std::size_t* bytes) {
    return nvcomp::compress_temp_bytes({format_of(format)}, {size_of(count), size_of(largest), 0},
                                       bytes);
  });
}

jlong max_output_size(JNIEnv* /*java*/, jint format, jlong largest) {
  return ask([&](std::size_t* bytes) {
    return nvcomp::max_compressed_bytes({format_of(format)}, size_of(largest), bytes);
  });
}

void compress(JNIEnv* /*java*/, jint format, jlong inputs, jlong sizes, jlong largest, jlong count,
              jlong temp, jlong temp_size, jlong outputs, jlong written, jlong stream) {
  require(nvcomp::compress(
      {format_of(format)},
      batch_of(count, inputs, sizes, outputs, written, temp, temp_size, stream), size_of(largest)));
}

jlong decompress_temp_size(JNIEnv* /*java*/, jint format, jlong count, jlong largest) {
  return ask([&](std::size_t* bytes) {
    return nvcomp::decompress_temp_bytes(format_of(format), {size_of(count), size_of(largest), 0},
                                         bytes);
  });
}

void decompress(JNIEnv* /*java*/, jint format, jlong inputs, jlong sizes, jlong capacities,
                jlong count, jlong temp, jlong temp_size, jlong outputs, jlong stream) {
  require(nvcomp::decompress(format_of(format),
                             batch_of(count, inputs, sizes, outputs, 0, temp, temp_size, stream),
                             pointer_at<std::size_t>(capacities)));
}

void decompressed_sizes(JNIEnv* /*java*/, jint format, jlong inputs, jlong sizes, jlong written,
                        jlong count, jlong stream) {
  require(nvcomp::decompressed_sizes(format_of(format),
                                     batch_of(count, inputs, sizes, 0, written, 0, 0, stream)));
}

/// With `expected` sizes, a chunk that has written less has failed too.
void await(JNIEnv* /*java*/, jlong temp, jlong expected, jlong count, jlong stream) {
  if (count == 0) return;
  const auto results =
      await_results(nvcomp::results_in(pointer_at<void>(temp)), size_of(count), stream_at(stream));
  if (expected == 0) return;
  std::vector<std::size_t> sizes(results.size());
  check(cudaMemcpyAsync(sizes.data(), pointer_at<void>(expected), sizes.size() * sizeof(sizes[0]),
                        cudaMemcpyDefault, stream_at(stream)));
  check(cudaStreamSynchronize(stream_at(stream)));
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    if (sizes[i] != results[i].bytes)
      throw failure{CUDEC_ERR_CORRUPT_INPUT, "size_mismatch", static_cast<jlong>(i)};
  }
}

} // namespace

std::vector<native_method> nvcomp_methods() {
  return {method<compress_temp_size>("compressTempSize"),
          method<max_output_size>("maxOutputSize"),
          method<compress>("compress"),
          method<decompress_temp_size>("decompressTempSize"),
          method<decompress>("decompress"),
          method<decompressed_sizes>("decompressedSizes"),
          method<await>("await")};
}

} // namespace cudec::java
