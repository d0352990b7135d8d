// Deflate (RFC 1951).
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/decoder.hpp>
#include <cudec/core/encoder.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/base/scheduling.hpp>
#include <cudec/detail/checksum/adler32.hpp>
#include <cudec/detail/formats/deflate/encode/stream.hpp>
#include <cudec/detail/formats/deflate/stored.hpp>
#include <cudec/detail/formats/deflate/stream.hpp>
#include <cudec/detail/formats/deflate/wrappers.hpp>
#include <cudec/detail/lz/output.hpp>
#include <cudec/detail/matches/encoding.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI {

/// One bare Deflate stream, as ZIP, ORC and Avro store it. The start of its output's Adler-32 may
/// follow it, which is left where a writer trims a zlib stream.
struct deflate {
  /// The bytes that the encoder saw before the stream, if any; only the last 32,768 matter. They
  /// must be readable where the codec runs, and must not overlap the output.
  const_byte_span dictionary = {};

  /// How hard encoding looks for matches: up to `max_level`, or `entropy_only`.
  int level = 0;

  /// Whether encoding takes matches from the `dictionary`, which decoding then needs.
  bool use_dictionary = false;

  template <class Group>
  using storage = detail::deflate::stream_storage<Group>;

  [[nodiscard]] CUDEC_HOST_DEVICE static constexpr std::size_t max_encoded_bytes(
      std::size_t bytes) noexcept {
    return detail::deflate::max_stream_bytes(bytes);
  }

  template <thread_group Group>
  CUDEC_DETAIL_INLINE result decode(Group group, const_byte_span input, byte_span output,
                                    storage<Group>& memory) const noexcept {
    return run<true>(group, input, output, memory);
  }

  /// A stream does not record its size, so this reads all tokens, and checks them as `decode` does.
  /// It trusts up to four bytes after them.
  template <thread_group Group>
  CUDEC_DETAIL_INLINE result decoded_size(Group group, const_byte_span input,
                                          storage<Group>& memory) const noexcept {
    return run<false>(group, input, {}, memory);
  }

  using writer_type = detail::deflate::stream_writer<detail::checksum_kind::none>;

  template <class Group>
  using encode_storage = detail::matches::encode_storage<writer_type, Group>;

  [[nodiscard]] CUDEC_HOST_DEVICE constexpr writer_type writer() const noexcept {
    return {detail::matches::settings::of(*this)};
  }

  [[nodiscard]] CUDEC_HOST_DEVICE constexpr std::size_t encode_scratch_bytes(
      std::size_t bytes) const noexcept {
    return detail::matches::scratch_bytes(writer(), bytes);
  }

  template <thread_group Group>
  CUDEC_DETAIL_INLINE result encode(Group group, const_byte_span input, byte_span output,
                                    encode_storage<Group>& memory,
                                    byte_span scratch = {}) const noexcept {
    return detail::matches::encode(writer(), group, input, output, memory, scratch);
  }

 private:
  template <class Shape>
  friend struct detail::deflate::stored_pass;

  template <bool Write, class Group, class Storage>
  CUDEC_DETAIL_INLINE result run(Group group, const_byte_span input, byte_span output,
                                 Storage& memory) const noexcept {
    auto out = Write ? detail::lz::long_output::into(output, dictionary)
                     : detail::lz::long_output::nowhere(dictionary);
    const cause broken = detail::deflate::inflate<Write>(group, input, out, memory);
    if (broken != cause::none) return failure(broken);
    if (input.empty()) return success(out.total());
    if (input.size() > sizeof(std::uint32_t)) return failure(cause::trailing_bytes);
    if constexpr (Write) {
      group.sync();
      if (!detail::deflate::begins_checksum(input,
                                            detail::adler32(group, out.written(), memory.sums)))
        return failure(cause::trailing_bytes);
    }
    return success(out.total());
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

template <operation Op>
struct scheduler_of<cudec::deflate, Op>
    : scheduled_by<sliced<deflate::bare_wrapper, deflate::by_groups<Op>>> {};

template <>
struct scheduler_of<cudec::deflate, operation::encode> : scheduled_by<ordered> {};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
