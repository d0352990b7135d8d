// Parquet's RLE_DICTIONARY: codes in the hybrid, after their width, for the entries of a table.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/formats/parquet/hybrid.hpp>
#include <cudec/integers/fastlanes/buffers.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::parquet {

/// A leaf and not a stage, since only a leaf of tiles can report a fault.
template <class T>
struct dictionary_leaf {
  using value_type = T;
  using code_leaf = hybrid_leaf<std::uint32_t>;
  static constexpr bool reads_tiles = true;

  template <class Group>
  using storage = code_leaf::storage<Group>;

  cudec::fastlanes::array_ref<T> table;
  code_leaf codes;

  CUDEC_HOST_DEVICE static constexpr std::size_t max_bytes(std::size_t values) noexcept {
    return code_leaf::max_bytes(values);
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE result stated_count(const_byte_span input) const noexcept {
    return table.valid() ? codes.stated_count(input) : failure(cause::invalid_parameter);
  }

  /// A fault of the runs comes before any of a code, so that the tiles' size does not decide.
  template <class Group, class Sink>
  CUDEC_DETAIL_INLINE cause read(Group group, const_byte_span input, storage<Group>& memory,
                                 Sink& sink) const noexcept {
    if (!table.valid()) return cause::invalid_parameter;
    bool is_outside = false;
    const auto look_up = [&]<class Codes>(const Codes& wanted, std::uint32_t count) {
      const std::uint32_t own = own_count<Codes>(group, count);
      CUDEC_DETAIL_UNROLL
      for (std::uint32_t k = 0; k < Codes::size; ++k)
        is_outside = is_outside || (k < own && wanted[k] >= table.size());
      sink(entries_of(wanted), count);
    };
    if (const cause fault = codes.read(group, input, memory, look_up); fault != cause::none)
      return fault;
    return any_of(group, is_outside) ? cause::code_out_of_range : cause::none;
  }

 private:
  /// A code outside the table gives 0. With one test of the alignment, all loads go out at once.
  template <class Codes>
  [[nodiscard]] CUDEC_DETAIL_INLINE auto entries_of(const Codes& wanted) const noexcept {
    using entry = bits_t<T>;
    const std::uint8_t* const entries = bytes_in(table);
    const auto gather = [&](auto load) {
      return pack<entry, Codes::size>::generate(
          [&](std::uint32_t k) { return wanted[k] < table.size() ? load(wanted[k]) : entry{0}; });
    };
    if (misalignment(entries, sizeof(entry)) == 0)
      return gather([&](std::uint32_t code) { return load_aligned<entry>(entries, code); });
    return gather([&](std::uint32_t code) { return load_value<entry>(entries, code); });
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::parquet
