// What a `cudec_codec` is.
#pragma once

#include <cudec.h>

#include <cstdint>
#include <memory>
#include <vector>

#include "device.hpp"
#include "stage.hpp"

namespace cudec::detail::c_api {

/// What a description and its options make.
struct configured {
  shared_stage chain;
  std::uint64_t flags;
  std::shared_ptr<const shared_dictionary> dictionary;

  [[nodiscard]] stage_settings settings(operation op, cudec_stream_t stream) const {
    return {op == operation::encode ? const_byte_span{} : dictionary->where(stream),
            (flags & CUDEC_SKIP_CHECKSUMS) == 0, (flags & CUDEC_WRITE_CHECKSUM) != 0};
  }

  [[nodiscard]] status run(call batch) const {
    batch.settings = settings(batch.op, batch.stream);
    return chain->run(batch);
  }
};

} // namespace cudec::detail::c_api

struct cudec_codec {
  std::vector<cudec::detail::c_api::configured> alternatives;
  bool has_choices;
};
