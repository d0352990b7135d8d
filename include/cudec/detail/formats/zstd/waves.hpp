// Decodes one chunk or several with one group, a wave of blocks at a time.
//
// Entropy decoding is serial within a stream, so a wave gives each stream of each block a thread:
//
//   1. A thread per chunk lists its next blocks, as far as slots and scratch allow.
//   2. A thread per section reads how its tables are described, and a warp per table builds it.
//      For a block that is mostly literals, that warp also decodes those.
//   3. A thread per stream decodes it to scratch.
//   4. Each chunk's blocks are written in order, by the whole group or by a warp per chunk.
//
// Each step keeps its faults, and the last reports them in the order of the input. So the result
// does not depend on how the blocks fall into waves.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/atomics.hpp>
#include <cudec/detail/arch/bit.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/formats/zstd/codes.hpp>
#include <cudec/detail/formats/zstd/cursor.hpp>
#include <cudec/detail/formats/zstd/dictionary.hpp>
#include <cudec/detail/formats/zstd/literals.hpp>
#include <cudec/detail/formats/zstd/sequences.hpp>
#include <cudec/detail/formats/zstd/writer.hpp>
#include <cudec/detail/io/bit_reader.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::zstd {

struct chunk_state {
  chunk_cursor cursor;
  chunk_output output;
  cause fault;
  std::uint8_t first_slot; ///< Its blocks in this wave.
  std::uint8_t end_slot;
  bool is_done;

  /// Starts on a chunk, with one thread.
  CUDEC_DETAIL_INLINE void open(const_byte_span input, byte_span bytes, const_byte_span history,
                                bool verify_checksum) noexcept {
    cursor.begin = cursor.next = input.data();
    cursor.remaining = input.size();
    cursor.capacity = bytes.size();
    cursor.declared_bytes = 0;
    cursor.in_frame = cursor.may_pad = false;
    output = {bytes.data(), 0, 0, {}, verify_checksum};
    // Until `read_dictionary` has seen it. One that is too large stays so.
    cursor.history.content =
        section::of({history.data(), min(history.size(), max_dictionary_bytes + 1)});
    fault = cause::none;
    is_done = input.empty();
  }

  /// Ends the chunk's part in a wave, with one thread.
  CUDEC_DETAIL_INLINE void end_wave(cause of_blocks) noexcept {
    fault = of_blocks != cause::none ? of_blocks : cursor.fault;
    is_done = fault != cause::none || cursor.has_ended();
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE result outcome() const noexcept {
    return fault != cause::none ? failure(fault) : success(output.frame_at + cursor.declared_bytes);
  }
};

struct entropy_storage {
  sequences_storage sequences;
  literals_storage literals;
};

/// For up to `Chunks` chunks, with a warp for each if there are several, and `Slots` blocks a wave.
template <class Group, std::uint32_t Chunks, std::uint32_t Slots>
struct wave_storage {
  static_assert(Chunks <= Slots && Chunks <= team_count<Group>);
  static constexpr std::uint32_t max_chunks = Chunks;
  static constexpr std::uint32_t slots = Slots;
  using team = team_t<Group>;

  union {
    entropy_storage entropy[Slots];
    writer_storage<Group> together;
    writer_storage<team> apart[Chunks];
  };
  chunk_state chunks[Chunks];
  block_job jobs[Slots];
  code_table codes;
  std::uint32_t scratch_taken;
};

/// Writes the output if `Write`, and otherwise finds its size and needs no scratch. `Global`
/// promises that all memory but the storage is global.
template <class Group, class Storage, bool Write, bool Global>
class waves {
  static constexpr std::uint32_t slots = Storage::slots;

 public:
  CUDEC_DETAIL_INLINE waves(Group group, Storage& memory, byte_span scratch) noexcept
      : group_{group}, memory_{memory} {
    const std::size_t skew = (0 - misalignment(scratch.data(), sector_bytes)) % sector_bytes;
    const std::size_t usable = scratch.size() - min(skew, scratch.size());
    scratch_ = scratch.data() + (scratch.size() - usable);
    scratch_bytes_ = static_cast<std::uint32_t>(min<std::size_t>(usable, max_decoded_bytes));
  }

  /// Runs the first `count` chunks, each of which the thread of that rank has opened. Ends with a
  /// barrier.
  CUDEC_DETAIL_INLINE void run(std::uint32_t count) const noexcept {
    memory_.codes.fill(group_);
    if (group_.rank() < count) {
      chunk_state& own = memory_.chunks[group_.rank()];
      own.cursor.fault = read_dictionary(own.cursor.history.content.span(), own.cursor.history,
                                         memory_.entropy[group_.rank()].literals);
    }
    if (group_.rank() == 0) memory_.scratch_taken = 0;
    // This barrier stays outside the loop. Inside, nvcc 13.0 can give the loop a second entry for
    // the other lanes, and the first warp then reaches it divided.
    group_.sync();
    for (std::uint32_t live = live_chunks(count); live != 0; live = live_chunks(count)) {
      if (group_.rank() < count && (live >> group_.rank() & 1) != 0) list_blocks(live);
      group_.sync();
      if (group_.rank() == 0) memory_.scratch_taken = 0;
      decode_entropy();
      finish_blocks(live);
      group_.sync();
    }
    group_.sync();
  }

