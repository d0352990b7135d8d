// ORC's streams, and LZ4 as lz4-java, python-lz4 and Parquet frame it.
#include <xxhash.h>

#include "formats/containers.hpp"
#include "formats/deflate.hpp"
#include "formats/framing_tools.hpp"
#include "formats/lz4.hpp"
#include "formats/snappy.hpp"
#include "formats/stored_data.hpp"
#include "formats/zstd.hpp"

namespace test {
namespace {

using namespace framing;

template <class Blocks>
struct orc {
  static bytes chunk(const bytes& data, bool is_stored) {
    return little_endian(2 * data.size() + (is_stored ? 1 : 0), 3) + data;
  }

  static bytes in_blocks(const bytes& plain, std::size_t size) {
    bytes stream;
    for (const bytes& part : cut_up(plain, size)) {
      const bytes packed = block_of<Blocks>(part);
      stream = std::move(stream) +
               (packed.size() < part.size() ? chunk(packed, false) : chunk(part, true));
    }
    return stream;
  }

  static std::optional<bytes> decode(byte_reader input, std::size_t capacity) {
    bytes plain;
    for (cudec::const_byte_span data; !input.empty();) {
      if (!input.take(3, data)) return std::nullopt;
      const std::size_t header = to_numbers(copy_of(data), 3).front();
      if (!input.take(header / 2, data)) return std::nullopt;
      const auto part =
          header % 2 != 0 ? copy_of(data) : expand<Blocks>(data, capacity - plain.size());
      if (!part || part->size() > capacity - plain.size()) return std::nullopt;
      plain = std::move(plain) + *part;
    }
    return plain;
  }

  static bytes invent(random_source& random) {
    const bytes odd = Blocks::reference().invent(random, 0);
    const bytes rest =
        in_blocks(sample(texture::runs, random.below(200), random), random.between(1, 100));
    const bool fits = expand<Blocks>(view(odd), 8800).has_value();
    return chunk({}, true) + (fits ? chunk(odd, false) : bytes{}) + rest;
  }

  static std::vector<rule_case> rule_cases() {
    const bytes start = in_blocks(bytes(1000), 128);
    return {
        {"joined streams", start + start, success(2000)},
        {"a stored chunk of no bytes", start + chunk({}, true), success(1000)},
        bad("half a header", start + bytes{1, 0}, cause::truncated),
        bad("a chunk of no bytes", start + chunk({}, false), cause::truncated),
        bad("a short chunk", cut_short(start), cause::truncated),
        bad("a fault in a chunk", start + chunk(cut_short(block_of<Blocks>(text())), false) + start,
            cause::truncated),
    };
  }
};

struct java {
  static bytes magic() { return {'L', 'Z', '4', 'B', 'l', 'o', 'c', 'k'}; }

