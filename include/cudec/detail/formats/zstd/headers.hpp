// The headers of Zstandard's frames, blocks and sections (RFC 8878, 3.1). They say where each
// stream and table lies, and take no entropy decoding.
//
//   frame:      magic | descriptor | window | dictionary ID | content size | blocks | checksum
//   compressed: literals header | Huffman tree | literals | count | modes | FSE tables | sequences
#pragma once

#include <cudec/core/byte_reader.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/formats/padding.hpp>
#include <cudec/detail/io/bit_reader.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::zstd {

inline constexpr std::uint32_t frame_magic = 0xfd2f'b528;
inline constexpr std::uint32_t max_block_bytes = 128 << 10;
inline constexpr std::uint32_t min_match = 3;
inline constexpr std::uint32_t literal_streams = 4;

/// Of a literal's code, by the specification. Like libzstd, the decoder takes one bit more.
inline constexpr std::uint32_t max_code_bits = 11;

/// A span that needs no initialising, so that it can be part of a group's storage.
struct section {
  const std::uint8_t* data;
  std::uint32_t size;

  CUDEC_DETAIL_INLINE static section of(const_byte_span bytes) noexcept {
    return {bytes.data(), static_cast<std::uint32_t>(bytes.size())};
  }
  [[nodiscard]] CUDEC_DETAIL_INLINE const_byte_span span() const noexcept { return {data, size}; }
};

/// Reads a little-endian integer of up to 8 bytes.
CUDEC_DETAIL_INLINE bool read_number(byte_reader& input, std::uint32_t size,
                                     std::uint64_t& value) noexcept {
  const_byte_span bytes;
  if (!input.take(size, bytes)) return false;
  value = 0;
  CUDEC_DETAIL_NO_UNROLL
  for (std::uint32_t i = size; i-- > 0;) value = value << 8 | bytes[i];
  return true;
}

struct frame_header {
  static constexpr std::uint64_t no_size = UINT64_MAX;

  /// No sum of declared sizes wraps unseen.
  static constexpr std::uint64_t max_size = (std::uint64_t{1} << 62) - 1;

  std::uint64_t content_size; ///< At most `max_size`, or else `no_size`.
  std::uint32_t block_limit;  ///< For a block's encoded size and its decoded size.
  std::uint32_t dictionary_id;
  std::uint8_t window_code;
  bool is_one_segment;
  bool has_checksum;

  /// How far back its matches reach, if it keeps to the format.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint64_t window() const noexcept {
    return is_one_segment ? content_size
                          : std::uint64_t{8U + window_code % 8U} << (7 + window_code / 8);
  }
};

/// Reads what follows a standard frame's magic number.
CUDEC_DETAIL_INLINE cause read_frame_header(byte_reader& input, frame_header& frame) noexcept {
  std::uint8_t flags = 0;
  if (!input.read(flags)) return cause::truncated;
  if ((flags & 8) != 0) return cause::reserved_field;
  const bool is_one_segment = (flags & 32) != 0;
  const std::uint32_t size_bytes = flags >= 64 || is_one_segment ? 1U << (flags >> 6) : 0;

  std::uint8_t window_code = 0;
  std::uint64_t id = 0;
  std::uint64_t size = 0;
  if ((!is_one_segment && !input.read(window_code)) ||
      !read_number(input, (1U << (flags & 3)) / 2, id) || !read_number(input, size_bytes, size)) {
    return cause::truncated;
  }
  if (size_bytes == 2) size += 256;
  if (size > frame_header::max_size) return cause::size_limit;

  frame = {size_bytes == 0 ? frame_header::no_size : size,
           0,
           static_cast<std::uint32_t>(id),
           window_code,
           is_one_segment,
           (flags & 4) != 0};
  // All output stays in reach, so the window only bounds the blocks.
  frame.block_limit =
      static_cast<std::uint32_t>(min<std::uint64_t>(frame.window(), max_block_bytes));
  return cause::none;
}

enum class frame_kind : std::uint8_t {
  standard,
  skipped,
  skipped_before_padding, ///< Zeros may follow it.
};

