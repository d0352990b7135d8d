// The zlib format (RFC 1950).
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/decoder.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/base/scheduling.hpp>
#include <cudec/detail/formats/deflate/members.hpp>
#include <cudec/detail/formats/deflate/stored.hpp>
#include <cudec/detail/formats/deflate/stream.hpp>
#include <cudec/detail/formats/deflate/zlib_member.hpp>
#include <cudec/detail/lz/output.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI {

namespace detail {
struct stored_zlib;
} // namespace detail

/// A zlib stream, as `compress` writes it and PNG and HDF5 store it, or several, whose contents are
/// joined. Zeros may follow each.
struct zlib {
  /// For a stream that names a dictionary: all that the encoder was given. It must be readable
  /// where the codec runs, and must not overlap the output.
  const_byte_span dictionary = {};

  /// Whether the output is held to the stream's Adler-32.
  bool verify_checksum = true;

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

 private:
  friend detail::stored_zlib;

  template <bool Write, class Group, class Storage>
  CUDEC_DETAIL_INLINE result run(Group group, const_byte_span input, byte_span output,
                                 Storage& memory) const noexcept {
    return detail::deflate::read_members<Write>(detail::zlib_reader{dictionary, verify_checksum},
                                                group, input, output, memory);
  }
};

namespace detail {

struct stored_zlib : deflate::stored_blocks_shape {
  template <class Group>
  using storage = deflate::stored_storage<Group>;

  template <class Group>
  CUDEC_DETAIL_INLINE static result copy(const zlib& codec, Group group, const_byte_span input,
                                         byte_span output, storage<Group>& memory) noexcept {
    return codec.run<true>(group, input, output, memory);
  }
};

template <>
struct scheduler_of<cudec::zlib, operation::decode>
    : scheduled_by<stored_first<stored_zlib, bottleneck::lookups>> {};

template <>
struct scheduler_of<cudec::zlib, operation::size>
    : scheduled_by<single_group<bottleneck::lookups>> {};

} // namespace detail
} // namespace cudec::inline CUDEC_DETAIL_ABI
