// The schedulers of long streams. The file that includes this defines `test::place`, which also has
// an `executor()` and a `long_bytes` that is quick to decode.
#pragma once

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "formats/all.hpp"
#include "formats/long_streams.hpp"
#include "formats/zstd_writer.hpp"
#include "schedulers/trial.hpp"

namespace test::schedulers {

/// `Rest`, which sees only the start of a chunk. So one that is longer decodes only without it.
template <class Rest, std::size_t Most>
struct short_only : Rest {
  template <class Executor, class Job>
  static void run(Executor& gpu, Job job, const cudec::detail::job_context& context) noexcept {
    job.inputs = job.inputs.at_most(Most);
    Rest::run(gpu, job, context);
  }
};

/// It decodes nothing, and leaves all the scratch to the teams.
struct no_groups {
  template <operation Op>
  static constexpr std::size_t workspace_bytes(const auto& /*engine*/,
                                               const cudec::batch_shape& /*shape*/) noexcept {
    return 0;
  }

  static void run(auto& gpu, const auto& job, const cudec::detail::job_context& context) noexcept {
    gpu.clear(context.results, job.size() * sizeof(cudec::result));
  }
};

/// A `place` on which a chunk of any size is long, and is cut wherever it can be.
template <std::size_t MostForGroups = SIZE_MAX>
struct eager_place : place {
  template <operation Op, class Codecs>
  [[nodiscard]] cudec::status run(const Codecs& codecs, cudec::detail::any_inputs inputs,
                                  cudec::detail::any_outputs outputs, cudec::result* results,
                                  const cudec::batch_options& options) const {
    auto gpu = executor();
    const auto job = cudec::detail::make_job<Op>(
        codecs, inputs, Op == operation::size ? cudec::detail::no_outputs : outputs, options);
    using declared = typename cudec::detail::scheduler_of<typename decltype(job)::engine, Op>::type;
    run_by(declared{}, gpu, job, cudec::detail::job_context{results, options.workspace, 0});
    return gpu.outcome();
  }

 private:
  template <class Wrapper, class Rest>
  using bounded = cudec::detail::sliced<
      Wrapper, std::conditional_t<MostForGroups == 0, no_groups, short_only<Rest, MostForGroups>>>;

  static constexpr std::size_t least_long_bytes = MostForGroups == SIZE_MAX ? 1 : MostForGroups + 1;

  template <class Wrapper, class Rest>
  static void run_by(cudec::detail::sliced<Wrapper, Rest> /*declared*/, auto& gpu,
                     const auto&... call) {
    bounded<Wrapper, Rest>::run_in(gpu, call..., cudec::detail::faults::named, least_long_bytes);
  }

