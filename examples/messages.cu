// Turns LZ4 chunks of protobuf messages into Arrow columns, with no copy back in between.
#include <thrust/device_vector.h>
#include <thrust/reduce.h>

#include <cstddef>
#include <cstdint>
#include <cudec/cudec.hpp>
#include <cudec/protobuf.hpp>
#include <exception>
#include <iostream>
#include <stdexcept>
#include <string>
#include <vector>

#include "compress.hpp"

namespace {

namespace pb = cudec::protobuf;

constexpr std::size_t chunk_count = 64;
constexpr std::size_t rows_per_chunk = 100;
constexpr std::size_t capacity = 2048;

// A `message Chunk { repeated Sale sales = 1; }`, whose quantities are 1 to 100.
std::string write_chunk() {
  std::string chunk;
  for (std::size_t row = 1; row <= rows_per_chunk; ++row) {
    const std::string sale = std::string{"\x0a\x05pears\x10"} + static_cast<char>(row);
    chunk += std::string{'\x0a', static_cast<char>(sale.size())} + sale;
  }
  return chunk;
}

// A thread per chunk. A row that is not found keeps a size that makes it a bad row.
__global__ void find_rows(const std::uint8_t* plain, const cudec::result* results,
                          const void** rows, std::size_t* sizes) {
  const std::size_t chunk = threadIdx.x;
  pb::field_reader reader{{plain + chunk * capacity, results[chunk].bytes}};
  pb::wire_field sale{};
  for (std::size_t row = chunk * rows_per_chunk; row < (chunk + 1) * rows_per_chunk; ++row) {
    const bool found = reader.next(sale) && sale.type == pb::wire_type::delimited;
    rows[row] = sale.payload.data();
    sizes[row] = found ? sale.payload.size() : SIZE_MAX;
  }
}

void require(cudec::status outcome) {
  if (outcome != cudec::status::ok) throw std::runtime_error{cudec::to_string(outcome)};
}

} // namespace

int main() try {
  std::string compressed;
  std::vector<std::size_t> ends{0};
  while (ends.size() <= chunk_count) {
    ends.push_back(compressed.append(compress(write_chunk())).size());
  }
  const thrust::device_vector<char> input(compressed.begin(), compressed.end());
  const thrust::device_vector<std::size_t> offsets = ends;

  cudaStream_t stream = nullptr;
  thrust::device_vector<std::uint8_t> plain(chunk_count * capacity);
  thrust::device_vector<cudec::result> results(chunk_count);
  require(cudec::batch_decoder<cudec::lz4_block>{}.decode(
      cudec::offset_chunks(input.data().get(), offsets.data().get(), chunk_count),
      cudec::equal_chunks(plain.data().get(), plain.size(), capacity), results.data().get(),
      stream));

  thrust::device_vector<const void*> rows(chunk_count * rows_per_chunk);
  thrust::device_vector<std::size_t> sizes(rows.size());
  find_rows<<<1, chunk_count, 0, stream>>>(plain.data().get(), results.data().get(),
                                           rows.data().get(), sizes.data().get());

  const pb::message_type sale{"Sale",
                              {{"item", 1, pb::field_type::string},
                               {"quantity", 2, pb::field_type::int32, pb::field_label::implicit}}};
  const pb::decoder decoder{pb::schema{pb::type_set{{sale}}, "Sale"}, pb::stream_allocator{stream}};
  ArrowDeviceArray table{};
  require(
      decoder
          .decode(cudec::chunks(rows.data().get(), sizes.data().get(), rows.size()), table, stream)
          .status);

  const ArrowArray& column = *table.array.children[1];
  const thrust::device_ptr<const std::int32_t> quantities{
      static_cast<const std::int32_t*>(column.buffers[1])};
  const std::size_t sold = thrust::reduce(quantities, quantities + column.length, std::size_t{0});
  std::cout << column.length << " sales of " << sold << " items\n";
  table.array.release(&table.array);
  return sold == chunk_count * rows_per_chunk * (rows_per_chunk + 1) / 2 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
