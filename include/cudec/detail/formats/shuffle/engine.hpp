// The members that make `cudec::byte_shuffle` a codec.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/codec.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/decoder.hpp>
#include <cudec/core/encoder.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/base/scheduling.hpp>
#include <cudec/detail/collective/copy.hpp>
#include <cudec/detail/formats/shuffle/planes.hpp>
#include <cudec/detail/values/engine.hpp>
#include <cudec/detail/values/pack.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

template <std::size_t Width>
struct shuffle_engine;

/// One direction of a shuffle, as a `tiling`. A piece is so many elements, and the last also has
/// the bytes after the last whole one.
template <std::size_t Width, bool Encodes>
class shuffle_pieces {
 public:
  template <class Team>
  struct piece_storage {};

  CUDEC_DETAIL_INLINE explicit shuffle_pieces(const shuffle_engine<Width>& engine) noexcept
      : width_{engine.width} {}

  [[nodiscard]] CUDEC_DETAIL_INLINE result expected(const_byte_span input,
                                                    std::size_t capacity) const noexcept {
    if (width() == 0 && (Encodes || !input.empty())) return failure(cause::invalid_parameter);
    return input.size() > capacity ? failure(cause::output_full) : success(input.size());
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t piece_count(
      const_byte_span input) const noexcept {
    if (input.empty()) return 0;
    return static_cast<std::uint32_t>(
        min<std::size_t>(parts_of(parts_of(input.size(), width()), piece_elements()), UINT32_MAX));
  }

  template <class Team>
  CUDEC_DETAIL_INLINE cause run_pieces(Team team, const_byte_span input, byte_span output,
                                       std::uint32_t first, std::uint32_t last,
                                       piece_storage<Team>& /*memory*/) const noexcept {
    move(team, input, output, first * piece_elements(),
         last == piece_count(input) ? SIZE_MAX : last * piece_elements());
    return cause::none;
  }

  template <class Group>
  [[nodiscard]] CUDEC_DETAIL_INLINE result run(Group group, const_byte_span input,
                                               byte_span output) const noexcept {
    const result size = expected(input, output.size());
    if (size.bytes != 0) move(group, input, output, 0, SIZE_MAX);
    return size;
  }

 private:
  static constexpr std::size_t piece_bytes = 8192;

  [[nodiscard]] CUDEC_DETAIL_INLINE std::size_t width() const noexcept {
    return Width == cuda::std::dynamic_extent ? width_ : Width;
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE std::size_t piece_elements() const noexcept {
    return max<std::size_t>(piece_bytes / width(), 1);
  }

  /// Elements `first` to `last`, which is `SIZE_MAX` for all the rest.
  template <class Group>
  CUDEC_DETAIL_INLINE void move(Group group, const_byte_span input, byte_span output,
                                std::size_t first, std::size_t last) const noexcept {
    const std::size_t count = input.size() / width();
    const const_byte_span whole = input.first(count * width());
    if (last == SIZE_MAX) {
      for (std::size_t i = whole.size() + group.rank(); i < input.size(); i += Group::size)
        output[i] = input[i];
      last = count;
    }
    if (first >= last) return;
    const auto as_integers = [&]<class U>(U /*type*/) {
      if constexpr (Width == sizeof(U) || Width == cuda::std::dynamic_extent) {
        if (width() == sizeof(U))
          byte_planes<U>::template move<Encodes>(group, whole, output.data(), first, last);
      }
      return width() == sizeof(U);
    };
    if constexpr (Width == 1) {
      copy_span(group, output.data() + first, input.subspan(first, last - first));
    } else if (!as_integers(std::uint16_t{}) && !as_integers(std::uint32_t{}) &&
               !as_integers(std::uint64_t{})) {
      transpose(group, whole.data(), Encodes ? count : width(), Encodes ? width() : count,
                output.data(), first * width(), last * width());
    }
  }

  std::size_t width_;
};

template <std::size_t Width>
struct shuffle_engine {
  static constexpr bool declares_size = true;
  static constexpr bool preserves_size = true;

  template <class Group>
  struct storage {};

  std::size_t width;

  /// Lets a stage of values this wide fuse with it.
  [[nodiscard]] CUDEC_HOST_DEVICE static constexpr byte_planes<unsigned_t<Width>> tree() noexcept
    requires(Width == 2 || Width == 4 || Width == 8)
  {
    return {};
  }

  [[nodiscard]] CUDEC_HOST_DEVICE static constexpr std::size_t max_encoded_bytes(
      std::size_t bytes) noexcept {
    return bytes;
  }

  template <thread_group Group>
  CUDEC_DETAIL_INLINE result decode(Group group, const_byte_span input, byte_span output,
                                    storage<Group>& /*memory*/) const noexcept {
    return shuffle_pieces<Width, false>{*this}.run(group, input, output);
  }

  template <thread_group Group>
  CUDEC_DETAIL_INLINE result encode(Group group, const_byte_span input, byte_span output,
                                    storage<Group>& /*memory*/) const noexcept {
    return shuffle_pieces<Width, true>{*this}.run(group, input, output);
  }

  template <thread_group Group>
  CUDEC_DETAIL_INLINE result decoded_size(Group /*group*/, const_byte_span input,
                                          storage<Group>& /*memory*/) const noexcept {
    return success(input.size());
  }
};

template <std::size_t Width>
inline constexpr bool may_fuse<shuffle_engine<Width>> = true;

template <std::size_t Width>
struct scheduler_of<shuffle_engine<Width>, operation::decode>
    : scheduled_by<tiled<shuffle_pieces<Width, false>>> {};

template <std::size_t Width>
struct scheduler_of<shuffle_engine<Width>, operation::encode>
    : scheduled_by<tiled<shuffle_pieces<Width, true>>> {};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
