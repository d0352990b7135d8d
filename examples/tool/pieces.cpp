// Cuts the formats that only their own ends divide: at frames, at members, or not at all.
#include "pieces.hpp"

#include <algorithm>
#include <cstring>
#include <cudec/formats/zstd/headers.hpp>
#include <vector>

#include "error.hpp"

namespace tool {
namespace {

using cudec::cause;
using cudec::const_byte_span;

cause skip_zstd_frame(cudec::byte_reader& input) {
  namespace zstd = cudec::detail::zstd;
  bool is_standard = false;
  zstd::frame_header frame{};
  cause broken = zstd::read_magic(input, is_standard);
  if (broken != cause::none || !is_standard) return broken;
  broken = zstd::read_frame_header(input, frame);
  for (zstd::block_header block{}; broken == cause::none && !block.is_last;) {
    broken = zstd::read_block_header(input, frame, block);
  }
  return broken;
}

/// The first position from `from` on that looks like the start of a gzip member, or else the size.
std::size_t find_member(const_byte_span data, std::size_t from) {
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

} // namespace

void decode_whole(job& work) {
  const_byte_span data = work.peek();
  while (!work.input.has_ended()) data = work.peek_further(data);
  work.input.consume(data.size());
  work.emit({&data, 1});
}

void decode_zstd(job& work) {
  for (const_byte_span data = work.peek(); !data.empty();) {
    std::vector<const_byte_span> frames;
    for (const_byte_span rest = data; !rest.empty();) {
      cudec::byte_reader reader{rest};
      const cause broken = skip_zstd_frame(reader);
      if (broken == cause::truncated && !work.input.has_ended()) break;
      check(broken == cause::unknown_magic && work.input.consumed() != 0 ? cause::trailing_bytes
                                                                         : broken);
      frames.push_back(rest.first(rest.size() - reader.remaining()));
      work.input.consume(frames.back().size());
      rest = reader.rest();
    }
    work.emit(frames);
    data = frames.empty() ? work.peek_further(data) : work.peek();
  }
}

/// Only decoding finds where a member ends. So this cuts wherever one seems to begin, and a size
/// query tells: a piece that starts at a true member is cut rightly unless it is `truncated`.
void decode_gzip(job& work) {
  std::size_t least_bytes = 1;     // of the first piece: doubles after each wrong cut
  std::size_t most_pieces = 65536; // follows how many were right, so that few are sized in vain
  for (const_byte_span data = work.peek(); !data.empty();) {
    std::vector<const_byte_span> pieces;
    for (const_byte_span rest = data; !rest.empty() && pieces.size() < most_pieces;) {
      const std::size_t size = find_member(rest, pieces.empty() ? least_bytes : 1);
      if (size == rest.size() && !work.input.has_ended()) break;
      pieces.push_back(rest.first(size));
      rest = rest.subspan(size);
    }
    if (pieces.empty()) {
      data = work.peek_further(data);
      continue;
    }

    const std::vector<cudec::result> sizes = work.codec.sizes(pieces);
    std::size_t right = 0;
    least_bytes = 1;
    for (; right < pieces.size(); ++right) {
      if (sizes[right].cause == cause::truncated && pieces[right].end() != data.end()) {
        least_bytes = 2 * pieces[right].size();
        break;
      }
      work.input.consume(pieces[right].size());
    }
    work.emit(std::span{pieces}.first(right), std::span{sizes}.first(right));
    most_pieces = 2 * right + 1;
    data = work.peek();
  }
}

} // namespace tool
