// Counts the lines of a compressed text. The text only ever exists in shared memory.
#include <thrust/device_vector.h>

#include <cstddef>
#include <cstdint>
#include <cudec/cudec.hpp>
#include <exception>
#include <iostream>
#include <string>

#include "compress.hpp"

namespace {

using codec = cudec::lz4_block;
using group = cudec::block<128>;
constexpr std::size_t page_bytes = 16'384;

struct totals {
  unsigned lines;
  unsigned bad_pages;
};

/// A block per page.
__global__ void count_lines(const char* pages, const std::size_t* offsets, totals* found) {
  __shared__ cudec::storage_t<codec, group> storage;
  __shared__ char text[page_bytes];
  const cuda::std::span page{pages + offsets[blockIdx.x], pages + offsets[blockIdx.x + 1]};

  const cudec::result decoded =
      cudec::decode(codec{}, group{}, page, cuda::std::span{text}, storage);
  if (decoded.status != cudec::status::ok) {
    if (group::rank() == 0) atomicAdd(&found->bad_pages, 1);
    return;
  }

  unsigned lines = 0;
  for (std::size_t i = group::rank(); i < decoded.bytes; i += group::size) {
    if (text[i] == '\n') ++lines;
  }
  atomicAdd(&found->lines, lines);
}

} // namespace

int main() try {
  constexpr unsigned lines = 10'000;
  std::string text;
  for (unsigned i = 0; i < lines; ++i) text += "this is line " + std::to_string(i) + '\n';

  std::string packed;
  thrust::device_vector<std::size_t> offsets(1);
  for (std::size_t at = 0; at < text.size(); at += page_bytes) {
    packed += compress(text.substr(at, page_bytes));
    offsets.push_back(packed.size());
  }
  const thrust::device_vector<char> pages(packed.begin(), packed.end());
  thrust::device_vector<totals> counters(1);

  const auto page_count = static_cast<unsigned>(offsets.size() - 1);
  count_lines<<<page_count, group::size>>>(pages.data().get(), offsets.data().get(),
                                           counters.data().get());

  const totals found = counters[0];
  std::cout << found.lines << " lines in " << page_count << " pages\n";
  return found.lines == lines && found.bad_pages == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
