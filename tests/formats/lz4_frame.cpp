#define LZ4F_STATIC_LINKING_ONLY // for dictionaries, before liblz4 1.10
#include <lz4frame.h>

#include <algorithm>
#include <memory>
#include <stdexcept>

#include "formats/containers.hpp"
#include "formats/lz4.hpp"
#include "support/numbers.hpp"

namespace test {
namespace {

using cudec::cause;
using cudec::failure;
using cudec::success;

constexpr std::uint32_t standard_magic = 0x184d'2204;
constexpr std::uint32_t legacy_magic = 0x184c'2102;
constexpr std::uint32_t skippable_magic = 0x184d'2a50;
constexpr std::size_t legacy_block_bytes = 8 << 20;
constexpr std::size_t max_legacy_input = legacy_block_bytes + legacy_block_bytes / 255 + 16;

bytes word(std::size_t value) { return little_endian(value, 4); }

bytes block_of(const bytes& plain) {
  return lz4_format::reference().encode(plain, {}, encoders::usual).front();
}

bytes sized(const bytes& data) { return word(data.size()) + data; }
bytes stored(const bytes& data) { return word(data.size() | 1U << 31) + data; }
bytes skippable(const bytes& data, std::size_t kind = 0) {
  return word(skippable_magic + kind) + sized(data);
}

constexpr auto legacy = legacy_lz4_frame;

/// What liblz4 writes before the blocks of `size` bytes.
bytes header(const frame_style& style = {}, std::size_t size = 0) {
  bytes frame = lz4_frame_of(bytes(size), style);
  frame.resize(LZ4F_headerSize(frame.data(), frame.size()));
  return frame;
}

std::vector<bytes> encode(const bytes& plain, const bytes& dictionary, encoders chosen) {
  std::vector<bytes> files{lz4_frame_of(plain, {.flush_bytes = 250}, dictionary)};
  if (chosen == encoders::usual) return files;
  const std::size_t part = plain.size() / 12 + 100;
  for (const frame_style& style :
       {frame_style{.size_code = 7, .content_checksum = true},
        frame_style{part, 5, false, true, true, true}, frame_style{part, 4, true, true, true, true},
        frame_style{.linked = true}}) {
    files.push_back(lz4_frame_of(plain, style, dictionary));
  }
  if (dictionary.empty()) files.insert(files.begin(), legacy(cut_up(plain, part)));
  return files;
}

/// Appends the standard or skippable frame at the front of `input`, and moves past it.
bool decode_frame(cudec::byte_reader& input, std::size_t capacity, const bytes& dictionary,
                  bytes& plain) {
  LZ4F_dctx* context = nullptr;
  LZ4F_createDecompressionContext(&context, LZ4F_VERSION);
  const std::unique_ptr<LZ4F_dctx, LZ4F_errorCode_t (*)(LZ4F_dctx*)> owner{
      context, LZ4F_freeDecompressionContext};
  const std::size_t before = plain.size();
  plain.resize(capacity + 1);
  std::size_t written = plain.size() - before;
  std::size_t used = input.remaining();
  const std::size_t more =
      LZ4F_decompress_usingDict(context, &plain[before], &written, input.rest().data(), &used,
                                dictionary.data(), dictionary.size(), nullptr);
  plain.resize(before + written);

  // liblz4 takes a declared size of 0 for none.
  cudec::byte_reader fields = input;
  std::uint32_t magic = 0;
  std::uint16_t flags = 0;
  std::uint64_t size = 0;
  const bool is_sized = fields.read(magic) && magic == standard_magic && fields.read(flags) &&
                        (flags & 8) != 0 && fields.read(size);
  cudec::const_byte_span frame;
  return more == 0 && plain.size() <= capacity && (!is_sized || size == written) &&
         input.take(used, frame);
}

/// The word at `offset`, or nothing if the input ends before it does.
std::optional<std::uint32_t> word_at(cudec::const_byte_span input, std::size_t offset) {
  std::uint32_t value = 0;
  cudec::byte_reader reader{input.subspan(std::min(offset, input.size()))};
  return reader.read(value) ? std::optional{value} : std::nullopt;
}

bool is_magic(std::optional<std::uint32_t> value) {
  return value == standard_magic || value == legacy_magic ||
         value.value_or(0) / 16 == skippable_magic / 16;
}

/// Appends the blocks of the legacy frame at the front of `rest`, and moves past them and any size.
/// Returns whether zeros may follow.
std::optional<bool> decode_legacy(cudec::const_byte_span& rest, std::size_t capacity,
                                  bytes& plain) {
  const std::size_t before = plain.size();
  for (rest = rest.subspan(4); !rest.empty() && !is_magic(word_at(rest, 0));) {
    const std::size_t size = plain.size() - before;
    const std::size_t zeros = leading_zeros(rest);
    if (zeros >= 4 || zeros == rest.size() || is_magic(word_at(rest, zeros))) {
      return size % legacy_block_bytes != 0 ? std::optional{true} : std::nullopt;
    }
    const std::uint32_t first = word_at(rest, 0).value_or(0);
    if (first == 0) return std::nullopt;
    rest = rest.subspan(4);
    const bool fits = first <= std::min(max_legacy_input, rest.size());
    const bool ends = rest.empty() || (rest[0] == 0 && first != 1) ||
                      word_at(rest, 0) == legacy_magic || word_at(rest, 0) == standard_magic;
    if (first == size && ends) return true;
    if (!fits) return std::nullopt;
    const auto block = lz4_format::reference().decode(
        copy_of(rest.first(first)), std::min(capacity - plain.size(), legacy_block_bytes), {});
    if (!block || ends) return std::nullopt;
    plain = std::move(plain) + *block;
    rest = rest.subspan(first);
  }
  return false;
}

std::optional<bytes> decode(const bytes& input, std::size_t capacity, const bytes& dictionary) {
  bytes plain;
  for (cudec::const_byte_span rest = view(input); !rest.empty();) {
    std::optional<bool> may_pad;
    if (word_at(rest, 0) == legacy_magic) {
      may_pad = decode_legacy(rest, capacity, plain);
    } else if (cudec::byte_reader after{rest}; decode_frame(after, capacity, dictionary, plain)) {
      constexpr std::uint8_t size_or_checksum = 0x0c;
      may_pad = word_at(rest, 0) == standard_magic ? (rest[4] & size_or_checksum) != 0
                                                   : rest[rest.size() - after.remaining() - 1] != 0;
      rest = after.rest();
    }
    if (!may_pad) return std::nullopt;
    if (*may_pad) rest = rest.subspan(leading_zeros(rest));
  }
  return plain;
}

/// liblz4 leaves a frame's dictionary ID to its caller.
bool may_accept_wrongly(const bytes& input, cause broken) {
  return broken == cause::missing_dictionary ||
         lz4_format::reference().may_accept_wrongly(input, broken);
}

/// An odd block, which may reach into the dictionary, and then small frames of all kinds.
bytes invent(random_source& random, std::size_t dictionary_size) {
  const auto coin = [&] { return random.below(2) == 0; };
  bytes file = header({.linked = coin()}) +
               sized(lz4_format::reference().invent(random, dictionary_size)) + stored({}) +
               stored(random.noise(random.below(20))) + word(0);
  for (std::size_t frames = random.below(4); frames > 0; --frames) {
    const bytes plain = sample(texture::runs, random.below(150), random);
    const std::size_t part = random.between(20, 100);
    switch (random.below(5)) {
      case 0: file = file + skippable(plain, random.below(16)); break;
      case 1: file = file + legacy(cut_up(plain, part)); break;
      case 2:
        file = file + legacy(cut_up(plain + bytes(2), part)) + word(plain.size() + 2) +
               bytes(random.below(9));
        break;
      default: file = file + lz4_frame_of(plain, {part, 4, coin(), coin(), coin(), coin()}); break;
    }
  }
  return file;
}

bytes flipped(bytes data, std::ptrdiff_t at, std::uint8_t bits = 1) {
  *((at < 0 ? data.end() : data.begin()) + at) ^= bits;
  return data;
}

std::vector<rule_case> rule_cases() {
  const bytes text(40, 't');
  const bytes block = sized(block_of(text));
  const bytes end = word(0);
  const bytes frame = header() + block + end;
  const bytes reaching = sized(lz4_sequence({'r'}, 41, 10) + lz4_last(text));
  const auto all_zeros = [](std::size_t size) { return sized(block_of(bytes(size))); };
  const auto bad = [](const char* name, const bytes& input, cause broken) {
    return rule_case{name, input, failure(broken)};
  };
  return {
      {"a skippable frame alone", skippable(text, 15), success(0)},
      {"a legacy frame with no block", legacy({}) + frame, success(40)},
      {"frames of all kinds", legacy({text}) + frame + skippable({}) + legacy({text}),
       success(120)},
      {"a full block", header() + all_zeros(65'536) + end, success(65'536)},
      {"a link", header({.linked = true}) + stored(text) + reaching + end, success(91)},
      {"a block above its maximum", header() + all_zeros(65'537) + end,
       failure(cause::block_too_large), 70'000},
      bad("a stored size above the maximum", header() + word(0x8001'0001), cause::block_too_large),
      bad("a link in an independent block", header() + block + reaching + end,
          cause::offset_before_start),
      bad("a link to another frame", frame + header({.linked = true}) + reaching + end,
          cause::offset_before_start),
      bad("a link in a legacy frame", legacy({text}) + reaching, cause::offset_before_start),
      bad("no magic number", flipped(frame, 3), cause::unknown_magic),
      bad("one foreign byte", {'\n'}, cause::unknown_magic),
      bad("garbage after a frame", frame + text, cause::trailing_bytes),
      bad("a line end after a frame", frame + bytes{'\n'}, cause::trailing_bytes),
      bad("garbage after a legacy frame", legacy({text}) + text, cause::trailing_bytes),
      bad("half a magic number", frame + bytes{0x04, 0x22}, cause::truncated),
      bad("no end mark", header() + block, cause::truncated),
      {"zeros after a stated size", header({.content_size = true}, 40) + block + end + end + frame,
       success(80)},
      {"zeros after a checksum", lz4_frame_of(text, {.content_checksum = true}) + bytes(1),
       success(40)},
      bad("zeros after a frame that states nothing", frame + end, cause::trailing_bytes),
      bad("zeros after checksums of blocks", lz4_frame_of(text, {.block_checksums = true}) + end,
          cause::trailing_bytes),
      bad("only zeros", end + end, cause::unknown_magic),
      {"zeros after a skippable frame", skippable(text) + end + frame, success(40)},
      bad("zeros in and after a skippable frame", skippable(bytes(3)) + end, cause::trailing_bytes),
      {"zeros after a short legacy block", legacy({text}) + end + end, success(40)},
      {"legacy frames aligned by zeros",
       legacy({text}) + bytes(1) + legacy({text}) + bytes(3) + frame, success(120)},
      bad("zeros after no legacy block", legacy({}) + end, cause::truncated),
      {"an empty legacy block", legacy({text, {}, text}), success(80)},
      {"legacy frames with their sizes",
       legacy({text, text}) + word(80) + legacy({text}) + word(40), success(120)},
      {"a legacy frame's size, then zeros", legacy({text}) + word(40) + bytes(99), success(40)},
      bad("a legacy frame with another size", legacy({text}) + word(41), cause::truncated),
      bad("a legacy frame with a far larger size", legacy({text}) + word(1 << 30),
          cause::size_mismatch),
      bad("a size after a standard frame", frame + word(40), cause::trailing_bytes),
      {"a late last match", header() + sized(lz4_sequence(text, 1, 4) + lz4_last(bytes(5))) + end,
       success(49)},
      bad("a short skippable frame", word(skippable_magic) + word(5) + end, cause::truncated),
      bad("another version", flipped(frame, 4, 0x80), cause::reserved_field),
      bad("a reserved flag", flipped(frame, 4, 0x02), cause::reserved_field),
      bad("a reserved maximum", flipped(frame, 5, 0x70), cause::reserved_field),
      bad("a reserved bit by the maximum", flipped(frame, 5), cause::reserved_field),
      bad("a wrong header checksum", flipped(frame, 6), cause::checksum_mismatch),
      bad("a wrong block checksum", flipped(lz4_frame_of(text, {.block_checksums = true}), -5),
          cause::checksum_mismatch),
      bad("a wrong content checksum",
          flipped(lz4_frame_of(bytes(900), {.flush_bytes = 30, .content_checksum = true}), -1),
          cause::checksum_mismatch),
      bad("a byte more than declared",
          header({.content_size = true}, 799) + repeated(block, 20) + end, cause::size_mismatch),
      bad("a byte fewer than declared", header({.content_size = true}, 41) + block + end,
          cause::size_mismatch),
      bad("a dictionary's ID", lz4_frame_of(text, {.dictionary_id = 7}), cause::missing_dictionary),
  };
}

std::size_t checked(std::size_t code) {
  if (LZ4F_isError(code) != 0) throw std::runtime_error{LZ4F_getErrorName(code)};
  return code;
}

} // namespace

bytes legacy_lz4_frame(const std::vector<bytes>& parts) {
  bytes frame = word(legacy_magic);
  for (const bytes& part : parts) frame = std::move(frame) + sized(block_of(part));
  return frame;
}

bytes lz4_frame_of(const bytes& plain, const frame_style& style, const bytes& dictionary) {
  LZ4F_preferences_t chosen{};
  chosen.autoFlush = 1;
  chosen.frameInfo = {static_cast<LZ4F_blockSizeID_t>(style.size_code),
                      style.linked ? LZ4F_blockLinked : LZ4F_blockIndependent,
                      style.content_checksum ? LZ4F_contentChecksumEnabled : LZ4F_noContentChecksum,
                      LZ4F_frame,
                      style.content_size ? plain.size() : 0,
                      style.dictionary_id,
                      style.block_checksums ? LZ4F_blockChecksumEnabled : LZ4F_noBlockChecksum};
  LZ4F_cctx* context = nullptr;
  checked(LZ4F_createCompressionContext(&context, LZ4F_VERSION));
  const std::unique_ptr<LZ4F_cctx, LZ4F_errorCode_t (*)(LZ4F_cctx*)> owner{
      context, LZ4F_freeCompressionContext};
  const std::unique_ptr<LZ4F_CDict, void (*)(LZ4F_CDict*)> history{
      dictionary.empty() ? nullptr : LZ4F_createCDict(dictionary.data(), dictionary.size()),
      LZ4F_freeCDict};

  bytes frame;
  const auto add = [&](std::size_t bound, auto write) {
    const std::size_t at = frame.size();
    frame.resize(at + bound);
    frame.resize(at + checked(write(&frame[at], bound)));
  };
  add(LZ4F_HEADER_SIZE_MAX, [&](void* to, std::size_t room) {
    return LZ4F_compressBegin_usingCDict(context, to, room, history.get(), &chosen);
  });
  for (const bytes& part : cut_up(plain, style.flush_bytes)) {
    add(LZ4F_compressBound(part.size(), &chosen), [&](void* to, std::size_t room) {
      return LZ4F_compressUpdate(context, to, room, part.data(), part.size(), nullptr);
    });
  }
  add(8, [&](void* to, std::size_t room) { return LZ4F_compressEnd(context, to, room, nullptr); });
  return frame;
}

oracle lz4_frame_format::reference() {
  return {.name = "lz4-frame",
          .encode = encode,
          .decode = decode,
          .invent = invent,
          .rule_cases = rule_cases,
          .may_accept_wrongly = may_accept_wrongly,
          .has_dictionary = true,
          .is_lz = true,
          .finds_matches = true,
          .in_blocks = [](const bytes& plain, std::size_t size) {
            return lz4_frame_of(plain, {.flush_bytes = size});
          }};
}

} // namespace test
