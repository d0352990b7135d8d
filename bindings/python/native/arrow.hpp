// Arrays that the C library has made, and Arrow's PyCapsule interface.
#pragma once

#include <cudec.h>
#include <nanobind/nanobind.h>

#include <cudec/protobuf/arrow.hpp>
#include <memory>

#include "call.hpp"
#include "memory.hpp"

namespace native {

template <class Struct>
void release(Struct& exported) {
  if (exported.release != nullptr) exported.release(&exported);
}

inline void release(ArrowDeviceArray& exported) { release(exported.array); }

template <class Struct>
nanobind::capsule capsule_of(Struct content, const char* name) {
  return {new Struct{content}, name, [](void* held) noexcept {
            const std::unique_ptr<Struct> own{static_cast<Struct*>(held)};
            release(*own);
          }};
}

/// Owns the array that a call decodes to. Every export shares it.
class columns final : public owner {
 public:
  explicit columns(call& work);
  columns(const columns&) = delete;
  columns& operator=(const columns&) = delete;
  ~columns() override;

  [[nodiscard]] location place() const { return place_; }

  /// The one to decode on, or `CUDEC_ON_HOST`.
  [[nodiscard]] cudec_stream_t stream() const { return stream_; }

  ArrowDeviceArray whole{};

 private:
  location place_;
  cudec_stream_t stream_ = CUDEC_ON_HOST;
  cudaEvent_t event_ = nullptr;
};

void bind_arrow(nanobind::module_& module);

} // namespace native
