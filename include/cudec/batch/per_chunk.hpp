// A batch whose chunks each have their own parameters.
#pragma once

#include <cudec/core/config.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI {

/// In place of a batch's codec: chunk i is run by `codecs[i]`. The array is read only where the
/// batch runs, and `count` must be the number of chunks.
template <class Codec>
struct per_chunk {
  const Codec* codecs = nullptr;
  std::size_t count = 0;
};

template <class Codec>
per_chunk(const Codec*, std::size_t) -> per_chunk<Codec>;

} // namespace cudec::inline CUDEC_DETAIL_ABI
