// The members that make a `framing::block_list` a decoder. One group reads the blocks in turn, and
// alone names errors.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/codec.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/decoder.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/base/scheduling.hpp>
#include <cudec/detail/chains/choice.hpp>
#include <cudec/detail/formats/shuffle/in_place.hpp>
#include <cudec/detail/framing/block_list.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

/// `Codec`, with its default parameters.
template <class Codec>
struct by_default {
  [[nodiscard]] CUDEC_HOST_DEVICE static constexpr engine_t<Codec> engine() noexcept {
    return engine_of(Codec{});
  }
};

template <class... Codecs>
using choice_of_defaults = choice<by_default<Codecs>...>;

template <framing::block_list List>
struct block_engine {
  using list_type = List;
  using codecs = typename List::template codecs<choice_of_defaults>;
  static constexpr bool declares_size = List::declares_size;

  template <class Group>
  using storage = typename codecs::template storage<Group>;

  typename List::parameters given;

  [[nodiscard]] CUDEC_HOST_DEVICE static constexpr std::size_t max_encoded_bytes(
      std::size_t bytes) noexcept {
    return List::max_encoded_bytes(bytes);
  }

  /// Decoding a block and unshuffling take turns in it.
  [[nodiscard]] CUDEC_HOST_DEVICE static constexpr std::size_t scratch_bytes(
      std::size_t capacity) noexcept
    requires(List::shuffles || decodes_in_scratch<codecs>)
  {
    return max(List::shuffles ? capacity : 0, decode_scratch(codecs{}, capacity));
  }

  template <thread_group Group>
  CUDEC_DETAIL_INLINE result decode(Group group, const_byte_span input, byte_span output,
                                    storage<Group>& memory, byte_span scratch = {}) const noexcept {
    List blocks{input, given};
    if (blocks.fault != cause::none) return failure(blocks.fault);
    if (blocks.bytes != framing::none && blocks.bytes > output.size())
      return failure(cause::output_full);
    return sum_blocks(blocks, [&](const framing::block& next, std::uint64_t at) {
      const bool is_sized = next.bytes != framing::none;
      if (is_sized && next.bytes > output.size() - at) return failure(cause::output_full);
      const byte_span room = output.subspan(at, min<std::uint64_t>(next.bytes, output.size() - at));
      const result done = codecs{next.codec, {}}.decode(group, next.data, room, memory, scratch);
      const bool misfits =
          done.status == status::ok ? done.bytes != next.bytes : done.cause == cause::output_full;
      if (is_sized && misfits) return failure(cause::size_mismatch);
      if constexpr (List::shuffles) {
        if (done.status != status::ok || next.run.bytes == 0) return done;
        const in_place_unshuffle restore{next.run, 0};
        if (restore.scratch_bytes() > scratch.size()) return failure(cause::scratch_too_small);
        restore.run(group, output.data() + (at + done.bytes - next.run.bytes), nullptr,
                    scratch.data());
        group.sync();
      }
      return done;
    });
  }

  /// Trusts the sizes that the container declares.
  template <thread_group Group>
  CUDEC_DETAIL_INLINE result decoded_size([[maybe_unused]] Group group, const_byte_span input,
                                          [[maybe_unused]] storage<Group>& memory) const noexcept {
    List blocks{input, given};
    if (blocks.fault != cause::none) return failure(blocks.fault);
    if constexpr (declares_size) {
      return success(blocks.bytes);
    } else {
      return sum_blocks(blocks, [&](const framing::block& next, std::uint64_t /*at*/) {
        return next.bytes != framing::none
                   ? success(next.bytes)
                   : codecs{next.codec, {}}.decoded_size(group, next.data, memory);
      });
    }
  }

 private:
  /// Adds up `size_of(block, the sum so far)`, as far as the first failure.
  template <class SizeOf>
  CUDEC_DETAIL_INLINE static result sum_blocks(List& blocks, SizeOf size_of) noexcept {
    std::uint64_t total = 0;
    CUDEC_DETAIL_NO_UNROLL
    while (!blocks.empty()) {
      framing::block next;
      const cause broken = blocks.read(next);
      const result done = broken == cause::none ? size_of(next, total) : failure(broken);
      if (done.status != status::ok) return done;
      total += done.bytes;
    }
    return success(total);
  }
};

template <class List, operation Op>
  requires(Op == operation::decode || !List::declares_size)
struct scheduler_of<block_engine<List>, Op> : scheduled_by<flattened> {};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
