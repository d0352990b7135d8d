// The formats that the conformance suite covers, a line each.
#pragma once

#include <vector>

#include "conformance/host_executor.hpp"
#include "formats/lz4.hpp"
#include "formats/snappy.hpp"

namespace test {

template <class... Executors>
std::vector<subject> all_formats_on() {
  std::vector<subject> list;
  add_subjects<lz4_format, Executors...>(list);
  add_subjects<snappy_format, Executors...>(list);
  return list;
}

} // namespace test
