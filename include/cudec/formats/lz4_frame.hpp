// LZ4's frame format. `lz4_frame/grammar.hpp` gives the layout.
#pragma once

#include <cudec/containers/reader.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/decoder.hpp>
#include <cudec/core/encoder.hpp>
#include <cudec/core/result.hpp>
#include <cudec/formats/lz4_frame/grammar.hpp>
#include <cudec/formats/lz4_frame/writer.hpp>
#include <cudec/matches/pieces.hpp>

namespace cudec {
namespace detail {

struct lz4_frame_engine : containers::engine<lz4_frame_grammar> {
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

} // namespace detail

/// Any run of standard, legacy and skippable LZ4 frames, whose contents are joined: a `.lz4` file.
/// A batch spreads a large one's blocks over the whole GPU, even if they are linked.
struct lz4_frame {
  /// The bytes that the encoder saw before each standard frame, if any; only the last 65,535
  /// matter. They must be readable where the codec runs, and must not overlap the output. Encoding
  /// ignores them.
  const_byte_span dictionary = {};

  /// Whether blocks and frames that have a checksum are held to it. A header always is.
  bool verify_checksum = true;

  /// Whether an encoded frame ends with the checksum of its content. One warp works that out.
  bool write_checksum = false;

  [[nodiscard]] CUDEC_HOST_DEVICE constexpr detail::lz4_frame_engine engine() const noexcept {
    return {{{dictionary, verify_checksum}}, write_checksum};
  }
};

} // namespace cudec
