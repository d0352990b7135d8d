// Each scheduler on each of its paths. The file that includes this defines `test::place`.
#pragma once

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "formats/all.hpp"
#include "schedulers/trial.hpp"

namespace test::schedulers {

using cudec::cause;

inline chunk_list small_chunks(const oracle& format, std::size_t count) {
  random_source random{static_cast<std::uint32_t>(count)};
  chunk_list list;
  list.add_small(format, count, random);
  return list;
}

/// The second is the large one, if there is more than one.
inline chunk_list around_large(const oracle& format, std::size_t count, std::size_t size) {
  random_source random{static_cast<std::uint32_t>(count)};
  chunk_list list;
  list.add_small(format, count > 1 ? 1 : 0, random);
  list.add_large(format, size, random);
  list.add_small(format, count - list.tasks.size(), random);
  return list;
}

TEST_CASE("single_group gives each chunk a group of any size, or a thread", "[reduced][sample]") {
  const std::size_t n = place::multiprocessors();
  for (const std::size_t count : {n, 2 * n, 2 * n + 300}) {
    const chunk_list list = small_chunks(run_length_oracle(), count);
    agree_in_any_scratch<place>(run_length{}, list);
    agree<place, operation::size>(run_length{}, list);
    agree<place>(serial_run_length{}, list);
    agree<place, operation::encode>(serial_run_length{}, list.to_encode(serial_run_length{}));
  }
  const chunk_list list = small_chunks(run_length_oracle(), 20);
  for (const std::uint32_t size : {32U, 128U, 512U, 1024U}) {
    agree<place>(run_length{}, list, {.options = {.exact = true, .group_size = size}});
  }
}

TEST_CASE("single_group shares a pool of any size among its groups", "[reduced]") {
  using chain = cudec::serial<cudec::vbyte, serial_run_length>;
  const chunk_list list = small_chunks(oracle_of(chain{}), 60);
  agree_in_any_scratch<place>(chain{}, list);
  const std::size_t one_slot = cudec::batch_decoder<chain>{}.workspace_bytes({60, 0}) + 5000;
  agree<place>(chain{}, list, {.memory = scratch::lent, .workspace_bytes = one_slot});
}

TEST_CASE("multi_block finds a large chunk in a batch of any length", "[reduced][sample]") {
  const std::size_t n = place::multiprocessors();
  const std::size_t count = GENERATE_COPY(std::size_t{1}, n / 2 + 1, 2 * n, 2 * n + 1, 37 * n);
  const chunk_list list = around_large(lz4_format::reference(), count, 900'000);
  agree<place>(cudec::lz4_block{}, list);
  agree<place>(cudec::lz4_block{}, list, {.memory = scratch::lent, .options = {.exact = true}});
}

TEST_CASE("multi_block's head start leaves the sort what it does not take", "[reduced]") {
  random_source random{1};
  const oracle format = lz4_format::reference();
  chunk_list list;
  for (std::size_t i = 0; i < 37 * place::multiprocessors(); ++i) {
    list.add(format, sample(texture::noise, i == 2 ? 5000 : 300, random), random);
  }
  agree<place>(cudec::lz4_block{}, list);
}

TEST_CASE("stored_first copies stored chunks, and decodes the rest", "[reduced][sample]") {
  random_source random{1};
  const oracle format = zlib_format::reference();
  chunk_list list;
  for (int i = 0; i < 8; ++i) list.add(format, random.noise(17'000), random);
  list.add_small(format, 2 * place::multiprocessors(), random);
  agree<place>(cudec::zlib{}, list);
  agree<place>(cudec::zlib{}, list, {.memory = scratch::lent, .options = {.exact = true}});
}

TEST_CASE("multi_chunk gives a large chunk a block, and takes the rest in sets",
          "[reduced][sample]") {
  const std::size_t n = place::multiprocessors();
  const std::size_t count = GENERATE_COPY(n, n + 1, 3 * n, 13 * n);
  const chunk_list list = around_large(zstd_format::reference(), count, 900'000);
  agree_in_any_scratch<place>(cudec::zstd{}, list);
  agree<place, operation::size>(cudec::zstd{}, list);
}

TEST_CASE("tiled spreads a shuffle of any width, both ways", "[reduced][sample]") {
  const cudec::byte_shuffle<> shuffle{GENERATE(1U, 2U, 3U, 4U, 8U, 9000U)};
  random_source random{1};
  const oracle format = shuffle_oracle(shuffle.width);
  chunk_list list;
  for (const std::size_t size : {40'960U, 16'388U, 8193U})
    list.add(format, random.noise(size), random);
  list.add_small(format, 300, random);
  agree<place>(shuffle, list);
  agree<place, operation::encode>(shuffle, list.to_encode(shuffle));
}

TEST_CASE("framed cuts a large container among small ones", "[reduced]") {
  random_source random{1};
  chunk_list list = small_chunks(lz4_frame_format::reference(), 12);
  for (const bool linked : {false, true}) {
    list.plain.push_back(random.noise(200'000) + sample(texture::words, 3000, random));
    list.tasks.push_back(
        {lz4_frame_of(list.plain.back(), {.linked = linked, .content_checksum = true}), 203'000});
  }
  agree<place>(cudec::lz4_frame{}, list, {scratch::lent});
  agree<place, operation::size>(cudec::lz4_frame{}, list);
}

TEST_CASE("ordered has several blocks write one stream", "[reduced][sample]") {
  const cudec::lz4_block codec;
  const chunk_list list = around_large(lz4_format::reference(), 12, 300'000).to_encode(codec);
  agree<place, operation::encode>(codec, list);
  agree<place, operation::encode>(codec, list, {scratch::lent});
}

TEST_CASE("staged runs a chain that keeps the size in the output", "[reduced][sample]") {
  using in_place = cudec::serial<codecs::gaps, cudec::lz4_block>;
  const std::size_t count = GENERATE(14U, 70U);
  const chunk_list list = small_chunks(oracle_of(codecs::through_scratch{}), count);
  agree_in_any_scratch<place>(codecs::through_scratch{}, list);
  agree<place, operation::size>(codecs::through_scratch{}, list);
  agree<place>(in_place{}, small_chunks(oracle_of(in_place{}), count),
               {.options = {.exact = true}});

  const auto results =
      agree<place>(codecs::through_scratch{}, list, {.options = {.max_chunk_bytes = 100}});
  CHECK(std::ranges::count(results, cudec::failure(cause::scratch_too_small)) > 0);
}

TEST_CASE("staged finishes the chunks that its waves leave", "[reduced][sample]") {
  using chain = cudec::serial<cudec::vbyte, cudec::lz4_block>;
  const chunk_list list = small_chunks(oracle_of(chain{}), 70);
  agree_in_any_scratch<place>(chain{}, list);
  agree<place>(chain{}, list, {.options = {.max_chunk_bytes = 100}});
  const std::size_t few_slots = cudec::batch_decoder<chain>{}.workspace_bytes({70, 0}) + 5000;
  agree<place>(chain{}, list, {.memory = scratch::lent, .workspace_bytes = few_slots});
}

/// Runs a chain as the C library does, where no group can take the chunks that are left.
struct waves_alone : place {
  template <operation Op, class Chain>
  [[nodiscard]] cudec::status run(const Chain& chain, cudec::detail::any_inputs inputs,
                                  cudec::detail::any_outputs outputs, cudec::result* results,
                                  const cudec::batch_options& options) const {
    auto gpu = executor();
    const auto job = cudec::detail::make_job<Op>(chain, inputs, outputs, options);
    cudec::detail::staged_waves<Op, decltype(job.codecs)>{job.codecs}
        .template run<cudec::detail::more_waves>(gpu, job, {results, options.workspace, 0});
    return gpu.outcome();
  }
};

TEST_CASE("staged finds out how many waves take all chunks") {
  using chain = cudec::serial<cudec::vbyte, cudec::lz4_block>;
  const chunk_list list = small_chunks(oracle_of(chain{}), 70);
  const std::size_t least = cudec::batch_decoder<chain>{}.workspace_bytes({70, 0});
  for (const std::size_t buffer : {5000U, 9000U, 20'000U, 40'000U})
    agree<waves_alone>(chain{}, list, {.memory = scratch::lent, .workspace_bytes = least + buffer});
}

TEST_CASE("staged encodes, and takes parameters for each chunk", "[reduced]") {
  using chain = cudec::serial<cudec::byte_shuffle<>, cudec::byte_shuffle<2>>;
  random_source random{1};
  std::vector<chain> chains;
  chunk_list list;
  for (std::size_t width = 1; width <= 20; ++width) {
    chains.emplace_back(cudec::byte_shuffle<>{width}, cudec::byte_shuffle<2>{});
    list.add_small(serial_oracle(shuffle_oracle(width), shuffle_oracle(2)), 1, random);
  }
  agree_in_any_scratch<place>(chains, list);
  agree_in_any_scratch<place, operation::encode>(chains, list.to_encode(chain{}));
  agree<place, operation::encode>(chains, list.to_encode(chain{}),
                                  {.options = {.max_chunk_bytes = 100}});
}

TEST_CASE("switched gives each alternative its own chunks and parameters", "[reduced][sample]") {
  using choice = cudec::one_of<cudec::copy, cudec::snappy, cudec::byte_shuffle<>>;
  const std::size_t count =
      GENERATE_COPY(place::multiprocessors() + 2, 2 * place::multiprocessors() + 30);
  random_source random{1};
  std::vector<choice> choices;
  chunk_list list;
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t width = 2 + i % 5;
    const std::array<choice, 3> codecs{cudec::copy{}, cudec::snappy{},
                                       cudec::byte_shuffle<>{width}};
    const std::array formats{copy_oracle(), snappy_format::reference(), shuffle_oracle(width)};
    choices.push_back(codecs[i % 3]);
    if (i == 1) {
      list.add_large(formats[1], 900'000, random);
    } else {
      list.add_small(formats[i % 3], 1, random);
    }
  }
  agree<place>(choices, list, {.options = {.exact = true}});
  agree<place>(choices, list, {scratch::lent});
  agree<place, operation::size>(choices, list);
  agree<place>(choice{cudec::snappy{}}, small_chunks(snappy_format::reference(), 10));
}

} // namespace test::schedulers
