// Cuts runs of gzip members and of zlib streams, whose ends only decoding finds.
#include <algorithm>
#include <cstring>
#include <cudec/detail/formats/padding.hpp>
#include <cudec/formats/gzip.hpp>
#include <cudec/formats/zlib.hpp>
#include <vector>

#include "error.hpp"
#include "pieces.hpp"

namespace tool {
namespace {

using cudec::cause;
using cudec::const_byte_span;

/// Gives the first position from `from` on that looks like the start of a member, or else the size.
using finder = std::size_t (*)(const_byte_span data, std::size_t from);

std::size_t find_gzip_member(const_byte_span data, std::size_t from) {
  constexpr std::size_t header_bytes = 10;
  for (; from + header_bytes <= data.size(); ++from) {
    const auto* const header = static_cast<const std::uint8_t*>(
        memmem(&data[from], data.size() - from, "\x1f\x8b\x08", 3));
    if (header == nullptr) break;
    from = static_cast<std::size_t>(header - data.data());
    // Its flags, its effort and its system have the values that writers use.
    if (from + header_bytes <= data.size() && header[3] < 32 && header[8] <= 4 &&
        (header[9] < 20 || header[9] == 255)) {
      return from;
    }
  }
  return data.size();
}

/// A zlib header is too short to search for.
std::size_t find_nothing(const_byte_span data, std::size_t /*from*/) { return data.size(); }

/// Whether a piece goes on with bytes that are no member.
bool is_foreign(cause broken) {
  return broken == cause::unknown_magic || broken == cause::trailing_bytes;
}

/// Padding needs no memory. A member ends with far fewer zeros than this leaves.
const_byte_span without_padding(const_byte_span piece) {
  std::size_t size = piece.size();
  while (size != 0 && piece[size - 1] == 0) --size;
  return piece.first(std::min(piece.size(), size + 64));
}

/// The members at the front of `piece`. A call that fails does not say where, so the host walks
/// them.
template <cudec::detail::deflate::member_reader Reader>
const_byte_span whole_members(Reader reader, const_byte_span piece) {
  typename Reader::template storage<cudec::thread> memory;
  const_byte_span whole;
  for (const_byte_span rest = piece; !rest.empty();) {
    auto counted = cudec::detail::lz::output::nowhere({});
    if (reader.template read<false>(cudec::thread{}, rest, counted, memory) != cause::none) break;
    whole = piece.first(piece.size() - rest.size());
    rest = cudec::detail::skip_zeros(cudec::thread{}, rest);
  }
  return whole;
}

/// Up to `most` pieces of `data`, of which the first has at least `least_bytes`. The end of the
/// data is a cut only if no more of it can be read.
std::vector<const_byte_span> guess_pieces(const job& work, const_byte_span data, finder find,
                                          std::size_t least_bytes, std::size_t most) {
  std::vector<const_byte_span> pieces;
  for (const_byte_span rest = data; !rest.empty() && pieces.size() < most;) {
    const std::size_t size = find(rest, pieces.empty() ? least_bytes : 1);
    const bool may_grow = !pieces.empty() || work.can_peek_further(data);
    if (size == rest.size() && !work.input.has_ended() && may_grow) break;
    pieces.push_back(rest.first(size));
    rest = rest.subspan(size);
  }
  return pieces;
}

/// Cuts wherever a member seems to begin, and a size query tells: a piece that starts at a true
/// member is cut rightly unless it is `truncated`.
template <class Reader>
void decode_members(job& work, const Reader& reader, finder find) {
  std::size_t least_bytes = 1;     // of the first piece: doubles after each wrong cut
  std::size_t most_pieces = 65536; // follows how many were right, so that few are sized in vain
  for (const_byte_span data = work.peek(); !data.empty();) {
    const std::vector<const_byte_span> cuts =
        guess_pieces(work, data, find, least_bytes, most_pieces);
    std::vector<const_byte_span> pieces(cuts.size());
    std::ranges::transform(cuts, pieces.begin(), without_padding);
    const std::vector<cudec::result> sizes = work.codec.sizes(pieces);

    std::size_t right = 0;
    cause stop = cause::none;
    for (; right < cuts.size(); ++right) {
      stop = sizes[right].cause;
      const bool is_last = cuts[right].end() == data.end() && work.input.has_ended();
      if ((stop == cause::truncated && !is_last) || stop == cause::over_budget || is_foreign(stop))
        break;
      work.input.consume(cuts[right].size());
    }
    work.emit(std::span{pieces}.first(right), std::span{sizes}.first(right));
    if (stop == cause::over_budget) throw over_budget{pieces[right].size(), false};
    if (is_foreign(stop)) {
      const const_byte_span whole = whole_members(reader, pieces[right]);
      if (whole.empty() && work.input.consumed() == 0) throw bad_data{stop};
      work.emit({&whole, 1});
      throw foreign_bytes{};
    }

    if (right == 0 && (cuts.empty() || cuts.front().size() == data.size())) {
      data = work.peek_further(data);
      continue;
    }
    least_bytes = right < cuts.size() ? 2 * cuts[right].size() : 1;
    most_pieces = 2 * right + 1;
    if (right != 0) work.input.skip_zeros();
    data = work.peek();
  }
}

} // namespace

void decode_gzip(job& work) {
  try {
    decode_members(work, cudec::detail::gzip::member_reader{false}, find_gzip_member);
  } catch (const over_budget& seen) {
    // A long member is nearly always the file's last, and then the file ends with its size.
    const std::optional<std::uint32_t> stated = work.input.last_word();
    const std::uint64_t encoded = work.input.size().value_or(0) - work.input.consumed();
    if (seen.is_enough || !stated || *stated < encoded - encoded / 100) throw;
    throw over_budget{work.codec.memory_for(encoded, *stated), true};
  }
}

void decode_zlib(job& work) {
  decode_members(work, cudec::detail::zlib_reader{work.dictionary, false}, find_nothing);
}

} // namespace tool
