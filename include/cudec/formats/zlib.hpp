// The zlib format (RFC 1950).
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/decoder.hpp>
#include <cudec/core/encoder.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/base/scheduling.hpp>
#include <cudec/detail/formats/deflate/encode/stream.hpp>
#include <cudec/detail/formats/deflate/members.hpp>
#include <cudec/detail/formats/deflate/stored.hpp>
#include <cudec/detail/formats/deflate/stream.hpp>
#include <cudec/detail/formats/deflate/wrappers.hpp>
#include <cudec/detail/formats/deflate/zlib_member.hpp>
#include <cudec/detail/matches/encoding.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI {

/// A zlib stream, as `compress` writes it and PNG and HDF5 store it, or several, whose contents are
/// joined. Zeros may follow each.
struct zlib {
  /// For a stream that names a dictionary: all that the encoder was given. It must be readable
  /// where the codec runs, and must not overlap the output.
  const_byte_span dictionary = {};

  /// Whether the output is held to the stream's Adler-32.
  bool verify_checksum = true;

  /// How hard encoding looks for matches: up to `max_level`, or `entropy_only`.
  int level = 0;

  /// Whether encoding takes matches from the `dictionary`, which decoding then needs.
  bool use_dictionary = false;

  template <class Group>
  using storage = detail::deflate::stream_storage<Group>;

  /// Of one stream.
  [[nodiscard]] CUDEC_HOST_DEVICE static constexpr std::size_t max_encoded_bytes(
      std::size_t bytes) noexcept {
    return detail::saturating_add(detail::deflate::max_stream_bytes(bytes), 10);
  }

  template <thread_group Group>
  CUDEC_DETAIL_INLINE result decode(Group group, const_byte_span input, byte_span output,
                                    storage<Group>& memory) const noexcept {
    return run<true>(group, input, output, memory);
  }

  /// Reads all tokens, and checks all but the checksum as `decode` does.
  template <thread_group Group>
  CUDEC_DETAIL_INLINE result decoded_size(Group group, const_byte_span input,
                                          storage<Group>& memory) const noexcept {
    return run<false>(group, input, {}, memory);
  }

  using writer_type = detail::deflate::stream_writer<detail::checksum_kind::adler>;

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
    return detail::deflate::read_members<Write>(detail::zlib_reader{dictionary, verify_checksum},
                                                group, input, output, memory);
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

template <operation Op>
struct scheduler_of<cudec::zlib, Op>
    : scheduled_by<sliced<deflate::zlib_wrapper, deflate::by_groups<Op>>> {};

template <>
struct scheduler_of<cudec::zlib, operation::encode> : scheduled_by<ordered> {};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
