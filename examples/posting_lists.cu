// Counts how many terms of a query each document has, as GENIE does. A term's sorted list of
// documents stays compressed, and a block decodes it to shared memory.
#include <thrust/count.h>
#include <thrust/device_vector.h>

#include <cstddef>
#include <cstdint>
#include <cudec/cudec.hpp>
#include <exception>
#include <iostream>
#include <stdexcept>
#include <utility>
#include <vector>

namespace {

using codec = cudec::serial<cudec::delta<std::uint32_t>, cudec::bp32>;
using group = cudec::block<256>;

constexpr std::uint32_t documents = 2048;
constexpr std::size_t list_size = 1024; // at most
constexpr std::size_t slot_bytes = cudec::max_encoded_bytes(codec{}, 4 * list_size);

/// A block per term. A list that does not decode matches nothing.
__global__ void count_matches(const std::uint8_t* slots, const cudec::result* encoded,
                              unsigned* matches) {
  __shared__ cudec::storage_t<codec, group> storage;
  __shared__ std::uint32_t ids[list_size];
  const cuda::std::span list{slots + blockIdx.x * slot_bytes, encoded[blockIdx.x].bytes};

  const cudec::result r = cudec::decode(codec{}, group{}, list, cuda::std::span{ids}, storage);
  if (r.status != cudec::status::ok) return;
  for (std::size_t i = group::rank(); i < r.bytes / 4; i += group::size) {
    if (ids[i] < documents) atomicAdd(&matches[ids[i]], 1);
  }
}

} // namespace

int main() try {
  // Term n is in every nth document.
  constexpr unsigned terms = 3;
  std::vector<std::uint32_t> all_ids;
  std::vector<std::size_t> ends{0};
  for (const std::uint32_t term : {2U, 3U, 5U}) {
    for (std::uint32_t id = 0; id < documents; id += term) all_ids.push_back(id);
    ends.push_back(all_ids.size());
  }

  const thrust::device_vector<std::uint32_t> ids = all_ids;
  const thrust::device_vector<std::size_t> offsets = ends;
  thrust::device_vector<std::uint8_t> slots(terms * slot_bytes);
  thrust::device_vector<cudec::result> encoded(terms);
  const cudec::status launched = cudec::batch_encoder<codec>{}.encode(
      cudec::offset_chunks(ids.data().get(), offsets.data().get(), terms),
      cudec::equal_chunks(slots.data().get(), slots.size(), slot_bytes), encoded.data().get(),
      cudaStream_t{});
  if (launched != cudec::status::ok) throw std::runtime_error{cudec::to_string(launched)};

  thrust::device_vector<unsigned> matches(documents);
  count_matches<<<terms, group::size>>>(slots.data().get(), encoded.data().get(),
                                        matches.data().get());

  const auto found = thrust::count(matches.begin(), matches.end(), terms);
  std::cout << found << " of " << documents << " documents have all " << terms << " terms\n";
  return std::cmp_equal(found, documents / (2 * 3 * 5) + 1) ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
