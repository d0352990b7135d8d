// Decodes a stretch of a container's units in turn, with any group. It alone names errors.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/codec.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/base/scheduling.hpp>
#include <cudec/detail/collective/copy.hpp>
#include <cudec/detail/framing/grammar.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::framing {

/// The end of a frame that began before the stretch. Whoever knows where it began checks it.
struct frame_end {
  std::uint64_t bytes; ///< The stretch's output up to there, or `none` for no such end.
  std::uint32_t checksum;
  bool has_checksum;
};

/// Whether `bytes` have the checksum, or need not.
template <class Format, class Group, class Storage>
CUDEC_DETAIL_INLINE bool passes([[maybe_unused]] const Format& format, [[maybe_unused]] Group group,
                                [[maybe_unused]] bool has_checksum,
                                [[maybe_unused]] std::uint32_t checksum,
                                [[maybe_unused]] const_byte_span bytes,
                                [[maybe_unused]] Storage& memory) noexcept {
  if constexpr (has_checksums<Format>) {
    return !has_checksum || !format.verifies || Format::checksum(group, bytes, memory) == checksum;
  } else {
    return true;
  }
}

/// The rule that the frame which `header` begins breaks by decoding to `size` bytes, if any. `word`
/// is its closing unit's `checksum`.
template <class Format>
CUDEC_DETAIL_INLINE cause check_size(const_byte_span header, std::uint64_t size,
                                     [[maybe_unused]] std::uint32_t word) noexcept {
  const std::uint64_t declared = content_size<Format>(header);
  if (declared != none && declared != size) return cause::size_mismatch;
  if constexpr (requires { Format::check_end(header, size, word); }) {
    return Format::check_end(header, size, word);
  } else {
    return cause::none;
  }
}

/// Unless `Write`, it only measures, and trusts checksums and the sizes that blocks declare. Each
/// thread of the group holds an equal copy.
template <grammar Format, bool Write>
struct reader {
  Format format;
  const_byte_span input;
  byte_span output;
  cursor place = {};

  // For a stretch that begins in mid-frame.
  frame_end* inherited = nullptr; ///< Where the first thread reports that frame's end.
  const_byte_span window = {};    ///< What its linked blocks find before the output.

  std::uint64_t written = 0;
  std::uint64_t opened = 0; ///< How much was written before the last frame began.

  /// Reads the units that begin before `end`.
  template <class Group, class Storage>
  CUDEC_DETAIL_INLINE result read(Group group, std::uint64_t end, Storage& memory) noexcept {
    CUDEC_DETAIL_NO_UNROLL
    while (place.at < min<std::uint64_t>(end, input.size())) {
      unit next;
      cause broken = advance(format, input, place, next);
      if (broken != cause::none) return failure(broken);
      if (next.opens) {
        inherited = nullptr;
        opened = written;
      }
      if (next.holds != content::nothing) broken = read_block(group, next, memory);
      if (broken == cause::none && next.closes) broken = close(group, next, memory);
      if (broken != cause::none) return failure(broken);
    }
    const bool is_cut_off = place.at == input.size() && !Format::may_end(place.state);
    return is_cut_off ? failure(cause::truncated) : success(written);
  }

  /// What the next block may copy from. Measuring takes any offset of a linked block for valid.
  [[nodiscard]] CUDEC_DETAIL_INLINE history behind() const noexcept {
    if constexpr (has_links<Format>) {
      if (!Format::is_linked(place.state)) return {format.dictionary_for(place.state), 0};
      if (!Write || written - opened >= window_bytes) return {{}, window_bytes};
      return {inherited != nullptr ? window : format.dictionary_for(place.state),
              static_cast<std::uint32_t>(written - opened)};
    } else {
      return {};
    }
  }

 private:
  template <class Group, class Storage>
  CUDEC_DETAIL_INLINE cause read_block(Group group, const unit& block, Storage& memory) noexcept {
    const bool is_sized = Format::sizes_blocks || block.least == block.most;
    if (!Write && is_sized) {
      written += block.most;
      return cause::none;
    }
    byte_span room;
    if constexpr (Write) {
      room = output.subspan(written, min<std::size_t>(block.most, output.size() - written));
      if (!has_checksum<false>(group, block, block.data, memory)) return cause::checksum_mismatch;
      if (is_sized && room.size() < block.most) return cause::output_full;
    }

    result done = success(block.most);
    group.sync();
    if (block.holds == content::stored) {
      if constexpr (Write) copy_bytes(group, room.data(), block.data.data(), block.most);
      group.sync(); // or the compiler cannot tell that a warp stays converged
    } else if constexpr (Write || !Format::sizes_blocks) {
      done = Format::template expand<Write>(group, block.data, room, behind(), memory);
    }
    const bool overflows = done.cause == cause::output_full && room.size() == block.most;
    if (overflows || done.bytes > block.most) {
      return is_sized ? cause::size_mismatch : cause::block_too_large;
    }
    if (done.status != status::ok) return done.cause;
    if (is_sized && done.bytes != block.most) return cause::size_mismatch;
    written += done.bytes;
    return has_checksum<true>(group, block, room, memory) ? cause::none : cause::checksum_mismatch;
  }

  /// True also if the format's checksums cover the other side of a block.
  template <bool OfOutput, class Group, class Storage>
  CUDEC_DETAIL_INLINE bool has_checksum([[maybe_unused]] Group group,
                                        [[maybe_unused]] const unit& block,
                                        [[maybe_unused]] const_byte_span bytes,
                                        [[maybe_unused]] Storage& memory) const noexcept {
    if constexpr (Write && requires { requires Format::sums_output == OfOutput; }) {
      return passes(format, group, block.has_checksum, block.checksum, bytes, memory);
    } else {
      return true;
    }
  }

  template <class Group, class Storage>
  CUDEC_DETAIL_INLINE cause close(Group group, const unit& last, Storage& memory) const noexcept {
    if (inherited != nullptr) {
      if (group.rank() == 0) *inherited = {written, last.checksum, last.has_checksum};
      return cause::none;
    }
    const cause misfit =
        check_size<Format>(input.subspan(place.frame_at), written - opened, last.checksum);
    if (misfit != cause::none) return misfit;
    if constexpr (Write) {
      const byte_span frame = output.subspan(opened, written - opened);
      if (!passes(format, group, last.has_checksum, last.checksum, frame, memory)) {
        return cause::checksum_mismatch;
      }
    }
    return cause::none;
  }
};

/// The members that make a grammar a decoder. A batch on the GPU runs its `reader` on many parts.
template <grammar Format>
struct engine {
  template <class Group>
  using storage = typename Format::template storage<Group>;

  Format format;

  [[nodiscard]] CUDEC_HOST_DEVICE static constexpr std::size_t max_encoded_bytes(
      std::size_t bytes) noexcept {
    return Format::max_encoded_bytes(bytes);
  }

  template <thread_group Group>
  CUDEC_DETAIL_INLINE result decode(Group group, const_byte_span input, byte_span output,
                                    storage<Group>& memory) const noexcept {
    return reader<Format, true>{format, input, output}.read(group, none, memory);
  }

  template <thread_group Group>
  CUDEC_DETAIL_INLINE result decoded_size(Group group, const_byte_span input,
                                          storage<Group>& memory) const noexcept {
    return reader<Format, false>{format, input, {}}.read(group, none, memory);
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::framing

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

template <class Format, operation Op>
struct scheduler_of<framing::engine<Format>, Op> : scheduled_by<framed> {};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