  /// Steps 2 and 3, for the storage's jobs. Ends with a barrier.
  CUDEC_DETAIL_INLINE void decode_entropy() const noexcept {
    read_descriptions();
    group_.sync();
    const std::uint32_t most = most_for_a_thread();
    build_tables(most);
    group_.sync();
    decode_streams(most);
    group_.sync();
  }

 private:
  /// Bit i is set if chunk i is not done.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t live_chunks(std::uint32_t count) const noexcept {
    if constexpr (Storage::max_chunks == 1) {
      return memory_.chunks[0].is_done ? 0 : 1;
    } else {
      const auto warp = group_.this_warp();
      return warp.ballot(warp.rank() < count && !memory_.chunks[warp.rank()].is_done);
    }
  }

  CUDEC_DETAIL_INLINE static std::uint32_t count_of(std::uint32_t chunks) noexcept {
    return static_cast<std::uint32_t>(bit::popcount(chunks));
  }

  /// The live chunks share the slots equally. The first to ask for scratch always gets it.
  CUDEC_DETAIL_INLINE void list_blocks(std::uint32_t live) const noexcept {
    chunk_state& own = memory_.chunks[group_.rank()];
    const std::uint32_t turn = count_of(live & low_bits(group_.rank()));
    const std::uint32_t begin = turn * slots / count_of(live);
    const std::uint32_t end = (turn + 1) * slots / count_of(live);
    const auto reserve = [&](std::uint32_t bytes, std::uint32_t& place) {
      place = bytes == 0 ? 0 : fetch_add<Group>(memory_.scratch_taken, bytes);
      return place + bytes <= scratch_bytes_;
    };
    own.first_slot = static_cast<std::uint8_t>(begin);
    own.end_slot = static_cast<std::uint8_t>(
        begin + own.cursor.template list_blocks<Write>(memory_.jobs + begin, end - begin,
                                                       scratch_bytes_, reserve));
    for (std::uint32_t slot = own.end_slot; slot < end; ++slot) memory_.jobs[slot].clear();
  }

