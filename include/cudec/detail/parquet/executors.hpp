// Runs the reader's steps and its batches of pages, on the calling thread or on a stream.
#pragma once

#include <cudec/batch/batch_decoder.hpp>
#include <cudec/detail/arch/executor.hpp>
#include <cudec/detail/arrow/places.hpp>
#include <cudec/detail/dispatch/per_item.hpp>
#include <cudec/detail/parquet/work.hpp>
#include <cudec/group/thread.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::parquet {

struct host_executor : arrow::host_place {
  static constexpr bool takes_workspace = false;

  /// Calls `step(i)` for each i below `count`.
  template <class Step>
  static void for_each_chunk(std::size_t count, const Step& step) noexcept {
    for (std::size_t i = 0; i < count; ++i) step(i);
  }

  template <class Step>
  static void for_each_page(const work& all, std::size_t count) noexcept {
    typename Step::template storage<thread> memory{};
    for (std::size_t i = 0; i < count; ++i) run_step<Step>(thread{}, all, i, memory);
  }

  template <class Codec>
  [[nodiscard]] static status decompress(any_inputs inputs, any_outputs outputs, result* results,
                                         const batch_options& options) noexcept {
    return batch_decoder<Codec>{}.decode(inputs, outputs, results, options, on_host);
  }
};

/// A block for each page.
template <class Step, std::uint32_t Threads = 256>
struct run_pages {
  static constexpr std::uint32_t threads = Threads;
  static constexpr std::uint32_t blocks_per_sm = 4;

  template <class Block>
  using shared = typename Step::template storage<Block>;

  work all;

  template <class Block>
  CUDEC_DETAIL_INLINE void operator()(Block group, grid_position at,
                                      shared<Block>& memory) const noexcept {
    run_step<Step>(group, all, at.block, memory);
  }
};

#ifdef CUDEC_DETAIL_GPU_COMPILER

/// As `host_executor`.
class gpu_executor : public arrow::gpu_place {
 public:
  static constexpr bool takes_workspace = true;

  explicit gpu_executor(stream_ref stream) noexcept : gpu_place{stream}, stream_{stream} {}

  template <class Step>
  void for_each_chunk(std::size_t count, const Step& step) noexcept {
    // Lanes that walked different chunks would take turns.
    for_each_item(*this, count * warp::size, first_lanes<Step>{step});
  }

  template <class Step>
  void for_each_page(const work& all, std::size_t count) noexcept {
    launch(run_pages<Step>{all}, count);
  }

  template <class Codec>
  [[nodiscard]] status decompress(any_inputs inputs, any_outputs outputs, result* results,
                                  const batch_options& options) const noexcept {
    if (!ok()) return outcome();
    return batch_decoder<Codec>{}.decode(inputs, outputs, results, options, stream_);
  }

  template <class Step>
  struct first_lanes {
    Step step;

    CUDEC_DETAIL_INLINE void operator()(std::size_t thread) const noexcept {
      if (thread % warp::size == 0) step(thread / warp::size);
    }
  };

 private:
  stream_ref stream_;
};

#endif

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::parquet
