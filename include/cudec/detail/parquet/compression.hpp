// The pages of a call that are compressed, as one batch for each codec.
#pragma once

#include <array>
#include <cudec/batch/batch_decoder.hpp>
#include <cudec/detail/arrow/memory.hpp>
#include <cudec/detail/parquet/work.hpp>
#include <cudec/formats/gzip.hpp>
#include <cudec/formats/lz4_block.hpp>
#include <cudec/formats/lz4_parquet.hpp>
#include <cudec/formats/snappy.hpp>
#include <cudec/formats/zstd.hpp>
#include <cudec/parquet/columns.hpp>
#include <string>
#include <vector>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::parquet {

using cudec::parquet::compression;

/// Calls `visit(number, codec)` for each codec that the reader has.
template <class Visit>
void for_each_codec(Visit visit) {
  visit(compression::snappy, cudec::snappy{});
  visit(compression::gzip, cudec::gzip{});
  visit(compression::lz4, cudec::lz4_parquet{});
  visit(compression::zstd, cudec::zstd{});
  visit(compression::lz4_raw, cudec::lz4_block{});
}

/// Empty if the reader has that codec.
inline std::string refusal_of(compression codec) {
  bool is_known = codec == compression::uncompressed;
  for_each_codec([&](compression each, auto /*codec*/) { is_known = is_known || each == codec; });
  if (is_known) return "";
  if (codec == compression::brotli) return "the codec BROTLI";
  return "the codec " +
         (codec == compression::lzo ? "LZO" : std::to_string(static_cast<int>(codec)));
}

class page_batches {
 public:
  /// Finds the `body` of a page that is stored. One that is not must stay where it is until
  /// `divide` has found its.
  void add(page_plan& page, compression codec) {
    const page_header& header = page.header;
    page.body = header.stored + header.level_bytes();
    page.body_size = header.stored_size - header.level_bytes();
    if (codec == compression::uncompressed || !header.is_compressed) return;
    page.body_size = header.plain_size - header.level_bytes();
    if (page.body_size == 0) return; // for which writers give a stream, or none
    batch& own = batches_.at(static_cast<std::size_t>(codec));
    own.pages.push_back(&page);
    own.shape.chunks += 1;
    own.shape.max_chunk_bytes = max<std::size_t>(own.shape.max_chunk_bytes, page.body_size);
    own.shape.total_bytes += page.body_size;
  }

  /// Takes the memory that lasts as long as the pages.
  void divide(arrow::arena& memory) {
    for (batch& own : batches_) {
      own.pointers = memory.take<void*>(own.pages.size(), 2);
      own.sizes = memory.take<std::size_t>(own.pages.size(), 2);
      own.results = memory.take<result>(own.pages.size());
      for (std::size_t i = 0; i < own.pages.size(); ++i) {
        own.pages[i]->body = memory.take<std::uint8_t>(own.pages[i]->body_size);
        own.pages[i]->decompressed = own.results + i;
      }
    }
  }

  [[nodiscard]] std::size_t workspace_bytes(bool is_frugal) const {
    std::size_t most = 0;
    for_each_batch([&]<class Codec>(const batch& own, Codec /*codec*/) {
      batch_shape shape = own.shape;
      shape.is_frugal = is_frugal;
      most = max(most, batch_decoder<Codec>{}.workspace_bytes(shape));
    });
    return most;
  }

  template <class Executor>
  [[nodiscard]] status run(Executor& where, workspace_ref workspace) const {
    first_failure launches;
    for_each_batch([&]<class Codec>(const batch& own, Codec /*codec*/) {
      const std::size_t count = own.pages.size();
      std::vector<const void*> pointers(2 * count);
      std::vector<std::size_t> sizes(2 * count);
      for (std::size_t i = 0; i < count; ++i) {
        const page_plan& page = *own.pages[i];
        pointers[i] = page.header.stored + page.header.level_bytes();
        sizes[i] = page.header.stored_size - page.header.level_bytes();
        pointers[count + i] = page.body;
        sizes[count + i] = page.body_size;
      }
      where.upload(static_cast<void*>(own.pointers), static_cast<const void*>(pointers.data()),
                   2 * count * sizeof(void*));
      where.upload(own.sizes, sizes.data(), 2 * count * sizeof(std::size_t));
      launches.report(where.template decompress<Codec>(
          chunks(static_cast<const void* const*>(own.pointers), own.sizes, count),
          chunks(own.pointers + count, own.sizes + count, count), own.results,
          {workspace, own.shape.max_chunk_bytes, true}));
    });
    return launches.outcome();
  }

 private:
  struct batch {
    std::vector<page_plan*> pages;
    batch_shape shape;
    void** pointers = nullptr; ///< Of the inputs and then the outputs, as are the sizes.
    std::size_t* sizes = nullptr;
    result* results = nullptr;
  };

  template <class Visit>
  void for_each_batch(Visit visit) const {
    for_each_codec([&](compression number, auto codec) {
      const batch& own = batches_.at(static_cast<std::size_t>(number));
      if (!own.pages.empty()) visit(own, codec);
    });
  }

  std::array<batch, static_cast<std::size_t>(compression::lz4_raw) + 1> batches_;
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::parquet
