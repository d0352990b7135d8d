// The calls of `cudec.ProtobufDecoder` and `cudec.ArrowBatch`.
#include <array>
#include <cudec/protobuf/arrow.hpp>
#include <memory>

#include "jni.hpp"

namespace cudec::java {
namespace {

/// It releases what no consumer has moved out.
struct arrow_batch {
  ArrowSchema schema{};
  ArrowDeviceArray columns{};

  arrow_batch() = default;
  arrow_batch(const arrow_batch&) = delete;
  arrow_batch& operator=(const arrow_batch&) = delete;

  ~arrow_batch() {
    if (schema.release != nullptr) schema.release(&schema);
    if (columns.array.release != nullptr) columns.array.release(&columns.array);
  }
};

/// `names` has the root type and then the fields, each with a zero after it.
jlong create(JNIEnv* java, jbyteArray descriptor_set, jbyteArray names, jlong flags) {
  const std::string descriptors = bytes_of(java, descriptor_set);
  const std::string text = bytes_of(java, names);
  std::vector<const char*> each;
  for (std::size_t at = 0; at < text.size(); at = text.find('\0', at) + 1)
    each.push_back(&text[at]);
  const cudec_protobuf_options options{sizeof options, each.data() + 1, each.size() - 1, 0,
                                       size_of(flags)};
  cudec_protobuf_schema* schema = nullptr;
  check(cudec_protobuf_schema_create(descriptors.data(), descriptors.size(), each.front(), &options,
                                     &schema));
  return address_of(schema);
}

void destroy(JNIEnv* /*java*/, jlong schema) {
  cudec_protobuf_schema_destroy(pointer_at<cudec_protobuf_schema>(schema));
}

/// Fills `facts` as `ArrowBatch` reads them.
void decode(JNIEnv* java, jlong schema, cudec_protobuf_batch rows, jlong flags,
            cudec_stream_t stream, jlongArray facts) {
  const auto* const type = pointer_at<cudec_protobuf_schema>(schema);
  auto made = std::make_unique<arrow_batch>();
  rows.struct_size = sizeof rows;
  rows.flags = size_of(flags);
  check(cudec_protobuf_schema_to_arrow(type, &made->schema));
  cudec_protobuf_outcome outcome{};
  const cudec_status ran = cudec_protobuf_decode(type, &rows, &made->columns, &outcome, stream);
  if (ran != CUDEC_OK && outcome.bad_rows != 0 &&
      (rows.flags & CUDEC_PROTOBUF_NULL_BAD_ROWS) == 0) {
    throw failure{ran, cudec_cause_string(outcome.cause),
                  static_cast<jlong>(outcome.first_bad_row)};
  }
  check(ran);
  arrow_batch* const batch = made.release();
  const std::array<jlong, 5> values{address_of(batch), address_of(&batch->schema),
                                    address_of(&batch->columns), batch->columns.array.length,
                                    static_cast<jlong>(outcome.bad_rows)};
  java->SetLongArrayRegion(facts, 0, values.size(), values.data());
}

void decode_on_host(JNIEnv* java, jlong schema, jbyteArray joined, jintArray offsets, jlong flags,
                    jlongArray facts) {
  const std::string data = bytes_of(java, joined);
  const jsize count = java->GetArrayLength(offsets);
  std::vector<jint> starts(size_of(count));
  java->GetIntArrayRegion(offsets, 0, count, starts.data());
  cudec_protobuf_batch rows{};
  rows.count = starts.size() - 1;
  rows.data = data.data();
  rows.offsets = starts.data();
  decode(java, schema, rows, flags, CUDEC_ON_HOST, facts);
}

/// On the default stream, which outlives any array. The table is as for a codec.
void decode_on_gpu(JNIEnv* java, jlong schema, jlong table, jint count, jlong flags,
                   jlongArray facts) {
  cudec_protobuf_batch rows{};
  rows.count = size_of(count);
  rows.src_ptrs = pointer_at<const void*>(table);
  rows.src_sizes = pointer_at<std::size_t>(table) + count;
  decode(java, schema, rows, flags, nullptr, facts);
}

void release(JNIEnv* /*java*/, jlong batch) { delete pointer_at<arrow_batch>(batch); }

} // namespace

std::vector<native_method> protobuf_methods() {
  return {method<create>("createSchema"), method<destroy>("destroySchema"),
          method<decode_on_host>("decodeOnHost"), method<decode_on_gpu>("decodeOnGpu"),
          method<release>("releaseBatch")};
}

} // namespace cudec::java
