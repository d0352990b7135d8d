// All of cudec. Each of these headers also stands alone.
#pragma once

#include <cudec/compose/composite.hpp>
#include <cudec/compose/fit.hpp>
#include <cudec/compose/one_of.hpp>
#include <cudec/compose/serial.hpp>
#include <cudec/core/byte_reader.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/chunks.hpp>
#include <cudec/core/codec.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/decoder.hpp>
#include <cudec/core/encoder.hpp>
#include <cudec/core/result.hpp>
#include <cudec/core/varint.hpp>
#include <cudec/formats/deflate.hpp>
#include <cudec/formats/gdeflate.hpp>
#include <cudec/formats/gdeflate_tiles.hpp>
#include <cudec/formats/gzip.hpp>
#include <cudec/formats/hadoop.hpp>
#include <cudec/formats/lz4_block.hpp>
#include <cudec/formats/lz4_frame.hpp>
#include <cudec/formats/lz_codec.hpp>
#include <cudec/formats/snappy.hpp>
#include <cudec/formats/snappy_framed.hpp>
#include <cudec/formats/snappy_xerial.hpp>
#include <cudec/formats/zlib.hpp>
#include <cudec/formats/zstd.hpp>
#include <cudec/group/block.hpp>
#include <cudec/group/thread.hpp>
#include <cudec/group/warp.hpp>
#include <cudec/integers/bp32.hpp>
#include <cudec/integers/byte_shuffle.hpp>
#include <cudec/integers/copy.hpp>
#include <cudec/integers/delta.hpp>
#include <cudec/integers/fastlanes.hpp>
#include <cudec/integers/leb128.hpp>
#include <cudec/integers/vbyte.hpp>
#include <cudec/integers/zigzag.hpp>
#include <cudec/values/for_each.hpp>
#include <cudec/values/map.hpp>

// NVRTC compiles no host code.
#ifndef __CUDACC_RTC__
#include <cudec/batch/batch_decoder.hpp>
#include <cudec/batch/batch_encoder.hpp>
#include <cudec/batch/options.hpp>
#include <cudec/batch/pack.hpp>
#include <cudec/batch/per_chunk.hpp>
#include <cudec/batch/stream_decoder.hpp>
#include <cudec/batch/stream_ref.hpp>
#endif
