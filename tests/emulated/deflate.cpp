// The Deflate family's subjects, and the work that it takes on streams chosen to make it grow.
#include "formats/deflate.hpp"

#include <catch2/catch_template_test_macros.hpp>

#include "emulated/executors.hpp"
#include "emulated/subjects.hpp"
#include "emulated/work.hpp"
#include "formats/gdeflate.hpp"

namespace test {

using three_warps = emulated_block<96>;

/// The frames add little to the streams in them, so they have fewer subjects.
void add_emulated_deflate(std::vector<subject>& list) {
  using enum thread_order;
  using warp_up = emulated<emulated_warp, ascending>;
  using warp_down = emulated<emulated_warp, descending>;
  using block_up = emulated<three_warps, ascending>;
  using block_down = emulated<three_warps, descending>;
  add_subjects<deflate_format, host_thread, warp_up, decoding<warp_down>, decoding<block_up>,
               block_down>(list);
  add_subjects<zlib_format, host_thread, block_up>(list);
  add_subjects<gzip_format, host_thread, warp_up, decoding<block_down>>(list);
  add_subjects<gdeflate_format, host_thread, warp_up, block_down>(list);
  add_subjects<gdeflate_tiles_format, host_thread, decoding<warp_down>>(list);
}

namespace deflate {
namespace {

template <dialect Kind>
stream empty_blocks(std::size_t size) {
  std::vector<block> blocks;
  for (std::size_t i = 0; i < size / 1000; ++i) {
    blocks = std::move(blocks) + std::vector{stored({}), fixed({}), fixed({}), dynamic({})};
  }
  return {write(blocks, Kind), 0};
}

stream never_in_step(std::size_t size) {
  return {write({out_of_step(bytes(size, 1))}, dialect::deflate), size};
}

/// Each long block makes the decoder search far past the end of the next.
stream long_and_empty(std::size_t size) {
  std::vector<block> blocks;
  for (std::size_t i = 0; i < size / 1000; ++i) {
    blocks = std::move(blocks) + std::vector{fixed(literals(bytes(1000, 'a'))), fixed({})};
  }
  return {write(blocks, dialect::deflate), size};
}

TEMPLATE_TEST_CASE("ten times the Deflate blocks take about ten times the steps", "", emulated_warp,
                   three_warps) {
  require_linear<cudec::deflate, TestType>(empty_blocks<dialect::deflate>);
  require_linear<cudec::gdeflate, TestType>(empty_blocks<dialect::gdeflate>);
  require_linear<cudec::deflate, TestType>(never_in_step);
  require_linear<cudec::deflate, TestType>(long_and_empty);
}

} // namespace
} // namespace deflate
} // namespace test
