// What the manual's snippets take as given. They are compiled, and never linked.
#pragma once

#include <cudec.h>
#include <nvcomp/lz4.h>
#include <unistd.h>

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cudec/cudec.hpp>
#include <cudec/parquet.hpp>
#include <cudec/protobuf.hpp>

namespace fl = cudec::fastlanes;
namespace pb = cudec::protobuf;

using group = cudec::block<128>;
using column = cudec::serial<cudec::delta<std::uint32_t>, cudec::byte_shuffle<4>, cudec::lz4_block>;

extern cudaStream_t stream;
extern cudec::batch_decoder<cudec::lz4_block> decoder;
extern fl::bitpacked<std::uint32_t>* codecs;
extern cudec::result *result, *results;
extern cudec_result* chunk_results;
extern nvcompStatus_t* statuses;
extern const void** in_ptrs;
extern void** out_ptrs;
extern std::size_t *in_sizes, *out_sizes, *out_capacities;
extern std::uint64_t* offsets;
extern std::int32_t* ids;
extern std::uint32_t *bases, *values;
extern std::uint8_t *bytes, *data, *encoded, *file, *output, *packed, *plain, *temp;
extern std::size_t base_count, capacity, chunk_bytes, count, file_bytes, max_chunk_bytes;
extern std::size_t packed_bytes, packed_capacity, padded_rows, rows, size, sum, temp_bytes, total;
extern cudec::const_byte_span descriptor_set, footer, message;
extern ArrowSchema type;
extern decltype(cudec::chunks(in_ptrs, in_sizes, count)) inputs;
extern decltype(cudec::chunks(out_ptrs, out_capacities, count)) outputs;

#define KERNEL_NAMES                                                        \
  cudec::const_byte_span page, cuda::std::span<const std::uint32_t> values, \
      cudec::byte_span packed, fl::bitpacked<std::uint32_t> prices, std::uint64_t sum
