#include "recognition.hpp"

#include <algorithm>
#include <cstring>
#include <cudec/detail/formats/padding.hpp>

#include "coding.hpp"
#include "files.hpp"

namespace native {
namespace {

constexpr std::size_t magic_bytes = 16;

/// Up to `magic_bytes` of each chunk, that far apart.
std::vector<std::uint8_t> read_magics(call& work, const batch& heads) {
  std::vector<std::uint8_t> magics(heads.count() * magic_bytes);
  if (heads.place < 0) {
    for (std::size_t i = 0; i < heads.count(); ++i)
      read_chunk(heads, heads.pointers[i], &magics[i * magic_bytes], heads.sizes[i]);
    return magics;
  }
  const batch slots = allocate_chunks(work, std::vector(heads.count(), magic_bytes));
  check(cudaMemsetAsync(slots.pointers.front(), 0, magics.size(), work.stream()));
  copy_chunks(work, heads, slots);
  work.copy({slots.pointers.front(), magics.size(), slots.place, true, {}},
            {magics.data(), magics.size(), on_host, false, {}});
  return magics;
}

} // namespace

std::pair<std::vector<std::string>, std::vector<std::uint32_t>> recognize(call& work,
                                                                          const batch& inputs,
                                                                          const std::string& name) {
  constexpr int most_skippable_frames = 64;
  std::vector<std::string> descriptions;
  std::vector<std::uint32_t> choices(inputs.count());
  std::vector<std::size_t> skipped(inputs.count());
  std::vector<std::size_t> open(inputs.count());
  std::iota(open.begin(), open.end(), 0);
  for (int round = 0; !open.empty(); ++round) {
    batch heads{inputs.place, inputs.keepers};
    for (const std::size_t i : open) {
      heads.add(inputs.pointers[i] + skipped[i],
                std::min(magic_bytes, inputs.sizes[i] - skipped[i]));
    }
    const std::vector<std::uint8_t> magics = read_magics(work, heads);
    const std::vector<std::size_t> asked = std::exchange(open, {});
    for (std::size_t k = 0; k < asked.size(); ++k) {
      const std::size_t i = asked[k];
      std::uint32_t words[2] = {};
      std::memcpy(words, &magics[k * magic_bytes], sizeof(words));
      const std::size_t after = skipped[i] + sizeof(words) + words[1];
      if (cudec::detail::skippable_frame::has_magic(words[0]) && after <= inputs.sizes[i] &&
          round < most_skippable_frames) {
        skipped[i] = after;
        open.push_back(i);
        continue;
      }
      const char* const found =
          cudec_codec_recognize(&magics[k * magic_bytes], heads.sizes[k], name.c_str());
      const bool is_codec = found != nullptr && (!name.empty() || std::strcmp(found, "zip") != 0);
      const std::string description = is_codec ? found : "zstd";
      choices[i] = static_cast<std::uint32_t>(std::ranges::find(descriptions, description) -
                                              descriptions.begin());
      if (choices[i] == descriptions.size()) descriptions.push_back(description);
    }
  }
  return {descriptions, choices};
}

} // namespace native
