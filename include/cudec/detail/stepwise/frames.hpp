// Zstandard, as a `stepped_format`. A step is a run of whole blocks, which the host finds.
#pragma once

#include <cstring>
#include <cudec/core/byte_reader.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/formats/padding.hpp>
#include <cudec/detail/formats/zstd/dictionary.hpp>
#include <cudec/detail/formats/zstd/engine.hpp>
#include <cudec/detail/formats/zstd/headers.hpp>
#include <cudec/detail/formats/zstd/waves.hpp>
#include <cudec/detail/formats/zstd/wrapper.hpp>
#include <cudec/detail/stepwise/hasher.hpp>
#include <cudec/detail/stepwise/workplace.hpp>
#include <cudec/formats/zstd.hpp>
#include <cudec/group/thread.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::stepwise {

template <class Executor>
class frames {
 public:
  using marks = zstd::frame_marks;

  frames(const cudec::zstd& codec, workplace<Executor>& at) noexcept
      : at_{at},
        verifies_{codec.verify_checksum},
        dictionary_fault_{
            zstd::read_dictionary(codec.dictionary, dictionary_, memory_.entropy[0].literals)} {}

  /// Padding and skippable frames.
  [[nodiscard]] cause skip_gap() noexcept {
    for (at_.input.fill(); !at_.input.unread().empty(); at_.input.fill()) {
      if (dictionary_fault_ != cause::none) return dictionary_fault_;
      if (std::exchange(may_pad_, false)) at_.input.skip_zeros();
      byte_reader header{at_.input.unread()};
      std::uint32_t magic = 0;
      std::uint32_t size = 0;
      if (!header.read(magic) || !skippable_frame::has_magic(magic)) break;
      // Its last byte stays, for the rule of padding.
      if (!header.read(size) || !at_.input.skip(size + std::uint64_t{7}) ||
          at_.input.unread().empty())
        return cause::truncated;
      may_pad_ = size != 0 && skippable_frame::allows_padding(at_.input.unread().first(1));
      at_.input.consume(1);
    }
    return cause::none;
  }

  [[nodiscard]] cause open() noexcept {
    byte_reader rest{at_.input.unread()};
    zstd::frame_kind kind{};
    cause broken = zstd::read_magic(rest, kind);
    if (broken == cause::none) broken = zstd::read_frame_header(rest, frame_);
    if (broken == cause::none) broken = dictionary_.check(frame_);
    if (broken != cause::none) return broken;
    at_.input.leave(rest.rest());

    // A short frame may name a window that it has no use for.
    const blocks all = find_blocks(frame_.window(), nullptr);
    const auto window = min(min(frame_.window(), frame_.content_size),
                            all.last.is_last ? all.most_bytes : UINT64_MAX);
    left_ = frame_.content_size;
    offsets_ = dictionary_.offsets;
    last_ = {};
    keep(dictionary_.sources);
    return at_.open(min<std::uint64_t>(window, zstd::farthest_offset), dictionary_.content.span());
  }

  [[nodiscard]] cause advance(const_byte_span& written, bool& has_ended) noexcept {
    zstd::table_sources sources = kept_in(at_.input.held().data());
    const blocks next = find_blocks(at_.room().size(), &sources);
    if (next.end == at_.input.position()) return next.fault;

    // To both decoders, the step looks like a frame with no size and no checksum.
    zstd::frame_header step = frame_;
    step.content_size = zstd::frame_header::no_size;
    step.has_checksum = false;
    const auto most = min<std::uint64_t>(next.most_bytes, left_);
    std::size_t bytes = 0;
    cause broken = cause::none;
    if (!decode_by_team(step, next.end, most, bytes)) {
      bytes = at_.decode_on_host(most, [&](byte_span output, std::size_t history) {
        return decode(step, next, output, history, broken);
      });
    }
    if (broken != cause::none || !at_.owner.ok())
      return broken == cause::output_full ? cause::size_mismatch : broken;

    written = at_.append(bytes);
    if (left_ != zstd::frame_header::no_size) left_ -= bytes;
    hashed_ = {};
    hash_.join();
    if (frame_.has_checksum && verifies_)
      hash_.add(hashed_ = at_.on_host(written), is_gpu<Executor>);
    has_ended = next.last.is_last;
    may_pad_ = has_ended && zstd::allows_padding(frame_, next.last, next.before);
    last_ = next.last;
    keep(sources);
    at_.input.consume(next.end - at_.input.position() + (has_ended && frame_.has_checksum ? 4 : 0));
    return cause::none;
  }

  [[nodiscard]] cause close() noexcept {
    const auto hash = static_cast<std::uint32_t>(hash_.finish());
    if (left_ != zstd::frame_header::no_size && left_ != 0) return cause::size_mismatch;
    return frame_.has_checksum && verifies_ && hash != last_.checksum ? cause::checksum_mismatch
                                                                      : cause::none;
  }

