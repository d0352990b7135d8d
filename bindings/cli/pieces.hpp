// The ways to decode an input of any length: in pieces that each are a whole stream of its format,
// or in steps.
#pragma once

#include "error.hpp"
#include "job.hpp"
#include "source.hpp"

namespace tool {

/// For a format that cannot be cut.
inline void decode_whole(job& work) {
  const std::optional<std::uint64_t> size = work.input.size();
  if (size >= job::most_input_at_once) throw bad_data{cudec::cause::size_limit};
  cudec::const_byte_span data = work.peek();
  while (!work.input.has_ended()) {
    if (size && !work.can_peek_further(data)) throw over_budget{*size, false};
    data = work.peek_further(data);
  }
  work.input.consume(data.size());
  work.emit({&data, 1});
}

// Where the format marks its ends, these throw `foreign_bytes` at what follows the last.
void decode_deflate(job& work);
void decode_lz4_frames(job& work);
void decode_lz4_hadoop(job& work);
void decode_lz4_java(job& work);
void decode_members(job& work); ///< Of gzip or zlib.
void decode_orc(job& work);
void decode_snappy_framed(job& work);
void decode_snappy_hadoop(job& work);
void decode_snappy_xerial(job& work);
void decode_zstd(job& work);

} // namespace tool
