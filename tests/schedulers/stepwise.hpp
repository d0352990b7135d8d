// A stream in steps, on the host and on `test::place`, which the file that includes this defines.
#pragma once

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <cstring>
#include <cudec/cudec.hpp>
#include <memory>

#include "formats/all.hpp"
#include "formats/long_streams.hpp"
#include "formats/zstd_writer.hpp"
#include "support/on_host.hpp"

namespace test::stepwise {

using cudec::cause;

struct decoded {
  cudec::step last;
  bytes output;
  std::size_t steps = 0;
};

/// It gives uneven amounts, as a pipe does.
inline cudec::byte_source source_of(const bytes& input) {
  return [&input, at = std::size_t{0}](cudec::byte_span room) mutable {
    const std::size_t count = std::min({room.size(), input.size() - at, 1 + at % 70'001});
    std::copy_n(input.begin() + static_cast<std::ptrdiff_t>(at), count, room.begin());
    at += count;
    return static_cast<std::ptrdiff_t>(count);
  };
}

template <class Decoder>
decoded drain(Decoder& decoder) {
  decoded all;
  for (; !(all.last = decoder.next()).bytes.empty(); ++all.steps)
    all.output = std::move(all.output) + copy_of(all.last.bytes);
  const cudec::step again = decoder.next();
  REQUIRE((again.status == all.last.status && again.bytes.empty()));
  return all;
}

/// With the least budget that will do for a `window`, so that there are many steps.
template <class Codec>
decoded in_steps(bool on_host, const Codec& codec, const bytes& input,
                 std::size_t window = 1 << 19) {
  namespace steps = cudec::detail::stepwise;
  if (on_host) {
    cudec::stepwise_decoder decoder{
        codec, source_of(input), {steps::budget_plan<false>::budget_for(window)}, cudec::on_host};
    return drain(decoder);
  }
  const cudec::stepwise_options options{steps::budget_plan<true>::budget_for(window),
                                        cudec::memory_space::host};
  const auto executor = place{}.executor();
  using stepper = steps::stepper<Codec, std::remove_const_t<decltype(executor)>>;
  return drain(*std::make_unique<stepper>(codec, executor, source_of(input), options));
}

/// Its cause and its bytes are those of a batch.
template <class Codec>
decoded check_as_batch(bool on_host, const Codec& codec, const bytes& input, std::size_t capacity) {
  bytes expected(capacity);
  cudec::result whole{};
  check(cudec::batch_decoder{codec}.decode(
      cudec::equal_chunks(input.data(), input.size(), input.size()),
      cudec::equal_chunks(expected.data(), capacity, capacity), &whole, cudec::on_host));
  decoded actual = in_steps(on_host, codec, input);
  if (whole.cause == cause::output_full || actual.last.cause == cause::over_budget) return actual;
  REQUIRE(actual.last.cause == whole.cause);
  REQUIRE(actual.last.status == whole.status);
  expected.resize(whole.bytes);
  if (whole.status == cudec::status::ok) {
    REQUIRE(actual.output == expected);
    REQUIRE(actual.last.consumed == input.size());
  }
  return actual;
}

TEST_CASE("steps carry a stream's window, tables and checksum") {
  const bool on_host = GENERATE(true, false);
  const std::size_t size = on_host ? 900'000 : place::long_bytes * 10;
  const auto check_all = [&](const auto& codec, const std::vector<long_stream>& streams,
                             std::size_t window) {
    for (std::size_t i = 0; i < streams.size(); ++i) {
      // The emulator takes long over most of them.
      if (!on_host && place::long_bytes < 1'000'000 && i % 11 != 0) continue;
      CAPTURE(on_host, streams[i].name);
      decoded actual = in_steps(on_host, codec, streams[i].encoded, window);
      if (i != 0 && actual.last.cause == cause::over_budget)
        actual = in_steps(on_host, codec, streams[i].encoded, 128 << 20);
      REQUIRE(actual.last.status == cudec::status::ok);
      REQUIRE(actual.output == streams[i].plain);
      if (i == 0) CHECK(actual.steps > 1);
    }
  };
  check_all(cudec::gzip{}, long_deflate_streams(deflate::framing::gzip, size), 32 << 10);
  std::vector<long_stream> frames = long_zstd_frames(size);
  std::rotate(frames.begin(), frames.begin() + 1, frames.end());
  check_all(cudec::zstd{}, frames, 2 << 20);
}

TEST_CASE("steps give a batch's verdict on every rule, and on damage") {
  const bool on_host = GENERATE(true, false);
  random_source random{1};
  const auto check_format = [&]<class Format>(Format /*kind*/) {
    const oracle format = Format::reference();
    const std::vector<rule_case> rules = format.rule_cases();
    for (std::size_t i = 0; i < rules.size(); i += on_host ? 1 : 5) {
      CAPTURE(on_host, format.name, rules[i].name);
      if (!rules[i].input.empty())
        check_as_batch(on_host, Format::codec({}), rules[i].input, 1 << 20);
    }
    for (std::size_t i = 0; i < (on_host ? 200U : 4U); ++i) {
      const bytes dictionary = format.has_dictionary ? random.noise(i % 2 * 300) : bytes{};
      const bytes stream = format.invent(random, dictionary.size());
      CAPTURE(on_host, format.name, i);
      for (const bytes& input : {stream, mutated(stream + stream, random)})
        check_as_batch(on_host, Format::codec(view(dictionary)), input, 1 << 20);
    }
  };
  check_format(deflate_format{});
  check_format(zlib_format{});
  check_format(gzip_format{});
  check_format(zstd_format{});
}

TEST_CASE("short members go many to a step, up to a faulty one", "[reduced]") {
  [[maybe_unused]] const place here;
  random_source random{1};
  const auto check = [&](const auto& codec, const auto& encode) {
    bytes plain;
    bytes input;
    for (std::size_t i = 0; i < 30; ++i) {
      const bytes part = drifting_text(random.between(1, 400), random);
      plain = std::move(plain) + part;
      input = std::move(input) + encode(part) + bytes(i % 7 == 0 ? 33 : 0);
    }
    CHECK(check_as_batch(false, codec, input, plain.size()).steps == 2);
    const decoded foreign = check_as_batch(false, codec, input + bytes(30, 'x'), plain.size());
    CHECK(foreign.output == plain);
    CHECK(foreign.last.consumed == input.size());
    input.back() ^= 1;
    CHECK(check_as_batch(false, codec, input, plain.size()).output.size() > plain.size() - 401);
  };
  check(cudec::gzip{}, [](const bytes& plain) { return compress(plain, deflate::framing::gzip); });
  const bytes dictionary = drifting_text(900, random);
  check(cudec::zstd{view(dictionary)},
        [&](const bytes& plain) { return zstd::compress(plain, {.checksum = true}, dictionary); });
}

TEST_CASE("a window that does not fit is refused at once, with a budget that is enough") {
  const bool on_host = GENERATE(true, false);
  random_source random{1};
  const bytes far = random.noise(3000);
  const bytes plain = far + bytes(3'000'000) + far;
  const bytes input = zstd::compress(plain, {.long_mode = true});
  const decoded refused = in_steps(on_host, cudec::zstd{}, input, 0);
  CHECK(refused.last.cause == cause::over_budget);
  CHECK(refused.steps == 0);
  CHECK(refused.last.needed_bytes ==
        (on_host ? cudec::detail::stepwise::budget_plan<false>::budget_for(plain.size())
                 : cudec::detail::stepwise::budget_plan<true>::budget_for(plain.size())));
  if (on_host) CHECK(in_steps(true, cudec::zstd{}, input, plain.size()).output == plain);
}

TEST_CASE("a source that fails is an invalid argument, and not the end") {
  const bytes member = compress(bytes(10), deflate::framing::gzip);
  const cudec::byte_source whole = source_of(member);
  const auto failing = [&](cudec::byte_span room) {
    const std::ptrdiff_t count = whole(room);
    return count != 0 ? count : -1;
  };
  for (const cudec::byte_source& source : {cudec::byte_source{failing}, cudec::byte_source{}}) {
    cudec::stepwise_decoder decoder{cudec::gzip{}, source, {}, cudec::on_host};
    CHECK(drain(decoder).last.status == cudec::status::invalid_argument);
  }
}

} // namespace test::stepwise
