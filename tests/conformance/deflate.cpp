// What the suite cannot know of the Deflate family.
#include "formats/deflate.hpp"

#include <catch2/catch_test_macros.hpp>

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

} // namespace
} // namespace test::deflate
