// lz4-java's `LZ4BlockOutputStream`. Numbers are 32-bit and little-endian. Each block is
//
//   "LZ4Block" | method and largest size | size | decoded size | checksum | LZ4, or stored bytes
//
// A block of no bytes ends a stream, and another stream may follow.
#pragma once

#include <cudec/core/byte_reader.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/checksum/xxhash32.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/formats/container_blocks.hpp>
#include <cudec/detail/framing/grammar.hpp>
#include <cudec/detail/framing/reader.hpp>
#include <cudec/detail/framing/writer.hpp>
#include <cudec/detail/lz/engine.hpp>
#include <cudec/formats/lz4_block.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

class lz4_java_grammar {
  using mode = framing::mode;

 public:
  static constexpr std::uint64_t magic = 0x6b'63'6f'6c'42'34'5a'4c;
  static constexpr std::uint32_t header_bytes = 21;
  static constexpr std::uint8_t stored = 0x10;
  static constexpr std::uint8_t compressed = 0x20;
  static constexpr bool sizes_blocks = true;
  static constexpr bool sums_output = true;

  template <class Group>
  union storage {
    lz::storage<Group> blocks;
    std::uint32_t checksum;
  };

  bool verifies;

  /// Of a stream whose blocks hold at least 1 KiB. One that does not shrink is stored.
  [[nodiscard]] CUDEC_HOST_DEVICE static constexpr std::size_t max_encoded_bytes(
      std::size_t bytes) noexcept {
    return saturating_add(bytes, (bytes / 1024 + 2) * header_bytes);
  }

  CUDEC_DETAIL_INLINE static cause read(byte_reader& input, mode& state,
                                        framing::unit& next) noexcept {
    if (const cause broken = framing::read_magic(input, magic, 8); broken != cause::none)
      return broken;
    std::uint8_t token = 0;
    std::uint32_t size = 0;
    std::uint32_t declared = 0;
    if (!input.read(token) || !input.read(size) || !input.read(declared) ||
        !input.read(next.checksum))
      return cause::truncated;
    const std::uint32_t method = token & 0xf0U;
    if (method != stored && method != compressed) return cause::reserved_field;
    if (declared > 1024U << token % 16) return cause::block_too_large;
    if ((method == stored || declared == 0) && size != declared) return cause::size_mismatch;
    state = declared == 0 ? 0 : in_stream;
    if (declared == 0) return next.checksum == 0 ? cause::none : cause::checksum_mismatch;

    const_byte_span data;
    if (!input.take(size, data)) return cause::truncated;
    next.hold(method == stored ? framing::content::stored : framing::content::encoded, data,
              declared);
    next.has_checksum = true;
    return declared > 255 * data.size() ? cause::size_mismatch : cause::none;
  }

  CUDEC_DETAIL_INLINE static bool may_end(mode state) noexcept { return state != in_stream; }

  CUDEC_DETAIL_INLINE static bool is_likely(std::uint32_t word, mode /*state*/) noexcept {
    return word == static_cast<std::uint32_t>(magic);
  }

  template <bool Write, class Group>
  CUDEC_DETAIL_INLINE static result expand(Group group, const_byte_span data, byte_span room,
                                           framing::history before,
                                           storage<Group>& memory) noexcept {
    return blocks_of<lz4_block>::expand<Write>(group, data, room, before, memory.blocks);
  }

  template <class Group>
  CUDEC_DETAIL_INLINE static std::uint32_t checksum(Group group, const_byte_span bytes,
                                                    storage<Group>& memory) noexcept {
    return from_first_team(group, memory.checksum, [&](auto team) { return hash_of(team, bytes); });
  }

  /// lz4-java keeps 28 bits of it.
  template <class Team>
  CUDEC_DETAIL_INLINE static std::uint32_t hash_of(Team team, const_byte_span bytes) noexcept {
    return xxhash32::of(team, bytes, 0x9747'b28c) % (1U << 28);
  }

 private:
  static constexpr mode in_stream = 1;
};

struct lz4_java_layout : framing::bare_layout {
  using grammar = lz4_java_grammar;
  static constexpr std::uint32_t header_bytes = grammar::header_bytes;
  static constexpr bool stores = true;

  /// Only the first team gets it.
  template <class Group>
  CUDEC_DETAIL_INLINE static std::uint32_t checksum(Group group, const_byte_span plain,
                                                    storage<Group>& /*memory*/) noexcept {
    return team_index(group) == 0 ? grammar::hash_of(team_of(group), plain) : 0;
  }

  CUDEC_DETAIL_INLINE static void write_header(std::uint8_t* to,
                                               framing::written_block block) noexcept {
    constexpr std::uint32_t size_code = 6;
    static_assert(1024U << size_code == framing::written_block_bytes);
    to = store_number(to, grammar::magic, 8);
    to = store_number(to, size_code | (block.is_stored ? grammar::stored : grammar::compressed), 1);
    to = store_number(to, std::uint64_t{block.plain_bytes} << 32 | block.size, 8);
    store_number(to, block.checksum, 4);
  }

  template <class Group>
  CUDEC_DETAIL_INLINE static void close(Group group, const_byte_span /*input*/,
                                        matches::stream& out) noexcept {
    std::uint8_t* const to = out.claim(header_bytes);
    if (to != nullptr && group.rank() == 0) write_header(to, {0, 0, true, 0});
  }
};

using lz4_java_engine =
    framing::with_layout<framing::engine<lz4_java_grammar>, lz4_java_layout, lz4_writer>;

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
