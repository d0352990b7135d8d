// The schedulers of long streams and the stepwise decoder, on the GPU.
#include "gpu/place.cuh"
// They need the place.
#include "schedulers/long_streams.hpp"
#include "schedulers/stepwise.hpp"

namespace test::schedulers {
namespace {

TEST_CASE("the ordinary call decodes any kind of long stream, alone or among others") {
  constexpr std::size_t size = 12'000'000;
  random_source random{1};
  const auto check_all = [&](const auto& codec, const oracle& format,
                             const std::vector<long_stream>& streams) {
    chunk_list mixed;
    mixed.add_small(format, 90, random);
    for (const long_stream& each : streams) {
      CAPTURE(format.name, each.name);
      agree<place>(codec, only(each, 9));
      mixed.tasks.push_back({each.encoded, each.plain.size()});
      mixed.plain.push_back(each.plain);
    }
    agree<place>(codec, mixed, {.options = {.max_chunk_bytes = 8 * size, .exact = true}});
    agree<place, operation::size>(codec, mixed, {.options = {.max_chunk_bytes = 8 * size}});
    agree_in_any_scratch<place>(codec, with_faults(streams.front(), random));
  };
  const std::size_t kind = GENERATE(0U, 1U, 2U, 3U, 4U);
  const oracle lz4 = lz4_format::reference();
  const oracle snappy = snappy_format::reference();
  if (kind == 0) {
    check_all(cudec::gzip{}, gzip_format::reference(),
              long_deflate_streams(deflate::framing::gzip, size));
  }
  if (kind == 1) check_all(cudec::zstd{}, zstd_format::reference(), long_zstd_frames(size));
  if (kind == 2) check_all(cudec::lz4_block{}, lz4, long_lz_streams(lz4, size));
  if (kind == 3) check_all(cudec::snappy{}, snappy, long_lz_streams(snappy, size));
  if (kind == 4)
    check_all(cudec::lz4_frame{}, lz4_frame_format::reference(), linked_lz4_frames(size / 2));
}

} // namespace
} // namespace test::schedulers
