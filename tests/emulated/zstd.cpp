#include "formats/zstd.hpp"

#include "emulated/bundles.hpp"
#include "emulated/executors.hpp"
#include "emulated/subjects.hpp"

namespace test {

void add_emulated_zstd(std::vector<subject>& list) {
  using enum thread_order;
  using three_warps = emulated_block<96>;
  using six_warps = emulated_block<192>;
  add_subjects<zstd_format, host_thread, emulated<emulated_warp, ascending>,
               emulated<emulated_warp, descending>, emulated<three_warps, ascending>,
               emulated<three_warps, descending>, emulated_bundles<six_warps, ascending>,
               emulated_bundles<six_warps, descending>>(list);
}

} // namespace test
