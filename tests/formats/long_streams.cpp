#include "formats/long_streams.hpp"

#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <memory>
#include <stdexcept>

#include "formats/containers.hpp"
#include "formats/zstd.hpp"

namespace test {
namespace {

struct zlib_style {
  int level = 6;
  int strategy = Z_DEFAULT_STRATEGY;
  int memory_level = 8; ///< A lower one makes shorter blocks.
  int flush = Z_NO_FLUSH;
  std::size_t flush_bytes = SIZE_MAX;
};

bytes with_zlib(bytes plain, const zlib_style& style) {
  z_stream state{};
  deflateInit2(&state, style.level, Z_DEFLATED, -15, style.memory_level, style.strategy);
  bytes stream(2 * plain.size() + 1000);
  state.next_in = plain.data();
  state.next_out = stream.data();
  state.avail_out = static_cast<uInt>(stream.size());
  for (int outcome = Z_OK; outcome != Z_STREAM_END;) {
    const std::size_t left = plain.size() - state.total_in;
    state.avail_in = static_cast<uInt>(std::min(left, style.flush_bytes));
    outcome = ::deflate(&state, state.avail_in == left ? Z_FINISH : style.flush);
    if (outcome < 0) throw std::runtime_error{"zlib failed"};
  }
  stream.resize(state.total_out);
  deflateEnd(&state);
  return stream;
}

/// Literals and matches for one block, as `igzip -0` and zlib-ng's level 1 write a whole file.
std::vector<deflate::token> tokens_of_one_block(std::size_t size, bytes& plain,
                                                random_source& random) {
  std::vector<deflate::token> tokens;
  while (plain.size() < size) {
    const bytes word = sample(texture::words, random.between(1, 4), random);
    std::ranges::copy(deflate::literals(word), std::back_inserter(tokens));
    plain.insert(plain.end(), word.begin(), word.end());
    const std::size_t length = random.between(3, 20);
    const std::size_t distance = random.between(1, std::min<std::size_t>(plain.size(), 32'768));
    tokens.push_back(deflate::match(length, distance, deflate::dialect::deflate));
    for (std::size_t i = 0; i < length; ++i) plain.push_back(plain[plain.size() - distance]);
  }
  return tokens;
}

bytes text_among_noise(std::size_t size, random_source& random) {
  bytes data;
  while (data.size() < size) {
    data = std::move(data) + drifting_text(random.between(100, size / 6), random) +
           random.noise(random.between(100, size / 6));
  }
  return data;
}

bytes long_runs(std::size_t size, random_source& random) {
  bytes data;
  while (data.size() < size) {
    const bytes period = random.noise(random.between(1, 300));
    data = std::move(data) + repeated(period, random.between(1, size / 3) / period.size() + 1);
  }
  return data;
}

} // namespace

bytes drifting_text(std::size_t size, random_source& random) {
  bytes data = sample(texture::words, 600, random);
  while (data.size() < size) {
    const std::size_t back = random.between(1, std::min<std::size_t>(data.size(), 30'000));
    for (std::size_t left = random.between(4, 30); left != 0; --left)
      data.push_back(data[data.size() - back]);
    if (random.below(2) == 0) data.push_back(static_cast<std::uint8_t>('a' + random.below(26)));
  }
  data.resize(size);
  return data;
}

std::vector<long_stream> long_deflate_streams(deflate::framing frame, std::size_t size) {
  random_source random{1};
  std::vector<long_stream> all;
  const auto add = [&](const char* name, const bytes& plain, const bytes& stream) {
    all.push_back({name, stream, plain});
    if (frame == deflate::framing::zlib) all.back().encoded = deflate::zlib_stream(stream);
    if (frame == deflate::framing::gzip) all.back().encoded = deflate::gzip_member(stream);
  };
  const auto add_zlib = [&](const char* name, const bytes& plain, const zlib_style& style) {
    add(name, plain, with_zlib(plain, style));
  };
  const bytes text = drifting_text(size, random);
  add_zlib("text", text, {.memory_level = 5});
  add("libdeflate", text, deflate::compress_with_libdeflate(text, deflate::framing::none, 6));
  add_zlib("fixed codes", text, {.strategy = Z_FIXED, .memory_level = 5});
  add_zlib("stored blocks", text, {.level = 0, .flush = Z_SYNC_FLUSH, .flush_bytes = 9000});
  add_zlib("text among noise", text_among_noise(size, random), {.memory_level = 5});
  add_zlib("long runs", long_runs(4 * size, random), {});

  const bytes lines = drifting_text(size / 4, random);
  add_zlib("a flush every line", lines, {.flush = Z_SYNC_FLUSH, .flush_bytes = 120});
  add_zlib("a partial flush every line", lines, {.flush = Z_PARTIAL_FLUSH, .flush_bytes = 120});
  bytes sparse(size / 2);
  for (std::size_t i = 0; i < sparse.size() / 50; ++i) sparse[random.below(sparse.size())] = 1;
  add_zlib("a token for each bit", sparse, {.strategy = Z_HUFFMAN_ONLY});

  const bytes inner = deflate::gzip_member(with_zlib(text, {.memory_level = 3}));
  add_zlib("gzip stored inside", inner + inner,
           {.level = 0, .flush = Z_SYNC_FLUSH, .flush_bytes = 9000});

  bytes plain;
  const std::vector<deflate::token> tokens = tokens_of_one_block(size, plain, random);
  add("one fixed block", plain, write({deflate::fixed(tokens)}, deflate::dialect::deflate));
  add("one dynamic block", plain, write({deflate::dynamic(tokens)}, deflate::dialect::deflate));
  bytes sevens = random.noise(size / 16);
  for (std::uint8_t& each : sevens) each %= 127;
  add("codes that never fall into step", sevens,
      write({deflate::out_of_step(sevens)}, deflate::dialect::deflate));
  return all;
}

std::vector<long_stream> long_zstd_frames(std::size_t size) {
  random_source random{2};
  std::vector<long_stream> all;
  const auto add = [&](const char* name, const bytes& plain, const zstd::settings& how) {
    all.push_back({name, zstd::compress(plain, how), plain});
  };
  const bytes text = drifting_text(size, random);
  add("text", text, {.checksum = true});
  add("short blocks", text, {.level = 7, .checksum = true, .flush_bytes = 3000});
  add("a flush every line", drifting_text(size / 8, random), {.flush_bytes = 80});
  add("text among noise", text_among_noise(size, random), {.flush_bytes = 5000});
  add("long runs", long_runs(4 * size, random) + bytes(300'000), {.checksum = true});

  // Each row copies the last but for a byte, so one offset is repeated from block to block.
  bytes rows = random.noise(50);
  while (rows.size() < size)
    rows.push_back(random.below(30) == 0 ? random.byte() : rows[rows.size() - 50]);
  add("repeated offsets", rows, {.level = 16, .flush_bytes = 2000});

  const bytes far = random.noise(size / 4);
  add("a long window", far + text + far, {.long_mode = true, .flush_bytes = 20'000});
  return all;
}

std::vector<long_stream> long_lz_streams(const oracle& format, std::size_t size) {
  random_source random{3};
  std::vector<long_stream> all;
  const auto add = [&](const char* name, const bytes& plain) {
    all.push_back({name, format.encode(plain, {}, encoders::usual).front(), plain});
  };
  add("text", drifting_text(size, random));
  add("patchwork", sample(texture::patchwork, size, random));
  add("text among noise", text_among_noise(size, random));
  add("long runs", long_runs(4 * size, random));
  add("one very long run", drifting_text(size / 8, random) + bytes(1'100'000) + random.noise(300));
  const bytes inner = all.front().encoded;
  add("its own kind inside", inner + drifting_text(size / 2, random) + inner);
  return all;
}

std::vector<long_stream> linked_lz4_frames(std::size_t size) {
  random_source random{4};
  std::vector<long_stream> all;
  const auto add = [&](const char* name, const bytes& plain, frame_style style) {
    style.linked = true;
    all.push_back({name, lz4_frame_of(plain, style), plain});
  };
  const bytes text = drifting_text(2 * size, random);
  add("full blocks", text, {.content_checksum = true, .content_size = true});
  add("long blocks", text, {.size_code = 7});
  add("short blocks", sample(texture::words, size / 4, random), {.flush_bytes = 170});
  add("stored blocks among them", text_among_noise(size, random) + text, {.flush_bytes = 9000});
  add("long runs", long_runs(4 * size, random) + bytes(1'100'000), {.size_code = 7});
  const bytes inner = lz4_frame_of(random.noise(size), {.flush_bytes = 300, .linked = true});
  add("its own kind inside", text + inner + text, {});
  return all;
}

} // namespace test
