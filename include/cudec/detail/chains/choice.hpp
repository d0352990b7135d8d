// The engine of `one_of`.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/codec.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/decoder.hpp>
#include <cudec/core/encoder.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/base/scheduling.hpp>
#include <cudec/detail/chains/stage.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

/// One of some trivially copyable types. It does not know which.
template <class... Types>
union either {};

template <class Head, class... Tail>
union either<Head, Tail...> {
  Head head;
  either<Tail...> tail;

  either() = default;
  CUDEC_HOST_DEVICE constexpr explicit either(const Head& value) noexcept : head(value) {}

  template <class Other>
    requires(std::same_as<Other, Tail> || ...)
  CUDEC_HOST_DEVICE constexpr explicit either(const Other& value) noexcept : tail(value) {}
};

/// How many of `Types` come before the first `Type`.
template <class Type, class... Types>
CUDEC_HOST_DEVICE constexpr std::uint32_t index_in() noexcept {
  std::uint32_t index = 0;
  static_cast<void>(((!std::same_as<Type, Types> && ++index != 0) && ...));
  return index;
}

/// Its bounds hold for every alternative, so that one value can stand for all those of a batch.
template <class... Codecs>
struct choice {
  static constexpr std::uint32_t count = sizeof...(Codecs);
  static constexpr bool reads_empty_input = true;
  static constexpr bool declares_size = (detail::declares_size<stage_engine_t<Codecs>> && ...);
  static constexpr bool preserves_size = (detail::preserves_size<stage_engine_t<Codecs>> && ...);
  static constexpr bool works_in_place = (detail::works_in_place<stage_engine_t<Codecs>> && ...);
  static constexpr bool decodes = (decoder<stage_engine_t<Codecs>> && ...);
  static constexpr bool sizes_directly = (!sizes_in_scratch<stage_engine_t<Codecs>> && ...);

  template <class Group>
  using storage = either<stage_storage<stage_engine_t<Codecs>, Group>...>;

  template <class Group>
  using encode_storage = either<encode_stage_storage<stage_engine_t<Codecs>, Group>...>;

  std::uint32_t index;
  either<Codecs...> held;

  /// Of the codec that it holds, or else of a default one.
  CUDEC_DETAIL_CALLS_USER_CODE
  template <std::uint32_t Index>
  [[nodiscard]] CUDEC_DETAIL_INLINE constexpr auto engine_at() const noexcept {
    using codec = std::remove_cvref_t<decltype(member_at<Index>(held))>;
    if constexpr (std::is_empty_v<codec>) {
      return stage_engine(codec{});
    } else {
      return stage_engine(index == Index ? member_at<Index>(held) : codec{});
    }
  }

  /// The largest `bound(engine)` of any alternative.
  CUDEC_DETAIL_CALLS_USER_CODE
  template <std::uint32_t Index = 0, class Bound>
  [[nodiscard]] CUDEC_DETAIL_INLINE constexpr std::size_t most(
      [[maybe_unused]] Bound bound) const noexcept {
    if constexpr (Index == count) {
      return 0;
    } else {
      return max<std::size_t>(bound(engine_at<Index>()), most<Index + 1>(bound));
    }
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE constexpr std::size_t max_encoded_bytes(
      std::size_t bytes) const noexcept
    requires(has_bound<stage_engine_t<Codecs>> && ...)
  {
    return most([&](const auto& engine) { return cudec::max_encoded_bytes(engine, bytes); });
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE constexpr std::size_t scratch_bytes(
      std::size_t capacity) const noexcept
    requires(decodes_in_scratch<stage_engine_t<Codecs>> || ...)
  {
    return most([&](const auto& engine) { return decode_scratch(engine, capacity); });
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE constexpr std::size_t encode_scratch_bytes(
      std::size_t bytes) const noexcept
    requires(encodes_in_scratch<stage_engine_t<Codecs>> || ...)
  {
    return most([&](const auto& engine) { return encode_scratch(engine, bytes); });
  }

  template <thread_group Group>
    requires decodes
  CUDEC_DETAIL_INLINE result decode(Group group, const_byte_span input, byte_span output,
                                    storage<Group>& memory, byte_span scratch = {}) const noexcept {
    return visit(memory, [&](const auto& engine, auto& own) {
      return decode_stage(engine, group, input, output, own, scratch);
    });
  }

  template <thread_group Group, std::same_as<byte_span>... Scratch>
    requires decodes && (sizeof...(Scratch) == (sizes_directly ? 0 : 1))
  CUDEC_DETAIL_INLINE result decoded_size(Group group, const_byte_span input,
                                          storage<Group>& memory, Scratch... given) const noexcept {
    const byte_span scratch{given...};
    return visit(memory, [&](const auto& engine, auto& own) {
      return size_stage(engine, group, input, own, scratch);
    });
  }

  template <thread_group Group>
    requires(encoder<stage_engine_t<Codecs>> && ...)
  CUDEC_DETAIL_INLINE result encode(Group group, const_byte_span input, byte_span output,
                                    encode_storage<Group>& memory,
                                    byte_span scratch = {}) const noexcept {
    return visit(memory, [&](const auto& engine, auto& own) {
      return encode_stage(engine, group, input, output, own, scratch);
    });
  }

 private:
  /// Returns `run(engine, its storage)`, for the codec that it holds.
  template <std::uint32_t Index = 0, class Storage, class Run>
  CUDEC_DETAIL_INLINE result visit([[maybe_unused]] Storage& memory,
                                   [[maybe_unused]] Run run) const noexcept {
    if constexpr (Index == count) {
      return failure(cause::invalid_parameter);
    } else {
      return index == Index ? run(engine_at<Index>(), member_at<Index>(memory))
                            : visit<Index + 1>(memory, run);
    }
  }
};

template <operation Op, class... Codecs>
struct scheduler_of<choice<Codecs...>, Op> : scheduled_by<switched> {};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
