// The rules that hold for every chunk, whatever its bytes. The suite and the fuzzers share them.
#pragma once

#include <cudec/core/result.hpp>
#include <optional>
#include <string_view>

#include "conformance/subject.hpp"

namespace test {

/// The first rule that `actual` breaks, or nothing. `on_host` is the sequential path's outcome.
inline std::string_view breach(const oracle& reference, const task& chunk, const bytes& dictionary,
                               const outcome& actual, const outcome& on_host) {
  if (!actual.stayed_inside) return "it wrote where it must not";
  if (actual.decoded != on_host.decoded) return "its result is not the host's";
  if (actual.sized != on_host.sized) return "its size query is not the host's";
  if (actual.output != on_host.output) return "its bytes are not the host's";

  const std::optional<bytes> expected = reference.decode(chunk.input, chunk.capacity, dictionary);
  if (actual.decoded.status == cudec::status::ok) {
    if (!expected) return "it accepts what the reference rejects";
    if (actual.output != *expected) return "its bytes are not the reference's";
    if (actual.sized != actual.decoded) return "its size query is not exact";
    return {};
  }
  if (actual.decoded != cudec::failure(actual.decoded.cause)) return "its failure is ill-formed";
  const auto& excuse = reference.may_accept_wrongly;
  if (expected && (excuse == nullptr || !excuse(chunk.input, actual.decoded.cause))) {
    return "it rejects what the reference accepts";
  }
  return {};
}

} // namespace test
