// The members that make `cudec::bit_shuffle` a codec.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/codec.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/base/scheduling.hpp>
#include <cudec/detail/collective/copy.hpp>
#include <cudec/detail/formats/shuffle/bit_planes.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

struct bit_shuffle_parameters {
  std::size_t width;
  std::size_t block_elements;
  bool skips_ragged_block;
};

/// One direction, as a `tiling`. A piece is so many octets, and the last also has the bytes that
/// stay as they are.
template <bool Encodes>
class bit_shuffle_pieces {
 public:
  template <class Team>
  struct piece_storage {};

  CUDEC_DETAIL_INLINE explicit bit_shuffle_pieces(const bit_shuffle_parameters& given) noexcept
      : given_{given} {}

  [[nodiscard]] CUDEC_DETAIL_INLINE result expected(const_byte_span input,
                                                    std::size_t capacity) const noexcept {
    const bool is_valid = given_.width != 0 && given_.block_elements % 8 == 0;
    if (!is_valid && (Encodes || !input.empty())) return failure(cause::invalid_parameter);
    return input.size() > capacity ? failure(cause::output_full) : success(input.size());
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t piece_count(
      const_byte_span input) const noexcept {
    if (input.empty()) return 0;
    return static_cast<std::uint32_t>(min<std::size_t>(
        parts_of(parts_of(input.size(), given_.width), 8 * piece_octets()), UINT32_MAX));
  }

  template <class Team>
  CUDEC_DETAIL_INLINE cause run_pieces(Team team, const_byte_span input, byte_span output,
                                       std::uint32_t first, std::uint32_t last,
                                       piece_storage<Team>& /*memory*/) const noexcept {
    const std::size_t block =
        given_.block_elements != 0 ? given_.block_elements : default_bit_block(given_.width);
    const std::size_t count = input.size() / given_.width;
    const std::size_t left =
        given_.skips_ragged_block && count % 8 != 0 ? count % block : count % 8;
    const bit_planes planes{given_.width, (count - left) / 8, block / 8};
    const bool is_last = last == piece_count(input);
    planes.move<Encodes>(team, input.data(), output.data(), first * piece_octets(),
                         is_last ? planes.octets : min(last * piece_octets(), planes.octets));
    const std::size_t moved = (count - left) * given_.width;
    if (is_last) copy_span(team, output.data() + moved, input.subspan(moved));
    return cause::none;
  }

  template <class Group>
  [[nodiscard]] CUDEC_DETAIL_INLINE result run(Group group, const_byte_span input,
                                               byte_span output) const noexcept {
    const result size = expected(input, output.size());
    piece_storage<Group> unused;
    if (size.bytes != 0) run_pieces(group, input, output, 0, piece_count(input), unused);
    return size;
  }

 private:
  /// About 8 KiB, and enough for a warp.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::size_t piece_octets() const noexcept {
    return max<std::size_t>(1024 / given_.width, 32);
  }

  bit_shuffle_parameters given_;
};

struct bit_shuffle_engine : bit_shuffle_parameters {
  static constexpr bool declares_size = true;
  static constexpr bool preserves_size = true;

  template <class Group>
  struct storage {};

  [[nodiscard]] CUDEC_HOST_DEVICE static constexpr std::size_t max_encoded_bytes(
      std::size_t bytes) noexcept {
    return bytes;
  }

  template <thread_group Group>
  CUDEC_DETAIL_INLINE result decode(Group group, const_byte_span input, byte_span output,
                                    storage<Group>& /*memory*/) const noexcept {
    return bit_shuffle_pieces<false>{*this}.run(group, input, output);
  }

  template <thread_group Group>
  CUDEC_DETAIL_INLINE result encode(Group group, const_byte_span input, byte_span output,
                                    storage<Group>& /*memory*/) const noexcept {
    return bit_shuffle_pieces<true>{*this}.run(group, input, output);
  }

  template <thread_group Group>
  CUDEC_DETAIL_INLINE result decoded_size(Group /*group*/, const_byte_span input,
                                          storage<Group>& /*memory*/) const noexcept {
    return success(input.size());
  }
};

template <operation Op>
  requires(Op != operation::size)
struct scheduler_of<bit_shuffle_engine, Op>
    : scheduled_by<tiled<bit_shuffle_pieces<Op == operation::encode>>> {};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
