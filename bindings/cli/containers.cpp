// Cuts containers between their blocks, with the library's own grammars. A piece from mid-frame
// gets a header in front.
#include <algorithm>
#include <cudec/detail/formats/orc/stream.hpp>
#include <cudec/formats/hadoop.hpp>
#include <cudec/formats/lz4_frame.hpp>
#include <cudec/formats/lz4_java.hpp>
#include <cudec/formats/snappy_framed.hpp>
#include <cudec/formats/snappy_xerial.hpp>
#include <optional>
#include <vector>

#include "error.hpp"
#include "pieces.hpp"

namespace tool {
namespace {

using cudec::cause;
using cudec::const_byte_span;
using cudec::detail::xxhash32;
using namespace cudec::detail::framing;
using bytes = std::vector<std::uint8_t>;
using lz4 = cudec::detail::lz4_frame_grammar;

const_byte_span view(const bytes& data) { return {data.data(), data.size()}; }

void append(bytes& data, const_byte_span more) {
  data.insert(data.end(), more.data(), more.data() + more.size());
}

/// Walks the units at the front of the input.
template <class Grammar>
class walker {
 public:
  walker(job& work, const Grammar& grammar, mode state)
      : place{0, none, state}, work_{work}, grammar_{grammar}, data_{work.peek()} {}

  /// Nothing at the end of the input. Nothing either at the end of what has been read, or once the
  /// units might decode to more than a step, or at a broken one, unless the caller `insists`.
  std::optional<unit> next(bool insists) {
    constexpr std::size_t lookahead = 8; // Hadoop's grammar looks past a unit
    for (;; data_ = work_.peek_further(data_)) {
      const bool has_ended = work_.input.has_ended();
      if (has_ended && place.at == data_.size()) {
        if (!Grammar::may_end(place.state)) throw bad_data{cause::truncated};
        return std::nullopt;
      }
      cursor after = place;
      unit found{};
      const cause broken = !has_ended && data_.size() - place.at < lookahead
                               ? cause::truncated
                               : advance(grammar_, data_, after, found);
      if (has_ended || (broken != cause::truncated && data_.size() - after.at >= lookahead)) {
        if (!insists && (broken != cause::none || most_ + found.most > work_.step_bytes)) {
          return std::nullopt;
        }
        check(broken);
        most_ += found.most;
        place = after;
        return found;
      }
      if (!insists) return std::nullopt;
    }
  }

  /// Consumes the first `size` bytes. They last until the input is next looked at.
  const_byte_span take(std::size_t size) {
    work_.input.consume(size);
    return data_.first(size);
  }

  cursor place;

 private:
  job& work_;
  Grammar grammar_;
  const_byte_span data_;
  std::uint64_t most_ = 0;
};

/// Decodes `body`, between a header and a trailer that may be empty.
void emit_between(job& work, const bytes& header, const_byte_span body, const bytes& trailer = {},
                  const job::observer& observe = {}) {
  bytes joined = header;
  if (!header.empty() || !trailer.empty()) {
    joined.reserve(header.size() + body.size() + trailer.size());
    append(joined, body);
    append(joined, view(trailer));
    body = view(joined);
  }
  work.emit({&body, 1}, observe);
}

/// Cuts a container whose frames state nothing, or else, if `whole_frames`, only between those.
template <class Grammar>
void decode_units(job& work, const Grammar& grammar, bool whole_frames) {
  bytes header;
  for (mode state = 0;;) {
    walker units{work, grammar, state};
    cursor end = units.place;
    std::size_t first_size = 0;
    while (const std::optional<unit> next = units.next(end.at == 0)) {
      if (first_size == 0) first_size = units.place.at;
      if (next->closes || !whole_frames) end = units.place;
    }
    if (end.at == 0) return;
    const const_byte_span piece = units.take(end.at);
    emit_between(work, header, piece);
    if (state == 0 && !whole_frames) append(header, piece.first(first_size));
    state = end.state;
  }
}

/// What the blocks of a standard LZ4 frame have decoded to so far.
class frame_content {
 public:
  frame_content(const_byte_span dictionary, bool is_summed) : is_summed_{is_summed} {
    remember(dictionary);
  }

  void add(const_byte_span decoded) {
    size += decoded.size();
    remember(decoded);
    if (!is_summed_) return;
    const std::size_t filling = std::min(decoded.size(), xxhash32::stripe_bytes - partial_.size());
    append(partial_, decoded.first(filling));
    if (partial_.size() < xxhash32::stripe_bytes) return;
    hash_.add_stripes(cudec::thread{}, view(partial_));
    partial_.clear();
    append(partial_, hash_.add_stripes(cudec::thread{}, decoded.subspan(filling)));
  }

  [[nodiscard]] std::uint32_t checksum() const { return hash_.finish(view(partial_)); }

  std::uint64_t size = 0;
  bytes window; ///< What a linked block may copy from.

 private:
  void remember(const_byte_span more) {
    append(window, more.last(std::min<std::size_t>(more.size(), window_bytes)));
    if (window.size() > window_bytes) window.erase(window.begin(), window.end() - window_bytes);
  }

