// Makes an encoder of a `piece_writer`, for one group.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/codec.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/base/scheduling.hpp>
#include <cudec/detail/matches/pieces.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::matches {

template <class Engine>
using writer_t = decltype(cuda::std::declval<const Engine&>().writer());

/// A large hash table is in the scratch up to `block<256>`, which keeps the storage within 40 KiB.
template <class Format>
inline constexpr bool has_large_table = Format::search.table_bits > 12;

template <class Format, class Group>
inline constexpr bool holds_table = !has_large_table<Format> || Group::size > 256;

template <class Format, class Group>
using encode_storage =
    std::conditional_t<holds_table<Format, Group>, storage_with_table<Format, Group>,
                       typename Format::template storage<Group>>;

/// For a chunk of so many `bytes`, at any alignment.
template <piece_writer Format>
CUDEC_HOST_DEVICE constexpr std::size_t scratch_bytes(const Format& format,
                                                      std::size_t bytes) noexcept {
  const std::size_t aligned = Format::scratch_bytes(format.given, bytes) +
                              (has_large_table<Format> ? sizeof(hash_table<Format::search>) : 0);
  return aligned == 0 ? 0 : aligned + vector_bytes - 1;
}

template <piece_writer Format, class Group>
CUDEC_DETAIL_INLINE result encode(const Format& format, Group group, const_byte_span input,
                                  byte_span output, encode_storage<Format, Group>& memory,
                                  byte_span scratch) noexcept {
  const bool has_enough = scratch.size() >= scratch_bytes(format, input.size());
  if (const cause broken = refusal(format, input.size(), has_enough ? SIZE_MAX : 0);
      broken != cause::none)
    return failure(broken);
  std::uint8_t* const aligned =
      scratch.data() +
      min<std::size_t>((0 - misalignment(scratch.data(), vector_bytes)) % vector_bytes,
                       scratch.size());
  stream out{{output}};
  if constexpr (holds_table<Format, Group>) {
    write_all(format, group, input, out, {memory.table, memory.rest, aligned});
  } else {
    using table = hash_table<Format::search>;
    write_all(format, group, input, out,
              {*reinterpret_cast<table*>(aligned), memory, aligned + sizeof(table)});
  }
  return out.verdict();
}

/// The engine that decodes as `Decoder` does, and encodes by a `Writer`.
template <class Decoder, piece_writer Writer>
struct with_writer : Decoder {
  Writer format_writer;

  template <class Group>
  using encode_storage = matches::encode_storage<Writer, Group>;

  [[nodiscard]] CUDEC_HOST_DEVICE constexpr Writer writer() const noexcept { return format_writer; }

  [[nodiscard]] CUDEC_HOST_DEVICE constexpr std::size_t encode_scratch_bytes(
      std::size_t bytes) const noexcept {
    return matches::scratch_bytes(format_writer, bytes);
  }

  template <thread_group Group>
  CUDEC_DETAIL_INLINE result encode(Group group, const_byte_span input, byte_span output,
                                    encode_storage<Group>& memory,
                                    byte_span scratch = {}) const noexcept {
    return matches::encode(format_writer, group, input, output, memory, scratch);
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::matches

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

template <class Decoder, class Writer, operation Op>
struct scheduler_of<matches::with_writer<Decoder, Writer>, Op>
    : std::conditional_t<Op == operation::encode, scheduled_by<ordered>,
                         scheduler_of<Decoder, Op>> {};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
