#include "formats/parquet.hpp"

#include "emulated/executors.hpp"

namespace test {

std::vector<subject> parquet_subjects() {
  using enum thread_order;
  return parquet_formats_on<host_thread, emulated<emulated_warp, descending>,
                            emulated<emulated_block<96>, ascending>,
                            emulated<emulated_block<96>, descending>>();
}

} // namespace test
