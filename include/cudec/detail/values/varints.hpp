// The leaf of integers in groups of seven bits, lowest first, with a byte's top bit as its flag.
//
// Each thread takes eight bytes and decodes the values that begin in them. It goes backwards, from
// as far as the last of them can reach, so a value is complete when its first byte comes. A scan
// places the values in a queue, which is emptied in whole tiles.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/bit.hpp>
#include <cudec/detail/arch/word.hpp>
#include <cudec/detail/collective/copy.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/values/pack.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

/// `Layout::last_flag` is the top bit of a value's last byte, as 0 or 0x80. Zero bytes pad the
/// stream to a multiple of `Layout::unit`.
template <class T, class Layout>
class varints {
  using bits = bits_t<T>;
  using values = pack<bits, per_vector<T>>;

  static constexpr std::uint32_t longest = (bit_count<T> + 6) / 7;
  static constexpr std::uint32_t last_byte_limit = 1U << (bit_count<T> - 7 * (longest - 1));
  static constexpr std::uint32_t own_bytes = 8;
  static constexpr std::uint32_t reach = own_bytes + longest - 1;
  using window = pack<std::uint8_t, (reach + 3) / 4 * 4>;

 public:
  using value_type = T;
  static constexpr bool reads_tiles = true;
  static constexpr bool encodes = true;

  template <class Group>
  struct storage {
    /// Whole tiles, for what is left of one and then a value per byte.
    alignas(vector_bytes)
        std::uint8_t queue[Group::size * values::bytes * (1 + parts_of(own_bytes, values::size))];
    scan_storage<Group> sums;
  };

  CUDEC_HOST_DEVICE static constexpr std::size_t max_bytes(std::size_t count) noexcept {
    return parts_of(count * longest, Layout::unit) * Layout::unit;
  }

  template <class Group, class Sink>
  CUDEC_DETAIL_INLINE static cause read(Group group, const_byte_span input, storage<Group>& memory,
                                        Sink& sink) noexcept {
    constexpr std::uint32_t step = Group::size * own_bytes;
    constexpr std::uint32_t ahead = 8 * step;
    constexpr std::uint32_t tile = Group::size * values::size;
    prefetch_range(group, input, 0, ahead);
    if (const cause fault = trim(input); fault != cause::none) return fault;

    std::uint8_t* const own_place = memory.queue + group.rank() * values::bytes;
    std::uint32_t queued = 0;
    bool too_long = false;
    CUDEC_DETAIL_NO_UNROLL
    for (std::size_t first = 0; first < input.size(); first += step) {
      prefetch_range(group, input, first + ahead, step);
      queued += enqueue(group, input, first + group.rank() * own_bytes, queued, memory, too_long);
      group.sync();
      const std::uint32_t least = first + step < input.size() ? tile : 1;
      std::uint32_t taken = 0;
      CUDEC_DETAIL_NO_UNROLL
      for (; taken + least <= queued; taken += tile) {
        sink(values::load(own_place + taken * sizeof(T)), min(tile, queued - taken));
      }
      queued -= min(taken, queued);
      if (taken != 0 && group.rank() * values::size < queued) {
        values::load(own_place + taken * sizeof(T)).store(own_place);
      }
      group.sync();
    }
    return any_of(group, too_long) ? cause::invalid_varint : cause::none;
  }

  template <class Group, class View>
  CUDEC_DETAIL_INLINE static result write(Group group, View all, byte_span output,
                                          storage<Group>& memory) noexcept {
    std::size_t size = 0;
    for (std::size_t first = 0; first < all.size; first += Group::size) {
      const std::size_t index = first + group.rank();
      word_t<T> value = index < all.size ? all[index] : 0;
      const std::uint32_t length =
          index < all.size ? static_cast<std::uint32_t>(bit::bit_width(value | 1) + 6) / 7 : 0;
      const sums<std::uint32_t> place = scan(group, length, memory.sums);
      if (place.total > output.size() - size) return failure(cause::output_full);
      for (std::uint32_t i = 0; i < length; ++i, value >>= 7) {
        const std::uint32_t flag = i + 1 == length ? Layout::last_flag : Layout::last_flag ^ 0x80;
        output[size + place.before + i] = static_cast<std::uint8_t>((value & 0x7f) | flag);
      }
      size += place.total;
    }
    const std::size_t padded = size + (0 - size) % Layout::unit;
    if (padded > output.size()) return failure(cause::output_full);
    for (std::size_t i = size + group.rank(); i < padded; i += Group::size) output[i] = 0;
    return success(padded);
  }