/// Reads a magic number, and moves past the frame if it is skippable.
CUDEC_DETAIL_INLINE cause read_magic(byte_reader& input, frame_kind& kind) noexcept {
  constexpr std::uint32_t version_0_1 = 0x1eb5'2ffd;
  constexpr std::uint32_t version_0_2 = 0xfd2f'b522;

  kind = frame_kind::standard;
  std::uint32_t magic = 0;
  if (!input.read(magic)) {
    const bool is_cut =
        begins_like(input.rest(), frame_magic) ||
        begins_like(input.rest(), skippable_frame::magic, skippable_frame::free_bits);
    return is_cut ? cause::truncated : cause::unknown_magic;
  }
  if (magic == frame_magic) return cause::none;
  if (magic == version_0_1 || (magic >= version_0_2 && magic < frame_magic))
    return cause::old_version;
  if (!skippable_frame::has_magic(magic)) return cause::unknown_magic;
  std::uint32_t size = 0;
  const_byte_span skipped;
  if (!input.read(size) || !input.take(size, skipped)) return cause::truncated;
  kind = skippable_frame::allows_padding(skipped) ? frame_kind::skipped_before_padding
                                                  : frame_kind::skipped;
  return cause::none;
}

enum class block_type : std::uint8_t { raw, rle, compressed, reserved };

struct block_header {
  const_byte_span content;
  std::uint32_t size; ///< Of the content, but for `rle` of the output.
  block_type type;
  bool is_last;
  std::uint32_t checksum; ///< If one follows.
};

/// Moves past a block, and after the last of its frame past the checksum.
CUDEC_DETAIL_INLINE cause read_block_header(byte_reader& input, const frame_header& frame,
                                            block_header& block) noexcept {
  std::uint64_t fields = 0;
  if (!read_number(input, 3, fields)) return cause::truncated;
  block = {{},
           static_cast<std::uint32_t>(fields >> 3),
           static_cast<block_type>(fields >> 1 & 3),
           (fields & 1) != 0,
           0};
  if (block.type == block_type::reserved) return cause::reserved_field;
  if (block.size > frame.block_limit) return cause::block_too_large;
  const bool whole = input.take(block.type == block_type::rle ? 1 : block.size, block.content) &&
                     (!block.is_last || !frame.has_checksum || input.read(block.checksum));
  return whole ? cause::none : cause::truncated;
}

/// Whether zeros may follow a frame. Zeros in its blocks can decode, so with no checksum its last
/// byte must not be one. Two endings of tar files pass too, in which no data precedes that byte: a
/// run, and an empty block that a stated size or a block before it that is not raw makes likely.
CUDEC_DETAIL_INLINE bool allows_padding(const frame_header& frame, const block_header& last,
                                        block_type before) noexcept {
  constexpr std::uint32_t sizes_in_first_byte = 32;
  if (frame.has_checksum) return true;
  if (last.content.empty()) {
    return frame.content_size != frame_header::no_size || before != block_type::raw;
  }
  return last.content.back() != 0 ||
         (last.type == block_type::rle && last.size >= sizes_in_first_byte);
}

/// The three codes of a sequence, in the order of their modes and tables.
enum field : std::uint8_t { literal_length, offset_code, match_length };
inline constexpr std::uint32_t field_count = 3;

enum class table_mode : std::uint8_t { predefined, rle, described, repeated };

/// The tables of some block, of which `modes` says how each is given.
struct table_list {
  const std::uint8_t* data; ///< Null for none.
  std::uint32_t size;       ///< Up to the end of the block.
  std::uint32_t modes;

  CUDEC_DETAIL_INLINE static std::uint32_t place_of(std::uint32_t field) noexcept {
    return 6 - 2 * field;
  }
  [[nodiscard]] CUDEC_DETAIL_INLINE table_mode mode(std::uint32_t field) const noexcept {
    return static_cast<table_mode>(modes >> place_of(field) & 3);
  }
};

/// Where the latest of each table was given. A block that repeats one builds it again from there,
/// which makes blocks independent.
struct table_sources {
  section tree; ///< Empty for none.
  table_list fields[field_count];
};

enum class literals_type : std::uint8_t { raw, rle, one_stream, four_streams };

/// Any block, as literals and sequences.
struct block_parts {
  section literals; ///< As they are encoded, after any tree.
  table_list tables;
  table_sources sources;
  std::uint32_t literal_count;
  std::uint32_t sequence_count;
  literals_type type;

