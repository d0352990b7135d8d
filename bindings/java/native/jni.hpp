// How a C++ function becomes a native method of `cudec.Native`, and what it may throw.
#pragma once

#include <cuda_runtime_api.h>
#include <cudec.h>
#include <jni.h>

#include <cstddef>
#include <cstdint>
#include <new>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

namespace cudec::java {

/// `Native.failure` makes it an exception.
struct failure : std::runtime_error {
  failure(cudec_status kind, const std::string& message, jlong chunk = -1)
      : std::runtime_error{message}, status{kind}, index{chunk} {}

  cudec_status status;
  jlong index; ///< Of a bad chunk, whose cause is then the message.
};

inline void check(cudec_status ran) {
  if (ran != CUDEC_OK) throw failure{ran, cudec_last_error()};
}

inline void check(cudaError_t ran) {
  if (ran == cudaSuccess) return;
  cudaGetLastError(); // or a later call would take it for its own
  throw failure{CUDEC_ERR_CUDA, cudaGetErrorString(ran)};
}

/// Throws for the first chunk that failed.
inline void check(std::span<const cudec_result> results) {
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (results[i].status == CUDEC_OK) continue;
    throw failure{static_cast<cudec_status>(results[i].status),
                  cudec_cause_string(results[i].cause), static_cast<jlong>(i)};
  }
}

template <class T>
T* pointer_at(jlong address) noexcept {
  return reinterpret_cast<T*>(address); // NOLINT(performance-no-int-to-ptr): Java has no pointers
}

inline cudec_stream_t stream_at(jlong address) noexcept { return pointer_at<CUstream_st>(address); }

inline jlong address_of(const void* pointer) noexcept { return reinterpret_cast<jlong>(pointer); }

inline std::size_t size_of(jlong number) {
  if (number < 0) throw failure{CUDEC_ERR_INVALID_ARGUMENT, "a size or a count is negative"};
  return static_cast<std::size_t>(number);
}

/// Text also crosses as bytes, in UTF-8. JNI's own strings would need it to be valid.
inline std::string bytes_of(JNIEnv* java, jbyteArray array) {
  const jsize size = java->GetArrayLength(array);
  std::string bytes(static_cast<std::size_t>(size), '\0');
  java->GetByteArrayRegion(array, 0, size, reinterpret_cast<jbyte*>(bytes.data()));
  return bytes;
}

void raise(JNIEnv* java, jclass owner, const failure& error) noexcept;

template <class T>
inline constexpr const char* type_code = nullptr;
template <>
inline constexpr const char* type_code<void> = "V";
template <>
inline constexpr const char* type_code<jboolean> = "Z";
template <>
inline constexpr const char* type_code<jint> = "I";
template <>
inline constexpr const char* type_code<jlong> = "J";
template <>
inline constexpr const char* type_code<jbyteArray> = "[B";
template <>
inline constexpr const char* type_code<jintArray> = "[I";
template <>
inline constexpr const char* type_code<jlongArray> = "[J";
template <>
inline constexpr const char* type_code<jobject> = "Ljava/lang/Object;";

/// The signature comes from the function's type, so loading fails if Java declares another.
struct native_method {
  const char* name;
  std::string signature;
  void* function;
};

template <auto Function, class Result, class... Arguments>
native_method describe(const char* name, Result (* /*type*/)(JNIEnv*, Arguments...)) {
  const auto guarded = +[](JNIEnv* java, jclass owner, Arguments... arguments) noexcept -> Result {
    try {
      return Function(java, arguments...);
    } catch (const failure& error) {
      raise(java, owner, error);
    } catch (const std::exception& error) { // only allocation throws any other
      raise(java, owner, {CUDEC_ERR_OUT_OF_MEMORY, error.what()});
    }
    return Result();
  };
  return {name, (std::string{"("} + ... + type_code<Arguments>)+")" + type_code<Result>,
          reinterpret_cast<void*>(guarded)};
}

template <auto Function>
native_method method(const char* name) {
  return describe<Function>(name, Function);
}

std::vector<native_method> codec_methods();
std::vector<native_method> memory_methods();
std::vector<native_method> nvcomp_methods();
std::vector<native_method> protobuf_methods();

} // namespace cudec::java
