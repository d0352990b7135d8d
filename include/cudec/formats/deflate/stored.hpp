// Deflate's stored blocks, and streams that have no others.
#pragma once

#include <cstdint>
#include <cudec/core/byte_reader.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/formats/deflate/header.hpp>
#include <cudec/group/collectives.hpp>
#include <cudec/group/copy.hpp>
#include <cudec/lz/output.hpp>

namespace cudec::detail::deflate {

/// Reads a stored block, from the byte after its first three bits.
template <bool Write, class Group>
[[nodiscard]] CUDEC_DETAIL_INLINE cause copy_block(Group group, byte_reader& reader,
                                                   lz::output& out) noexcept {
  std::uint32_t lengths = 0;
  if (!reader.read(lengths)) return cause::truncated;
  if (lengths >> 16 != (~lengths & 0xffff)) return cause::invalid_stored_length;
  const std::uint32_t count = lengths & 0xffff;
  const_byte_span stored;
  if (!reader.take(count, stored)) return cause::truncated;
  if (const cause broken = out.check_room(count); broken != cause::none) return broken;
  if constexpr (Write) copy_bytes(group, out.data + out.size, stored.data(), count);
  out.size += count;
  return cause::none;
}

/// Stands in for `stream_storage`, which it is far smaller than.
template <class Group>
struct stored_storage {
  scan_storage<Group> sums;
};

/// As with `stream_storage`, but any block that is not stored is a failure.
template <bool Write, class Group>
[[nodiscard]] CUDEC_DETAIL_INLINE cause inflate(Group group, const_byte_span& input,
                                                lz::output& out,
                                                stored_storage<Group>& /*memory*/) noexcept {
  for (bool is_final = false; !is_final;) {
    if (input.empty() || static_cast<block_type>(input[0] / 2 % 4) != block_type::stored) {
      return cause::truncated;
    }
    is_final = input[0] % 2 != 0;
    byte_reader reader{input.subspan(1)};
    if (const cause broken = copy_block<Write>(group, reader, out); broken != cause::none) {
      return broken;
    }
    input = reader.rest();
  }
  return cause::none;
}

} // namespace cudec::detail::deflate
