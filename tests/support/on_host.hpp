// One chunk on the host, with any codec value.
#pragma once

#include <catch2/catch_test_macros.hpp>
#include <cudec/cudec.hpp>

#include "support/bytes.hpp"

namespace test {

template <class Codec>
cudec::result decode_on_host(const Codec& codec, const bytes& input, bytes& output,
                             const cudec::batch_options& options = {}) {
  cudec::result outcome{};
  REQUIRE(cudec::batch_decoder{codec}.decode(cudec::chunks(&input, 1), cudec::chunks(&output, 1),
                                             &outcome, options,
                                             cudec::on_host) == cudec::status::ok);
  return outcome;
}

template <class Codec>
bytes encode_on_host(const Codec& codec, const bytes& plain) {
  bytes stream(cudec::max_encoded_bytes(codec, plain.size()));
  cudec::result outcome{};
  REQUIRE(cudec::batch_encoder{codec}.encode(cudec::chunks(&plain, 1), cudec::chunks(&stream, 1),
                                             &outcome, cudec::on_host) == cudec::status::ok);
  REQUIRE(outcome.status == cudec::status::ok);
  stream.resize(outcome.bytes);
  return stream;
}

template <class Codec>
cudec::result size_on_host(const Codec& codec, const bytes& input) {
  cudec::storage_t<Codec, cudec::thread> storage;
  return cudec::decoded_size(codec, cudec::thread{}, view(input), storage);
}

} // namespace test
