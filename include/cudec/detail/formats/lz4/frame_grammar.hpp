// LZ4's frame format: any run of these frames. Numbers are little-endian.
//
//   standard:  04 22 4D 18 | flags | block maximum | size | dictionary ID | header checksum
//              | blocks | 32 zero bits | checksum
//     a block: 31-bit size and a bit for stored | data | checksum
//   legacy:    02 21 4C 18 | blocks of a 32-bit size and data, up to the end or the next frame
//              | the decoded size, as the Linux kernel's build adds it
//   skippable: 5x 2A 4D 18 | 32-bit size | any bytes
//
// Zeros also read as an end mark, so they may follow only a frame that is known to be whole: a
// standard one with a size or a checksum, and a legacy one with its size or a short last block.
#pragma once

#include <cudec/core/byte_reader.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/checksum/xxhash32.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/formats/container_blocks.hpp>
#include <cudec/detail/formats/padding.hpp>
#include <cudec/detail/framing/grammar.hpp>
#include <cudec/detail/lz/engine.hpp>
#include <cudec/formats/lz4_block.hpp>
#include <cudec/group/thread.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

class lz4_frame_grammar {
  using mode = framing::mode;
  using unit = framing::unit;

 public:
  static constexpr std::uint32_t standard_magic = 0x184d'2204;
  static constexpr std::uint32_t legacy_magic = 0x184c'2102;
  static constexpr std::uint32_t stored_bit = 1U << 31;
  static constexpr std::uint32_t legacy_block_bytes = 8U << 20;

  // A standard frame's mode is its header's first two bytes, less the flag of a dictionary's ID.
  static constexpr mode version_1 = 0x40;
  static constexpr mode independent = 0x20;
  static constexpr mode block_checksums = 0x10;
  static constexpr mode has_size = 0x08;
  static constexpr mode content_checksum = 0x04;
  static constexpr mode has_dictionary_id = 0x01;
  static constexpr mode in_legacy = 1U << 16;
  static constexpr mode after_frame = 1U << 17;
  static constexpr mode before_padding = 1U << 18; ///< After a frame that zeros may follow.

  static constexpr bool sizes_blocks = false;
  static constexpr bool sums_output = false;

  template <class Group>
  struct storage {
    lz::storage<Group> blocks;
    std::uint32_t checksum;
  };

  const_byte_span dictionary;
  bool verifies;

