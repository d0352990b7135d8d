// The contract of one encoded chunk.
#pragma once

#include <optional>
#include <string_view>

#include "conformance/subject.hpp"

namespace test {

/// The one stream that every executor must write. For a format that leaves the encoder a choice of
/// matches it is the host's, or nothing if the reference does not decode that to `plain`.
inline std::optional<bytes> expected_stream(const subject& tested, const bytes& plain,
                                            int level = 0, const bytes& dictionary = {}) {
  const oracle& reference = tested.reference;
  if (!reference.finds_matches) return reference.encode(plain, {}, encoders::usual).front();
  const outcome host =
      tested
          .encode_on_host({{plain, tested.max_encoded_bytes(plain.size()), 0, 0, level}},
                          dictionary)
          .front();
  const bool is_right = host.decoded.status == cudec::status::ok &&
                        reference.decode(host.output, plain.size(), dictionary) == plain &&
                        (reference.is_strict == nullptr || !dictionary.empty() ||
                         reference.is_strict(host.output, plain.size()));
  return is_right ? std::optional{host.output} : std::nullopt;
}

/// What is wrong with `actual`, or nothing.
inline std::string_view encoding_breach(const subject& tested, const task& asked,
                                        const outcome& actual, const bytes& dictionary = {}) {
  const std::optional<bytes> stream = expected_stream(tested, asked.input, asked.level, dictionary);
  if (!stream) return "the reference does not decode the host's stream";
  if (stream->size() > tested.max_encoded_bytes(asked.input.size())) return "it passes the bound";
  if (!actual.stayed_inside) return "it wrote outside its stream";
  if (stream->size() > asked.capacity) {
    return actual.decoded == cudec::failure(cudec::cause::output_full) ? "" : "it did not overflow";
  }
  if (actual.decoded != cudec::success(stream->size())) return "its result is wrong";
  return actual.output == *stream ? "" : "its bytes are wrong";
}

} // namespace test