  /// The thread's rank, counted from the second warp. Lanes of one warp that do different things
  /// take turns, so the first has the sequences to itself and the literals go by this.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t second_rank() const noexcept {
    return (group_.rank() + Group::size - Storage::team::size) % Group::size;
  }

  CUDEC_DETAIL_INLINE void read_descriptions() const noexcept {
    if (const std::uint32_t slot = group_.rank(); slot < slots) {
      block_job& job = memory_.jobs[slot];
      if (job.parts.sequence_count != 0) {
        job.sequences_fault =
            read_tables(job.parts, memory_.codes, memory_.entropy[slot].sequences, job.stream);
      }
    }
    if (const std::uint32_t slot = second_rank(); Write && slot < slots) {
      block_job& job = memory_.jobs[slot];
      if (job.parts.has_huffman()) {
        job.has_tree = read_tree<Global>(job.parts.sources.tree, memory_.entropy[slot].literals);
      }
    }
  }

  /// A warp decodes the literals of a block whose streams have more than this, in the place of its
  /// other tables, and then builds those. The walks must wait for that, so it pays only if a thread
  /// for each stream would end long after them.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t most_for_a_thread() const noexcept {
    if constexpr (Write && Group::size > 1) {
      const auto lanes = group_.this_warp();
      const block_parts& own = memory_.jobs[min(lanes.rank(), slots - 1)].parts;
      const std::uint32_t sequences = lanes.highest(own.sequence_count);
      const std::uint32_t literals = lanes.highest(own.stream_literals());
      if (literals > 3 * sequences + 1024) return max(sequences, 512U);
    }
    return UINT32_MAX;
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE byte_span literals_of(const block_job& job) const noexcept {
    return {scratch_ + job.scratch_at + job.record_bytes(), job.parts.literal_count};
  }

  CUDEC_DETAIL_INLINE void build_tables(std::uint32_t most) const noexcept {
    constexpr std::uint32_t all = slots * (field_count + 1);
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t i = team_index(group_); i < all; i += team_count<Group>) {
      // Each warp gets a table of each kind, and each of a slot's tables another warp.
      const std::uint32_t table = i / slots;
      const std::uint32_t slot = (i + table) % slots;
      block_job& job = memory_.jobs[slot];
      entropy_storage& own = memory_.entropy[slot];
      const bool is_code = table == field_count;
      const bool is_first = job.parts.stream_literals() > most && job.has_tree;
      if (Write && is_code && job.has_code()) {
        build_code(team_of(group_), own.literals);
        if (is_first) decode_with_warp(job, own);
      }
      if (is_code != is_first || !job.has_tables()) continue;
      CUDEC_DETAIL_NO_UNROLL
      for (std::uint32_t field = is_code ? 0 : table; field < min(table + 1, field_count); ++field)
        build_field(team_of(group_), field, memory_.codes, own.sequences);
    }
  }

  CUDEC_DETAIL_INLINE void decode_with_warp([[maybe_unused]] block_job& job,
                                            [[maybe_unused]] entropy_storage& own) const noexcept {
    if constexpr (Write && Group::size > 1) {
      if (!entropy::huffman_decoder::is_usual(own.literals.code)) return;
      const auto lanes = group_.this_warp();
      const bool is_valid = decode_all_literals<Global>(
          lanes, job.parts, literals_of(job), own.literals.code, own.sequences.literal_parts);
      if (lanes.rank() < literal_streams) job.is_valid[lanes.rank()] = is_valid;
      lanes.sync();
    }
  }

  CUDEC_DETAIL_INLINE void decode_streams([[maybe_unused]] std::uint32_t most) const noexcept {
    if (const std::uint32_t slot = group_.rank(); slot < slots && memory_.jobs[slot].has_tables()) {
      memory_.jobs[slot].sequences_fault =
          walk(memory_.jobs[slot], memory_.entropy[slot].sequences);
    }
    if constexpr (Write) {
      CUDEC_DETAIL_NO_UNROLL
      for (std::uint32_t i = second_rank(); i < slots * literal_streams; i += Group::size) {
        block_job& job = memory_.jobs[i / literal_streams];
        literals_storage& own = memory_.entropy[i / literal_streams].literals;
        const std::uint32_t stream = i % literal_streams;
        if (!job.has_code() ||
            (job.parts.stream_literals() > most && entropy::huffman_decoder::is_usual(own.code)))
          continue;
        job.is_valid[stream] =
            stream >= job.parts.stream_count() ||
            decode_literals<Global>(job.parts, stream, job.chunk, literals_of(job), own);
      }
    }
  }

  CUDEC_DETAIL_INLINE cause walk(block_job& job, sequences_storage& tables) const noexcept {
    const std::uint32_t count = job.parts.sequence_count;
    state_walk<Global> states{job.stream, job.chunk, tables};
    if constexpr (Write) {
      std::uint8_t* const records = scratch_ + job.scratch_at;
      job.noted = noted_sequences::of(records, count, job.stream,
                                      static_cast<std::uint32_t>(states.bits_left()));
      return states.note(count, records);
    } else {
      std::uint32_t bytes = job.parts.literal_count;
      const cause broken = states.add_matches(count, memory_.codes, bytes);
      job.decoded_bytes = bytes;
      return broken;
    }
  }

  /// A warp writes such a block nearly as soon as the whole group does.
  [[nodiscard]] CUDEC_DETAIL_INLINE bool has_only_small_blocks() const noexcept {
    const auto lanes = group_.this_warp();
    const block_parts& own = memory_.jobs[min(lanes.rank(), slots - 1)].parts;
    return lanes.ballot(own.least_bytes() > 1024) == 0;
  }

  CUDEC_DETAIL_INLINE void finish_blocks(std::uint32_t live) const noexcept {
    if constexpr (!Write) {
      if (group_.rank() >= Storage::max_chunks || (live >> group_.rank() & 1) == 0) return;
      chunk_state& own = memory_.chunks[group_.rank()];
      cause broken = cause::none;
      for (std::uint32_t slot = own.first_slot; slot < own.end_slot && broken == cause::none;
           ++slot) {
        broken = count_block(memory_.jobs[slot], own.output);
      }
      own.end_wave(broken);
    } else {
      if constexpr (Storage::max_chunks > 1) {
        // The whole group writes one chunk about as fast as this many warps write one each.
        constexpr std::uint32_t break_even = 1 + team_count<Group> / 4;
        if (count_of(live) > (has_only_small_blocks() ? 1 : break_even)) {
          const std::uint32_t own = group_.warp_index();
          if ((live >> own & 1) != 0) write(group_.this_warp(), own, memory_.apart[own]);
          return;
        }
      }
      CUDEC_DETAIL_NO_UNROLL
      for (; live != 0; live &= live - 1) {
        write(group_, static_cast<std::uint32_t>(bit::countr_zero(live)), memory_.together);
      }
    }
  }

  template <class Writers>
  CUDEC_DETAIL_INLINE void write(Writers writers, std::uint32_t index,
                                 writer_storage<Writers>& memory) const noexcept {
    chunk_state& chunk = memory_.chunks[index];
    const block_writer<Writers, Global> writer{writers,       chunk.cursor, chunk.output,
                                               memory_.codes, scratch_,     memory};
    cause broken = cause::none;
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t slot = chunk.first_slot; slot < chunk.end_slot && broken == cause::none;
         ++slot) {
      broken = writer.write(memory_.jobs[slot]);
    }
    writers.sync();
    if (writers.rank() == 0) chunk.end_wave(broken);
  }

  Group group_;
  Storage& memory_;
  std::uint8_t* scratch_;
  std::uint32_t scratch_bytes_;
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::zstd
