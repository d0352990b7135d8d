// The pass that takes off the header of Confluent's serialisers:
//
//   00 | a 32-bit big-endian schema ID | a count | so many message indexes
//
// The count and the indexes are zigzag varints. A count of 0 stands for the one index 0.
#pragma once

#include <cudec/core/byte_reader.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/core/varint.hpp>
#include <cudec/detail/dispatch/any_chunks.hpp>
#include <cudec/detail/dispatch/sub_batch.hpp>
#include <cudec/detail/protobuf/passes/input_rows.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::pb {

/// A lane per row.
struct header_step {
  row_set rows;
  cuda::std::span<const std::uint32_t> root_indexes;
  chunk_arrays<const void> messages;
  cause* faults;
  std::int32_t* schema_ids;

  template <class Team>
  CUDEC_DETAIL_INLINE void operator()(Team team, std::size_t tile) const noexcept {
    const std::size_t row = tile * Team::size + team.rank();
    if (row >= messages.count) return;
    const chunk<const void> whole = rows.messages[row];
    const bool is_read = !rows.is_null(row) && whole.valid();
    byte_reader reader{is_read ? span_of(whole) : const_byte_span{}};
    std::uint32_t id = UINT32_MAX;
    const cause fault = faults[row] = is_read ? read_header(reader, id) : cause::invalid_chunk;
    messages.set(row, fault == cause::none
                          ? chunk<const void>{reader.rest().data(), reader.remaining()}
                          : chunk<const void>{nullptr, 1});
    if (schema_ids != nullptr) schema_ids[row] = static_cast<std::int32_t>(id);
  }

 private:
  CUDEC_DETAIL_INLINE cause read_header(byte_reader& input, std::uint32_t& id) const noexcept {
    std::uint8_t magic = 0;
    if (input.read(magic) && magic != 0) return cause::unknown_magic;
    if (!input.read_big_endian(id)) return cause::truncated;
    std::uint64_t count = 0;
    if (const cause broken = read_leb128(input, count, 5); broken != cause::none) return broken;
    if ((count == 0 ? 2 : count) != 2 * root_indexes.size()) return cause::wrong_message_type;
    for (const std::uint64_t expected : root_indexes) {
      std::uint64_t index = 0;
      if (const cause broken = count == 0 ? cause::none : read_leb128(input, index, 5);
          broken != cause::none)
        return broken;
      if (index != 2 * expected) return cause::wrong_message_type;
    }
    return cause::none;
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::pb
