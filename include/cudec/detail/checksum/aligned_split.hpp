// Splits bytes so that most of them can be loaded 16 at a time.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/collective/copy.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

struct aligned_parts {
  const_byte_span head; ///< Fewer than 16 bytes, as is the tail.
  const_byte_span body; ///< Whole, aligned vectors.
  const_byte_span tail;

  CUDEC_DETAIL_INLINE explicit aligned_parts(const_byte_span bytes) noexcept
      : head{bytes.first(min<std::size_t>(
            bytes.size(), (0 - misalignment(bytes.data(), vector_bytes)) % vector_bytes))},
        body{
            bytes.subspan(head.size(), (bytes.size() - head.size()) / vector_bytes * vector_bytes)},
        tail{bytes.subspan(head.size() + body.size())} {}
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
