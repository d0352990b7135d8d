// Holds CUDEC_FUZZ_FORMAT on the emulated CUDEC_FUZZ_GROUP, or in parts, to the contract, against
// the host path and the reference library. An input is four bytes of settings, then the stream.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <string_view>
#include <type_traits>

#include "conformance/contract.hpp"
#include "emulated/executors.hpp"
#include "emulated/parts.hpp"
#include "emulated/stored.hpp"
#include "formats/all.hpp"
#include "formats/parquet.hpp"

namespace test {
namespace {

using format = CUDEC_FUZZ_FORMAT;
using group = CUDEC_FUZZ_GROUP;

constexpr std::size_t settings_bytes = 4;
constexpr std::size_t dictionary_bytes = 300;

template <class Group>
executor executor_for([[maybe_unused]] bool descending) {
  if constexpr (std::is_same_v<Group, emulated_spread>) {
    return Group::template run<format>;
  } else {
    return descending ? emulated<Group, thread_order::descending>::template run<format>
                      : emulated<Group, thread_order::ascending>::template run<format>;
  }
}

/// The pass over stored chunks gives up on any other as `truncated`, and else agrees with the host.
template <class Codec>
bool copies_wrongly(const Codec& codec, const task& chunk, const outcome& on_host,
                    [[maybe_unused]] bool descending) {
  if constexpr (requires { typename stored_form_of<Codec>; }) {
    const outcome copied = descending
                               ? copy_stored<fibers<group, thread_order::descending>>(codec, chunk)
                               : copy_stored<fibers<group, thread_order::ascending>>(codec, chunk);
    if (!copied.stayed_inside) return true;
    if (copied.decoded == cudec::failure(cudec::cause::truncated)) return false;
    return copied.decoded != on_host.decoded || copied.output != on_host.output;
  } else {
    return false;
  }
}

void fuzz(const std::uint8_t* settings, const bytes& stream) {
  const oracle reference = format::reference();
  const bool descending = (settings[0] & 1) != 0;
  const bool with_dictionary = (settings[0] & 2) != 0 && reference.has_dictionary;
  const bytes dictionary = random_source{1}.noise(with_dictionary ? dictionary_bytes : 0);
  std::vector<task> tasks{
      {stream, settings[1] * std::size_t{64}, settings[2] % 16U, settings[3] % 128U}};
  if ((settings[0] & 4) != 0) { // chance seldom finds the exact capacity
    const cudec::result sized = host_batch::run<format>(tasks, dictionary).front().sized;
    tasks.front().capacity = std::min<std::size_t>(sized.bytes, 20'000);
  }

  const executor run = executor_for<group>(descending);
  const outcome on_host = host_batch::run<format>(tasks, dictionary).front();
  std::string_view broken =
      breach(reference, tasks.front(), dictionary, run(tasks, dictionary).front(), on_host);
  if (copies_wrongly(format::codec(dictionary), tasks.front(), on_host, descending)) {
    broken = "its pass over stored chunks does not agree with the host";
  }
  if (broken.empty()) return;
  std::cerr << "The decoder broke the contract: " << broken << '\n';
  std::abort();
}

} // namespace
} // namespace test

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

/// Now and then starts afresh from a valid stream, so that no seed files are needed.
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t max_size, unsigned seed) {
  test::random_source random{seed};
  if (random.below(16) != 0) return LLVMFuzzerMutate(data, size, max_size);
  const test::bytes settings = random.noise(test::settings_bytes);
  test::bytes fresh =
      test::format::reference().invent(random, (settings[0] & 2) != 0 ? test::dictionary_bytes : 0);
  fresh.insert(fresh.begin(), settings.begin(), settings.end());
  fresh.resize(std::min(fresh.size(), max_size));
  std::ranges::copy(fresh, data);
  return fresh.size();
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size >= test::settings_bytes) test::fuzz(data, {data + test::settings_bytes, data + size});
  return 0;
}
// NOLINTEND(readability-identifier-naming)
