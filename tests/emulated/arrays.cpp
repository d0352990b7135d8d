#include "arrays/trees.hpp"
#include "emulated/array_executor.hpp"

namespace test {

std::vector<array_subject> array_subjects() {
  std::vector<array_subject> list;
  trees::for_each_tree([&]<class Codec>(Codec /*codec*/) {
    list.push_back(decoding_subject<Codec, fenced_arrays<emulated_warp>>());
  });
  trees::for_each_main_tree([&]<class Codec>(Codec /*codec*/) {
    list.push_back(full_subject<Codec, fenced_arrays<cudec::thread>>());
    list.push_back(full_subject<Codec, fenced_arrays<emulated_block<96>>>());
  });
  return list;
}

} // namespace test
