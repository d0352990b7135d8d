// The contract of the encoders, for every format that has one, on every executor.
#include <catch2/catch_test_macros.hpp>

#include "conformance/check.hpp"

namespace test {
namespace {

using cudec::cause;

bytes stream_of(const subject& tested, const bytes& plain) {
  return expected_stream(tested, plain).value_or(bytes{});
}

TEST_CASE("an encoder writes the expected bytes at every short length") {
  const subject tested = each_subject(encodes);
  random_source random{1};
  std::vector<task> tasks;
  for (std::size_t count = 0; count <= 300; ++count) {
    const bytes plain = sample(all_textures[count % all_textures.size()],
                               count * tested.reference.element_bytes, random);
    tasks.push_back(skewed(plain, tested.max_encoded_bytes(plain.size()), random));
  }
  require_encoded(tested, tasks);
}

TEST_CASE("an encoder writes the expected bytes for every kind of data", "[reduced][sample]") {
  const subject tested = each_subject(encodes);
  random_source random{2};
  std::vector<task> tasks;
  for (const texture kind : all_textures) {
    const auto mixed = tested.reference.decode(tested.reference.invent(random, 0), 9000, {});
    REQUIRE(mixed.has_value());
    const bytes plain =
        mixed.value_or(bytes{}) + sample(kind, 8 * random.between(500, 2500), random);
    tasks.push_back(skewed(plain, stream_of(tested, plain).size(), random));
  }
  require_encoded(tested, tasks);
}

TEST_CASE("an encoder stays within any capacity") {
  const subject tested = each_subject(encodes);
  random_source random{3};
  const bytes plain = sample(texture::words, 104, random) + bytes(400) + random.noise(48);
  std::vector<task> tasks;
  for (std::size_t room = stream_of(tested, plain).size() + 9; room-- > 0;) {
    tasks.push_back(skewed(plain, room, random));
  }
  require_encoded(tested, tasks);
}

TEST_CASE("an encoder refuses part of an element") {
  const subject tested = each_subject(
      [](const subject& each) { return encodes(each) && each.reference.element_bytes > 1; });
  for (const outcome& each : tested.encode({{bytes(1), 999}, {bytes(129), 999}}, {})) {
    CAPTURE(tested.name);
    CHECK(each.decoded == cudec::failure(cause::partial_element));
  }
}

TEST_CASE("max_encoded_bytes never shrinks or wraps") {
  const subject tested = each_subject(encodes);
  std::size_t previous = 0;
  const auto check_next = [&](std::size_t size) {
    CAPTURE(tested.name, size);
    REQUIRE(tested.max_encoded_bytes(size) >= std::max(previous, size));
    previous = tested.max_encoded_bytes(size);
  };
  for (std::size_t size = 0; size < 1100; ++size) check_next(size);
  for (int shift = 53; shift >= 0; --shift) check_next(SIZE_MAX >> shift);
}

} // namespace
} // namespace test
