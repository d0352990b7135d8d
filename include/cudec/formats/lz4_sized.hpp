// An LZ4 block that follows its decoded size.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/encoder.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/base/scheduling.hpp>
#include <cudec/detail/chains/block_engine.hpp>
#include <cudec/detail/formats/lz4/sized_block.hpp>
#include <cudec/detail/matches/pieces.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI {

namespace detail {

struct lz4_sized_engine : block_engine<lz4_sized_list> {
  template <class Group>
  using encode_storage = matches::storage_with_table<lz4_sized_writer, Group>;

  [[nodiscard]] CUDEC_HOST_DEVICE static constexpr lz4_sized_writer writer() noexcept { return {}; }

  template <thread_group Group>
  CUDEC_DETAIL_INLINE result encode(Group group, const_byte_span input, byte_span output,
                                    encode_storage<Group>& memory) const noexcept {
    return matches::encode(writer(), group, input, output, memory);
  }
};

template <>
struct scheduler_of<lz4_sized_engine, operation::decode> : scheduled_by<flattened> {};

template <>
struct scheduler_of<lz4_sized_engine, operation::encode> : scheduled_by<ordered> {};

} // namespace detail

/// Four bytes of size, then one block, as python-lz4's `block.compress` and numcodecs' `LZ4` write.
struct lz4_sized {
  [[nodiscard]] CUDEC_HOST_DEVICE static constexpr detail::lz4_sized_engine engine() noexcept {
    return {};
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI
