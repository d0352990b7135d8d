// Dictionaries (RFC 8878, 5). A trained one is laid out as below; anything else is all content.
//
//   magic | ID | Huffman tree | offset, match and literal tables | repeat offsets | content
#pragma once

#include <cudec/core/byte_reader.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/entropy/fse.hpp>
#include <cudec/detail/formats/zstd/codes.hpp>
#include <cudec/detail/formats/zstd/headers.hpp>
#include <cudec/detail/formats/zstd/literals.hpp>
#include <cudec/detail/formats/zstd/repeats.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::zstd {

/// With 2 GiB of a frame after it, this keeps every valid offset below `repeats::too_far`.
inline constexpr std::size_t max_dictionary_bytes = std::size_t{1} << 30;

/// What a match is sure to reach in a frame of any size. The format's reference goes no further.
inline constexpr std::uint32_t farthest_offset = 1U << 31;

/// Unless a dictionary has others.
CUDEC_HOST_DEVICE constexpr repeats first_offsets() noexcept { return {1, 4, 8}; }

/// What each frame starts from.
struct dictionary {
  section content;
  table_sources sources;
  repeats offsets;
  std::uint32_t id;

  /// Whether it will do for that frame.
  [[nodiscard]] CUDEC_DETAIL_INLINE cause check(const frame_header& frame) const noexcept {
    if (frame.dictionary_id == 0 || frame.dictionary_id == id) return cause::none;
    return content.size == 0 ? cause::missing_dictionary : cause::wrong_dictionary;
  }
};

inline constexpr std::uint32_t trained_magic = 0xec30'a437;

/// 0 if it has none.
CUDEC_DETAIL_INLINE std::uint32_t id_of(const_byte_span dictionary) noexcept {
  std::uint64_t first = 0;
  const bool is_trained = byte_reader{dictionary}.read(first) && first << 32 >> 32 == trained_magic;
  return is_trained ? static_cast<std::uint32_t>(first >> 32) : 0;
}

CUDEC_DETAIL_INLINE cause read_dictionary(const_byte_span bytes, dictionary& found,
                                          literals_storage& memory) noexcept {
  found = {section::of(bytes), {}, first_offsets(), 0};
  if (bytes.data() == nullptr && !bytes.empty()) return cause::invalid_parameter;
  if (bytes.size() > max_dictionary_bytes) return cause::size_limit;
  byte_reader input{bytes};
  std::uint32_t magic = 0;
  if (!input.read(magic) || magic != trained_magic || !input.read(found.id)) return cause::none;

  bool valid = take_tree(input, found.sources.tree) && read_tree<false>(found.sources.tree, memory);
  CUDEC_DETAIL_NO_UNROLL
  for (std::uint32_t i = 0; valid && i < field_count; ++i) {
    const std::uint32_t field = (offset_code + i) % field_count;
    // As a list whose other tables are predefined, and so take no bytes.
    found.sources.fields[field] = {
        input.rest().data(), static_cast<std::uint32_t>(input.remaining()),
        static_cast<std::uint32_t>(table_mode::described) << table_list::place_of(field)};
    entropy::distribution shares{nullptr, code_count(field), 0};
    valid = read_distribution(input, max_log(field), shares) == cause::none;
  }
  repeats& offsets = found.offsets;
  valid = valid && input.read(offsets.latest) && input.read(offsets.second) &&
          input.read(offsets.third);
  found.content = section::of(input.rest());
  const std::uint32_t farthest =
      max(offsets.latest - 1, max(offsets.second - 1, offsets.third - 1));
  return valid && farthest < found.content.size ? cause::none : cause::invalid_dictionary;
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::zstd
