// The ways to cut an input of any length into pieces that each are a whole stream of its format.
#pragma once

#include "job.hpp"

namespace tool {

/// For a format that cannot be cut.
void decode_whole(job& work);

void decode_gzip(job& work);
void decode_lz4_frames(job& work);
void decode_lz4_hadoop(job& work);
void decode_snappy_framed(job& work);
void decode_snappy_hadoop(job& work);
void decode_snappy_xerial(job& work);
void decode_zstd(job& work);

} // namespace tool
