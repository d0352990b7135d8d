// The calls of `cudec.Codec`.
#include <algorithm>
#include <array>
#include <memory>

#include "jni.hpp"
#include "region.hpp"
#include "results.hpp"
#include "workspace.hpp"

namespace cudec::java {
namespace {

/// In the order of `Codec.Operation`.
constexpr std::array operations{cudec_codec_encode, cudec_codec_decode, cudec_codec_decoded_sizes};
constexpr std::array workspace_queries{cudec_codec_encode_workspace_size,
                                       cudec_codec_workspace_size, cudec_codec_workspace_size};

struct held_codec {
  std::unique_ptr<cudec_codec, decltype(&cudec_codec_destroy)> handle{nullptr, cudec_codec_destroy};
  kept_workspace workspace;
};

const cudec_codec* codec_at(jlong address) { return pointer_at<held_codec>(address)->handle.get(); }

jlong saturated(std::uint64_t size) {
  return static_cast<jlong>(std::min<std::uint64_t>(size, INT64_MAX));
}

jlong create(JNIEnv* java, jbyteArray description, jbyteArray dictionary, jlong flags, jint level) {
  const std::string content = bytes_of(java, dictionary);
  const cudec_codec_options options{sizeof options, content.data(), content.size(), size_of(flags),
                                    level};
  auto made = std::make_unique<held_codec>();
  cudec_codec* codec = nullptr;
  check(cudec_codec_create(bytes_of(java, description).c_str(), &options, &codec));
  made->handle.reset(codec);
  return address_of(made.release());
}

void destroy(JNIEnv* /*java*/, jlong codec) { delete pointer_at<held_codec>(codec); }

jlong max_encoded_size(JNIEnv* /*java*/, jlong codec, jlong size) {
  std::size_t bound = 0;
  check(cudec_codec_max_encoded_size(codec_at(codec), size_of(size), &bound));
  return saturated(bound);
}

/// Returns the size of the output.
jlong run_on_host(JNIEnv* java, jlong codec, jint operation, jobject from, jint from_offset,
                  jint from_length, jobject to, jint to_offset, jint to_length,
                  jlong max_chunk_size) {
  const region input{java, from, from_offset, from_length};
  const region output{java, to, to_offset, to_length};
  if (input.overlaps(output))
    throw failure{CUDEC_ERR_INVALID_ARGUMENT, "the input and the output overlap"};
  const void* const source = input.read();
  void* const target = output.room();
  const std::array sizes{input.size(), output.size()};
  cudec_result result{};
  cudec_batch batch{};
  batch.struct_size = sizeof batch;
  batch.count = 1;
  batch.src_ptrs = &source;
  batch.src_sizes = &sizes.front();
  batch.dst_ptrs = &target;
  batch.dst_capacities = &sizes.back();
  batch.results = &result;
  batch.max_chunk_size = size_of(max_chunk_size);
  check(operations.at(size_of(operation))(codec_at(codec), &batch, CUDEC_ON_HOST));
  check({&result, 1});
  output.commit(std::min<std::size_t>(result.bytes, output.size()));
  return saturated(result.bytes);
}

/// A table is on the GPU, and has the pointer of each chunk and then the size of each. `written`
/// gets the size of each output.
void run_on_gpu(JNIEnv* java, jlong codec, jint operation, jlong inputs, jlong outputs,
                jlong results, jlong max_chunk_size, jlong stream, jlongArray written) {
  if (stream_at(stream) == CUDEC_ON_HOST) throw failure{CUDEC_ERR_INVALID_ARGUMENT, "no stream"};
  const jsize count = java->GetArrayLength(written);
  cudec_batch batch{};
  batch.struct_size = sizeof batch;
  batch.count = size_of(count);
  batch.src_ptrs = pointer_at<const void*>(inputs);
  batch.src_sizes = pointer_at<std::size_t>(inputs) + count;
  batch.dst_ptrs = pointer_at<void*>(outputs);
  batch.dst_capacities = pointer_at<std::size_t>(outputs) + count;
  batch.results = pointer_at<cudec_result>(results);
  batch.max_chunk_size = size_of(max_chunk_size);
  std::size_t scratch = 0;
  check(workspace_queries.at(size_of(operation))(codec_at(codec), batch.count, batch.max_chunk_size,
                                                 &scratch));
  const auto lent = pointer_at<held_codec>(codec)->workspace.lend(batch, scratch);
  check(operations.at(size_of(operation))(codec_at(codec), &batch, stream_at(stream)));
  const auto done = await_results(batch.results, batch.count, stream_at(stream));
  auto* const sizes = static_cast<jlong*>(java->GetPrimitiveArrayCritical(written, nullptr));
  if (sizes == nullptr) return; // with Java's own exception
  std::ranges::transform(done, sizes,
                         [](const cudec_result& each) { return saturated(each.bytes); });
  java->ReleasePrimitiveArrayCritical(written, sizes, 0);
}

} // namespace

std::vector<native_method> codec_methods() {
  return {method<create>("createCodec"), method<destroy>("destroyCodec"),
          method<max_encoded_size>("maxEncodedSize"), method<run_on_host>("runOnHost"),
          method<run_on_gpu>("runOnGpu")};
}

} // namespace cudec::java
