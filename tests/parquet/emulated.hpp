// The GPU's steps on emulated blocks, over chunks that each have a fenced buffer.
#pragma once

#include <cudec/parquet/reader.hpp>
#include <deque>

#include "emulated/fenced_buffer.hpp"
#include "emulated/gpu.hpp"
#include "parquet/file.hpp"
#include "support/dirty_allocator.hpp"

namespace test::parquet {

struct emulating_executor : cudec::detail::parquet::host_executor {
  template <class Step>
  void for_each_page(const cudec::detail::parquet::work& all, std::size_t count) {
    gpu.launch(cudec::detail::parquet::run_pages<Step, 64>{all}, count);
  }

  emulated_gpu gpu;
};

inline verdict read_emulated(const file& source, const ours::read_options& options) {
  constexpr std::size_t most_fenced = 4;
  std::deque<fenced_buffer> fenced;
  const auto chunks = source.placed([&](const bytes& data, std::size_t skew) -> const void* {
    return fenced.size() < most_fenced ? fenced.emplace_back(data, skew).span().data()
                                       : data.data();
  });
  emulating_executor where;
  ArrowDeviceArray array{};
  const ours::schema schema = source.schema();
  const ours::outcome done = cudec::detail::parquet::read_with(
      where, layout_of(schema), dirty_allocator{}, {source.rows, chunks}, array, options);
  return {done, consume(source, array, emulating_executor::download)};
}

} // namespace test::parquet