  bool is_summed_;
  xxhash32 hash_;
  bytes partial_; // of a stripe
};

bytes little_endian(std::uint32_t word) {
  bytes data;
  for (int i = 0; i < 4; ++i) data.push_back(static_cast<std::uint8_t>(word >> 8 * i));
  return data;
}

/// Decodes the blocks of a standard frame as several frames, which state no size and no
/// checksum. Those of the whole are checked here. Returns the mode after it.
mode decode_long_frame(job& work, const lz4& grammar, mode state, std::uint64_t declared) {
  bytes header = little_endian(lz4::standard_magic);
  append(header, view(little_endian(state & ~(lz4::content_checksum | lz4::has_size))).first(2));
  header.push_back(lz4::header_checksum(view(header).last(2)));

  frame_content content{work.dictionary, (state & lz4::content_checksum) != 0};
  for (;;) {
    walker units{work, grammar, state};
    std::size_t end = 0;
    std::optional<unit> last;
    while ((last = units.next(end == 0)) && !last->closes) end = units.place.at;
    if (lz4::is_linked(state)) work.codec.use_dictionary(view(content.window));
    emit_between(work, header, units.take(units.place.at).first(end), little_endian(0),
                 [&](const_byte_span decoded) { content.add(decoded); });
    if (!last) continue;

    if (declared != none && declared != content.size) throw bad_data{cause::size_mismatch};
    if (last->has_checksum && last->checksum != content.checksum()) {
      throw bad_data{cause::checksum_mismatch};
    }
    work.codec.use_dictionary(work.dictionary);
    return units.place.state;
  }
}

/// The same for the blocks of a legacy frame, which ends at anything that is no block.
mode decode_long_legacy_frame(job& work, const lz4& grammar) {
  const bytes header = little_endian(lz4::legacy_magic);
  for (const std::uint64_t before = work.decoded_bytes();;) {
    const std::uint64_t size = work.decoded_bytes() - before;
    walker units{work, grammar, lz4::in_legacy};
    std::optional<unit> next;
    try {
      next = units.next(true);
    } catch (const bad_data& broken) {
      // After a full block, it may as well be the damaged size of another.
      if (broken.cause != cause::trailing_bytes || size % lz4::legacy_block_bytes == 0) throw;
      throw foreign_bytes{};
    }
    if (!next || next->opens) return lz4::after_frame;
    if (next->closes) {
      check(lz4::check_end(view(header), size, next->checksum));
      units.take(units.place.at);
      return units.place.state;
    }
    std::size_t end = 0;
    for (; next && next->holds != content::nothing; next = units.next(false)) end = units.place.at;
    emit_between(work, header, units.take(end));
  }
}

/// Reads the unit after a whole frame, where bytes of no format are no damage.
std::optional<unit> next_frame(job& work, walker<lz4>& units) {
  try {
    return units.next(true);
  } catch (const bad_data& broken) {
    if (broken.cause != cause::trailing_bytes) throw;
    if (work.input.peek(1).front() == 0) throw doubtful_padding{};
    throw foreign_bytes{};
  }
}

} // namespace

/// A step is as many whole frames as fit, or else part of one.
void decode_lz4_frames(job& work) {
  const lz4 grammar{work.dictionary, true};
  for (mode state = 0;;) {
    if (state == lz4::before_padding) work.input.skip_zeros();
    walker units{work, grammar, state};
    std::optional<unit> next = next_frame(work, units);
    if (!next) return;
    const cursor opened = units.place;
    cursor end{};
    for (std::size_t at = 0; next; at = units.place.at, next = units.next(false)) {
      if (next->opens) end = {at, none, lz4::after_frame};
      if (units.place.state == lz4::after_frame || units.place.state == lz4::before_padding)
        end = units.place;
    }

    if (end.at != 0) {
      emit_between(work, {}, units.take(end.at));
      state = end.state;
    } else if (const const_byte_span header = units.take(opened.at);
               opened.state == lz4::in_legacy) {
      state = decode_long_legacy_frame(work, grammar);
    } else {
      state = decode_long_frame(work, grammar, opened.state, lz4::content_size(header));
    }
  }
}

void decode_lz4_hadoop(job& work) {
  decode_units(work, cudec::hadoop<cudec::lz4_block>{}.engine().format, true);
}

/// Each piece gets an end mark, since it may stop in mid-stream.
void decode_lz4_java(job& work) {
  using grammar = cudec::detail::lz4_java_grammar;
  bytes end_mark{'L', 'Z', '4', 'B', 'l', 'o', 'c', 'k', grammar::stored};
  end_mark.resize(grammar::header_bytes);
  for (mode state = 0;;) {
    walker units{work, grammar{true}, state};
    while (units.next(units.place.at == 0)) {
    }
    if (units.place.at == 0) return;
    state = units.place.state;
    emit_between(work, {}, units.take(units.place.at), end_mark);
  }
}

/// Each block is a piece, and all codecs have the same headers.
void decode_orc(job& work) {
  for (const_byte_span data = work.peek(); !data.empty();) {
    std::vector<const_byte_span> pieces;
    cudec::detail::orc_list<cudec::copy> blocks{data, {}};
    const std::uint8_t* begin = data.data();
    for (block next; !blocks.empty() && blocks.read(next) == cause::none;
         begin += pieces.back().size()) {
      pieces.emplace_back(begin, next.data.data() + next.data.size());
      work.input.consume(pieces.back().size());
    }
    // A header of zeros is as far as the input will ever be read.
    if (pieces.empty() &&
        (work.input.has_ended() || cudec::detail::begins_like(data, 0, 0xffU << 24)))
      throw bad_data{cause::truncated};
    work.emit(pieces);
    data = pieces.empty() ? work.peek_further(data) : work.peek();
  }
}

void decode_snappy_framed(job& work) {
  decode_units(work, cudec::snappy_framed{}.engine().format, false);
}

void decode_snappy_hadoop(job& work) {
  decode_units(work, cudec::hadoop<cudec::snappy>{}.engine().format, true);
}

void decode_snappy_xerial(job& work) {
  decode_units(work, cudec::snappy_xerial{}.engine().format, false);
}

} // namespace tool
