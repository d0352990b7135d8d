// Memory to and from other libraries: the buffer protocol, DLPack and the CUDA array interface.
// nanobind's `ndarray` would order no stream, and would copy a strided argument.
#pragma once

#include <nanobind/nanobind.h>

#include <cstdint>
#include <vector>

#include "call.hpp"
#include "memory.hpp"

namespace native {

namespace nb = nanobind;

/// Keeps an object alive. Any thread may destroy it.
struct python_owner final : owner {
  explicit python_owner(nb::object kept) : object{std::move(kept)} { is_shared = true; }
  ~python_owner() override;

  nb::object object;
};

/// An object's bytes, with no copy. The call's work then comes after that of their producer.
memory borrow(call& work, nb::handle object, bool is_output);

batch borrow_all(call& work, nb::handle objects, bool is_output);

/// A capsule of DLPack for a C-contiguous array.
nb::object to_dlpack(const memory& bytes, std::uint8_t type_code, std::uint8_t type_bits,
                     const std::vector<std::int64_t>& shape, bool is_versioned);

} // namespace native