  /// The last step, if it has had to take a copy of that to the host.
  [[nodiscard]] const_byte_span last_on_host() const noexcept { return hashed_; }

 private:
  /// Each table has a slot of the kept bytes, which holds any description of one, or of a list.
  static constexpr std::size_t slot_bytes = 512;

  struct blocks {
    std::size_t end; ///< In what is held, before any checksum.
    std::size_t last_at;
    std::uint64_t most_bytes = 0;
    zstd::block_header last;
    zstd::block_type before;
    cause fault = cause::none; ///< Of the header after them.
  };

  /// The next whole blocks, as far as they are sure to decode to at most `room`. With `sources`, it
  /// follows their tables, and stops after a block whose sections are faulty.
  [[nodiscard]] blocks find_blocks(std::uint64_t room,
                                   zstd::table_sources* sources) const noexcept {
    const const_byte_span held = at_.input.held();
    blocks found{at_.input.position(), 0, 0, last_, {}};
    found.last.is_last = false;
    for (byte_reader rest{at_.input.unread()}; !found.last.is_last;) {
      zstd::block_header header{};
      found.fault = zstd::read_block_header(rest, frame_, header);
      const std::uint32_t most =
          header.type == zstd::block_type::compressed ? frame_.block_limit : header.size;
      if (found.fault != cause::none || most > room - found.most_bytes) break;
      found = {
          static_cast<std::size_t>(header.content.data() - held.data()) + header.content.size(),
          found.end, found.most_bytes + most, header, found.last.type};
      if (sources == nullptr) continue;
      zstd::block_parts parts{};
      parts.sources = *sources;
      if (zstd::split_block(header, parts) != cause::none) break;
      *sources = parts.sources;
    }
    return found;
  }

  void keep(const zstd::table_sources& sources) noexcept {
    std::uint8_t* slot = at_.input.held().data();
    const auto move = [&](const std::uint8_t* data, std::uint32_t& size) {
      size = data == nullptr ? 0 : min<std::uint32_t>(size, slot_bytes);
      slot += slot_bytes;
      if (size != 0) std::memmove(slot, data, size);
    };
    sources_ = sources;
    move(sources_.tree.data, sources_.tree.size);
    for (zstd::table_list& list : sources_.fields) move(list.data, list.size);
  }

  /// The kept tables, in a copy of the input.
  [[nodiscard]] zstd::table_sources kept_in(const std::uint8_t* slot) const noexcept {
    zstd::table_sources kept = sources_;
    const auto move = [&](const std::uint8_t*& data) {
      slot += slot_bytes;
      if (data != nullptr) data = slot;
    };
    move(kept.tree.data);
    for (zstd::table_list& list : kept.fields) move(list.data);
    return kept;
  }

  /// Returns whether a team has taken all the blocks up to `end`.
  bool decode_by_team([[maybe_unused]] const zstd::frame_header& step,
                      [[maybe_unused]] std::size_t end, [[maybe_unused]] std::size_t most,
                      [[maybe_unused]] std::size_t& bytes) noexcept {
    if constexpr (is_gpu<Executor>) {
      slicing::task<zstd::slicer> job;
      job.input = {at_.input.on_gpu().data(), end};
      if (!at_.owner.ok()) return true;
      job.capacity = most;
      job.state = {step, at_.input.position(), kept_in(job.input.data()), offsets_, 0, false};
      at_.decode_by_team(job);
      if (job.state.position != end) return false;
      offsets_ = job.state.offsets;
      bytes = job.produced;
    }
    return is_gpu<Executor>;
  }

  std::size_t decode(const zstd::frame_header& step, const blocks& next, byte_span output,
                     std::size_t history, cause& broken) noexcept {
    const byte_span held = at_.input.held();
    held[next.last_at] |= 1; // it marks the last block
    zstd::chunk_state& chunk = memory_.chunks[0];
    chunk.open(held.first(next.end), output, {}, false);
    chunk.cursor.resume(at_.input.position(), step, kept_in(held.data()));
    chunk.output.frame_bytes = history;
    chunk.output.offsets = offsets_;
    zstd::waves<thread, storage, true, false>{{}, memory_, scratch_}.run(1);
    broken = chunk.fault;
    offsets_ = chunk.output.offsets;
    return broken == cause::none ? chunk.outcome().bytes - history : 0;
  }

  using storage = zstd::engine::storage<thread>;

  workplace<Executor>& at_;
  bool verifies_;
  storage memory_;
  zstd::dictionary dictionary_{};
  cause dictionary_fault_;
  zstd::frame_header frame_{};
  std::uint64_t left_ = 0; // of the size that the frame states, if any
  zstd::table_sources sources_{};
  zstd::repeats offsets_{};
  zstd::block_header last_{};
  bool may_pad_ = false;
  hasher hash_;
  const_byte_span hashed_;
  std::uint8_t scratch_[zstd::engine::scratch_bytes(SIZE_MAX)];
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::stepwise
