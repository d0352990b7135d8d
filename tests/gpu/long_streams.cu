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

TEST_CASE("only the scratch of a call with default options stays mapped") {
  using cudec::detail::keeping_pool;
  random_source random{1};
  chunk_list list;
  list.add_small(gzip_format::reference(), 3, random);
  const auto kept_after = [&](const cudec::batch_options& options) {
    agree<place>(cudec::gzip{}, list, {.options = options});
    check(cudaDeviceSynchronize());
    std::uint64_t kept = 0;
    check(cudaMemPoolGetAttribute(keeping_pool::for_size(0), cudaMemPoolAttrReservedMemCurrent,
                                  &kept));
    check(cudaMemPoolTrimTo(keeping_pool::for_size(0), 0));
    return kept;
  };
  const std::uint64_t usual = kept_after({});
  CHECK((usual >= 128 << 20 && usual <= keeping_pool::kept_bytes));
  CHECK(kept_after({.max_chunk_bytes = 1 << 30}) == 0);
}

} // namespace
} // namespace test::schedulers