  template <class Marks, class Wrapper, class Rest>
  static void run_by(cudec::detail::split<Marks, cudec::detail::sliced<Wrapper, Rest>> /*declared*/,
                     auto& gpu, const auto&... call) {
    cudec::detail::split<Marks, bounded<Wrapper, Rest>>::run_in(gpu, call..., 500,
                                                                least_long_bytes);
  }
};

using teams_alone = eager_place<0>;

/// Scratch for teams of a few blocks, so that a stream takes many rounds; and then for many.
inline trial in_scratch(std::size_t kibibytes, bool exact = false) {
  return {scratch::lent_unstated, {.max_chunk_bytes = 64 << 10, .exact = exact}, kibibytes << 10};
}

/// With what the codec's ordinary scheduler takes, on top of that.
template <class Codec>
trial beside_groups(const Codec& /*codec*/, std::size_t kibibytes) {
  return in_scratch(kibibytes + (std::same_as<Codec, cudec::lz4_frame> ? 30'000 : 0));
}

inline chunk_list only(const long_stream& stream, std::size_t spare = 0) {
  return {{{stream.encoded, stream.plain.size() + spare}}, {stream.plain}};
}

/// The stream whole, and with each kind of fault.
inline chunk_list with_faults(const long_stream& stream, random_source& random) {
  chunk_list list = only(stream);
  const std::size_t size = stream.plain.size();
  const bytes cut{stream.encoded.begin(), stream.encoded.end() - 1};
  list.tasks.insert(list.tasks.end(), {{stream.encoded, size - 1},
                                       {cut, size},
                                       {cut, size},
                                       {stream.encoded + bytes{7}, size},
                                       {stream.encoded + bytes(40), size + 40}});
  for (int i = 0; i < 4; ++i) list.tasks.push_back({mutated(stream.encoded, random), size + 300});
  list.plain.resize(list.tasks.size());
  return list;
}

TEST_CASE("a team decodes any kind of Deflate stream", "[reduced][long]") {
  for (const long_stream& each : long_deflate_streams(deflate::framing::none, place::long_bytes)) {
    CAPTURE(each.name);
    agree<teams_alone>(cudec::deflate{}, only(each, 9), in_scratch(place::long_bytes / 300));
    agree<teams_alone, operation::size>(cudec::deflate{}, only(each), in_scratch(400));
  }
}

TEST_CASE("a team decodes any kind of Zstandard frame", "[reduced][long]") {
  for (const long_stream& each : long_zstd_frames(place::long_bytes)) {
    CAPTURE(each.name);
    agree<teams_alone>(cudec::zstd{}, only(each, 9), in_scratch(place::long_bytes / 30));
  }
  const long_stream unsized = long_zstd_frames(place::long_bytes)[1];
  agree<teams_alone, operation::size>(cudec::zstd{}, only(unsized), in_scratch(3000));
}

TEST_CASE("a team decodes any kind of LZ4 or Snappy stream", "[reduced][long]") {
  const trial how = in_scratch(place::long_bytes / 300);
  for (const long_stream& each : long_lz_streams(lz4_format::reference(), place::long_bytes)) {
    CAPTURE(each.name);
    agree<teams_alone>(cudec::lz4_block{}, only(each, 9), how);
    agree<teams_alone, operation::size>(cudec::lz4_block{}, only(each), how);
  }
  for (const long_stream& each : long_lz_streams(snappy_format::reference(), place::long_bytes)) {
    CAPTURE(each.name);
    agree<teams_alone>(cudec::snappy{}, only(each, 9), how);
  }
}

TEST_CASE("a team decodes any kind of linked LZ4 frame", "[reduced][long]") {
  for (const long_stream& each : linked_lz4_frames(place::long_bytes)) {
    CAPTURE(each.name);
    for (const std::size_t share : {300U, 20U})
      agree<teams_alone>(cudec::lz4_frame{}, only(each, 9), in_scratch(place::long_bytes / share));
  }
}

TEST_CASE("a team holds a linked frame's blocks to their limit", "[reduced]") {
  random_source random{1};
  const bytes plain = repeated(drifting_text(9000, random), 8) + drifting_text(70'000, random);
  const bytes small_blocks = lz4_frame_of(plain, {.linked = true});
  const auto with_blocks_of = [&](std::size_t block_bytes) {
    bytes frame = lz4_frame_of(plain, {block_bytes, 5, true});
    std::copy_n(small_blocks.begin(), 7, frame.begin()); // the header
    return task{frame, plain.size()};
  };
  agree<teams_alone>(cudec::lz4_frame{}, {{with_blocks_of(65'536)}, {plain}}, in_scratch(300));
  const chunk_list list{{with_blocks_of(65'537), with_blocks_of(60'000)}, {{}, plain}};
  CHECK(agree<eager_place<>>(cudec::lz4_frame{}, list, beside_groups(cudec::lz4_frame{}, 0))
            .front() == cudec::failure(cudec::cause::block_too_large));
}

TEST_CASE("teams share the blocks, and hold each stream to its checksum", "[reduced][sample]") {
  const auto check_sums = [](const auto& codec, const auto& encode, std::size_t from_end) {
    random_source random{1};
    chunk_list list;
    for (const std::size_t size : {50'000U, 9000U, 20'001U}) {
      list.plain.push_back(drifting_text(size, random));
      list.tasks.push_back({encode(list.plain.back()), size});
    }
    agree<teams_alone>(codec, list, in_scratch(3000, true));
    list.tasks[0].input[list.tasks[0].input.size() - from_end] ^= 1;
    CHECK(agree<eager_place<>>(codec, list, beside_groups(codec, 3000)).front() ==
          cudec::failure(cudec::cause::checksum_mismatch));
    auto trusting = codec;
    trusting.verify_checksum = false;
    agree<teams_alone>(trusting, list, in_scratch(3000));
  };
  using deflate::framing;
  check_sums(cudec::gzip{}, [](const bytes& plain) { return compress(plain, framing::gzip); }, 5);
  check_sums(cudec::zlib{}, [](const bytes& plain) { return compress(plain, framing::zlib); }, 1);
  check_sums(
      cudec::zstd{},
      [](const bytes& plain) {
        return zstd::compress(plain, {.checksum = true, .flush_bytes = 900});
      },
      1);
  check_sums(
      cudec::lz4_frame{},
      [](const bytes& plain) {
        return lz4_frame_of(plain, {.flush_bytes = 5000, .linked = true, .content_checksum = true});
      },
      1);
}

TEST_CASE("a team leaves a faulty stream to the sequential reader", "[reduced]") {
  random_source random{1};
  const bytes plain = drifting_text(12'000, random);
  const auto check_faults = [&](const auto& codec, const bytes& stream) {
    const chunk_list list = with_faults({"", stream, plain}, random);
    agree<eager_place<>>(codec, list, beside_groups(codec, 4000));
  };
  check_faults(cudec::gzip{}, compress(plain, deflate::framing::gzip));
  check_faults(cudec::zlib{}, compress(plain, deflate::framing::zlib));
  check_faults(cudec::deflate{}, compress(plain, deflate::framing::none));
  check_faults(cudec::zstd{}, zstd::compress(plain, {.flush_bytes = 1500}));
  check_faults(cudec::lz4_block{}, lz4_format::reference().encode(plain, {}, encoders::usual)[0]);
  check_faults(cudec::lz4_frame{},
               lz4_frame_of(plain, {.flush_bytes = 1500, .linked = true, .content_size = true}));
  check_faults(cudec::snappy{}, snappy_format::reference().encode(plain, {}, encoders::usual)[0]);
}

/// Every rule, and valid streams that no encoder writes, some of which need a dictionary.
template <class Format>
void check_odd_streams(std::size_t at_once) {
  const oracle format = Format::reference();
  random_source random{1};
  std::vector<task> tasks;
  for (const rule_case& each : format.rule_cases()) {
    const bool is_valid = each.expected.status == cudec::status::ok;
    tasks.push_back({each.input, (is_valid ? each.expected.bytes : each.capacity) + 1000});
  }
  for (std::size_t i = 0; i < 24; ++i) tasks.push_back({format.invent(random, i % 3), 9000});
  // Only a chunk with a fair share of its batch's input gets a team.
  std::ranges::sort(tasks, {}, [](const task& each) { return each.input.size(); });
  for (std::size_t first = 0; first < tasks.size(); first += at_once) {
    chunk_list list{{4, {{}, 0}}, {}};
    for (std::size_t i = first; i < std::min(first + at_once, tasks.size()); ++i)
      list.tasks.push_back(tasks[i]);
    list.plain.resize(list.tasks.size());
    agree<eager_place<>>(Format::codec({}), list, beside_groups(Format::codec({}), 20'000));
  }
}

TEST_CASE("teams keep every rule of their formats") {
  check_odd_streams<deflate_format>(10);
  check_odd_streams<zlib_format>(10);
  check_odd_streams<gzip_format>(10);
  check_odd_streams<zstd_format>(10);
  check_odd_streams<lz4_format>(8);
  check_odd_streams<lz4_frame_format>(10);
  check_odd_streams<snappy_format>(8);
}

/// Short members, with a long one among them. Zeros follow each `padded`th.
template <class Encode>
long_stream joined_members(Encode encode, std::size_t padded, random_source& random) {
  long_stream all;
  for (std::size_t i = 1; i <= 24; ++i) {
    const bytes plain = drifting_text(i == 9 ? 40'000 : random.below(1500), random);
    all.encoded = std::move(all.encoded) + encode(plain, i) + bytes(i % padded == 0 ? 70 : 0);
    all.plain = std::move(all.plain) + plain;
  }
  return all;
}

template <class Codec, class Encode>
void check_members(const Codec& codec, Encode encode) {
  random_source random{1};
  using pieces_alone = eager_place<3000>;
  for (const std::size_t padded : {99U, 6U}) {
    const long_stream members = joined_members(encode, padded, random);
    agree<pieces_alone>(codec, only(members, padded == 6 ? 0 : 50),
                        in_scratch(14'000, padded == 6));
    if (padded != 6) agree<pieces_alone>(codec, only(members), in_scratch(14'000, true));
    if (padded == 6) agree<pieces_alone, operation::size>(codec, only(members), in_scratch(14'000));
  }
}

TEST_CASE("split cuts a chunk between its members or frames", "[reduced][sample]") {
  check_members(cudec::gzip{}, [](const bytes& plain, std::size_t /*number*/) {
    return compress(plain, deflate::framing::gzip);
  });
  check_members(cudec::zstd{}, [](const bytes& plain, std::size_t number) {
    return zstd::compress(plain, {.checksum = true, .flush_bytes = number % 2 * 2000});
  });
}

TEST_CASE("a member among stored blocks is not cut at, but one after them is", "[reduced]") {
  using cudec::detail::deflate::gzip_marks;
  random_source random{3};
  const bytes before = random.noise(GENERATE(0U, 65'000U));
  const bytes inner = compress(drifting_text(3000, random), deflate::framing::gzip);
  const bytes outer = deflate::gzip_member(write(
      {deflate::stored({1}), deflate::stored(before + bytes{inner.begin(), inner.begin() + 500}),
       deflate::stored({inner.begin() + 500, inner.end()})},
      deflate::dialect::deflate));
  const bytes both = outer + inner;
  const auto first = std::ranges::search(both, std::span{inner}.first(20)).begin() - both.begin();
  CHECK(gzip_marks::seems_stored(cudec::thread{}, view(both), static_cast<std::size_t>(first)));
  CHECK(!gzip_marks::seems_stored(cudec::thread{}, view(both), outer.size()));
  agree<teams_alone>(cudec::gzip{}, only({"", outer, bytes{1} + before + inner}), in_scratch(3000));
}

TEST_CASE("members inside a member, and faulty ones, do not mislead split", "[reduced][long]") {
  random_source random{2};
  const auto check = [&](const auto& codec, const auto& encode, const auto& store) {
    bytes plain;
    bytes members;
    for (int i = 0; i < 8; ++i) {
      const bytes part = repeated(random.noise(200), 4);
      plain = std::move(plain) + part;
      members = std::move(members) + encode(part);
    }
    chunk_list list = with_faults({"", members, plain}, random);
    // By the sizes that the inner members state, it would run on past its true end.
    list.tasks.push_back({store(members), 2 * plain.size()});
    list.tasks.push_back({store(members) + members, members.size() + plain.size()});
    list.plain.insert(list.plain.end(), {members, members + plain});
    for (const bool exact : {false, true})
      agree<eager_place<>>(codec, list, in_scratch(14'000, exact));
    agree<eager_place<>, operation::size>(codec, list, in_scratch(14'000));
  };
  check(
      cudec::gzip{}, [](const bytes& plain) { return compress(plain, deflate::framing::gzip); },
      [](const bytes& plain) {
        return deflate::gzip_member(write({deflate::stored(plain)}, deflate::dialect::deflate));
      });
  check(
      cudec::zstd{}, [](const bytes& plain) { return zstd::compress(plain); },
      [](const bytes& plain) { return zstd::frame({zstd::stored(plain)}); });
}

} // namespace test::schedulers
