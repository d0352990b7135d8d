// The C library's names and messages.
#include "errors.hpp"

#include <cstdio>

#include "device.hpp"
#include "statuses.hpp"

using namespace cudec;
using namespace cudec::detail::c_api;

namespace {

thread_local char last_error[1024];

} // namespace

void detail::c_api::check(status ran) {
  switch (ran) {
    case status::ok: return;
    case status::cuda_error: throw refusal{ran, take_cuda_error()};
    case status::invalid_argument:
      throw refusal{"an array of the batch is null, or the workspace is too small"};
    default: throw refusal{ran, to_string(ran)};
  }
}

cudec_status detail::c_api::fail(status kind, const char* message) noexcept {
  static_cast<void>(std::snprintf(last_error, sizeof(last_error), "%s", message));
  return translate(kind, dialect::any_format);
}

const char* cudec_last_error() { return last_error; }

int cudec_version() {
  return CUDEC_VERSION_MAJOR * 10'000 + CUDEC_VERSION_MINOR * 100 + CUDEC_VERSION_PATCH;
}

const char* cudec_status_string(int32_t value) {
  if (value == CUDEC_ERR_NOT_IMPLEMENTED) return "not_implemented";
  if (value == CUDEC_ERR_UNSUPPORTED) return to_string(status::unsupported);
  if (value == CUDEC_ERR_OUT_OF_MEMORY) return to_string(status::out_of_memory);
  return to_string(static_cast<status>(value));
}

const char* cudec_cause_string(int32_t value) { return to_string(static_cast<cause>(value)); }
