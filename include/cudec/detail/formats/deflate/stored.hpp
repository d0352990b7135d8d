// Deflate's stored blocks, and streams that have no others.
#pragma once

#include <cudec/core/byte_reader.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/collective/copy.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/formats/deflate/header.hpp>
#include <cudec/detail/lz/output.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::deflate {

/// Whether a stored block's two lengths agree.
CUDEC_DETAIL_INLINE bool are_stored_lengths(std::uint32_t lengths) noexcept {
  return lengths >> 16 == (~lengths & 0xffff);
}

/// Moves past a stored block, from the byte after its first three bits.
[[nodiscard]] CUDEC_DETAIL_INLINE cause take_stored_block(byte_reader& reader,
                                                          const_byte_span& stored) noexcept {
  std::uint32_t lengths = 0;
  if (!reader.read(lengths)) return cause::truncated;
  if (!are_stored_lengths(lengths)) return cause::invalid_stored_length;
  return reader.take(lengths & 0xffff, stored) ? cause::none : cause::truncated;
}

/// The same. `append(bytes)` writes its bytes at the end of `out`, once they are known to fit.
template <class Append>
[[nodiscard]] CUDEC_DETAIL_INLINE cause read_stored_block(byte_reader& reader, lz::output& out,
                                                          Append append) noexcept {
  const_byte_span stored;
  if (const cause broken = take_stored_block(reader, stored); broken != cause::none) return broken;
  const auto count = static_cast<std::uint32_t>(stored.size());
  if (const cause broken = out.check_room(count); broken != cause::none) return broken;
  append(stored);
  out.size += count;
  return cause::none;
}

/// Moves `input` past a stream. Any block that is not stored is a failure.
template <class Append>
[[nodiscard]] CUDEC_DETAIL_INLINE cause read_stored_stream(const_byte_span& input, lz::output& out,
                                                           Append append) noexcept {
  for (bool is_final = false; !is_final;) {
    if (input.empty() || static_cast<block_type>(input[0] / 2 % 4) != block_type::stored) {
      return cause::truncated;
    }
    is_final = input[0] % 2 != 0;
    byte_reader reader{input.subspan(1)};
    if (const cause broken = read_stored_block(reader, out, append); broken != cause::none) {
      return broken;
    }
    input = reader.rest();
  }
  return cause::none;
}

/// The plain `append` for `out`.
template <bool Write, class Group>
CUDEC_DETAIL_INLINE auto append_to([[maybe_unused]] Group group,
                                   [[maybe_unused]] const lz::output& out) noexcept {
  if constexpr (Write) {
    return [=, &out](const_byte_span bytes) {
      copy_bytes(group, out.data + out.size, bytes.data(),
                 static_cast<std::uint32_t>(bytes.size()));
    };
  } else {
    return [](const_byte_span /*bytes*/) {};
  }
}

/// Stands in for `stream_storage`, which it is far smaller than.
template <class Group>
struct stored_storage {
  scan_storage<Group> sums;
};

/// As with `stream_storage`, but for a stream of stored blocks.
template <bool Write, class Group>
[[nodiscard]] CUDEC_DETAIL_INLINE cause inflate(Group group, const_byte_span& input,
                                                lz::output& out,
                                                stored_storage<Group>& /*memory*/) noexcept {
  return read_stored_stream(input, out, append_to<Write>(group, out));
}

/// Few enough blocks that a checksum finds their output in the L2 cache.
struct stored_shape {
  static constexpr std::uint32_t threads = 512;
  static constexpr std::uint32_t blocks_per_sm = 2;
  static constexpr std::uint32_t prefetch_bytes = 64 << 10;

  template <class Group>
  using storage = stored_storage<Group>;
};

/// A `stored_form`: the codec's own `run`, with storage that holds no tables.
template <class Shape>
struct stored_pass : Shape {
  template <class Codec, class Group, class Storage>
  CUDEC_DETAIL_INLINE static result copy(const Codec& codec, Group group, const_byte_span input,
                                         byte_span output, Storage& memory) noexcept {
    return codec.template run<true>(group, input, output, memory);
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::deflate
