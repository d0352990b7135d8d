#include <lz4frame.h>
#include <zlib.h>

#include <algorithm>
#include <future>
#include <span>
#include <string>

#include "encoders.hpp"
#include "one_chunk.cuh"
#include "streams.cuh"

namespace bench {
namespace {

/// A sample of this size is repeated. That is further than any usual window reaches.
constexpr std::size_t sample_bytes = std::size_t{4} << 20;
constexpr std::size_t long_copies = 256;
constexpr std::size_t hard_copies = 8;

using on_device = thrust::device_vector<std::uint8_t>;

bytes repeated(const bytes& unit, std::size_t copies) {
  bytes all;
  all.reserve(unit.size() * copies);
  for (std::size_t i = 0; i < copies; ++i) all.insert(all.end(), unit.begin(), unit.end());
  return all;
}

/// One member. Each copy ends with a flush, so that zlib need only compress one.
bytes gzip_member(const bytes& plain, std::size_t copies, const zlib_style& style = {}) {
  const bytes blocks = zlib_blocks(plain, style, Z_SYNC_FLUSH);
  const uLong of_one = crc32_z(0, plain.data(), plain.size());
  uLong checksum = 0;
  bytes member{0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 3};
  for (std::size_t i = 0; i < copies; ++i) {
    member.insert(member.end(), blocks.begin(), blocks.end());
    checksum = crc32_combine(checksum, of_one, std::ssize(plain));
  }
  member.insert(member.end(), {3, 0}); // an empty final block
  for (const std::uint64_t word : {checksum, plain.size() * copies}) {
    for (int bit = 0; bit < 32; bit += 8) member.push_back(static_cast<std::uint8_t>(word >> bit));
  }
  return member;
}

bytes linked_frame(const bytes& plain, LZ4F_blockSizeID_t block_size = LZ4F_max64KB) {
  LZ4F_preferences_t chosen{};
  chosen.frameInfo.blockSizeID = block_size;
  bytes frame(LZ4F_compressFrameBound(plain.size(), &chosen));
  frame.resize(LZ4F_compressFrame(frame.data(), frame.size(), plain.data(), plain.size(), &chosen));
  frame.shrink_to_fit();
  return frame;
}

workload output_for(const sample& source, std::size_t copies) {
  return {{"", content::corpus, {{copies, sample_bytes}}}, source, encode_copy};
}

/// With `max_chunk_bytes`, and then with default options.
template <class Codec>
void add_speeds(table& figures, const std::string& name, const on_device& input, workload& whole,
                const settings& how) {
  figures.add(name, time_chunk<Codec>(input, whole, how, {.max_chunk_bytes = whole.decoded_bytes}));
  figures.add(name + "_default", time_chunk<Codec>(input, whole, how));
}

table one_stream(const std::vector<sample>& corpus, const settings& how) {
  std::vector<std::future<std::vector<bytes>>> encoded;
  encoded.reserve(corpus.size());
  for (const sample& source : corpus) {
    encoded.push_back(std::async(std::launch::async, [&source] {
      const bytes plain = repeated(source.data, long_copies);
      std::vector<bytes> all{gzip_member(source.data, long_copies)};
      for (const encoder encode : {encode_zstd<3>, encode_lz4<>, encode_snappy})
        all.emplace_back(encode(plain)).shrink_to_fit();
      all.push_back(linked_frame(plain));
      return all;
    }));
  }
  table figures{"one stream", "1 GiB", 1, {}, {}};
  for (std::size_t i = 0; i < corpus.size(); ++i) {
    const std::vector<bytes> streams = encoded[i].get();
    workload whole = output_for(corpus[i], long_copies);
    figures.rows.push_back({corpus[i].name, {}});
    add_speeds<cudec::gzip>(figures, "gzip", streams[0], whole, how);
    add_speeds<cudec::zstd>(figures, "zstd", streams[1], whole, how);
    add_speeds<cudec::lz4_block>(figures, "lz4", streams[2], whole, how);
    add_speeds<cudec::snappy>(figures, "snappy", streams[3], whole, how);
    add_speeds<cudec::lz4_frame>(figures, "linked", streams[4], whole, how);
  }
  figures.add_geometric_mean();
  return figures;
}

/// The chunks of a batch, joined into one.
template <class Codec>
void add_members(table& figures, const std::string& name, std::size_t member_bytes,
                 const sample& source, const settings& how) {
  const std::vector<codec> codecs = all_codecs();
  const codec& format = *std::ranges::find(codecs, name, &codec::name);
  const std::size_t count = long_copies * sample_bytes / member_bytes;
  workload batch{{"", content::corpus, {{count, member_bytes}}}, source, format.encode};
  const double apart = gigabytes_per_second(batch.decoded_bytes, format.decode(batch, how).seconds);
  bytes members;
  for (std::size_t at = 0; at < sample_bytes; at += member_bytes) {
    const bytes member = format.encode(std::span{source.data}.subspan(at, member_bytes));
    members.insert(members.end(), member.begin(), member.end());
  }
  const on_device joined = repeated(members, long_copies);
  const auto share = [&](const cudec::batch_options& options) {
    return 100 * time_chunk<Codec>(joined, batch, how, options) / apart;
  };
  figures.add(name + "_batch", apart);
  figures.add(name + "_%", share({.max_chunk_bytes = batch.decoded_bytes}));
  figures.add(name + "_exact_%", share({.max_chunk_bytes = batch.decoded_bytes, .exact = true}));
  figures.add(name + "_def_%", share({}));
}

table joined_members(const std::vector<sample>& corpus, const settings& how) {
  table figures{"members of 64 KiB and frames of 4 MiB", "1 GiB", 1, {}, {}};
  for (const sample& source : corpus) {
    figures.rows.push_back({source.name, {}});
    add_members<cudec::gzip>(figures, "gzip", 64 << 10, source, how);
    add_members<cudec::zstd>(figures, "zstd", sample_bytes, source, how);
  }
  figures.add_geometric_mean();
  return figures;
}

/// Streams that are hard to divide, beside the speed of one group.
table hard_streams(const sample& text, const settings& how) {
  table figures{"hard streams", "32 MiB", 1, {}, {}};
  const auto add = [&]<class Codec>(Codec /*kind*/, const std::string& name, const sample& source,
                                    const on_device& input) {
    workload whole = output_for(source, hard_copies);
    figures.rows.push_back({name, {}});
    figures.add("cudec",
                time_chunk<Codec>(input, whole, how, {.max_chunk_bytes = whole.decoded_bytes}));
    figures.add("one_group", time_chunk<Codec>(input, whole, {1, false, 1024}));
  };
  const auto add_gzip = [&](const std::string& name, const sample& source,
                            const zlib_style& style) {
    add(cudec::gzip{}, "gzip, " + name, source, gzip_member(source.data, hard_copies, style));
  };
  sample inner{"", gzip_member(text.data, 64)};
  inner.data.resize(sample_bytes);
  const sample runs =
      synthesize("", [count = 0U](auto& /*random*/) mutable { return count++ / 5000; });
  const sample noise = samples_of(content::random, {}).front();
  add_gzip("fixed codes", text, {.strategy = Z_FIXED});
  add_gzip("stored", text, {.level = 0});
  add_gzip("of noise", noise, {});
  add_gzip("gzip stored inside", inner, {.level = 0});
  add_gzip("flushed every line", text, {.flush_bytes = 100});
  add_gzip("long runs", runs, {});
  add_gzip("of base64", base64(), {});
  const bytes plain = repeated(text.data, hard_copies);
  add(cudec::zstd{}, "zstd, --long=31", text, zstd_frame(plain, 31, plain.size()));
  add(cudec::zstd{}, "zstd, flushed every line", text, zstd_frame(plain, 0, 100));
  add(cudec::zstd{}, "zstd, with its checksum", text, encode_zstd<3, true>(plain));
  add(cudec::zstd{}, "zstd, of noise", noise, encode_zstd<3>(repeated(noise.data, hard_copies)));
  add(cudec::lz4_block{}, "lz4, long runs", runs, encode_lz4(repeated(runs.data, hard_copies)));
  add(cudec::lz4_frame{}, "lz4, linked 4 MiB blocks", text, linked_frame(plain, LZ4F_max4MB));
  add(cudec::snappy{}, "snappy, long runs", runs, encode_snappy(repeated(runs.data, hard_copies)));
  return figures;
}

/// What a call pays for being ready for a long stream.
table short_chunk(const sample& text, const settings& how) {
  constexpr std::size_t size = 4096;
  table figures{"one chunk of 4 KiB", "latency", 1, {}, {}, "microseconds"};
  workload whole{{"", content::corpus, {{1, size}}}, text, encode_copy};
  const auto add = [&]<class Codec>(Codec /*kind*/, const std::string& name, encoder encode) {
    const on_device input = encode(std::span{text.data}.first(size));
    const auto time = [&](const cudec::batch_options& options) {
      return size / 1e3 / time_chunk<Codec>(input, whole, how, options);
    };
    figures.rows.push_back({name, {}});
    figures.add("stated", time({.max_chunk_bytes = size}));
    figures.add("default", time({}));
  };
  add(cudec::gzip{}, "gzip", encode_deflate<libdeflate_gzip_compress>);
  add(cudec::zstd{}, "zstd", encode_zstd<3>);
  add(cudec::lz4_block{}, "lz4", encode_lz4<>);
  return figures;
}

} // namespace

void report_streams(std::vector<sample> corpus, const settings& how, reporter& report) {
  cut_to(corpus, sample_bytes);
  report(short_chunk(corpus.front(), how));
  report(hard_streams(corpus.front(), how));
  report(joined_members(corpus, how));
  report(one_stream(corpus, how));
}

} // namespace bench
