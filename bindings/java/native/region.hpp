// Bytes of Java's, as `cudec.Region` describes them.
#pragma once

#include <jni.h>

#include <cstddef>
#include <cstdint>
#include <memory>

#include "jni.hpp"

namespace cudec::java {

/// Part of a direct buffer, or else a copy of part of a `byte[]`. Java has checked the bounds.
class region {
 public:
  region(JNIEnv* java, jobject base, jint offset, jint length)
      : java_{java},
        base_{base},
        offset_{offset},
        length_{length},
        data_{static_cast<jbyte*>(java->GetDirectBufferAddress(base))} {
    if (java->GetDirectBufferCapacity(base) >= 0) {
      data_ += offset;
    } else {
      copy_ = std::make_unique_for_overwrite<jbyte[]>(size());
      data_ = copy_.get();
    }
  }

  [[nodiscard]] std::size_t size() const noexcept { return static_cast<std::size_t>(length_); }

  /// To write to, before `commit`.
  [[nodiscard]] void* room() const noexcept { return data_; }

  [[nodiscard]] const void* read() const noexcept {
    if (copy_) java_->GetByteArrayRegion(static_cast<jbyteArray>(base_), offset_, length_, data_);
    return data_;
  }

  /// Makes the first `count` bytes of the room Java's.
  void commit(std::size_t count) const noexcept {
    if (!copy_) return;
    java_->SetByteArrayRegion(static_cast<jbyteArray>(base_), offset_, static_cast<jsize>(count),
                              data_);
  }

  [[nodiscard]] bool overlaps(const region& other) const noexcept {
    const jlong distance = address_of(other.data_) - address_of(data_);
    return length_ != 0 && other.length_ != 0 && distance < length_ && -distance < other.length_;
  }

 private:
  JNIEnv* java_;
  jobject base_;
  jint offset_;
  jint length_;
  jbyte* data_;
  std::unique_ptr<jbyte[]> copy_;
};

} // namespace cudec::java
