// Thrust's vectors. They stand apart because Thrust adds much to a file's compile time.
#pragma once

#include <thrust/device_vector.h>

#include <vector>

#include "gpu/device.cuh"

namespace test {

template <class Vector>
auto* raw(Vector& vector) {
  return vector.data().get();
}

template <class T>
std::vector<T> download(const thrust::device_vector<T>& vector) {
  return download(raw(vector), vector.size());
}

} // namespace test
