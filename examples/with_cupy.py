"""Decodes zlib streams inside a kernel that CuPy compiles at run time, and sums their values."""

import zlib
from pathlib import Path

import cupy

INCLUDE = Path(__file__).resolve().parent.parent / "include"
SOURCE = r"""
#include <cudec/cudec.hpp>

// A block for each stream. The values never reach global memory.
extern "C" __global__ void sum_pages(const unsigned char* streams, const long long* offsets, int* sums) {
  using group = cudec::block<128>;
  __shared__ cudec::storage_t<cudec::zlib, group> storage;
  __shared__ int values[4096];

  const cudec::const_byte_span page{streams + offsets[blockIdx.x], streams + offsets[blockIdx.x + 1]};
  const cudec::result decoded = cudec::decode(cudec::zlib{}, group{}, page, cuda::std::span{values}, storage);
  for (unsigned i = threadIdx.x; i < decoded.bytes / sizeof(int); i += group::size) {
    atomicAdd(&sums[blockIdx.x], values[i]);
  }
}
"""

sum_pages = cupy.RawKernel(SOURCE, "sum_pages", options=("-std=c++20", f"-I{INCLUDE}"))

pages = cupy.random.default_rng(1).integers(100, size=(10, 4096), dtype=cupy.int32)
streams = [zlib.compress(page.tobytes()) for page in pages]
offsets = cupy.array([0, *map(len, streams)], dtype=cupy.int64).cumsum()
sums = cupy.zeros(len(streams), dtype=cupy.int32)
sum_pages((len(streams),), (128,), (cupy.frombuffer(b"".join(streams), cupy.uint8), offsets, sums))

print(sums)
cupy.testing.assert_array_equal(sums, pages.sum(axis=1))
