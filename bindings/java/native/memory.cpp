// Device memory.
#include "jni.hpp"
#include "region.hpp"

namespace cudec::java {
namespace {

jboolean has_gpu(JNIEnv* /*java*/) {
  int count = 0;
  const bool has_any = cudaGetDeviceCount(&count) == cudaSuccess && count > 0;
  cudaGetLastError();
  return has_any ? JNI_TRUE : JNI_FALSE;
}

jlong allocate(JNIEnv* /*java*/, jlong size) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, size_of(size)));
  return address_of(memory);
}

/// It can only fail once the context is lost, and the memory with it.
void release(JNIEnv* /*java*/, jlong address) { cudaFree(pointer_at<void>(address)); }

/// A copy from pageable memory may return early, and other streams would not wait for it.
void upload(JNIEnv* java, jlong address, jobject base, jint offset, jint length) {
  const region from{java, base, offset, length};
  check(cudaMemcpy(pointer_at<void>(address), from.read(), from.size(), cudaMemcpyHostToDevice));
  check(cudaStreamSynchronize(nullptr));
}

void download(JNIEnv* java, jlong address, jobject base, jint offset, jint length) {
  const region to{java, base, offset, length};
  check(cudaMemcpy(to.room(), pointer_at<void>(address), to.size(), cudaMemcpyDeviceToHost));
  to.commit(to.size());
}

} // namespace

std::vector<native_method> memory_methods() {
  return {method<has_gpu>("hasGpu"), method<allocate>("allocate"), method<release>("release"),
          method<upload>("upload"), method<download>("download")};
}

} // namespace cudec::java
