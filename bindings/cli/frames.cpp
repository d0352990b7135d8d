// Cuts Zstandard between its frames, which their headers delimit.
#include <cudec/detail/formats/padding.hpp>
#include <cudec/detail/formats/zstd/headers.hpp>
#include <cudec/group/thread.hpp>
#include <vector>

#include "error.hpp"
#include "pieces.hpp"

namespace tool {
namespace {

using cudec::cause;
using cudec::const_byte_span;
namespace zstd = cudec::detail::zstd;

/// Moves past a frame, and sets `may_pad` if it is whole.
cause skip_frame(cudec::byte_reader& input, bool& may_pad) {
  zstd::frame_kind kind{};
  cause broken = zstd::read_magic(input, kind);
  if (broken != cause::none) return broken;
  if (kind != zstd::frame_kind::standard) {
    may_pad = kind == zstd::frame_kind::skipped_before_padding;
    return cause::none;
  }
  zstd::frame_header frame{};
  zstd::block_header block{};
  zstd::block_type before = zstd::block_type::raw;
  for (broken = zstd::read_frame_header(input, frame); broken == cause::none && !block.is_last;) {
    before = block.type;
    broken = zstd::read_block_header(input, frame, block);
  }
  if (broken == cause::none) may_pad = zstd::allows_padding(frame, block, before);
  return broken;
}

/// Reads through the standard frame at the front of the input, which is too long to hold, to tell
/// how much memory it needs.
[[noreturn]] void refuse_frame(job& work) {
  const std::uint64_t start = work.input.consumed();
  const auto read = [&](auto part) {
    const const_byte_span held = work.input.peek(zstd::max_block_bytes + 32);
    cudec::byte_reader input{held};
    check(part(input));
    work.input.consume(held.size() - input.remaining());
  };
  zstd::frame_header frame{};
  work.input.consume(sizeof(zstd::frame_magic));
  read([&](cudec::byte_reader& input) { return zstd::read_frame_header(input, frame); });
  std::uint64_t most = 0;
  for (zstd::block_header block{}; !block.is_last;) {
    read([&](cudec::byte_reader& input) { return zstd::read_block_header(input, frame, block); });
    most += block.type == zstd::block_type::compressed ? frame.block_limit : block.size;
    if (work.input.consumed() - start > job::most_input_at_once) throw bad_data{cause::size_limit};
  }
  const bool is_sized = frame.content_size != zstd::frame_header::no_size;
  throw over_budget{
      work.codec.memory_for(work.input.consumed() - start, is_sized ? frame.content_size : most),
      true};
}

} // namespace

bool skip_skippable_frame(source& input) {
  using cudec::detail::skippable_frame;
  cudec::byte_reader header{input.peek(8)};
  std::uint32_t magic = 0;
  std::uint32_t size = 0;
  if (!header.read(magic) || !skippable_frame::has_magic(magic) || !header.read(size)) return false;
  // Its last byte stays, for the rule of padding.
  const const_byte_span last =
      input.skip(size + std::uint64_t{7}) ? input.peek(1) : const_byte_span{};
  if (last.empty()) throw bad_data{cause::truncated};
  const bool may_pad = size != 0 && skippable_frame::allows_padding(last.first(1));
  input.consume(1);
  if (may_pad) input.skip_zeros();
  return true;
}

void decode_zstd(job& work) {
  bool may_pad = false;
  for (const_byte_span data = work.peek(); !data.empty();) {
    std::vector<const_byte_span> frames;
    cause broken = cause::none;
    for (const_byte_span rest = data; !rest.empty();) {
      cudec::byte_reader reader{rest};
      broken = skip_frame(reader, may_pad);
      if (broken != cause::none) break;
      frames.push_back(rest.first(rest.size() - reader.remaining()));
      const const_byte_span after =
          may_pad ? cudec::detail::skip_zeros(cudec::thread{}, reader.rest()) : reader.rest();
      work.input.consume(rest.size() - after.size());
      rest = after;
    }

    if (!frames.empty()) {
      work.emit(frames);
      if (may_pad) work.input.skip_zeros();
    } else if (broken == cause::unknown_magic && work.input.consumed() != 0) {
      if (data.front() == 0) throw doubtful_padding{};
      throw foreign_bytes{};
    } else if (broken != cause::truncated || work.input.has_ended()) {
      throw bad_data{broken};
    } else if (work.can_peek_further(data)) {
      data = work.peek_further(data);
      continue;
    } else if (!skip_skippable_frame(work.input)) {
      refuse_frame(work);
    }
    data = work.peek();
  }
}

} // namespace tool
