// The members that make `cudec::lz4_frame` a decoder and an encoder.
#pragma once

#include <cudec/core/config.hpp>
#include <cudec/detail/base/scheduling.hpp>
#include <cudec/detail/formats/lz4/block_writer.hpp>
#include <cudec/detail/formats/lz4/frame_grammar.hpp>
#include <cudec/detail/formats/lz4/frame_slicer.hpp>
#include <cudec/detail/formats/lz4/frame_writer.hpp>
#include <cudec/detail/framing/reader.hpp>
#include <cudec/detail/framing/writer.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

using lz4_frame_engine =
    framing::with_layout<framing::engine<lz4_frame_grammar>, lz4_frame_layout, lz4_writer>;

template <>
struct scheduler_of<lz4_frame_engine, operation::decode>
    : scheduled_by<sliced<lz4_frame_wrapper, framed>> {};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
