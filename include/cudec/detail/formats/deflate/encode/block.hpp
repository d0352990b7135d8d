// Writes a list of items as one Deflate block.
//
// A block that is not the last is followed by an empty stored one, as after a flush. So the next
// begins on a byte, and any group can write it.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/formats/deflate/encode/block_code.hpp>
#include <cudec/detail/formats/deflate/encode/items.hpp>
#include <cudec/detail/io/bit_writer.hpp>
#include <cudec/detail/io/byte_writer.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::deflate {

/// All threads call `measure`, and then perhaps `write`.
template <class Group>
class block_writer {
 public:
  CUDEC_DETAIL_INLINE block_writer(Group group, item_list list, bool is_final,
                                   block_code_storage<Group>& memory) noexcept
      : group_{group},
        list_{list},
        is_final_{is_final},
        code_{group, list, memory},
        sums_{memory.sums} {}

  /// Chooses the codes, and returns the size in bytes. Needs a barrier before it.
  CUDEC_DETAIL_INLINE std::uint32_t measure() noexcept {
    bytes_ = (code_.choose() + (is_final_ ? 0 : type_bits) + 7) / 8;
    return bytes_ + (is_final_ ? 0 : flush_bytes);
  }

  /// Each thread takes an equal share of the vectors, of the header's fields and then of items.
  CUDEC_DETAIL_INLINE void write(std::uint8_t* to) const noexcept {
    code_.make_codes(is_final_ ? 0 : type_bits); // of the flush
    const std::uint32_t vectors = header_vectors() + list_.vectors;
    const std::uint32_t begin = group_.rank() * vectors / Group::size;
    const std::uint32_t end = (group_.rank() + 1) * vectors / Group::size;
    std::uint32_t bits = 0;
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t vector = begin; vector < end; ++vector) {
      for_each_field(vector, [&](entropy::bit_field field) { bits += field.count; });
    }

    entropy::bit_writer writer{{to, bytes_}, scan(group_, bits, sums_).before, bits};
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t vector = begin; vector < vectors && writer.wants_more(); ++vector) {
      for_each_field(vector, [&](entropy::bit_field field) { writer.write(field); });
    }
    writer.finish();
    if (!is_final_ && group_.rank() == 0) store_number(to + bytes_, 0xffff'0000, flush_bytes);
  }

 private:
  static constexpr std::uint32_t flush_bytes = 4; ///< A stored block's size, and its complement.

  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t header_vectors() const noexcept {
    return code_.described_fields() / item::per_vector + 1;
  }

  template <class Visit>
  CUDEC_DETAIL_INLINE void for_each_field(std::uint32_t vector, Visit visit) const noexcept {
    if (vector < header_vectors()) {
      const std::uint32_t end = min((vector + 1) * item::per_vector, 1 + code_.described_fields());
      CUDEC_DETAIL_NO_UNROLL
      for (std::uint32_t i = vector * item::per_vector; i < end; ++i) {
        visit(i == 0 ? code_.first_field(is_final_) : code_.description().field(i - 1));
      }
      return;
    }
    list_.for_each_in(vector - header_vectors(), [&](item each) { visit(code_.field_of(each)); });
  }

  Group group_;
  item_list list_;
  bool is_final_;
  block_code<dialect::deflate, Group> code_;
  scan_storage<Group>& sums_;
  std::uint32_t bytes_ = 0; // up to a stored block's size
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::deflate
