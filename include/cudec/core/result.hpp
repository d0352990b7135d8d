// What a call and a chunk report. Both enums are only ever appended to.
#pragma once

#include <cudec/core/config.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI {

/// The outcome of a batch call, or of one chunk.
enum class status : std::int32_t {
  ok = 0,
  invalid_argument = 1,
  corrupt_input = 2,
  output_too_small = 3,
  cuda_error = 4,
  unsupported = 5,
  out_of_memory = 6,
};

/// The rule that a chunk broke.
enum class cause : std::int32_t {
  none = 0,
  invalid_chunk = 1,       ///< A null pointer with a size, or a negative size or offset.
  output_full = 2,         ///< The data goes on past the output's capacity.
  size_limit = 3,          ///< The data is larger than its format's limit.
  truncated = 4,           ///< The input ends before the data does.
  zero_offset = 5,         ///< A match copies from itself.
  offset_before_start = 6, ///< A match copies from before the output and its dictionary.
  match_near_end = 7,      ///< Too few literals follow the last match.
  invalid_varint = 8,      ///< A variable-length integer is too long for its type.
  size_mismatch = 9,       ///< The data is not of its declared size, or of the `exact` capacity.
  scratch_too_small = 10, ///< A block, or a chain's intermediate data, does not fit in the scratch.
  invalid_parameter = 11, ///< The codec's value holds something that no data can match.
  partial_element = 12,   ///< A length is not a whole number of elements.
  invalid_width = 13,     ///< A bit width is above its type's.
  trailing_bytes = 14,    ///< The input goes on after the data.
  invalid_padding = 15,   ///< The input has more padding than the format allows.
  invalid_slice = 16,     ///< A slice's offset is too large, or it runs past its array.
  nested_slice = 17,      ///< A stage that works on whole vectors has a sliced child.
  side_buffer_size = 18,  ///< A side buffer is not of the size that the data needs.
  invalid_exponent = 19,  ///< An ALP exponent is beyond its table.
  value_too_wide = 20,    ///< A value to encode fits neither the width nor the patches.
  code_out_of_range = 21, ///< A dictionary code or a run is outside its table.
  misplaced_patch = 22,   ///< The index of the patches disagrees with their positions.
  unordered_patches = 23, ///< The positions of the patches do not ascend.
  patch_out_of_range = 24,   ///< A patch's position is outside the array.
  unknown_magic = 25,        ///< The input does not begin, or go on, with a frame of this format.
  old_version = 26,          ///< The frame is of a version from before the format was fixed.
  reserved_field = 27,       ///< A reserved bit or value is in use.
  block_too_large = 28,      ///< A block, encoded or decoded, is larger than its frame allows.
  checksum_mismatch = 29,    ///< The decoded data does not have its stated checksum.
  missing_dictionary = 30,   ///< The frame names a dictionary, and the codec has none.
  wrong_dictionary = 31,     ///< The frame names another dictionary than the codec's.
  invalid_dictionary = 32,   ///< A trained dictionary's tables or offsets are invalid.
  invalid_huffman_code = 33, ///< A Huffman code is incomplete, too long or badly described.
  invalid_fse_table = 34,    ///< An FSE table is too large, cut short, or has an unknown symbol.
  missing_table = 35,        ///< A block repeats a table that nothing has given.
  invalid_literals = 36,     ///< A stream of literals does not hold exactly its share.
  invalid_sequences = 37,    ///< A stream of sequences does not hold exactly their number.
  too_few_literals = 38,     ///< The sequences take more literals than their block has.
  reserved_symbol = 39, ///< A symbol that the format reserves, or a code with no symbol, is in use.
  invalid_stored_length = 40, ///< A stored block's length disagrees with its complement.
  invalid_code_lengths = 41,  ///< A list of code lengths is too long, or begins with a repeat.
  missing_end_of_block = 42,  ///< A block's code has no symbol that would end it.
  invalid_tile_table = 43, ///< A tile stream's offsets go backwards, or its last tile is too large.
  over_budget = 44,        ///< It needs more memory than the `memory_budget` that it was given.
  invalid_tag = 45,        ///< A protobuf tag has no valid field number or wire type.
  unmatched_group = 46,    ///< A protobuf group does not end, or an end does not match its start.
  nesting_too_deep = 47,   ///< Messages and groups nest over 100 levels below the root.
  invalid_utf8 = 48,       ///< A string that must be UTF-8 is not.
  missing_required = 49,   ///< A message lacks a required field.
  blosc2_format = 50,      ///< The input is a chunk or a frame of Blosc 2.
  wrong_message_type = 51, ///< A Confluent header names another type than the schema's root.
  invalid_metadata = 52,   ///< A Parquet page header or footer lacks a field, or has a wrong one.
  invalid_level = 53,      ///< A definition or repetition level cannot occur where it does.
  misplaced_dictionary = 54, ///< A column chunk's dictionary page is missing, or is not its first.
};

/// The most that one block, stream or frame decodes to: 2 GiB - 1.
inline constexpr std::uint32_t max_decoded_bytes = 0x7fff'ffff;

/// The outcome of one chunk.
struct result {
  cudec::status status;
  cudec::cause cause;
  std::uint64_t bytes; ///< The size of the output, or 0 on failure.

