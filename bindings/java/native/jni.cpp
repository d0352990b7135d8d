#include "jni.hpp"

#include <cstring>

namespace cudec::java {

void raise(JNIEnv* java, jclass owner, const failure& error) noexcept {
  const auto size = static_cast<jsize>(std::strlen(error.what()));
  jbyteArray message = java->NewByteArray(size);
  if (message == nullptr) return;
  java->SetByteArrayRegion(message, 0, size, reinterpret_cast<const jbyte*>(error.what()));
  jmethodID make = java->GetStaticMethodID(owner, "failure", "(I[BJ)Ljava/lang/Throwable;");
  if (make == nullptr) return;
  jobject made =
      java->CallStaticObjectMethod(owner, make, jint{error.status}, message, error.index);
  if (java->ExceptionCheck() == JNI_FALSE) java->Throw(static_cast<jthrowable>(made));
}

} // namespace cudec::java

// NOLINTNEXTLINE(readability-identifier-naming): the name is JNI's
extern "C" JNIEXPORT jint JNI_OnLoad(JavaVM* vm, void* /*reserved*/) {
  using namespace cudec::java;
  JNIEnv* java = nullptr;
  if (vm->GetEnv(reinterpret_cast<void**>(&java), JNI_VERSION_10) != JNI_OK) return JNI_ERR;
  jclass owner = java->FindClass("cudec/Native");
  if (owner == nullptr) return JNI_ERR;
  for (const auto part : {codec_methods, memory_methods, nvcomp_methods, protobuf_methods}) {
    for (native_method& each : part()) {
      const JNINativeMethod entry{const_cast<char*>(each.name), each.signature.data(),
                                  each.function};
      if (java->RegisterNatives(owner, &entry, 1) != JNI_OK) return JNI_ERR;
    }
  }
  return JNI_VERSION_10;
}
