// The gzip format (RFC 1952).
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/decoder.hpp>
#include <cudec/core/encoder.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/base/scheduling.hpp>
#include <cudec/detail/formats/deflate/encode/stream.hpp>
#include <cudec/detail/formats/deflate/gzip_member.hpp>
#include <cudec/detail/formats/deflate/members.hpp>
#include <cudec/detail/formats/deflate/stored.hpp>
#include <cudec/detail/formats/deflate/wrappers.hpp>
#include <cudec/detail/matches/encoding.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI {

/// Any run of gzip members, whose contents are joined. Zeros may follow each. BGZF is such a run.
struct gzip {
  /// Whether each member is held to its CRC-32, and to its header's if it has one.
  bool verify_checksum = true;

  /// How hard encoding looks for matches: up to `max_level`, or `entropy_only`.
  int level = 0;

  template <class Group>
  using storage = detail::gzip::member_storage<Group>;

  /// Of one member with no optional field.
  [[nodiscard]] CUDEC_HOST_DEVICE static constexpr std::size_t max_encoded_bytes(
      std::size_t bytes) noexcept {
    return detail::saturating_add(detail::deflate::max_stream_bytes(bytes), 18);
  }

  template <thread_group Group>
  CUDEC_DETAIL_INLINE result decode(Group group, const_byte_span input, byte_span output,
                                    storage<Group>& memory) const noexcept {
    return run<true>(group, input, output, memory);
  }

  /// The last size field covers only the last member, so this reads all tokens.
  template <thread_group Group>
  CUDEC_DETAIL_INLINE result decoded_size(Group group, const_byte_span input,
                                          storage<Group>& memory) const noexcept {
    return run<false>(group, input, {}, memory);
  }

  using writer_type = detail::deflate::stream_writer<detail::checksum_kind::crc>;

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
    return detail::deflate::read_members<Write>(detail::gzip::member_reader{verify_checksum}, group,
                                                input, output, memory);
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

template <operation Op>
struct scheduler_of<cudec::gzip, Op>
    : scheduled_by<split<deflate::gzip_marks, sliced<deflate::gzip_wrapper,
                                                     deflate::by_groups<Op, gzip::stored_shape>>>> {
};

template <>
struct scheduler_of<cudec::gzip, operation::encode> : scheduled_by<ordered> {};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
