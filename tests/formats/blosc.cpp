// Blosc 1 against c-blosc, and chunks that it would not write.
#include <blosc.h>

#include <array>
#include <stdexcept>

#include "formats/containers.hpp"
#include "formats/deflate.hpp"
#include "formats/framing_tools.hpp"
#include "formats/integers.hpp"
#include "formats/lz4.hpp"
#include "formats/snappy.hpp"
#include "formats/stored_data.hpp"
#include "formats/zstd.hpp"

namespace test {

bytes blosc_chunk(const bytes& plain, const blosc_style& style) {
  bytes chunk(plain.size() + BLOSC_MAX_OVERHEAD);
  const int size =
      blosc_compress_ctx(style.level, style.shuffle, style.width, plain.size(), plain.data(),
                         chunk.data(), chunk.size(), style.codec, style.block_bytes, 1);
  if (size <= 0) throw std::runtime_error{"c-blosc does not compress"};
  chunk.resize(static_cast<std::size_t>(size));
  return chunk;
}

namespace {

using namespace framing;

constexpr std::size_t shuffles = 0x01;
constexpr std::size_t is_stored = 0x02;
constexpr std::size_t unsplit = 0x10;
constexpr std::size_t lz4 = 1 << 5;

/// By the top bits of the flags, from 1 on.
const std::array<oracle, 4>& inner_formats() {
  static const std::array all{lz4_format::reference(), snappy_format::reference(),
                              zlib_format::reference(), zstd_format::reference()};
  return all;
}

bytes stream(const bytes& data) { return words({data.size()}) + data; }

bytes header(std::size_t flags, std::size_t width, std::size_t size, std::size_t block,
             std::size_t body) {
  return to_bytes({2, 1, flags, width}, 1) + words({size, block, 16 + body});
}

/// The blocks lie last to first, as c-blosc's threads may leave them.
bytes chunk_of(std::size_t flags, std::size_t width, std::size_t size, std::size_t block,
               const std::vector<bytes>& blocks) {
  numbers starts(blocks.size());
  bytes body;
  for (std::size_t i = blocks.size(); i-- > 0;) {
    starts[i] = 16 + 4 * blocks.size() + body.size();
    body = std::move(body) + blocks[i];
  }
  return header(flags, width, size, block, 4 * blocks.size() + body.size()) + words(starts) + body;
}

bytes one_stream(std::size_t codec, const bytes& data, std::size_t size) {
  return chunk_of(codec << 5 | unsplit, 1, size, size, {stream(data)});
}

/// With LZ4 and a shuffle of 2 bytes. A block of 256 bytes or more is split.
bytes in_blocks(const bytes& plain, std::size_t size) {
  const std::size_t block = std::max<std::size_t>(std::min(size, plain.size()) / 2 * 2, 1);
  std::vector<bytes> blocks;
  for (const bytes& part : cut_up(plain, block)) {
    const bytes planes = shuffle_oracle(2).encode(part, {}, encoders::usual).front();
    bytes& streams = blocks.emplace_back();
    for (const bytes& split :
         cut_up(planes, part.size() == block && block >= 256 ? block / 2 : block)) {
      const bytes packed = block_of<lz4_format>(split);
      streams = std::move(streams) + stream(packed.size() < split.size() ? packed : split);
    }
  }
  return chunk_of(lz4 | shuffles, 2, plain.size(), block, blocks);
}

bytes literals(const bytes& data) { return to_bytes({data.size() - 1}, 1) + data; }

bytes match(std::size_t offset, std::size_t length) {
  const std::size_t distance = std::min<std::size_t>(offset - 1, 8191);
  bytes token = to_bytes({std::min<std::size_t>(length - 2, 7) << 5 | distance >> 8}, 1);
  if (length >= 9)
    token = token + bytes((length - 9) / 255, 255) + to_bytes({(length - 9) % 255}, 1);
  token.push_back(static_cast<std::uint8_t>(distance));
  return distance < 8191 ? token : token + to_bytes({(offset - 8192) >> 8, offset - 8192}, 1);
}

/// Tokens of every spelling. One long run comes first in some, so that matches can be far.
bytes invent_blosclz(random_source& random) {
  bytes data = literals(random.noise(9));
  data.front() |= static_cast<std::uint8_t>(random.below(8) << 5);
  std::size_t size = 9;
  if (random.below(2) == 0) {
    data = data + match(random.between(1, 9), 8150);
    size += 8150;
  }
  const std::size_t longest = std::array{8U, 12U, 270U}[random.below(3)];
  for (const std::size_t end = std::min<std::size_t>(size + random.below(3000), 8690);
       size < end;) {
    const bool is_match = random.below(3) != 0;
    const std::size_t length = is_match ? random.between(3, longest) : random.between(1, 32);
    const std::size_t offset = random.below(2) == 0
                                   ? size - random.below(std::min<std::size_t>(size, 300))
                                   : random.between(1, size);
    data = std::move(data) + (is_match ? match(offset, length) : literals(random.noise(length)));
    size += length;
  }
  return one_stream(0, data + literals({7}), size + 1);
}

bytes invent(random_source& random, std::size_t /*dictionary_size*/) {
  const std::size_t kind = random.below(8);
  if (kind > 4) return invent_blosclz(random);
  if (kind != 0) {
    const oracle& inner = inner_formats().at(kind - 1);
    const bytes odd = inner.invent(random, 0);
    const std::size_t size = inner.decode(odd, 9000, {}).value_or(bytes{}).size();
    if (size != 0) return one_stream(kind, odd, size);
  }
  return in_blocks(sample(texture::patchwork, random.between(1, 3000), random),
                   random.between(2, 700));
}

std::optional<bytes> by_library(const bytes& input, std::size_t capacity) {
  std::size_t size = 0;
  if (blosc_cbuffer_validate(input.data(), input.size(), &size) != 0 || size > capacity)
    return std::nullopt;
  bytes plain(size);
  const int written = blosc_decompress_ctx(input.data(), plain.data(), size, 1);
  return std::cmp_equal(written, size) ? std::optional{plain} : std::nullopt;
}

/// The same chunk, with each stream stored as its format's own oracle decodes it. That is more
/// lenient than c-blosc: with a late match in LZ4, say, or padding after Zstandard.
std::optional<bytes> with_streams_stored(const bytes& input, std::size_t capacity) {
  if (input.size() < 16) return std::nullopt;
  const numbers fields = to_numbers(input, 4);
  const std::size_t flags = input[2];
  const std::size_t width = input[3];
  const std::size_t size = fields[1];
  const std::size_t block = fields[2];
  if (fields[0] % 65'536 != 0x102 || fields[3] != input.size() || (flags & is_stored) != 0 ||
      flags / 32 - 1 > 3 || width == 0 || block == 0 || size > capacity) {
    return std::nullopt;
  }
  const bool splits = (flags & unsplit) == 0 && width <= 16 && block / width >= 128;
  std::vector<bytes> blocks;
  for (std::size_t at = 0; at < size; at += block) {
    if (4 + blocks.size() >= fields.size() || fields[4 + blocks.size()] > input.size())
      return std::nullopt;
    byte_reader reader{view(input).subspan(fields[4 + blocks.size()])};
    const std::size_t count = splits && size - at >= block ? width : 1;
    const std::size_t each = std::min(block, size - at) / count;
    blocks.emplace_back();
    for (std::size_t i = 0; i < count; ++i) {
      std::uint32_t length = 0;
      cudec::const_byte_span data;
      if (!reader.read(length) || !reader.take(length, data)) return std::nullopt;
      std::optional<bytes> plain{copy_of(data)};
      if (length != each) plain = inner_formats().at(flags / 32 - 1).decode(*plain, each, {});
      if (!plain || plain->size() != each) return std::nullopt;
      blocks.back() = std::move(blocks.back()) + stream(*plain);
    }
  }
  return chunk_of(flags, width, size, block, blocks);
}

std::optional<bytes> decode(const bytes& input, std::size_t capacity, const bytes& /*dictionary*/) {
  if (input.empty()) return bytes{};
  if (auto plain = by_library(input, capacity)) return plain;
  const std::optional<bytes> stored = with_streams_stored(input, capacity);
  return stored ? by_library(*stored, capacity) : std::nullopt;
}

/// c-blosc takes any bytes after a zlib stream.
bool may_accept_wrongly(const bytes& input, cause broken) {
  const std::size_t codec = input.size() < 16 ? 0 : input[2] / 32U;
  if (codec == 0 || codec > 4) return false;
  const auto& excuse = inner_formats().at(codec - 1).may_accept_wrongly;
  if (codec == 3) return broken == cause::trailing_bytes || broken == cause::truncated;
  return excuse != nullptr && excuse(input, broken);
}

std::vector<bytes> encode(const bytes& plain, const bytes& /*dictionary*/, encoders chosen) {
  constexpr std::array<std::size_t, 7> widths{4, 1, 2, 8, 3, 16, 20};
  std::vector<bytes> chunks;
  for (std::size_t i = plain.size() / 8; chunks.size() < (chosen == encoders::all ? 6 : 1); ++i) {
    chunks.push_back(blosc_chunk(plain, {blosc_codecs.at(i % 6), static_cast<int>((i + i / 6) % 3),
                                         widths.at(i % 7), 1024}));
  }
  return chunks;
}

bytes changed(bytes chunk, std::size_t at, const bytes& part) {
  std::ranges::copy(part, &chunk.at(at));
  return chunk;
}

std::vector<rule_case> rule_cases() {
  const bytes good = in_blocks(bytes(1300, 'b'), 512);
  const bytes stored = header(is_stored, 4, 40, 40, 40) + text();
  const bytes start = literals(bytes(20, 's'));
  return {
      {"blocks out of order, and a short last one", good, success(1300)},
      {"a stored chunk", stored, success(40)},
      {"blocks that share their bytes",
       header(unsplit, 1, 80, 40, 52) + words({24, 24}) + stream(text()), success(80)},
      {"the farthest match",
       one_stream(0, start + match(1, 73'707) + match(73'727, 9) + start, 73'756), success(73'756)},
      bad("a frame of Blosc 2", bytes{0x9e, 0xa8, 'b', '2', 'f', 'r', 'a', 'm', 'e', 0} + text(),
          cause::blosc2_format),
      bad("a chunk of Blosc 2", changed(good, 0, {5}), cause::blosc2_format),
      bad("the first version", changed(good, 0, {1}), cause::old_version),
      bad("no version", text(), cause::unknown_magic),
      bad("half a header", bytes(good.begin(), good.begin() + 8), cause::truncated),
      bad("a short chunk", cut_short(good), cause::truncated),
      bad("garbage after a chunk", good + text(), cause::trailing_bytes),
      bad("a reserved flag", changed(good, 2, {0x29}), cause::reserved_field),
      bad("an unknown codec", changed(good, 2, {0xa1}), cause::reserved_field),
      bad("a later version of a codec", changed(good, 1, {2}), cause::reserved_field),
      bad("elements of no bytes", changed(good, 3, {0}), cause::reserved_field),
      bad("blocks of no bytes", changed(good, 8, words({0})), cause::reserved_field),
      bad("a block above the chunk", changed(good, 8, words({1302})), cause::block_too_large),
      bad("a block that does not split evenly", changed(good, 8, words({513})),
          cause::partial_element),
      bad("a size above the limit", changed(good, 4, words({1U << 31})), cause::size_limit),
      bad("more blocks than offsets", changed(good, 4, words({1U << 30})), cause::truncated),
      bad("an offset past the end", changed(good, 20, words({0xffff'fffe})), cause::truncated),
      bad("a stream past the end", changed(good, 28, words({0xffff'ffff})), cause::truncated),
      bad("a stored chunk of another size", changed(stored, 4, words({41})), cause::size_mismatch),
      bad("a stream that is too short", one_stream(1, block_of<lz4_format>(text()), 41),
          cause::size_mismatch),
      bad("a stream that is too long", one_stream(1, block_of<lz4_format>(text()), 39),
          cause::size_mismatch),
      bad("an empty stream", one_stream(4, {}, 40), cause::size_mismatch),
      bad("a match before the start", one_stream(0, start + match(21, 3) + start, 43),
          cause::offset_before_start),
      bad("a match at the end", one_stream(0, start + match(1, 50), 70), cause::match_near_end),
      bad("short literals", one_stream(0, start + cut_short(start), 40), cause::truncated),
      bad("short first literals", one_stream(0, cut_short(start), 40), cause::truncated),
  };
}

} // namespace

oracle oracle_of(cudec::blosc /*codec*/) {
  return {.name = "blosc",
          .encode = encode,
          .decode = decode,
          .invent = invent,
          .rule_cases = rule_cases,
          .may_accept_wrongly = may_accept_wrongly,
          .finds_matches = true,
          .in_blocks = in_blocks};
}

} // namespace test
