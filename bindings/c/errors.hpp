// How a call that takes a handle fails: with a status, and a message for `cudec_last_error`.
#pragma once

#include <cudec.h>

#include <algorithm>
#include <cstring>
#include <cudec/core/result.hpp>
#include <new>
#include <span>
#include <stdexcept>
#include <string>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::c_api {

struct refusal : std::runtime_error {
  refusal(cudec::status kind, const std::string& message)
      : std::runtime_error{message}, status{kind} {}
  explicit refusal(const std::string& message) : refusal{status::invalid_argument, message} {}

  cudec::status status;
};

/// Throws unless it is `ok`.
void check(status ran);

/// Keeps the message for the calling thread, and returns the status.
cudec_status fail(status kind, const char* message) noexcept;

/// Lets no exception of `body()` reach C.
template <class Body>
cudec_status guarded(Body body) noexcept {
  try {
    body();
    return CUDEC_OK;
  } catch (const refusal& error) {
    return fail(error.status, error.what());
  } catch (const std::bad_alloc&) {
    return fail(status::out_of_memory, "the host is out of memory");
  } catch (const std::exception& error) {
    return fail(status::invalid_argument, error.what());
  }
}

template <class T>
T& required(T* pointer, const char* name) {
  if (pointer == nullptr) throw refusal{std::string{name} + " is null"};
  return *pointer;
}

/// A struct that begins with its size, or the defaults for none. A later release's is taken as long
/// as it asks for nothing new.
template <class Struct>
Struct read_struct(const Struct* given, std::uint64_t known_flags) {
  if (given == nullptr) return {};
  if (given->struct_size < sizeof(Struct)) throw refusal{"struct_size is not set"};
  const std::span newer{reinterpret_cast<const char*>(given + 1),
                        given->struct_size - sizeof(Struct)};
  if (std::ranges::any_of(newer, [](char byte) { return byte != 0; })) {
    throw refusal{status::unsupported, "a struct sets a member that this release lacks"};
  }
  if ((given->flags & ~known_flags) != 0)
    throw refusal{"a flag is unknown, or is not for this call"};
  return *given;
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::c_api
