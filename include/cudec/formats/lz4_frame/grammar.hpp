// LZ4's frame format: any run of these frames. Numbers are little-endian.
//
//   standard:  04 22 4D 18 | flags | block maximum | size | dictionary ID | header checksum
//              | blocks | 32 zero bits | checksum
//     a block: 31-bit size and a bit for stored | data | checksum
//   legacy:    02 21 4C 18 | blocks of a 32-bit size and data, up to the end or the next frame
//   skippable: 5x 2A 4D 18 | 32-bit size | any bytes
#pragma once

#include <cstddef>
#include <cstdint>
#include <cudec/checksum/xxhash32.hpp>
#include <cudec/containers/grammar.hpp>
#include <cudec/core/byte_reader.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/formats/blocks.hpp>
#include <cudec/formats/lz4_block.hpp>
#include <cudec/group/collectives.hpp>
#include <cudec/lz/engine.hpp>

namespace cudec::detail {

class lz4_frame_grammar {
  using mode = containers::mode;
  using unit = containers::unit;

 public:
  static constexpr std::uint32_t standard_magic = 0x184d'2204;
  static constexpr std::uint32_t legacy_magic = 0x184c'2102;
  static constexpr std::uint32_t skippable_magic = 0x184d'2a50; ///< And the next 15.
  static constexpr std::uint32_t stored_bit = 1U << 31;

  // A standard frame's mode is its header's first two bytes, less the flags of its own fields.
  static constexpr mode version_1 = 0x40;
  static constexpr mode independent = 0x20;
  static constexpr mode block_checksums = 0x10;
  static constexpr mode has_size = 0x08;
  static constexpr mode content_checksum = 0x04;
  static constexpr mode has_dictionary_id = 0x01;
  static constexpr mode in_legacy = 1U << 16;
  static constexpr mode after_frame = 1U << 17;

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
    const std::uint32_t first = input.rest().front();
    const cause foreign = state == 0 ? cause::unknown_magic : cause::trailing_bytes;
    std::uint32_t word = 0;
    if (!input.read(word)) {
      const bool may_be_magic = first == standard_magic % 256 || first == legacy_magic % 256 ||
                                first / 16 == skippable_magic % 256 / 16;
      return may_be_magic || (state != 0 && state != after_frame) ? cause::truncated : foreign;
    }
    if (in_standard(state)) return read_block(input, word, state, next);

    const_byte_span data;
    if (state == in_legacy && word <= max_legacy_input) {
      return input.take(word, data) ? blocks_of<lz4_block>::hold(next, data, legacy_block_bytes)
                                    : cause::truncated;
    }
    if (!is_magic(word)) return foreign;
    next.opens = true;
    if (word == standard_magic) return read_descriptor(input, state);
    state = word == legacy_magic ? in_legacy : after_frame;
    const bool whole = word == legacy_magic || (input.read(word) && input.take(word, data));
    return whole ? cause::none : cause::truncated;
  }

  CUDEC_DETAIL_INLINE static bool in_standard(mode state) noexcept {
    return (state & version_1) != 0;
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
    return is_declared ? min(size, containers::none - 1) : containers::none;
  }

  /// The byte that follows a descriptor.
  CUDEC_DETAIL_INLINE static std::uint8_t header_checksum(const_byte_span descriptor) noexcept {
    return static_cast<std::uint8_t>(xxhash32{}.finish(descriptor) >> 8);
  }

  template <bool Write, class Group>
  CUDEC_DETAIL_INLINE static result expand(Group group, const_byte_span data, byte_span room,
                                           containers::history before,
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
  static constexpr std::uint32_t legacy_block_bytes = 8U << 20;
  static constexpr std::size_t max_legacy_input = lz4_block::max_encoded_bytes(legacy_block_bytes);

  CUDEC_DETAIL_INLINE static bool is_magic(std::uint32_t word) noexcept {
    return word == standard_magic || word == legacy_magic || word - skippable_magic < 16;
  }

  CUDEC_DETAIL_INLINE static std::uint32_t block_limit(mode state) noexcept {
    return 256U << 2 * (state >> 12 & 7);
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
    state = flags & ~(has_size | has_dictionary_id);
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
      state = after_frame;
    } else if (word >= stored_bit) {
      next.hold(containers::content::stored, data, size);
    } else {
      return blocks_of<lz4_block>::hold(next, data, block_limit(state));
    }
    return cause::none;
  }
};

} // namespace cudec::detail
