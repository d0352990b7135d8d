#include "c/kernels.hpp"

// The reader takes its codecs' kernels from there.
#include <cudec/parquet/reader.hpp>

#include "gpu/device_memory.cuh"
#include "parquet/file.hpp"

namespace test::parquet {
namespace {

verdict read_on_gpu(const file& source, const ours::read_options& options) {
  device_memory memory;
  const auto chunks = source.placed(
      [&](const bytes& data, std::size_t skew) { return memory.place(data, skew).data(); });
  ArrowDeviceArray array{};
  const ours::outcome done = ours::reader{source.schema(), ours::stream_allocator{nullptr}}.read(
      {source.rows, chunks}, array, options, nullptr);
  return {done, consume(source, array, [](void* to, const void* from, std::size_t size) {
            check(cudaMemcpy(to, from, size, cudaMemcpyDeviceToHost));
          })};
}

} // namespace

std::vector<reader> readers() {
  skip_without_gpu();
  return {{"a stream", read_on_gpu}};
}

} // namespace test::parquet
