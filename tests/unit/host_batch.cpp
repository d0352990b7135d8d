#include <array>
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <cudec/cudec.hpp>
#include <deque>
#include <iterator>
#include <string>
#include <vector>

#include "support/bytes.hpp"
#include "support/run_length.hpp"

namespace test {
namespace {

using cudec::cause;
using cudec::failure;
using cudec::on_host;
using cudec::status;
using cudec::success;
using results = std::vector<cudec::result>;

constexpr cudec::batch_decoder<cudec::copy> copier;

template <class Inputs, class Outputs>
results copy(const Inputs& inputs, const Outputs& outputs,
             const cudec::batch_options& options = {}) {
  results all;
  REQUIRE(copier.decode(inputs, outputs, std::back_inserter(all), options, on_host) == status::ok);
  return all;
}

TEST_CASE("every view describes the same batch") {
  const std::string text = "abcdefgh";
  const std::array pointers{text.data(), &text[3], &text[6]};
  const std::deque<short> sizes{3, 3, 2};
  const std::array<std::string, 3> spans{"abc", "def", "gh"};
  const std::array offsets{0, 3, 6, 8};
  const auto check = [&](const auto& inputs) {
    std::string output(text.size(), '.');
    CHECK(copy(inputs, cudec::equal_chunks(output.data(), 8, 3)) ==
          results{success(3), success(3), success(2)});
    CHECK(output == text);
  };
  check(cudec::chunks(pointers.data(), sizes.begin(), 3));
  check(cudec::chunks(spans.begin(), 3));
  check(cudec::offset_chunks(text.data(), offsets.data(), 3));
  check(cudec::equal_chunks(text.data(), 8, 3));
}

TEST_CASE("offsets and spans count elements") {
  const std::array<std::uint32_t, 3> values{1, 2, 3};
  const std::array offsets{1, 3};
  std::array<std::vector<std::uint32_t>, 1> outputs{std::vector<std::uint32_t>(2)};
  CHECK(copy(cudec::offset_chunks(values.data(), offsets.data(), 1),
             cudec::chunks(outputs.data(), 1)) == results{success(8)});
  CHECK(outputs[0] == std::vector<std::uint32_t>{2, 3});
}

TEST_CASE("a chunk that no memory can match fails alone") {
  const std::string text = "abcd";
  std::string output(16, '.');
  const auto outputs = cudec::equal_chunks(output.data(), 16, 4);
  const cudec::result invalid = failure(cause::invalid_chunk);

  const std::array<const char*, 4> pointers{nullptr, nullptr, text.data(), text.data()};
  const std::array sizes{0, 1, -1, 4};
  CHECK(copy(cudec::chunks(pointers.data(), sizes.data(), 4), outputs) ==
        results{success(0), invalid, invalid, success(4)});

  const std::array offsets{-1, 0, 3, 2, 4};
  CHECK(copy(cudec::offset_chunks(text.data(), offsets.data(), 4), outputs) ==
        results{invalid, success(3), invalid, success(2)});

  const std::array<char*, 1> nowhere{nullptr};
  CHECK(copy(cudec::equal_chunks(text.data(), 4, 4), cudec::chunks(nowhere.data(), &sizes[3], 1)) ==
        results{invalid});

  cudec::result sized{};
  CHECK(copier.decoded_sizes(cudec::chunks(&pointers[1], &sizes[1], 1), &sized, on_host) ==
        status::ok);
  CHECK(sized == invalid);
}

TEST_CASE("missing arrays and unequal counts are refused, but an empty batch needs none") {
  std::string buffer(4, '.');
  void* const pointer = buffer.data();
  const std::size_t size = 4;
  void* const* const no_pointers = nullptr;
  const std::size_t* const no_sizes = nullptr;
  cudec::result* const no_results = nullptr;
  cudec::result outcome{};
  const auto one = cudec::chunks(&pointer, &size, 1);
  const auto refuses = [&](const auto& inputs, const auto& outputs) {
    return copier.decode(inputs, outputs, &outcome, on_host) == status::invalid_argument;
  };

  CHECK(refuses(cudec::chunks(no_pointers, &size, 1), one));
  CHECK(refuses(one, cudec::chunks(&pointer, no_sizes, 1)));
  CHECK(refuses(one, cudec::offset_chunks(pointer, no_sizes, 1)));
  CHECK(refuses(one, cudec::equal_chunks(pointer, 4, 0)));
  CHECK(refuses(one, cudec::equal_chunks(pointer, 4, 2)));
  CHECK(copier.decode(one, one, no_results, on_host) == status::invalid_argument);
  CHECK(copier.decoded_sizes(one, no_results, on_host) == status::invalid_argument);

  const auto none = cudec::chunks(no_pointers, no_sizes, 0);
  CHECK(copier.decode(none, none, no_results, on_host) == status::ok);
  CHECK(copier.decoded_sizes(none, no_results, on_host) == status::ok);
}

TEST_CASE("exact makes a chunk that falls short corrupt") {
  const std::array<std::string, 4> inputs{"", "a", "ab", "abc"};
  std::string output(8, '.');
  const auto from = cudec::chunks(inputs.data(), 4);
  const auto to = cudec::equal_chunks(output.data(), 8, 2);
  const cudec::result mismatch = failure(cause::size_mismatch);
  CHECK(copy(from, to) == results{success(0), success(1), success(2), failure(cause::output_full)});
  CHECK(copy(from, to, {.exact = true}) ==
        results{mismatch, mismatch, success(2), failure(cause::output_full)});
}

TEST_CASE("the workspace never shrinks as a batch grows") {
  std::size_t previous = 0;
  for (const std::size_t chunks :
       {std::size_t{0}, std::size_t{1}, SIZE_MAX / 100, SIZE_MAX / 8, SIZE_MAX}) {
    const std::size_t needed = copier.workspace_bytes({.chunks = chunks});
    CHECK(needed >= previous);
    CHECK(needed >= chunks);
    previous = needed;
  }
}

TEMPLATE_TEST_CASE("a user's codec runs in a batch, with its parameters", "", run_length,
                   serial_run_length) {
  const std::array inputs{bytes{3, 'a', 1, 'b'}, bytes{3}, bytes{5, 'c'}};
  std::string output(12, '.');
  results all(3);
  const cudec::batch_decoder decoder{TestType{run_length{.bias = 1}}};
  REQUIRE(decoder.decode(cudec::chunks(inputs.data(), 3), cudec::equal_chunks(output.data(), 12, 4),
                         all.data(), on_host) == status::ok);
  CHECK(all == results{success(4), failure(cause::truncated), failure(cause::output_full)});
  CHECK(output == "bbbc........");
}

} // namespace
} // namespace test
