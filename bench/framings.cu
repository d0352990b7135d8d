#include "framed_streams.hpp"
#include "framings.cuh"
#include "joint_batch.cuh"

namespace bench {
namespace {

using framed::encode_with;
using framed::in_turn;
using framed::kib;

/// The streams that a framing holds.
struct inner_streams {
  encoder encode;
  std::size_t bytes = SIZE_MAX; ///< That each decodes to, unless a chunk is smaller.
  encoder shuffle = nullptr;
  std::size_t shuffled_bytes = SIZE_MAX;
  std::size_t least_count = 1; ///< In a chunk.
};

struct suite {
  const std::vector<sample>& corpus;
  shape batch;
  settings how;
  reporter& report;

  /// With default options, and then with `exact`.
  template <class Inner, class Codec>
  void framing(const std::string& name, const Codec& codec, encoder encode,
               const inner_streams& held) const {
    const part chunks = batch.parts[0];
    const std::size_t each = std::min(held.bytes, chunks.bytes / held.least_count);
    table measured{name, batch.name, chunks.count, {}, {}};
    for (const sample& source : corpus) {
      workload inner{
          {batch.name, batch.data, {{chunks.count * (chunks.bytes / each), each}}},
          held.shuffle != nullptr
              ? shuffled_in(source, std::min(held.shuffled_bytes, chunks.bytes), held.shuffle)
              : source,
          held.encode};
      workload whole{batch, source, encode};
      joint_batch all{{&whole}};
      const double alone = time_alone<Inner>(inner, how);
      add_row(measured, source.name, whole.decoded_bytes, alone, all.time(codec, how));
      measured.add("exact_percent", 100 * alone / all.time(codec, how, {.exact = true}));
    }
    measured.add_geometric_mean();
    report(measured);
  }

  /// With default options, and then with the chunks' size stated to both.
  template <class Chain>
  void described(const char* description, encoder encode) const {
    table measured{std::string{description} + " in C", batch.name, batch.parts[0].count, {}, {}};
    for (const sample& source : corpus) {
      workload whole{batch, source, encode};
      joint_batch all{{&whole}};
      add_row(measured, source.name, whole.decoded_bytes, all.time(Chain{}, how),
              all.time_described(description, how, 0));
      measured.add("stated_percent",
                   100 * all.time(Chain{}, how, {.max_chunk_bytes = whole.max_chunk_bytes}) /
                       all.time_described(description, how, whole.max_chunk_bytes));
    }
    measured.add_geometric_mean();
    report(measured);
  }

  void run() const {
    using namespace cudec;
    constexpr bench::encoder lz4 = encode_lz4<>;
    constexpr bench::encoder level_3 = encode_zstd<3>;
    constexpr bench::encoder raw_deflate = encode_deflate<libdeflate_deflate_compress>;
    constexpr bench::encoder bits = encode_with<bit_shuffle<4>>;
    framing<lz4_block>("blosc, lz4", blosc{}, framed::blosc<0x20, 512 * kib, encode_copy, lz4>,
                       {lz4, 128 * kib, nullptr, 0, 4});
    framing<lz4_block>("blosc, shuffle, lz4", blosc{},
                       framed::blosc<0x21, 512 * kib, shuffled<4>, lz4>,
                       {lz4, 128 * kib, shuffled<4>, 512 * kib, 4});
    framing<zstd>("blosc, shuffle, zstd", blosc{},
                  framed::blosc<0x91, 256 * kib, shuffled<4>, level_3>,
                  {level_3, 256 * kib, shuffled<4>, 256 * kib});
    framing<lz4_block>("bitshuffle-lz4", bit_shuffle_lz4<>{4}, framed::bit_shuffle_lz4,
                       {lz4, 8 * kib, bits});
    framing<lz4_block>("lz4-java", lz4_java{}, framed::lz4_java, {lz4, 32 * kib});
    framing<lz4_block>("lz4-sized", lz4_sized{}, framed::lz4_sized, {lz4});
    framing<lz4_block>("lz4-parquet", lz4_parquet{}, framed::lz4_parquet, {lz4});
    framing<cudec::deflate>("orc-deflate", orc<cudec::deflate>{}, framed::orc<raw_deflate>,
                            {raw_deflate, 256 * kib});
    framing<cudec::snappy>("orc-snappy", orc<cudec::snappy>{}, framed::orc<encode_snappy>,
                           {encode_snappy, 256 * kib});
    framing<lz4_block>("orc-lz4", orc<lz4_block>{}, framed::orc<lz4>, {lz4, 256 * kib});
    framing<zstd>("orc-zstd", orc<zstd>{}, framed::orc<level_3>, {level_3, 256 * kib});
    framing<lz4_block>("bitshuffle:4,lz4-block", serial<bit_shuffle<4>, lz4_block>{},
                       in_turn<bits, lz4>, {lz4, SIZE_MAX, bits});
    framing<lz4_block>("lz4-block,fletcher32", serial<lz4_block, fletcher32>{},
                       in_turn<lz4, encode_with<fletcher32>>, {lz4});
    framing<lz4_block>("lz4-block,crc32c", serial<lz4_block, crc32c>{},
                       in_turn<lz4, encode_with<crc32c>>, {lz4});

    described<serial<byte_shuffle<4>, lz4_block>>("shuffle:4,lz4-block", in_turn<shuffled<4>, lz4>);
    described<serial<byte_shuffle<4>, zstd, crc32c>>(
        "shuffle:4,zstd,crc32c", in_turn<in_turn<shuffled<4>, level_3>, encode_with<crc32c>>);
    described<serial<delta<std::uint32_t>, lz4_block>>(
        "delta:u32,lz4-block", in_turn<encode_with<delta<std::uint32_t>>, lz4>);
    described<serial<vbyte, lz4_block>>("vbyte,lz4-block", in_turn<encode_with<vbyte>, lz4>);
  }
};

} // namespace

void report_framings(const std::vector<sample>& corpus, const std::vector<shape>& shapes,
                     const settings& how, reporter& report) {
  for (const shape& batch : shapes) {
    // Blosc's blocks must divide a chunk.
    if (batch.data == content::corpus && batch.parts.size() == 1 && batch.alignment > 1)
      suite{corpus, batch, how, report}.run();
  }
}

} // namespace bench
