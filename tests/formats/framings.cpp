// Snappy's framing format, snappy-java's and Hadoop's.
#include <algorithm>
#include <array>
#include <bit>

#include "formats/containers.hpp"
#include "formats/framing_tools.hpp"
#include "formats/lz4.hpp"
#include "formats/snappy.hpp"
#include "support/numbers.hpp"

namespace test {

std::vector<bytes> cut_up(const bytes& plain, std::size_t size) {
  std::vector<bytes> parts;
  for (std::size_t at = 0; at < plain.size(); at += parts.back().size()) {
    parts.emplace_back(&plain[at], &plain[at] + std::min(size, plain.size() - at));
  }
  return parts;
}

namespace {

using namespace framing;

struct framed {
  static bytes identifier() { return {0xff, 6, 0, 0, 's', 'N', 'a', 'P', 'p', 'Y'}; }

  static bytes chunk(std::size_t type, const bytes& data) {
    return little_endian(data.size() << 8 | type, 4) + data;
  }

  static bytes checksum(const bytes& plain) {
    return little_endian(std::rotr(crc32c_of(plain), 15) + 0xa282'ead8, 4);
  }

  static bytes stored(const bytes& plain) { return chunk(1, checksum(plain) + plain); }

  static bytes compressed(const bytes& plain) {
    return chunk(0, checksum(plain) + block_of<snappy_format>(plain));
  }

  static bytes in_blocks(const bytes& plain, std::size_t size) {
    bytes stream = identifier();
    for (const bytes& part : cut_up(plain, size)) {
      const bytes smaller = compressed(part);
      stream = std::move(stream) + (smaller.size() < part.size() + 8 ? smaller : stored(part));
    }
    return stream;
  }

  static std::optional<bytes> decode(byte_reader input, std::size_t capacity) {
    bytes plain;
    if (!input.empty() && !skip(input, identifier())) return std::nullopt;
    while (!input.empty()) {
      if (skip(input, identifier())) continue;
      std::uint32_t header = 0;
      cudec::const_byte_span data;
      if (!input.read(header) || !input.take(header >> 8, data)) return std::nullopt;
      const std::uint32_t type = header % 256;
      if (type >= 0x80 && type != 0xff) continue;
      if (type > 1 || data.size() < 4) return std::nullopt;
      const auto part =
          type == 0 ? expand<snappy_format>(data.subspan(4), 65'536) : copy_of(data.subspan(4));
      if (!part || part->size() > std::min<std::size_t>(65'536, capacity - plain.size()) ||
          checksum(*part) != copy_of(data.first(4))) {
        return std::nullopt;
      }
      plain = std::move(plain) + *part;
    }
    return plain;
  }

  static bytes invent(random_source& random) {
    const bytes odd = snappy_format::reference().invent(random, 0);
    bytes stream =
        identifier() +
        chunk(0, checksum(expand<snappy_format>(view(odd), 9000).value_or(bytes{})) + odd);
    for (std::size_t chunks = random.below(10); chunks > 0; --chunks) {
      const bytes plain = sample(texture::runs, random.below(40), random);
      const std::array choices{identifier(), chunk(random.between(0x80, 0xfe), plain),
                               stored(plain), compressed(plain)};
      stream = stream + choices[random.below(choices.size())];
    }
    return stream;
  }

  static std::vector<rule_case> rule_cases() {
    const bytes start = identifier() + repeated(compressed(text()), 9);
    const bytes wrong = checksum({});
    return {
        {"full chunks", identifier() + stored(bytes(65'536)) + compressed(bytes(65'536)),
         success(131'072)},
        {"padding", start + chunk(0xfe, text()) + chunk(0x80, {}), success(360)},
        bad("no identifier", compressed(text()), cause::unknown_magic),
        bad("another identifier", start + chunk(0xff, bytes(6)), cause::unknown_magic),
        bad("the first reserved type", start + chunk(2, text()), cause::reserved_field),
        bad("the last reserved type", start + chunk(0x7f, text()), cause::reserved_field),
        bad("garbage after a stream", start + text(), cause::reserved_field),
        bad("a stored chunk too large", start + stored(bytes(65'537)), cause::block_too_large),
        bad("a chunk too large", start + compressed(bytes(65'537)), cause::block_too_large),
        bad("a wrong stored checksum", start + chunk(1, wrong + text()), cause::checksum_mismatch),
        bad("a wrong checksum", start + chunk(0, wrong + block_of<snappy_format>(text())),
            cause::checksum_mismatch),
        bad("no room for a checksum", start + chunk(1, {0, 0, 0}), cause::truncated),
        bad("no stream in a chunk", start + chunk(0, wrong), cause::truncated),
        bad("a short chunk", cut_short(start), cause::truncated),
    };
  }
};

struct xerial {
  static bytes magic() { return {0x82, 'S', 'N', 'A', 'P', 'P', 'Y', 0}; }
  static bytes header() { return magic() + big_endian(1) + big_endian(1); }

  static bytes in_blocks(const bytes& plain, std::size_t size) {
    bytes stream = header();
    for (const bytes& part : cut_up(plain, size)) {
      stream = std::move(stream) + sized(block_of<snappy_format>(part));
    }
    return stream;
  }

  static std::optional<bytes> decode(byte_reader input, std::size_t capacity) {
    bytes plain;
    if (byte_reader start = input; !input.empty() && !skip(start, magic())) {
      return expand<snappy_format>(input.rest(), capacity);
    }
    while (!input.empty()) {
      cudec::const_byte_span data;
      if (skip(input, magic())) {
        if (!input.take(8, data)) return std::nullopt;
        continue;
      }
      if (!take_sized(input, data)) return std::nullopt;
      const auto part = expand<snappy_format>(data, capacity - plain.size());
      if (!part) return std::nullopt;
      plain = std::move(plain) + *part;
    }
    return plain;
  }

  static bytes invent(random_source& random) {
    return magic() + random.noise(8) + sized(snappy_format::reference().invent(random, 0)) +
           sized({0}) + in_blocks(random.noise(random.below(400)), random.between(1, 100));
  }

  static std::vector<rule_case> rule_cases() {
    const bytes start = in_blocks(bytes(400), 40);
    return {
        {"joined streams", start + header() + start, success(800)},
        {"a raw stream", block_of<snappy_format>(text()), success(40)},
        {"a raw stream that begins as a header does", block_of<snappy_format>(bytes(0x53 << 7 | 2)),
         success(0x53 << 7 | 2)},
        bad("a short raw stream", cut_short(block_of<snappy_format>(text())), cause::truncated),
        bad("chunks with no header", sized(block_of<snappy_format>(text())), cause::size_mismatch),
        bad("a damaged header", bytes{0x82, 'S', 'N', 'a'} + start, cause::unknown_magic),
        bad("another header", start + bytes{0x82, 's'}, cause::unknown_magic),
        bad("a short header", cut_short(header()), cause::truncated),
        bad("a short chunk", cut_short(start), cause::truncated),
        bad("an empty chunk", start + sized({}), cause::truncated),
        bad("garbage after a stream", start + text(), cause::truncated),
        bad("a chunk above the limit", start + sized(snappy_header(1U << 31)), cause::size_limit),
    };
  }
};

template <class Blocks>
struct hadoop {
  static bytes block(const bytes& plain, std::size_t chunk_bytes) {
    bytes stream = big_endian(plain.size());
    for (const bytes& part : cut_up(plain, chunk_bytes)) {
      stream = std::move(stream) + sized(block_of<Blocks>(part));
    }
    return stream;
  }

  /// Blocks of one chunk and of five take turns.
  static bytes in_blocks(const bytes& plain, std::size_t size) {
    bytes stream = plain.empty() ? big_endian(0) : bytes{};
    for (const bytes& both : cut_up(plain, 6 * size)) {
      for (const bytes& part : cut_up(both, 5 * size))
        stream = std::move(stream) + block(part, size);
    }
    return stream;
  }

  /// As Hadoop does, by what each chunk decodes to.
  static std::optional<bytes> decode(byte_reader input, std::size_t capacity) {
    bytes plain;
    while (!input.empty()) {
      std::uint32_t left = 0;
      if (!input.read_big_endian(left) || left > capacity - plain.size()) return std::nullopt;
      if (left == 0 && input.remaining() == 5 && skip(input, sized({0}))) break;
      while (left != 0) {
        cudec::const_byte_span data;
        if (!take_sized(input, data)) return std::nullopt;
        const auto part = expand<Blocks>(data, left);
        // liblz4 would take a first match with offset 0.
        const bool starts_with_match = std::same_as<Blocks, lz4_format> && part && data[0] < 16;
        if (!part || part->empty() || starts_with_match) return std::nullopt;
        left -= static_cast<std::uint32_t>(part->size());
        plain = std::move(plain) + *part;
      }
    }
    return plain;
  }

  static bytes invent(random_source& random) {
    const bytes odd = Blocks::reference().invent(random, 0);
    bytes stream =
        big_endian(expand<Blocks>(view(odd), 9000).value_or(bytes{}).size()) + sized(odd);
    for (std::size_t blocks = random.below(8); blocks > 0; --blocks) {
      stream =
          stream + block(sample(texture::runs, random.below(50), random), random.between(1, 40));
    }
    return stream;
  }

  static std::vector<rule_case> rule_cases() {
    const bytes start = in_blocks(bytes(400), 40);
    const bytes chunk = sized(block_of<Blocks>(text()));
    const bytes tiny = sized(block_of<Blocks>({1}));
    return {
        {"no data, as Arrow writes it", big_endian(0) + sized({0}), success(0)},
        {"an empty block before one of a byte", big_endian(0) + block({1}, 1), success(1)},
        {"tiny chunks", start + big_endian(42) + tiny + chunk + tiny + start, success(842)},
        bad("a chunk that is too short", start + big_endian(41) + chunk, cause::size_mismatch),
        bad("a chunk that is too long", start + big_endian(39) + chunk, cause::size_mismatch),
        bad("chunks that are too short", big_endian(801) + repeated(chunk, 20) + start,
            cause::size_mismatch),
        bad("chunks that are too long", big_endian(799) + repeated(chunk, 20) + start,
            cause::size_mismatch),
        bad("a block with no chunk", start + big_endian(1), cause::truncated),
        bad("an empty chunk", start + big_endian(1) + sized({}), cause::truncated),
        bad("a short chunk", cut_short(start), cause::truncated),
        bad("garbage after a stream", start + text(), cause::truncated),
        bad("a block above the limit", big_endian(1U << 31) + chunk, cause::size_limit),
    };
  }
};

} // namespace

template <>
oracle snappy_framed_format::reference() {
  return framing::oracle_of<framed, snappy_format>("snappy-framed");
}

template <>
oracle snappy_xerial_format::reference() {
  return framing::oracle_of<xerial, snappy_format>("snappy-xerial");
}

template <>
oracle snappy_hadoop_format::reference() {
  return framing::oracle_of<hadoop<snappy_format>, snappy_format>("snappy-hadoop");
}

template <>
oracle lz4_hadoop_format::reference() {
  return framing::oracle_of<hadoop<lz4_format>, lz4_format>("lz4-hadoop");
}

} // namespace test
