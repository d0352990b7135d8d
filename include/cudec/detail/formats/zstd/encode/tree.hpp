// Describes a Huffman code by its weights (RFC 8878, 4.2.1).
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/arch/atomics.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/entropy/fse_encoder.hpp>
#include <cudec/detail/formats/zstd/headers.hpp>
#include <cudec/detail/io/bit_writer.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::zstd {

class tree_writer {
 public:
  /// A size of 0 means that the format cannot describe the code.
  [[nodiscard]] CUDEC_DETAIL_INLINE const_byte_span description() const noexcept {
    return {bytes_, size_};
  }

  /// With a thread or a warp. At least two of the 256 symbols have a length.
  template <class Team>
  CUDEC_DETAIL_INLINE void describe(Team team, const std::uint8_t* lengths) noexcept {
    const std::uint32_t listed = weigh(team, lengths);
    // A decoder finds the end by running out of bits, so no one weight may have all states.
    const std::uint32_t added = counts_[0] == 0 ? 1 : 0;
    team.sync();
    if (team.rank() == 0) counts_[0] += added;
    team.sync();

    const entropy::distribution shares{shares_, weight_values, listed > 64 ? max_log : max_log - 1};
    entropy::normalize(team, counts_, listed + added, shares);
    const byte_span room = byte_span{bytes_}.subspan(1);
    const std::uint32_t table_bytes = team.rank() == 0 ? write_distribution(shares, room) : 0;
    team.sync();
    table_.build(team, shares);
    if (team.rank() != 0) return;

    const std::uint32_t coded =
        listed < 2 ? plain_weights : table_bytes + write_coded(listed, room.subspan(table_bytes));
    const std::uint32_t plain = (listed + 1) / 2;
    if (listed <= plain_weights && plain <= coded) {
      write_plain(listed);
    } else {
      bytes_[0] = static_cast<std::uint8_t>(coded);
      size_ = coded < plain_weights ? 1 + coded : 0;
    }
  }

 private:
  static constexpr std::uint32_t weight_values = max_code_bits + 1;
  static constexpr std::uint32_t max_log = 6;

  /// Returns how many weights are listed: all before the last symbol's, which is implied.
  template <class Team>
  CUDEC_DETAIL_INLINE std::uint32_t weigh(Team team, const std::uint8_t* lengths) noexcept {
    std::uint32_t longest = 0;
    std::uint32_t last = 0;
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t symbol = team.rank(); symbol < 256; symbol += Team::size) {
      longest = max<std::uint32_t>(longest, lengths[symbol]);
      if (lengths[symbol] != 0) last = symbol;
      if (symbol < weight_values) counts_[symbol] = 0;
    }
    longest = highest<4>(team, longest);
    last = highest<8>(team, last);
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t symbol = team.rank(); symbol < last; symbol += Team::size) {
      const std::uint32_t weight = lengths[symbol] == 0 ? 0 : longest + 1 - lengths[symbol];
      weights_[symbol] = static_cast<std::uint8_t>(weight);
      fetch_add<Team>(counts_[weight], 1);
    }
    team.sync();
    return last;
  }

  /// Two states take turns.
  CUDEC_DETAIL_INLINE std::uint32_t write_coded(std::uint32_t listed, byte_span room) noexcept {
    entropy::bit_writer bits{room};
    std::uint32_t later = table_.start(weights_[listed - 1]);
    std::uint32_t sooner = table_.start(weights_[listed - 2]);
    std::uint32_t left = listed - 2;
    CUDEC_DETAIL_NO_UNROLL
    for (; left >= 2; left -= 2) {
      const entropy::bit_field first = table_.step(later, weights_[left - 1]);
      bits.write(first.then(table_.step(sooner, weights_[left - 2])));
    }
    if (left != 0) {
      bits.write(table_.step(later, weights_[0]));
      cuda::std::swap(later, sooner);
    }
    bits.write(table_.spell(later));
    bits.write(table_.spell(sooner));
    return bits.finish_marked();
  }

  CUDEC_DETAIL_INLINE void write_plain(std::uint32_t listed) noexcept {
    weights_[listed] = 0;
    bytes_[0] = static_cast<std::uint8_t>(plain_weights - 1 + listed);
    size_ = 1;
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t i = 0; i < listed; i += 2) {
      bytes_[size_++] = static_cast<std::uint8_t>(weights_[i] << 4 | weights_[i + 1]);
    }
  }

  std::uint8_t weights_[256];
  std::uint32_t counts_[weight_values];
  std::int16_t shares_[weight_values];
  entropy::fse_encoder<max_log, weight_values> table_;
  std::uint8_t bytes_[256]; // enough for a table, and `max_log` bits a weight
  std::uint32_t size_;
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::zstd
