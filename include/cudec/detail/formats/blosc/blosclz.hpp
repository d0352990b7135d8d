// BloscLZ. A token begins with three bits of length and five of distance:
//
//   000ccccc                    c + 1 literals follow. The first token is this, whatever its top
//   bits lllddddd [more] low [far]   a match of l + 2 bytes, from d * 256 + low + 1 back
//
// If l is 7, bytes follow that add to it, up to one that is not 255. If d and low are all ones, a
// 16-bit big-endian number adds to the distance. The last token is literals.
#pragma once

#include <cudec/core/byte_reader.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/codec.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/word.hpp>
#include <cudec/detail/lz/engine.hpp>
#include <cudec/detail/lz/grammar.hpp>
#include <cudec/detail/lz/output.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

class blosclz_grammar {
 public:
  static constexpr std::uint32_t tail_bytes = 0;
  static constexpr std::uint32_t run_on_byte = 255;
  static constexpr bool has_one_part = true;

  CUDEC_DETAIL_INLINE static cause read(byte_reader& input, std::uint32_t max_length,
                                        lz::sequence& next) noexcept {
    next = {};
    std::uint8_t tag = 0;
    static_cast<void>(input.read(tag)); // the input is not empty
    if (tag < 32) return input.take(tag + 1U, next.literals) ? cause::none : cause::truncated;

    next.match = tag / 32U + 2;
    for (std::uint8_t more = run_on_byte; tag >= long_tag && more == run_on_byte;) {
      if (!input.read(more)) return cause::truncated;
      next.match += more;
      if (next.match > max_length) return cause::size_limit;
    }
    std::uint8_t low = 0;
    std::uint16_t further = 0;
    if (!input.read(low)) return cause::truncated;
    const std::uint32_t distance = tag % 32U * 256 + low;
    if (distance == far && !input.read_big_endian(further)) return cause::truncated;
    next.offset = distance + further + 1;
    return input.empty() ? cause::match_near_end : cause::none;
  }

  /// Two bytes do not tell whether a long match is far, so one that is counts as irregular.
  CUDEC_DETAIL_INLINE static lz::short_token read_short(const std::uint8_t* token) noexcept {
    const std::uint32_t tag = token[0];
    const bool is_literal = tag < 32;
    const bool is_long = tag >= long_tag;
    const std::uint32_t more = is_long ? token[1] : 0U;
    const std::uint32_t distance = tag % 32 * 256 + token[is_long ? 2 : 1];
    const bool is_far = distance == far;
    const std::uint32_t match_bytes = is_long ? 3 : 2 + 2 * std::uint32_t{is_far};
    return {!is_long || (more != run_on_byte && !is_far),
            is_literal ? tag + 2 : match_bytes,
            1,
            is_literal ? tag + 1 : 0,
            distance + 1 + (is_far ? token[2] * 256U + token[3] : 0),
            is_literal ? 0 : tag / 32 + 2 + more};
  }

  CUDEC_DETAIL_INLINE static std::uint32_t guess_sizes(std::uint32_t tags,
                                                       std::uint32_t following) noexcept {
    using lz::ones;
    // Only a field of all ones carries when it is incremented.
    const std::uint32_t lengths = tags >> 5 & 7 * ones;
    const std::uint32_t matches = (lengths + 7 * ones) >> 3 & ones;
    const std::uint32_t long_matches = (lengths + ones) >> 3 & ones;
    const std::uint32_t full = (((following & 127 * ones) + ones) & following) >> 7 & ones;
    const std::uint32_t far_matches =
        ((tags & 31 * ones) + ones) >> 5 & full & (matches ^ long_matches);
    return (2 * ones + (tags & (matches ^ ones) * 31) + long_matches + 2 * far_matches) |
           (long_matches & full) * lz::short_token_bytes;
  }

 private:
  static constexpr std::uint32_t long_tag = 7 << 5;
  static constexpr std::uint32_t far = 8191;
};

/// The decoder of one stream.
struct blosclz {
  template <class Group>
  using storage = lz::storage<Group>;

  template <thread_group Group>
  CUDEC_DETAIL_INLINE result decode(Group group, const_byte_span input, byte_span output,
                                    storage<Group>& memory) const noexcept {
    return run<true>(group, input, lz::output::into(output, {}), memory);
  }

  template <thread_group Group>
  CUDEC_DETAIL_INLINE result decoded_size(Group group, const_byte_span input,
                                          storage<Group>& memory) const noexcept {
    return run<false>(group, input, lz::output::nowhere({}), memory);
  }

 private:
  template <bool Write, class Group>
  CUDEC_DETAIL_INLINE static result run(Group group, const_byte_span input, lz::output out,
                                        storage<Group>& memory) noexcept {
    const std::uint32_t count = input.front() % 32U + 1;
    if (count >= input.size()) return failure(cause::truncated);
    if (count > out.capacity) return failure(cause::output_full);
    if constexpr (Write) out.write(group, {input.subspan(1, count), 0, 0});
    out.size = count;
    group.sync();
    return lz::walk_all<blosclz_grammar, Write>(group, input.subspan(1 + count), out, memory);
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
