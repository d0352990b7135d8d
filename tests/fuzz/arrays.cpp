// Holds FastLanes' trees on an emulated warp to the contract, against the host path and the
// reference. An input is a seed for a valid array, then edits to its parameters and buffers.
#include <fuzzer/FuzzedDataProvider.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <iostream>

#include "arrays/trees.hpp"
#include "emulated/array_executor.hpp"

namespace test {
namespace {

struct subject_pair {
  array_subject tested;
  array_subject alone;
};

const std::vector<subject_pair>& fuzzed_subjects() {
  static const std::vector<subject_pair> all = [] {
    std::vector<subject_pair> list;
    const auto add = [&]<class Codec>(Codec /*codec*/) {
      list.push_back({decoding_subject<Codec, fenced_arrays<emulated_warp>>(),
                      decoding_subject<Codec, fenced_arrays<cudec::thread>>()});
    };
    using namespace trees;
    for_each_main_tree(add);
    add(serial<delta<int16_t>>{});
    add(serial<dictionary<uint32_t, uint8_t>, bitpacked<uint8_t>>{});
    add(serial<rle<float>, bitpacked<uint16_t>>{});
    return list;
  }();
  return all;
}

void edit(bytes& buffer, FuzzedDataProvider& source) {
  if (buffer.empty() || source.ConsumeIntegralInRange(0, 3) == 0) {
    buffer.resize(source.ConsumeIntegralInRange<std::size_t>(0, buffer.size() + 8));
  } else {
    buffer[source.ConsumeIntegralInRange<std::size_t>(0, buffer.size() - 1)] ^=
        source.ConsumeIntegral<std::uint8_t>();
  }
}

void edit(array& target, FuzzedDataProvider& source) {
  stage& own =
      target.stages[source.ConsumeIntegralInRange<std::size_t>(0, target.stages.size() - 1)];
  switch (source.ConsumeIntegralInRange(0, 3)) {
    case 0: edit(target.input, source); break;
    case 1:
      own.*source.PickValueInArray(all_parameters) ^= source.ConsumeIntegral<std::uint16_t>();
      break;
    default: edit((own.*source.PickValueInArray(all_side_buffers)).data, source); break;
  }
}

/// Whether a slice leaves whole vectors of its child unread. Only the reference checks those.
bool skips_vectors(const array& encoded) {
  const stage& outer = encoded.stages.front();
  const stage& packing = encoded.stages.back();
  return (outer.kind == encoding::delta || outer.kind == encoding::rle) &&
         (outer.offset + outer.count + 1023) / 1024 < (packing.count + 1023) / 1024;
}

void fuzz(FuzzedDataProvider source) {
  const auto& all = fuzzed_subjects();
  const auto& [tested, alone] = all[source.ConsumeIntegralInRange<std::size_t>(0, all.size() - 1)];
  const auto seed = source.ConsumeIntegral<std::uint32_t>();
  random_source random{seed};
  const std::size_t count = random.below(2100);
  array_task given{invent(tested.kinds, count, random), 8 * count, seed % 4 * seed};
  while (source.remaining_bytes() > 0) edit(given.data, source);

  const outcome actual = tested.decode({given}).front();
  const outcome sequential = alone.decode({given}).front();
  const std::string_view broken = breach(given, actual, sequential);
  if (broken.empty()) return;
  if (actual == sequential && skips_vectors(given.data) && !reference_decode(given.data)) return;
  std::cerr << tested.name << " broke the contract: " << broken << '\n';
  std::abort();
}

} // namespace
} // namespace test

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  test::fuzz({data, std::min<std::size_t>(size, 24)}); // more edits leave nothing valid
  return 0;
}
