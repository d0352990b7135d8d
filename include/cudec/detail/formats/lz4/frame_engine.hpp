// The members that make `cudec::lz4_frame` a decoder and an encoder.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/encoder.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/base/scheduling.hpp>
#include <cudec/detail/formats/lz4/frame_grammar.hpp>
#include <cudec/detail/formats/lz4/frame_slicer.hpp>
#include <cudec/detail/formats/lz4/frame_writer.hpp>
#include <cudec/detail/framing/reader.hpp>
#include <cudec/detail/matches/pieces.hpp>

namespace cudec::detail {

struct lz4_frame_engine : framing::engine<lz4_frame_grammar> {
  bool write_checksum;

  template <class Group>
  using encode_storage = matches::storage_with_table<lz4_frame_writer, Group>;

  [[nodiscard]] CUDEC_HOST_DEVICE constexpr lz4_frame_writer writer() const noexcept {
    return {{}, write_checksum};
  }

  template <thread_group Group>
  CUDEC_DETAIL_INLINE result encode(Group group, const_byte_span input, byte_span output,
                                    encode_storage<Group>& memory) const noexcept {
    return matches::encode(writer(), group, input, output, memory);
  }
};

template <>
struct scheduler_of<lz4_frame_engine, operation::decode>
    : scheduled_by<sliced<lz4_frame_wrapper, framed>> {};

template <>
struct scheduler_of<lz4_frame_engine, operation::size> : scheduled_by<framed> {};

template <>
struct scheduler_of<lz4_frame_engine, operation::encode> : scheduled_by<ordered> {};

} // namespace cudec::detail