 private:
  CUDEC_DETAIL_INLINE static bool is_last(std::uint8_t byte) noexcept {
    return (byte & 0x80) == Layout::last_flag;
  }

  /// Drops the padding of an input that is not empty, which then ends with a value's last byte.
  CUDEC_DETAIL_INLINE static cause trim(const_byte_span& input) noexcept {
    if (input.size() % Layout::unit != 0) return cause::partial_element;
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t padding = 1; padding < Layout::unit; ++padding) {
      if (input.back() == 0) input = input.first(input.size() - 1);
    }
    if (is_last(input.back())) return cause::none;
    return input.back() == 0 ? cause::invalid_padding : cause::truncated;
  }

  /// Bit i tells whether byte i is a value's last.
  CUDEC_DETAIL_INLINE static std::uint32_t last_bytes(const window& bytes) noexcept {
    std::uint32_t flags = 0;
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t i = 0; i < window::word_count; ++i) {
      flags |= top_bits_of(bytes.words[i]) << 4 * i;
    }
    return Layout::last_flag == 0 ? ~flags : flags;
  }

  /// Whether a value overflows `T` after one of the bytes in `own`, which begin at `at`.
  CUDEC_DETAIL_INLINE static bool overflows(const_byte_span input, std::size_t at,
                                            std::uint32_t own, std::uint32_t last) noexcept {
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t i = 0; i < longest - 1; ++i) own &= ~(last >> i);
    // These bytes begin so long a run that the next must end a value. The input has one that does.
    for (; own != 0; own &= own - 1) {
      const auto i = static_cast<std::uint32_t>(bit::countr_zero(own));
      if ((input[at + i + longest - 1] ^ Layout::last_flag) >= last_byte_limit) return true;
    }
    return false;
  }

  /// Queues the values that begin in each thread's bytes, from `at`. Returns how many there are.
  template <class Group>
  CUDEC_DETAIL_INLINE static std::uint32_t enqueue(Group group, const_byte_span input,
                                                   std::size_t at, std::uint32_t queued,
                                                   storage<Group>& memory,
                                                   bool& too_long) noexcept {
    const window bytes = load_window<window::word_count>(input, at);
    const auto real = static_cast<std::uint32_t>(
        min<std::size_t>(input.size() - min(at, input.size()), own_bytes));
    const bool follows_last = real == 0 || at == 0 || is_last(input[at - 1]);
    const std::uint32_t own = (1U << real) - 1;
    const std::uint32_t last = last_bytes(bytes);
    const std::uint32_t firsts = (2 * last + (follows_last ? 1 : 0)) & own;
    too_long |= overflows(input, at, own, last);

    const auto count = static_cast<std::uint32_t>(bit::popcount(firsts));
    const sums<std::uint32_t> place = scan(group, count, memory.sums);
    std::uint8_t* to = memory.queue + (queued + place.before + count) * sizeof(T);
    word_t<T> value = 0;
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t i = reach; i-- > 0;) {
      const std::uint32_t payload = byte_of(bytes.words[i / 4] & 0x7f7f'7f7f, i % 4);
      value = (last >> i & 1) != 0 ? payload : value * 128 + payload;
      if (i < own_bytes && (firsts >> i & 1) != 0) {
        to -= sizeof(T);
        pack<bits, 1>{{value}}.store(to);
      }
    }
    return place.total;
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
