// Encodes with CUDEC_FUZZ_FORMAT on the emulated CUDEC_FUZZ_GROUP, and holds the stream to the
// host's and to the reference's decoder. An input is five bytes of settings, then the data.
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <iostream>

#include "conformance/encoded.hpp"
#include "emulated/executors.hpp"
#include "formats/all.hpp"

namespace test {
namespace {

using format = CUDEC_FUZZ_FORMAT;
using group = CUDEC_FUZZ_GROUP;

constexpr std::size_t settings_bytes = 5;

void fuzz(const std::uint8_t* settings, bytes plain) {
  const subject tested = (settings[0] & 1) != 0
                             ? make_subject<format, emulated<group, thread_order::descending>>()
                             : make_subject<format, emulated<group, thread_order::ascending>>();
  // Now and then, zeros in front put the end of a piece in the middle of the data.
  if (settings[0] >= 248) plain = bytes((std::size_t{128} << 10) - plain.size() / 2) + plain;
  const std::size_t capacity = (settings[0] & 2) != 0 ? settings[1] * std::size_t{8}
                                                      : tested.max_encoded_bytes(plain.size());
  int level = settings[4] % 16 <= cudec::max_level ? settings[4] % 16 : 0;
  using writer = decltype(cudec::detail::engine_of(format::codec({})).writer());
  if (writer::search.codes_entropy && settings[4] % 16 == 15) level = cudec::entropy_only;
  // The first byte keeps it from passing for a trained one.
  const bytes dictionary = tested.reference.has_dictionary && settings[4] >= 192
                               ? bytes{0} + bytes(plain.rbegin(), plain.rend()) + plain
                               : bytes{};
  const task asked{plain, capacity, settings[2] % 16U, settings[3] % 128U, level};
  const std::string_view broken =
      encoding_breach(tested, asked, tested.encode({asked}, dictionary).front(), dictionary);
  if (broken.empty()) return;
  std::cerr << "The encoder broke the contract: " << broken << '\n';
  std::abort();
}

} // namespace
} // namespace test

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

/// Now and then starts afresh from data that has matches.
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t max_size, unsigned seed) {
  test::random_source random{seed};
  if (random.below(16) != 0) return LLVMFuzzerMutate(data, size, max_size);
  const test::texture kind = test::all_textures[random.below(test::all_textures.size())];
  const test::bytes fresh = test::sample(kind, random.below(max_size + 1), random);
  std::ranges::copy(fresh, data);
  return fresh.size();
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  constexpr std::size_t most = std::size_t{128} << 10;
  if (size >= test::settings_bytes && size <= most) {
    test::fuzz(data, {data + test::settings_bytes, data + size});
  }
  return 0;
}
// NOLINTEND(readability-identifier-naming)
