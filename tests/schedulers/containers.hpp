// The schedulers of block lists and checksums. The file that includes this defines `test::place`.
#pragma once

#include "schedulers/cases.hpp"

namespace test::schedulers {

/// A chunk that fills `capacity` bytes.
inline void add_stream(chunk_list& list, bytes stream, const bytes& plain, std::size_t spare = 0) {
  list.tasks.push_back({std::move(stream), plain.size() + spare});
  list.plain.push_back(plain);
}

TEST_CASE("flattened gives Blosc's streams to their codecs, and then unshuffles",
          "[reduced][sample]") {
  random_source random{1};
  chunk_list list = small_chunks(blosc_format::reference(), 30);
  for (const char* const codec : blosc_codecs) {
    const bytes plain =
        sample(texture::integers, 3200, random) + random.noise(random.below(3) * 320);
    add_stream(list,
               blosc_chunk(plain, {codec, static_cast<int>(list.tasks.size() % 2) + 1, 4, 1024}),
               plain);
  }
  agree_in_any_scratch<place>(cudec::blosc{}, list);
  agree<place, operation::size>(cudec::blosc{}, list);
}

TEST_CASE("flattened unshuffles runs that shared memory holds, and runs that pass it",
          "[reduced]") {
  random_source random{1};
  chunk_list list;
  // Zstandard's blocks keep the size that is asked for, since c-blosc does not split them.
  const auto add = [&](int shuffle, std::size_t width, std::size_t size) {
    const bytes plain = repeated(sample(texture::integers, 331, random), size / 331 + 1);
    add_stream(list, blosc_chunk(plain, {"zstd", shuffle, width, size}), plain);
  };
  add(1, 4, 20'004);
  add(2, 8, 40'000);
  add(1, 3, 240'003);
  add(2, 4, 262'144);
  add(2, 9, 230'400);
  agree<place>(cudec::blosc{}, list);
}

TEST_CASE("flattened measures ORC's blocks, or guesses where a chunk must be filled",
          "[reduced][sample]") {
  const cudec::orc<cudec::lz4_block> codec;
  const oracle format = oracle_of(codec);
  random_source random{1};
  chunk_list list = small_chunks(format, 14);
  const bytes plain = sample(texture::words, 1500, random) + random.noise(600) + bytes(700);
  for (const std::size_t spare : {0U, 900U}) {
    add_stream(list, format.in_blocks(plain, 512), plain, spare);
    add_stream(list, format.in_blocks(plain, 700), plain, spare);
    add_stream(list, repeated(format.in_blocks(plain, 2048), 2), plain + plain, spare);
  }
  // The options keep their default, so that the list has room.
  for (const bool exact : {false, true}) agree<place>(codec, list, {.options = {.exact = exact}});
  agree<place, operation::size>(codec, list);
}

TEST_CASE("flattened measures no Deflate block if the chunks fill the GPU", "[reduced][long]") {
  const cudec::orc<cudec::deflate> codec;
  const oracle format = oracle_of(codec);
  random_source random{1};
  chunk_list list;
  for (std::size_t i = 0; i < 7 * place::multiprocessors(); ++i) {
    const bytes plain = sample(texture::runs, 250, random);
    add_stream(list, format.in_blocks(plain, 100), plain, i % 2 * 40);
  }
  add_stream(list, format.in_blocks(bytes(90), 100), bytes(90));
  agree<place>(codec, list);
}

TEST_CASE("flattened leaves a group the chunks that its list has no room for", "[reduced]") {
  const cudec::orc<cudec::lz4_block> codec;
  const oracle format = oracle_of(codec);
  random_source random{1};
  chunk_list list;
  for (const std::size_t blocks : {2U, 40U, 3U, 1U, 2U, 5U, 1U}) {
    const bytes plain = sample(texture::runs, 100 * blocks, random);
    add_stream(list, format.in_blocks(plain, 100), plain);
  }
  agree<place>(codec, list, {scratch::lent});
  agree<place, operation::size>(codec, list, {scratch::lent});
}

TEST_CASE("checked sums a chain's streams where they lie", "[reduced][sample]") {
  using chain = cudec::serial<cudec::lz4_block, cudec::fletcher32>;
  const chunk_list list = small_chunks(oracle_of(chain{}), 40);
  agree<place>(chain{}, list, {.options = {.exact = true}});
  agree<place>(chain{}, list, {scratch::lent});
  agree<place, operation::encode>(chain{}, list.to_encode(chain{}), {scratch::lent});
}

TEST_CASE("tiled spreads a bit shuffle, both ways", "[reduced]") {
  const cudec::bit_shuffle<> shuffle{GENERATE(1U, 3U, 8U), 200, GENERATE(false, true)};
  random_source random{1};
  chunk_list list;
  for (const std::size_t size : {40'960U, 16'388U, 8193U, 0U, 5U, 64U}) {
    list.plain.emplace_back();
    list.tasks.push_back({random.noise(size), size});
  }
  agree<place>(shuffle, list);
  agree<place, operation::encode>(shuffle, list);
}

} // namespace test::schedulers
