// The formats that the conformance suite covers, a line each.
#pragma once

#include <cstdint>
#include <vector>

#include "conformance/host_executor.hpp"
#include "formats/chains.hpp"
#include "formats/containers.hpp"
#include "formats/deflate.hpp"
#include "formats/gdeflate.hpp"
#include "formats/lz4.hpp"
#include "formats/snappy.hpp"
#include "formats/toy.hpp"
#include "formats/zstd.hpp"

namespace test {
namespace codecs {

using namespace cudec;
using gaps = delta<std::uint32_t>;

// One chain for each way that stages meet.
using fused = serial<gaps, composite<bp32, vbyte>>;
using wide = serial<delta<std::int64_t>, zigzag<std::int64_t>, leb128<std::uint64_t>>;
using through_scratch = serial<gaps, byte_shuffle<4>, lz4_block>;
using with_lone_stage = composite<byte_shuffle<3>, serial<vbyte, serial_run_length>>;
using with_checksum = serial<bit_shuffle<2>, snappy, crc32c>;

} // namespace codecs

using blosc_format = format_of<cudec::blosc>;
using lz4_java_format = format_of<cudec::lz4_java>;
using lz4_sized_format = format_of<cudec::lz4_sized>;
using lz4_parquet_format = format_of<cudec::lz4_parquet>;
using orc_deflate_format = format_of<cudec::orc<cudec::deflate>>;
using orc_lz4_format = format_of<cudec::orc<cudec::lz4_block>>;
using orc_snappy_format = format_of<cudec::orc<cudec::snappy>>;
using orc_zstd_format = format_of<cudec::orc<cudec::zstd>>;
using fletcher32_format = format_of<cudec::fletcher32>;
using crc32c_format = format_of<cudec::crc32c>;

/// They learn their width at run time, as the C library's do.
template <template <std::size_t> class Codec, std::size_t Width>
struct of_width {
  CUDEC_HOST_DEVICE static Codec<cuda::std::dynamic_extent> codec(
      cudec::const_byte_span /*dictionary*/) {
    return {.width = Width};
  }
  static oracle reference() { return oracle_of(Codec<Width>{}); }
};

using bit_shuffle_format = of_width<cudec::bit_shuffle, 4>;
using bit_shuffle_lz4_format = of_width<cudec::bit_shuffle_lz4, 4>;

template <class... Executors>
void add_lz_formats(std::vector<subject>& list) {
  add_subjects<lz4_format, Executors...>(list);
  add_subjects<snappy_format, Executors...>(list);
  add_subjects<toy_format, Executors...>(list);
}

template <class... Executors>
void add_main_chains(std::vector<subject>& list) {
  using namespace codecs;
  add_subjects<format_of<fused>, Executors...>(list);
  add_subjects<format_of<wide>, Executors...>(list);
  add_subjects<format_of<through_scratch>, Executors...>(list);
  add_subjects<format_of<with_lone_stage>, Executors...>(list);
}

template <class... Executors>
std::vector<subject> main_formats_on() {
  std::vector<subject> list;
  add_lz_formats<Executors...>(list);
  add_main_chains<Executors...>(list);
  return list;
}

/// The rest of GENIE's codecs, and other types and orders. They are made of the parts of the main
/// chains, so one executor is enough.
template <class Executor>
void add_variations(std::vector<subject>& list) {
  using namespace codecs;
  const auto add = [&]<class... Codecs>(Codecs... /*each*/) {
    (add_subjects<format_of<Codecs>, Executor>(list), ...);
  };
  add(copy{}, gaps{}, bp32{}, vbyte{}, composite<bp32, copy>{}, composite<bp32, vbyte>{},
      serial<copy, copy>{}, serial<gaps, copy>{}, serial<gaps, gaps>{}, serial<gaps, vbyte>{},
      serial<gaps, bp32>{}, serial<gaps, composite<bp32, copy>>{});
  add(serial<delta<std::int8_t>, zigzag<std::int8_t>, leb128<std::uint8_t>>{},
      serial<zigzag<std::int16_t>, leb128<std::uint16_t>>{},
      serial<zigzag<std::int32_t>, leb128<std::uint32_t>>{}, zigzag<std::int16_t>{},
      serial<delta<std::uint16_t>, byte_shuffle<2>>{}, byte_shuffle<8>{});
  add(serial<delta<std::uint64_t>, vbyte>{},
      serial<serial<leb128<std::uint16_t>, byte_shuffle<5>>, serial_run_length>{});
  add_subjects<choice_format, Executor>(list);
  list.back().name += ", in a one_of";
  add_subjects<of_width<byte_shuffle, 4>, Executor>(list);
  add_subjects<of_width<byte_shuffle, 200>, Executor>(list);
}

} // namespace test
