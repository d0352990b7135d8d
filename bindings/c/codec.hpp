// What a `cudec_codec` is.
#pragma once

#include <cudec.h>

#include <cstdint>
#include <memory>
#include <vector>

#include "device.hpp"
#include "stage.hpp"

namespace cudec::inline CUDEC_DETAIL_ABI::detail::c_api {

/// What a description and its options make.
struct configured {
  shared_stage chain;
  std::uint64_t flags;
  int level;
  std::shared_ptr<const shared_dictionary> dictionary;

  [[nodiscard]] stage_settings settings(operation op, cudec_stream_t stream) const {
    const bool uses_dictionary = op != operation::encode || (flags & CUDEC_USE_DICTIONARY) != 0;
    return {uses_dictionary ? dictionary->where(stream) : const_byte_span{},
            (flags & CUDEC_SKIP_CHECKSUMS) == 0, (flags & CUDEC_WRITE_CHECKSUM) != 0, level};
  }

  [[nodiscard]] std::size_t workspace_bytes(operation op, const batch_shape& shape) const {
    return chain->workspace_bytes(op, shape, settings(op, CUDEC_ON_HOST));
  }

  [[nodiscard]] status run(call batch) const {
    batch.settings = settings(batch.op, batch.stream);
    return chain->run(batch);
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::c_api

struct cudec_codec {
  std::vector<cudec::detail::c_api::configured> alternatives;
  bool has_choices;
};
