#include "formats/parquet.hpp"
#include "gpu/gpu_batch.cuh"

namespace test {

std::vector<subject> parquet_subjects() {
  skip_without_gpu();
  return parquet_formats_on<gpu_batch<32>, gpu_batch<128>, gpu_batch<512>, gpu_batch<1024>>();
}

} // namespace test
