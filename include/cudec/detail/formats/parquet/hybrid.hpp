// Parquet's RLE and bit-packed hybrid, with no length before it.
//
// A run begins with a varint. If that is even, half of it counts the repeats of the value that
// follows, in whole bytes. If it is odd, half of it counts groups of eight packed values. The page
// says how many values there are, so the last run may stop short, and any bytes may follow it.
#pragma once

#include <cudec/core/byte_reader.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/core/varint.hpp>
#include <cudec/detail/formats/parquet/runs.hpp>

namespace cudec::detail::parquet {

/// As a width: the input's first byte has it.
inline constexpr std::uint32_t leading_width = UINT32_MAX;

template <class U>
struct hybrid_walker {
  using value_type = U;

  const_byte_span input;
  std::size_t at;
  std::uint32_t width; ///< At most `U`'s.

  CUDEC_DETAIL_INLINE cause next(std::uint32_t left, run<U>& found) noexcept {
    byte_reader reader{input.subspan(at)};
    std::uint64_t header = 0;
    if (const cause fault = read_leb128(reader, header, 5); fault != cause::none) return fault;
    at = input.size() - reader.remaining();
    const bool is_packed = header % 2 != 0;
    const auto count =
        static_cast<std::uint32_t>(min<std::uint64_t>(header / 2 * (is_packed ? 8 : 1), left));
    const std::uint64_t size = ((is_packed ? count : 1) * std::uint64_t{width} + 7) / 8;
    if (size > reader.remaining()) return cause::truncated;
    found = {8 * std::uint64_t{at}, 0, count, is_packed ? width : 0};
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t i = 0; !is_packed && i < size; ++i)
      found.base |= word_t<U>{input[at + i]} << 8 * i;
    at += size;
    return cause::none;
  }
};

template <class T>
struct hybrid_leaf {
  using value_type = T;
  static constexpr bool reads_tiles = true;

  template <class Group>
  using storage = run_list<bits_t<T>, Group>;

  std::size_t count;
  std::uint32_t width;

  /// A run for each value. A writer may pad the last one, to up to 512 values.
  CUDEC_HOST_DEVICE static constexpr std::size_t max_bytes(std::size_t values) noexcept {
    return (values + 512) * (1 + sizeof(T));
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE result stated_count(const_byte_span /*input*/) const noexcept {
    if (width > bit_count<T> && width != leading_width) return failure(cause::invalid_width);
    return count > max_count ? failure(cause::size_limit) : success(count);
  }

  template <class Group, class Sink>
  CUDEC_DETAIL_INLINE cause read(Group group, const_byte_span input, storage<Group>& memory,
                                 Sink& sink) const noexcept {
    if (const result stated = stated_count(input); stated.bytes == 0) return stated.cause;
    if (input.empty()) return cause::truncated;
    const bool leads = width == leading_width;
    const hybrid_walker<bits_t<T>> walker{input, leads ? 1U : 0U, leads ? input[0] : width};
    if (walker.width > bit_count<T>) return cause::invalid_width;
    return run_reader{group, input, walker, memory}.read(static_cast<std::uint32_t>(count), sink);
  }
};

} // namespace cudec::detail::parquet
