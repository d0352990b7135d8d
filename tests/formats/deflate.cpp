#include "formats/deflate.hpp"

#define ZLIB_CONST
#include <libdeflate.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <memory>
#include <stdexcept>

#include "support/numbers.hpp"

namespace test::deflate {
namespace {

using std::size_t;

struct settings {
  int level = 6;
  int strategy = Z_DEFAULT_STRATEGY;
  int flush = Z_NO_FLUSH; ///< After each of some twenty parts.
  int memory_level = 8;   ///< The lowest makes blocks of 127 tokens.
};

int window_bits(framing frame) {
  return std::array{-MAX_WBITS, MAX_WBITS, 16 + MAX_WBITS}[static_cast<size_t>(frame)];
}

uInt size_of(const bytes& data) { return static_cast<uInt>(data.size()); }

bytes adler_of(const bytes& plain) {
  bytes checksum = little_endian(adler32(1, plain.data(), size_of(plain)), 4);
  std::ranges::reverse(checksum);
  return checksum;
}

bytes compress_with_zlib(const bytes& plain, framing frame, const bytes& dictionary,
                         const settings& how) {
  z_stream state{};
  deflateInit2(&state, how.level, Z_DEFLATED, window_bits(frame), how.memory_level, how.strategy);
  if (!dictionary.empty()) deflateSetDictionary(&state, dictionary.data(), size_of(dictionary));
  bytes stream(2 * plain.size() + 300);
  state.next_in = plain.data();
  state.next_out = stream.data();
  state.avail_out = size_of(stream);
  const uInt part = 700 + size_of(plain) / 20;
  uInt left = size_of(plain);
  for (; left > part; left -= part) {
    state.avail_in = part;
    ::deflate(&state, how.flush);
  }
  state.avail_in = left;
  const int ended = ::deflate(&state, Z_FINISH);
  stream.resize(state.total_out);
  deflateEnd(&state);
  if (ended != Z_STREAM_END) throw std::runtime_error{zError(ended)};
  return stream;
}

/// Given a dictionary, only the encoders that use it. The frames hold what bare streams do, so they
/// get only the first and last levels.
template <framing Frame>
std::vector<bytes> encode(const bytes& plain, const bytes& dictionary, encoders chosen) {
  std::vector<bytes> streams;
  const auto add = [&](const settings& how) {
    streams.push_back(compress_with_zlib(plain, Frame, dictionary, how));
  };
  add({});
  if (chosen == encoders::usual) return streams;
  constexpr bool bare = Frame == framing::none;
  for (int level = 9; level >= (dictionary.empty() ? 0 : 1); level -= bare ? 1 : 9) add({level});
  add({.flush = Z_SYNC_FLUSH});
  if (bare) {
    for (const int flush : {Z_PARTIAL_FLUSH, Z_FULL_FLUSH}) add({.flush = flush});
    for (const int strategy : {Z_FILTERED, Z_FIXED}) add({.strategy = strategy});
    add({.memory_level = 1});
  }
  if (!dictionary.empty()) return streams;
  if (bare) {
    for (const int strategy : {Z_HUFFMAN_ONLY, Z_RLE}) add({.strategy = strategy});
  }
  for (int level = bare ? 0 : 12; level <= 12; ++level) {
    streams.push_back(compress_with_libdeflate(plain, Frame, level));
  }
  return streams;
}

template <framing Frame>
std::optional<bytes> decode(const bytes& input, size_t capacity, const bytes& dictionary) {
  if (input.empty()) return bytes{}; // the library's rule for every format
  z_stream state{};
  inflateInit2(&state, window_bits(Frame));
  const std::unique_ptr<z_stream, int (*)(z_stream*)> owner{&state, inflateEnd};
  const auto use_dictionary = [&] {
    const std::uint8_t none = 0;
    return inflateSetDictionary(&state, dictionary.empty() ? &none : dictionary.data(),
                                size_of(dictionary)) == Z_OK;
  };
  if (Frame == framing::none) use_dictionary();
  bytes plain(capacity + 1);
  state.next_out = plain.data();
  state.avail_out = size_of(plain);
  cudec::const_byte_span rest = view(input);
  do {
    state.next_in = rest.data();
    state.avail_in = static_cast<uInt>(rest.size());
    int ended = inflate(&state, Z_FINISH);
    if (ended == Z_NEED_DICT && use_dictionary()) ended = inflate(&state, Z_FINISH);
    if (ended != Z_STREAM_END || state.avail_out == 0) return std::nullopt;
    inflateReset(&state);
    rest = rest.last(state.avail_in);
    if (Frame == framing::none) break;
    rest = rest.subspan(leading_zeros(rest));
  } while (!rest.empty());
  plain.resize(plain.size() - state.avail_out);
  if (rest.size() > 4 || !std::equal(rest.begin(), rest.end(), adler_of(plain).begin())) {
    return std::nullopt;
  }
  return plain;
}

bytes inflated(const bytes& stream) {
  for (std::size_t room = 100'000; room / 8 < 4 * 258 * stream.size() + 20'000; room *= 8) {
    if (std::optional<bytes> plain = decode<framing::none>(stream, room, {})) return *plain;
  }
  return {};
}

bytes invent_stream(random_source& random, size_t dictionary_size) {
  return write(invent(random, dictionary_size, dialect::deflate), dialect::deflate);
}

bytes invent_members(random_source& random, size_t /*dictionary_size*/) {
  bytes members = gzip_member(invent_stream(random, 0), random.byte() % 32);
  for (size_t more = random.below(4); more > 0; --more) {
    const bytes plain = sample(texture::words, random.below(3) * random.below(400), random);
    members = std::move(members) + bytes(random.below(2) * random.below(40)) +
              gzip_member(compress(plain, framing::none), random.byte() % 32);
  }
  return members + bytes(random.below(2) * random.below(300));
}

} // namespace

bytes compress(const bytes& plain, framing frame, const bytes& dictionary) {
  return compress_with_zlib(plain, frame, dictionary, {});
}

bytes compress_with_libdeflate(const bytes& plain, framing frame, int level) {
  const std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> state{
      libdeflate_alloc_compressor(level), libdeflate_free_compressor};
  constexpr std::array calls{libdeflate_deflate_compress, libdeflate_zlib_compress,
                             libdeflate_gzip_compress};
  bytes stream(libdeflate_gzip_compress_bound(state.get(), plain.size()));
  stream.resize(calls[static_cast<size_t>(frame)](state.get(), plain.data(), plain.size(),
                                                  stream.data(), stream.size()));
  return stream;
}

bytes zlib_stream(const bytes& stream) {
  return bytes{0x78, 0x9c} + stream + adler_of(inflated(stream));
}

bytes gzip_member(const bytes& stream, std::uint8_t flags) {
  const auto checksum = [](const bytes& data) { return crc32(0, data.data(), size_of(data)); };
  bytes header{0x1f, 0x8b, 8, flags, 1, 2, 3, 4, 0, 3};
  if ((flags & 4) != 0) header = header + bytes{6, 0, 'B', 'C', 2, 0, 0, 0};
  if ((flags & 8) != 0) header = header + bytes{'n', 'a', 'm', 'e', 0};
  if ((flags & 16) != 0) header = header + bytes{0};
  if ((flags & 2) != 0) header = header + little_endian(checksum(header), 2);
  const bytes plain = inflated(stream);
  return header + stream + words({checksum(plain), plain.size()});
}

} // namespace test::deflate

namespace test {

using deflate::framing;

oracle deflate_format::reference() {
  return {.name = "deflate",
          .encode = deflate::encode<framing::none>,
          .decode = deflate::decode<framing::none>,
          .invent = deflate::invent_stream,
          .rule_cases = deflate::bare_rules,
          .has_dictionary = true,
          .is_lz = true,
          .finds_matches = true};
}

/// A stream names its dictionary, so the suite's rules for one do not apply.
oracle zlib_format::reference() {
  return {.name = "zlib",
          .encode = deflate::encode<framing::zlib>,
          .decode = deflate::decode<framing::zlib>,
          .invent =
              [](random_source& random, std::size_t /*dictionary_size*/) {
                return deflate::zlib_stream(deflate::invent_stream(random, 0));
              },
          .rule_cases = deflate::zlib_rules,
          .is_lz = true,
          .finds_matches = true};
}

oracle gzip_format::reference() {
  return {.name = "gzip",
          .encode = deflate::encode<framing::gzip>,
          .decode = deflate::decode<framing::gzip>,
          .invent = deflate::invent_members,
          .rule_cases = deflate::gzip_rules,
          .is_lz = true,
          .finds_matches = true};
}

} // namespace test
