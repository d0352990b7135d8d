// How a codec says which scheduler divides its batches. `schedulers/` defines them.
#pragma once

#include <cudec/core/config.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

enum class operation : std::uint8_t { decode, size, encode };

/// What limits a codec's speed. Small groups spend the fewest instructions, and large ones make
/// the best use of memory. On table lookups, a large group wastes less than on other instructions.
/// `tokens` is for `multi_block`, which has groups of its own.
enum class bottleneck : std::uint8_t { instructions, memory, lookups, tokens };

/// A thread, a warp or a block for each chunk.
template <bottleneck Limit = bottleneck::instructions>
struct single_group;

/// The same, after a light kernel has copied the chunks that are in `Form`, a `stored_form`.
template <class Form, bottleneck Limit>
struct stored_first;

/// Also several blocks for one large chunk. The engine must take a `multi_block_group`.
struct multi_block;

/// Several chunks for each block. The engine is a `set_decoder`.
struct multi_chunk;

/// A team of blocks for each of a few long streams, and `Rest` for the others. `Wrapper` is a
/// `stream_wrapper`.
template <class Wrapper, class Rest>
struct sliced;

/// The members or frames of chunks that hold many, as a batch of `Long`'s, which is `sliced`.
/// `Marks` are `member_marks`.
template <class Marks, class Long>
struct split;

/// Equal pieces of all chunks. `Tiling` is a `tiling`, and is made from the engine.
template <class Tiling>
struct tiled;

/// The parts of containers. The engine is a `framing::engine`.
struct framed;

/// The blocks of all containers, as batches of their own codecs. The engine is a `block_engine`.
struct flattened;

/// Pieces that are written in turn. The engine's `writer()` is a `matches::piece_writer`.
struct ordered;

/// One stage after another, each by its own scheduler. The engine is `buffered`.
struct staged;

/// A codec by its own scheduler, and apart from that a checksum. The engine is `sealed`.
struct checked;

/// Each alternative by its own scheduler. The engine is a `choice`.
struct switched;

template <class Scheduler>
struct scheduled_by {
  using type = Scheduler;
};

/// Specialised for an engine's exact type, so that neither a derived codec nor a member's name
/// selects a scheduler.
template <class Engine, operation Op>
struct scheduler_of : scheduled_by<single_group<>> {};

template <class Engine, operation Op>
concept declares_scheduler = !std::same_as<typename scheduler_of<Engine, Op>::type, single_group<>>;

/// Whether the engine's members are for the host alone, so that no kernel can run a chain with it.
template <class Engine>
inline constexpr bool is_opaque = false;

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