  /// Of one frame with every optional field, and full blocks.
  [[nodiscard]] CUDEC_HOST_DEVICE static constexpr std::size_t max_encoded_bytes(
      std::size_t bytes) noexcept {
    return saturating_add(bytes, bytes / 65'536 * 8 + 35);
  }

  CUDEC_DETAIL_INLINE cause read(byte_reader& input, mode& state, unit& next) const noexcept {
    const const_byte_span rest = input.rest();
    if (state == before_padding && rest.front() == 0) {
      input = byte_reader{skip_zeros(thread{}, rest)};
      return cause::none;
    }
    if (state == in_legacy && begins_padding(rest)) {
      input = byte_reader{rest.subspan(1)};
      return close_legacy(0, state, next);
    }
    const cause foreign = state == 0 ? cause::unknown_magic : cause::trailing_bytes;
    std::uint32_t word = 0;
    if (!input.read(word)) {
      return in_standard(state) || state == in_legacy || begins_frame(rest) ? cause::truncated
                                                                            : foreign;
    }
    if (in_standard(state)) return read_block(input, word, state, next);
    if (!is_magic(word))
      return state == in_legacy ? read_legacy(input, word, state, next) : foreign;

    next.opens = true;
    if (word == standard_magic) return read_descriptor(input, state);
    state = in_legacy;
    if (word == legacy_magic) return cause::none;
    const_byte_span data;
    if (!input.read(word) || !input.take(word, data)) return cause::truncated;
    state = skippable_frame::allows_padding(data) ? before_padding : after_frame;
    return cause::none;
  }

  /// A legacy frame is closed by its size, or else by zeros, with a `word` of 0.
  CUDEC_DETAIL_INLINE static cause check_end(const_byte_span frame, std::uint64_t size,
                                             std::uint32_t word) noexcept {
    if (frame.front() != legacy_magic % 256) return cause::none;
    if (word == 0 ? size % legacy_block_bytes != 0 : word == static_cast<std::uint32_t>(size)) {
      return cause::none;
    }
    return word <= max_legacy_input ? cause::truncated : cause::size_mismatch;
  }

  CUDEC_DETAIL_INLINE static bool in_standard(mode state) noexcept {
    return (state & version_1) != 0;
  }

  CUDEC_DETAIL_INLINE static std::uint32_t block_limit(mode state) noexcept {
    return 256U << 2 * (state >> 12 & 7);
  }

  CUDEC_DETAIL_INLINE static bool may_end(mode state) noexcept { return !in_standard(state); }

  CUDEC_DETAIL_INLINE static bool is_likely(std::uint32_t word, mode state) noexcept {
    if (in_standard(state)) return word % stored_bit <= block_limit(state);
    return is_magic(word) || (state == in_legacy && word <= max_legacy_input);
  }

  CUDEC_DETAIL_INLINE static bool is_linked(mode state) noexcept {
    return (state & (version_1 | independent)) == version_1;
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE const_byte_span dictionary_for(mode state) const noexcept {
    return in_standard(state) ? dictionary : const_byte_span{};
  }

  CUDEC_DETAIL_INLINE static std::uint64_t content_size(const_byte_span frame) noexcept {
    byte_reader reader{frame};
    std::uint32_t magic = 0;
    std::uint16_t flags = 0;
    std::uint64_t size = 0;
    const bool is_declared = reader.read(magic) && magic == standard_magic && reader.read(flags) &&
                             (flags & has_size) != 0 && reader.read(size);
    return is_declared ? min(size, framing::none - 1) : framing::none;
  }

  /// The byte that follows a descriptor.
  CUDEC_DETAIL_INLINE static std::uint8_t header_checksum(const_byte_span descriptor) noexcept {
    return static_cast<std::uint8_t>(xxhash32{}.finish(descriptor) >> 8);
  }

  template <bool Write, class Group>
  CUDEC_DETAIL_INLINE static result expand(Group group, const_byte_span data, byte_span room,
                                           framing::history before,
                                           storage<Group>& memory) noexcept {
    return blocks_of<lz4_block>::expand<Write>(group, data, room, before, memory.blocks);
  }

  template <class Group, class Storage>
  CUDEC_DETAIL_INLINE static std::uint32_t checksum(Group group, const_byte_span bytes,
                                                    Storage& memory) noexcept {
    return from_first_team(group, memory.checksum,
                           [&](auto team) { return xxhash32::of(team, bytes); });
  }

 private:
  static constexpr std::size_t max_legacy_input = lz4_block::max_encoded_bytes(legacy_block_bytes);

  CUDEC_DETAIL_INLINE static bool is_magic(std::uint32_t word) noexcept {
    return word == standard_magic || word == legacy_magic || skippable_frame::has_magic(word);
  }

  /// Whether bytes begin as a frame does, as far as they go.
  CUDEC_DETAIL_INLINE static bool begins_frame(const_byte_span bytes) noexcept {
    return begins_like(bytes, standard_magic) || begins_like(bytes, legacy_magic) ||
           begins_like(bytes, skippable_frame::magic, skippable_frame::free_bits);
  }

  /// Whether zeros follow a legacy block. Fewer than four may also begin a size, so they count only
  /// before the end or a frame.
  CUDEC_DETAIL_INLINE static bool begins_padding(const_byte_span bytes) noexcept {
    std::size_t zeros = 0;
    CUDEC_DETAIL_NO_UNROLL
    while (zeros < 4 && zeros < bytes.size() && bytes[zeros] == 0) ++zeros;
    if (zeros == 4 || zeros == bytes.size()) return true;
    std::uint32_t word = 0;
    return zeros != 0 && byte_reader{bytes.subspan(zeros)}.read(word) && is_magic(word);
  }

  /// Reads what follows a `word` that is no magic number. It is the frame's size if the end, a zero
  /// or a frame comes next. No block but the empty one begins so, since its first token would copy.
  CUDEC_DETAIL_INLINE static cause read_legacy(byte_reader& input, std::uint32_t word, mode& state,
                                               unit& next) noexcept {
    const_byte_span data = input.rest();
    std::uint32_t after = 0;
    const bool is_size =
        data.empty() || (data.front() == 0 && word != 1) ||
        (byte_reader{data}.read(after) && (after == legacy_magic || after == standard_magic));
    if (is_size) return close_legacy(word, state, next);
    if (word > max_legacy_input) return cause::trailing_bytes;
    return input.take(word, data) ? blocks_of<lz4_block>::hold(next, data, legacy_block_bytes)
                                  : cause::truncated;
  }

  CUDEC_DETAIL_INLINE static cause close_legacy(std::uint32_t word, mode& state,
                                                unit& next) noexcept {
    next.closes = true;
    next.checksum = word;
    state = before_padding;
    return cause::none;
  }

  CUDEC_DETAIL_INLINE cause read_descriptor(byte_reader& input, mode& state) const noexcept {
    const const_byte_span descriptor = input.rest();
    std::uint16_t flags = 0;
    if (!input.read(flags)) return cause::truncated;
    // The version is 1, the block maximum's code is 4 to 7, and the reserved bits are clear.
    if ((flags & 0xcfc2) != 0x4040) return cause::reserved_field;

    const bool names_dictionary = (flags & has_dictionary_id) != 0;
    const std::uint32_t field_bytes =
        ((flags & has_size) != 0 ? 8 : 0) + (names_dictionary ? 4 : 0);
    const_byte_span fields;
    std::uint8_t stated = 0;
    if (!input.take(field_bytes, fields) || !input.read(stated)) return cause::truncated;
    if (stated != header_checksum(descriptor.first(2 + field_bytes))) {
      return cause::checksum_mismatch;
    }
    state = flags & ~has_dictionary_id;
    return names_dictionary && dictionary.empty() ? cause::missing_dictionary : cause::none;
  }

  CUDEC_DETAIL_INLINE static cause read_block(byte_reader& input, std::uint32_t word, mode& state,
                                              unit& next) noexcept {
    const std::uint32_t size = word % stored_bit;
    if (size > block_limit(state)) return cause::block_too_large;
    next.closes = word == 0;
    next.has_checksum = (state & (next.closes ? content_checksum : block_checksums)) != 0;
    const_byte_span data;
    if (!input.take(size, data) || (next.has_checksum && !input.read(next.checksum))) {
      return cause::truncated;
    }
    if (next.closes) {
      state = (state & (has_size | content_checksum)) != 0 ? before_padding : after_frame;
    } else if (word >= stored_bit) {
      next.hold(framing::content::stored, data, size);
    } else {
      return blocks_of<lz4_block>::hold(next, data, block_limit(state));
    }
    return cause::none;
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
