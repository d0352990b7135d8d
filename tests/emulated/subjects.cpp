#include "emulated/subjects.hpp"

#include "emulated/executors.hpp"
#include "formats/all.hpp"

namespace test {

std::vector<subject> subjects() {
  using enum thread_order;
  std::vector<subject> list = main_formats_on<host_thread, emulated<emulated_warp, ascending>,
                                              emulated<emulated_block<96>, ascending>>();
  add_lz_formats<emulated<emulated_warp, descending>, emulated<emulated_block<128>, descending>>(
      list);
  add_main_chains<emulated<emulated_block<96>, descending>>(list);
  add_variations<emulated<emulated_warp, descending>>(list);
  add_emulated_containers(list);
  add_emulated_deflate(list);
  add_emulated_stored_data(list);
  add_emulated_teams(list);
  add_emulated_zstd(list);
  return list;
}

} // namespace test