  static std::uint32_t checksum(const bytes& plain) {
    return XXH32(plain.data(), plain.size(), 0x9747'b28c) & 0xfff'ffff;
  }

  static bytes block(std::size_t token, const bytes& data, std::size_t size, std::size_t sum) {
    return magic() + to_bytes({token}, 1) + words({data.size(), size, sum}) + data;
  }

  static bytes compressed(const bytes& data, const bytes& plain) {
    return block(0x26, data, plain.size(), checksum(plain));
  }
  static bytes end_mark() { return block(0x16, {}, 0, 0); }

  static bytes in_blocks(const bytes& plain, std::size_t size) {
    bytes stream;
    for (const bytes& part : cut_up(plain, size)) {
      const bytes packed = block_of<lz4_format>(part);
      stream = std::move(stream) + (packed.size() < part.size()
                                        ? compressed(packed, part)
                                        : block(0x16, part, part.size(), checksum(part)));
    }
    return stream + end_mark();
  }

  static std::optional<bytes> decode(byte_reader input, std::size_t capacity) {
    bytes plain;
    for (bool has_ended = true; !input.empty() || !has_ended;) {
      std::uint8_t token = 0;
      std::array<std::uint32_t, 3> fields{};
      auto& [length, size, sum] = fields;
      cudec::const_byte_span data;
      if (!skip(input, magic()) || !input.read(token) || !input.read(length) || !input.read(size) ||
          !input.read(sum) || !input.take(length, data) || token / 16U - 1 > 1 ||
          size > std::min<std::size_t>(1024U << token % 16, capacity - plain.size())) {
        return std::nullopt;
      }
      has_ended = fields == decltype(fields){};
      if (has_ended) continue;
      const auto part = token < 0x20 ? copy_of(data) : expand<lz4_format>(data, size);
      if (!part || size == 0 || part->size() != size || checksum(*part) != sum) return std::nullopt;
      plain = std::move(plain) + *part;
    }
    return plain;
  }

  static bytes invent(random_source& random) {
    const bytes odd = lz4_format::reference().invent(random, 0);
    const bytes plain = expand<lz4_format>(view(odd), 8800).value_or(bytes{});
    return (plain.empty() ? bytes{} : compressed(odd, plain)) + end_mark() +
           in_blocks(sample(texture::runs, random.below(200), random), random.between(1, 100));
  }

  static std::vector<rule_case> rule_cases() {
    const bytes start = in_blocks(bytes(400), 40);
    const bytes packed = block_of<lz4_format>(text());
    const std::size_t sum = checksum(text());
    const auto after = [&](const bytes& middle) { return start + middle + end_mark(); };
    return {
        {"joined streams", start + end_mark() + start, success(800)},
        bad("no end mark", start + compressed(packed, text()), cause::truncated),
        bad("garbage after a stream", start + text(), cause::unknown_magic),
        bad("an unknown method", after(block(0x36, packed, 40, sum)), cause::reserved_field),
        bad("a block above its stated largest", after(block(0x20, packed, 1025, sum)),
            cause::block_too_large),
        bad("a block that is too short", after(block(0x26, packed, 41, sum)), cause::size_mismatch),
        bad("a block that is too long", after(block(0x26, packed, 39, sum)), cause::size_mismatch),
        bad("a stored block of another size", after(block(0x16, text(), 39, sum)),
            cause::size_mismatch),
        bad("a size that no block reaches", after(block(0x2f, packed, 1 << 25, sum)),
            cause::size_mismatch),
        bad("a wrong checksum", after(block(0x26, packed, 40, sum ^ 1)), cause::checksum_mismatch),
        bad("a wrong stored checksum", after(block(0x16, text(), 40, sum ^ 1)),
            cause::checksum_mismatch),
        bad("an end mark with a checksum", start + block(0x16, {}, 0, 1), cause::checksum_mismatch),
    };
  }
};

bytes with_size(const bytes& block) {
  return words({expand<lz4_format>(view(block), 2'000'000).value_or(bytes{}).size()}) + block;
}

bytes hadoop_page(const bytes& block, std::size_t size) { return big_endian(size) + sized(block); }

} // namespace

oracle oracle_of(cudec::orc<cudec::deflate> /*codec*/) {
  return framing::oracle_of<orc<deflate_format>, deflate_format>("orc-deflate", false);
}
oracle oracle_of(cudec::orc<cudec::snappy> /*codec*/) {
  return framing::oracle_of<orc<snappy_format>, snappy_format>("orc-snappy", false);
}
oracle oracle_of(cudec::orc<cudec::lz4_block> /*codec*/) {
  return framing::oracle_of<orc<lz4_format>, lz4_format>("orc-lz4", false);
}
oracle oracle_of(cudec::orc<cudec::zstd> /*codec*/) {
  return framing::oracle_of<orc<zstd_format>, zstd_format>("orc-zstd", false);
}
oracle oracle_of(cudec::lz4_java /*codec*/) {
  return framing::oracle_of<java, lz4_format>("lz4-java", false);
}

oracle oracle_of(cudec::lz4_sized /*codec*/) {
  const oracle blocks = lz4_format::reference();
  const auto encode = [=](const bytes& plain, const bytes& /*dictionary*/, encoders chosen) {
    std::vector<bytes> streams = blocks.encode(plain, {}, chosen);
    for (bytes& each : streams) each = words({plain.size()}) + each;
    return streams;
  };
  const auto decode = [](const bytes& input, std::size_t capacity, const bytes& /*dictionary*/) {
    byte_reader reader{view(input)};
    std::uint32_t size = 0;
    if (input.empty()) return std::optional{bytes{}};
    const auto plain =
        reader.read(size) ? expand<lz4_format>(reader.rest(), capacity) : std::nullopt;
    return plain && plain->size() == size ? plain : std::nullopt;
  };
  const auto rule_cases = [] {
    const bytes block = block_of<lz4_format>(text());
    return std::vector{
        bad("half a size", {40, 0}, cause::truncated),
        bad("no block", words({0}), cause::truncated),
        bad("a block that is too short", words({41}) + block, cause::size_mismatch),
        bad("a block that is too long", words({39}) + block, cause::size_mismatch),
        bad("a size that the block cannot reach", words({1U << 30}) + block, cause::size_mismatch),
        bad("a size above the limit", words({1U << 31}) + block, cause::size_limit)};
  };
  return {.name = "lz4-sized",
          .encode = encode,
          .decode = decode,
          .invent = [=](random_source& random,
                        std::size_t) { return with_size(blocks.invent(random, 0)); },
          .rule_cases = rule_cases,
          .may_accept_wrongly = blocks.may_accept_wrongly,
          .finds_matches = true};
}

/// As Arrow reads it: by trying Hadoop's framing, and then a bare block.
oracle oracle_of(cudec::lz4_parquet /*codec*/) {
  const oracle bare = lz4_format::reference();
  const oracle framed = lz4_hadoop_format::reference();
  const auto encode = [=](const bytes& plain, const bytes& /*dictionary*/, encoders chosen) {
    const bytes block = block_of<lz4_format>(plain);
    std::vector<bytes> pages{block, hadoop_page(block, plain.size()),
                             framed.in_blocks(plain, 1000)};
    return chosen == encoders::all ? pages : std::vector<bytes>{pages[plain.size() % 3]};
  };
  const auto decode = [=](const bytes& input, std::size_t capacity, const bytes& /*dictionary*/) {
    const std::optional<bytes> plain = framed.decode(input, capacity, {});
    // liblz4 would take a first match with offset 0.
    return plain || (input.size() > 1 && input[0] < 16) ? plain : bare.decode(input, capacity, {});
  };
  const auto rule_cases = [] {
    const bytes block = block_of<lz4_format>(text());
    return std::vector<rule_case>{
        {"no data, as Arrow writes it", hadoop_page({0}, 0), success(0)},
        {"no data, as a bare block", {0}, success(0)},
        {"two of Hadoop's blocks", repeated(hadoop_page(block, 40), 2), success(80)},
        bad("a block that is too short", hadoop_page(block, 41), cause::size_mismatch),
        bad("a short page", cut_short(hadoop_page(block, 40)), cause::truncated),
        bad("a short bare block", cut_short(block), cause::truncated)};
  };
  return {.name = "lz4-parquet",
          .encode = encode,
          .decode = decode,
          .invent =
              [=](random_source& random, std::size_t) {
                return (random.below(2) == 0 ? bare : framed).invent(random, 0);
              },
          .rule_cases = rule_cases,
          .may_accept_wrongly = bare.may_accept_wrongly,
          .in_blocks = framed.in_blocks};
}

} // namespace test