  friend CUDEC_HOST_DEVICE constexpr bool operator==(const result& a, const result& b) noexcept {
    return a.status == b.status && a.cause == b.cause && a.bytes == b.bytes;
  }
};
static_assert(sizeof(result) == 16);

/// The result of a chunk whose output is `bytes` bytes.
[[nodiscard]] CUDEC_HOST_DEVICE constexpr result success(std::uint64_t bytes) noexcept {
  return {status::ok, cause::none, bytes};
}

/// The result of a chunk that broke `rule`, with the status that goes with it.
[[nodiscard]] CUDEC_HOST_DEVICE constexpr result failure(cause rule) noexcept {
  switch (rule) {
    case cause::invalid_chunk:
    case cause::scratch_too_small:
    case cause::invalid_parameter:
    case cause::missing_dictionary:
    case cause::wrong_dictionary:
    case cause::value_too_wide: return {status::invalid_argument, rule, 0};
    case cause::output_full: return {status::output_too_small, rule, 0};
    case cause::size_limit:
    case cause::old_version:
    case cause::blosc2_format:
    case cause::nested_slice: return {status::unsupported, rule, 0};
    case cause::over_budget: return {status::out_of_memory, rule, 0};
    default: return {status::corrupt_input, rule, 0};
  }
}

/// The enumerator's name.
[[nodiscard]] CUDEC_HOST_DEVICE constexpr const char* to_string(status value) noexcept {
  switch (value) {
    case status::ok: return "ok";
    case status::invalid_argument: return "invalid_argument";
    case status::corrupt_input: return "corrupt_input";
    case status::output_too_small: return "output_too_small";
    case status::cuda_error: return "cuda_error";
    case status::unsupported: return "unsupported";
    case status::out_of_memory: return "out_of_memory";
  }
  return "unknown";
}

/// The enumerator's name.
[[nodiscard]] CUDEC_HOST_DEVICE constexpr const char* to_string(cause value) noexcept {
  switch (value) {
    case cause::none: return "none";
    case cause::invalid_chunk: return "invalid_chunk";
    case cause::output_full: return "output_full";
    case cause::size_limit: return "size_limit";
    case cause::truncated: return "truncated";
    case cause::zero_offset: return "zero_offset";
    case cause::offset_before_start: return "offset_before_start";
    case cause::match_near_end: return "match_near_end";
    case cause::invalid_varint: return "invalid_varint";
    case cause::size_mismatch: return "size_mismatch";
    case cause::scratch_too_small: return "scratch_too_small";
    case cause::invalid_parameter: return "invalid_parameter";
    case cause::partial_element: return "partial_element";
    case cause::invalid_width: return "invalid_width";
    case cause::trailing_bytes: return "trailing_bytes";
    case cause::invalid_padding: return "invalid_padding";
    case cause::invalid_slice: return "invalid_slice";
    case cause::nested_slice: return "nested_slice";
    case cause::side_buffer_size: return "side_buffer_size";
    case cause::invalid_exponent: return "invalid_exponent";
    case cause::value_too_wide: return "value_too_wide";
    case cause::code_out_of_range: return "code_out_of_range";
    case cause::misplaced_patch: return "misplaced_patch";
    case cause::unordered_patches: return "unordered_patches";
    case cause::patch_out_of_range: return "patch_out_of_range";
    case cause::unknown_magic: return "unknown_magic";
    case cause::old_version: return "old_version";
    case cause::reserved_field: return "reserved_field";
    case cause::block_too_large: return "block_too_large";
    case cause::checksum_mismatch: return "checksum_mismatch";
    case cause::missing_dictionary: return "missing_dictionary";
    case cause::wrong_dictionary: return "wrong_dictionary";
    case cause::invalid_dictionary: return "invalid_dictionary";
    case cause::invalid_huffman_code: return "invalid_huffman_code";
    case cause::invalid_fse_table: return "invalid_fse_table";
    case cause::missing_table: return "missing_table";
    case cause::invalid_literals: return "invalid_literals";
    case cause::invalid_sequences: return "invalid_sequences";
    case cause::too_few_literals: return "too_few_literals";
    case cause::reserved_symbol: return "reserved_symbol";
    case cause::invalid_stored_length: return "invalid_stored_length";
    case cause::invalid_code_lengths: return "invalid_code_lengths";
    case cause::missing_end_of_block: return "missing_end_of_block";
    case cause::invalid_tile_table: return "invalid_tile_table";
    case cause::over_budget: return "over_budget";
    case cause::invalid_tag: return "invalid_tag";
    case cause::unmatched_group: return "unmatched_group";
    case cause::nesting_too_deep: return "nesting_too_deep";
    case cause::invalid_utf8: return "invalid_utf8";
    case cause::missing_required: return "missing_required";
    case cause::blosc2_format: return "blosc2_format";
    case cause::wrong_message_type: return "wrong_message_type";
    case cause::invalid_metadata: return "invalid_metadata";
    case cause::invalid_level: return "invalid_level";
    case cause::misplaced_dictionary: return "misplaced_dictionary";
  }
  return "unknown";
}

} // namespace cudec::inline CUDEC_DETAIL_ABI
