// The C library's calls on a GDeflate tile stream in host memory, which report on each tile.
#include <cudec.h>

#include <cstddef>
#include <cstdint>
#include <cudec/detail/formats/gdeflate/tile_stream.hpp>

#include "description.hpp"
#include "errors.hpp"
#include "stream_ctx.hpp"

using namespace cudec;
using namespace cudec::detail::c_api;
using detail::gdeflate::tile_bytes;
using detail::gdeflate::tile_table;

namespace {

/// Whether the header is valid, and every page lies in the stream.
bool read_table(const void* stream, std::size_t size, tile_table& table) {
  cause broken = table.read({static_cast<const std::uint8_t*>(stream), size});
  const_byte_span page;
  for (std::uint32_t tile = 0; broken == cause::none && tile < table.count(); ++tile) {
    broken = table.find(tile, page);
  }
  return broken == cause::none;
}

/// The pages of a table that `read_table` has passed, as a chunk view.
struct pages {
  const tile_table* table;

  [[nodiscard]] static bool valid() noexcept { return true; }
  [[nodiscard]] std::size_t size() const noexcept { return table->count(); }

  chunk<const void> operator[](std::size_t tile) const noexcept {
    const_byte_span page;
    static_cast<void>(table->find(static_cast<std::uint32_t>(tile), page));
    return {page.data(), page.size()};
  }
};

} // namespace

cudec_status cudec_gdeflate_tilestream_info(const void* stream, size_t stream_size,
                                            size_t* tile_count, size_t* uncompressed_size) {
  if (tile_count != nullptr) *tile_count = 0;
  if (uncompressed_size != nullptr) *uncompressed_size = 0;
  if (stream == nullptr || tile_count == nullptr || uncompressed_size == nullptr) {
    return CUDEC_ERR_INVALID_ARGUMENT;
  }
  tile_table table;
  if (!read_table(stream, stream_size, table)) return CUDEC_ERR_CORRUPT_INPUT;
  *tile_count = table.count();
  *uncompressed_size = table.decoded_bytes;
  return CUDEC_OK;
}

cudec_status cudec_gdeflate_tilestream_decompress_ctx(
    cudec_stream_ctx* ctx, const void* stream, size_t stream_size, void* dst, size_t dst_capacity,
    cudec_mem_space dst_space, cudec_chunk_result* tile_results, size_t tile_results_capacity,
    size_t* bytes_written) {
  if (bytes_written == nullptr) return CUDEC_ERR_INVALID_ARGUMENT;
  *bytes_written = 0;
  if (ctx == nullptr || stream == nullptr || tile_results == nullptr ||
      (dst == nullptr && dst_capacity != 0)) {
    return CUDEC_ERR_INVALID_ARGUMENT;
  }
  tile_table table;
  if (!read_table(stream, stream_size, table)) return CUDEC_ERR_CORRUPT_INPUT;
  if (dst_capacity < table.decoded_bytes) return CUDEC_ERR_OUTPUT_TOO_SMALL;
  if (tile_results_capacity < table.count()) return CUDEC_ERR_INVALID_ARGUMENT;

  const pages inputs{&table};
  const auto outputs =
      equal_chunks(static_cast<std::uint8_t*>(dst), table.decoded_bytes, tile_bytes);
  auto* const results = reinterpret_cast<result*>(tile_results);
  const cudec_status ran = guarded([&] {
    ctx->run({stage_of(CUDEC_FORMAT_GDEFLATE),
              {},
              input_view{&inputs},
              output_view{&outputs},
              results,
              table.count(),
              destination_of(dst_space),
              true});
    // The stream states each tile's size, so more room would not help.
    for (std::size_t i = 0; i < table.count(); ++i) {
      if (results[i].cause == cause::output_full) results[i] = failure(cause::size_mismatch);
    }
  });
  const cudec_status outcome = first_status(ran, results, table.count());
  if (outcome == CUDEC_OK) *bytes_written = table.decoded_bytes;
  return outcome;
}

cudec_status cudec_gdeflate_tilestream_decompress(const void* stream, size_t stream_size, void* dst,
                                                  size_t dst_capacity, cudec_mem_space dst_space,
                                                  cudec_chunk_result* tile_results,
                                                  size_t tile_results_capacity,
                                                  size_t* bytes_written) {
  cudec_stream_ctx ctx;
  return cudec_gdeflate_tilestream_decompress_ctx(&ctx, stream, stream_size, dst, dst_capacity,
                                                  dst_space, tile_results, tile_results_capacity,
                                                  bytes_written);
}
