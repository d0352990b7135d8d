// What the suite cannot know of the Deflate family.
#include "formats/deflate.hpp"

#include <array>
#include <catch2/catch_test_macros.hpp>
#include <utility>

#include "conformance/check.hpp"

namespace test::deflate {
namespace {

using cudec::cause;
using cudec::failure;
using cudec::success;

TEST_CASE("a zlib stream takes only the dictionary that it names", "[reduced]") {
  const subject tested =
      each_subject([](const subject& each) { return each.reference.name == "zlib"; });
  random_source random{1};
  for (const std::size_t size : {1U, 1000U, 40'000U}) {
    bytes dictionary = sample(texture::words, size, random);
    const bytes plain = sample(texture::words, 2000, random);
    const bytes reaching = write({fixed({match(3, 1, dialect::deflate)})}, dialect::deflate);
    const std::vector<task> tasks{
        skewed(compress(plain, framing::zlib, dictionary), plain.size(), random),
        skewed(zlib_stream(reaching), plain.size(), random)};
    const std::vector<outcome> outcomes = run_checked(tested, tasks, dictionary);
    CHECK(outcomes[0].decoded == success(plain.size()));
    CHECK(outcomes[1].decoded == failure(cause::offset_before_start));

    dictionary.front() ^= 1;
    CHECK(run_checked(tested, tasks, dictionary)[0].decoded == failure(cause::wrong_dictionary));
  }
}

TEST_CASE("Deflate finds its way through codes that never fall into step", "[reduced]") {
  const subject tested =
      each_subject([](const subject& each) { return each.reference.name == "deflate"; });
  random_source random{2};
  bytes plain(20'000);
  for (std::uint8_t& byte : plain) byte = random.byte() & 0x55;
  require_decoded(tested,
                  {skewed(write({out_of_step(plain)}, dialect::deflate), plain.size(), random)});
}

/// Bytes below 240 take 8 bits, and the end of the block 10. A match of 6 bytes takes 6 bits, so
/// a span can hold many.
block nearly_all_literals(std::vector<token> tokens) {
  lengths code = lengths(240, 8) + lengths(46);
  for (const auto& [symbol, bits] :
       {std::pair{256U, 10U}, {257, 7}, {258, 8}, {259, 9}, {260, 5}, {261, 6}, {285, 10}}) {
    code[symbol] = bits;
  }
  return {block::kind::dynamic,
          {},
          std::move(tokens),
          code,
          lengths{1} + lengths(3, 5) + lengths(26, 6)};
}

/// Under 4,000 bytes. One token in `odds` is a match, of one of the first `kinds` of length, and
/// one more copies from `beyond` the first byte.
std::vector<token> rare_matches(std::size_t odds, std::size_t kinds, std::size_t beyond,
                                random_source& random) {
  std::vector<token> tokens;
  std::size_t size = 0;
  const auto add = [&](std::size_t count) {
    for (const std::size_t goal = size + count; size < goal;) {
      const bool copies = size != 0 && random.below(odds) == 0;
      const std::size_t length =
          std::array<std::size_t, 6>{6, 3, 4, 5, 7, 258}[random.below(kinds)];
      const std::size_t distance = random.below(2) == 0 ? 1 : size - random.below(size + 1) / 2;
      tokens.push_back(copies ? match(length, distance, dialect::deflate)
                              : token{{random.below(240)}});
      size += copies ? length : 1;
    }
  };
  add(random.between(1, 1500));
  tokens.push_back(match(5, size + beyond, dialect::deflate));
  add(1500);
  return tokens;
}

TEST_CASE("Deflate decodes and checks the matches of a block that is nearly all literals",
          "[reduced][sample]") {
  const subject tested =
      each_subject([](const subject& each) { return each.reference.name == "deflate"; });
  random_source random{3};
  std::vector<task> tasks;
  for (const std::size_t odds : {1U, 3U, 50U}) {
    for (const std::size_t kinds : {1U, 4U, 6U}) {
      for (const std::size_t beyond : {0U, 1U}) {
        const block only = nearly_all_literals(rare_matches(odds, kinds, beyond, random));
        tasks.push_back(skewed(write({only}, dialect::deflate), 4000, random));
      }
    }
  }
  const std::vector<outcome> outcomes = run_checked(tested, tasks);
  std::vector<task> tight;
  for (std::size_t i = 0; i < tasks.size(); i += 2) {
    REQUIRE(outcomes[i].decoded.status == cudec::status::ok);
    CHECK(outcomes[i + 1].decoded == failure(cause::offset_before_start));
    tight.push_back(skewed(tasks[i].input, outcomes[i].decoded.bytes - 1 - i * i, random));
  }
  for (const outcome& each : run_checked(tested, tight))
    CHECK(each.decoded == failure(cause::output_full));
  require_decoded(tested, {tasks.back()}, bytes{7});
}

} // namespace
} // namespace test::deflate