  [[nodiscard]] CUDEC_DETAIL_INLINE bool has_huffman() const noexcept {
    return type >= literals_type::one_stream;
  }
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t stream_count() const noexcept {
    return type == literals_type::one_stream ? 1 : literal_streams;
  }
  /// About how many each of its Huffman streams has.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t stream_literals() const noexcept {
    if (!has_huffman()) return 0;
    return type == literals_type::one_stream ? literal_count : literal_count / literal_streams;
  }
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t least_bytes() const noexcept {
    return literal_count + min_match * sequence_count;
  }
};

/// Weights take four bits each if a tree's first byte is at least this.
inline constexpr std::uint32_t plain_weights = 128;

CUDEC_DETAIL_INLINE bool take_tree(byte_reader& input, section& tree) noexcept {
  if (input.empty()) return false;
  const std::uint32_t first = input.rest().front();
  const_byte_span bytes;
  if (!input.take(1 + (first < plain_weights ? first : (first - plain_weights) / 2 + 1), bytes)) {
    return false;
  }
  tree = section::of(bytes);
  return true;
}

CUDEC_DETAIL_INLINE cause read_literals_section(byte_reader& input, block_parts& block) noexcept {
  constexpr std::uint32_t with_tree = 2;
  if (input.empty()) return cause::truncated;
  const std::uint32_t kind = input.rest().front() & 3U;
  const std::uint32_t format = input.rest().front() >> 2 & 3U;
  std::uint64_t fields = 0;
  const_byte_span bytes;

  if (kind < with_tree) {
    const bool is_short = format % 2 == 0;
    if (!read_number(input, is_short ? 1 : 2 + format / 2, fields)) return cause::truncated;
    block.type = static_cast<literals_type>(kind);
    block.literal_count = static_cast<std::uint32_t>(fields >> (is_short ? 3 : 4));
    if (!input.take(kind == 0 ? block.literal_count : 1, bytes)) return cause::truncated;
    block.literals = section::of(bytes);
    return cause::none;
  }

  const std::uint32_t width = 6 + 4 * max(format, 1U); // of each of two sizes
  if (!read_number(input, (2 * width + 4) / 8, fields) ||
      !input.take(fields >> (4 + width), bytes)) {
    return cause::truncated;
  }
  byte_reader streams{bytes};
  if (kind == with_tree && !take_tree(streams, block.sources.tree)) return cause::truncated;
  block.type = format == 0 ? literals_type::one_stream : literals_type::four_streams;
  block.literal_count = static_cast<std::uint32_t>(fields >> 4) & low_bits(width);
  block.literals = section::of(streams.rest());
  return block.sources.tree.size == 0 ? cause::missing_table : cause::none;
}

CUDEC_DETAIL_INLINE cause read_sequences_header(byte_reader input, block_parts& block) noexcept {
  std::uint8_t first = 0;
  std::uint64_t more = 0;
  if (!input.read(first) || !read_number(input, first / 128U + first / 255U, more)) {
    return cause::truncated;
  }
  const std::uint32_t high = first < 128 ? first : (first - 128U) << 8;
  block.sequence_count = high + static_cast<std::uint32_t>(more);
  if (block.sequence_count == 0) return input.empty() ? cause::none : cause::trailing_bytes;

  std::uint8_t modes = 0;
  if (!input.read(modes)) return cause::truncated;
  if (modes % 4 != 0) return cause::reserved_field;
  const table_list own{input.rest().data(), static_cast<std::uint32_t>(input.remaining()), modes};
  block.tables = own;
  CUDEC_DETAIL_UNROLL
  for (std::uint32_t field = 0; field < field_count; ++field) {
    if (own.mode(field) != table_mode::repeated) block.sources.fields[field] = own;
    if (block.sources.fields[field].data == nullptr) return cause::missing_table;
  }
  return cause::none;
}

/// Fills in `block`, whose `sources` are those that the block before it left.
CUDEC_DETAIL_INLINE cause split_block(const block_header& header, block_parts& block) noexcept {
  if (header.type != block_type::compressed) {
    block.type = header.type == block_type::raw ? literals_type::raw : literals_type::rle;
    block.literals = section::of(header.content);
    block.literal_count = header.size;
    block.sequence_count = 0;
    return cause::none;
  }
  byte_reader input{header.content};
  const cause broken = read_literals_section(input, block);
  return broken != cause::none ? broken : read_sequences_header(input, block);
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::zstd
