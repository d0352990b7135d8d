// The C library's calls on Parquet's column chunks.
#include <cudec.h>

#include "kernels.hpp"

// The reader takes its codecs' kernels from there.
#include <cudec/parquet.hpp>
#include <span>
#include <vector>

#include "errors.hpp"

using namespace cudec;
using namespace cudec::detail::c_api;

struct cudec_parquet_schema {
  parquet::schema compiled;
};

namespace {

template <class T>
std::span<T> array_of(T* first, std::size_t count, const char* name) {
  return {count == 0 ? nullptr : &required(first, name), count};
}

parquet::outcome read_groups(const parquet::schema& schema, const cudec_parquet_batch& batch,
                             ArrowDeviceArray& array, cudec_stream_t stream) {
  const std::span given =
      array_of(batch.chunks,
               detail::saturating_multiply(batch.row_group_count, schema.leaf_count()), "chunks");
  std::vector<parquet::column_chunk> chunks(given.size());
  std::ranges::transform(given, chunks.begin(), [](const cudec_parquet_chunk& each) {
    return parquet::column_chunk{each.data, each.size, each.num_values,
                                 parquet::compression{each.codec}};
  });
  const parquet::row_groups groups{array_of(batch.rows, batch.row_group_count, "rows"), chunks};
  parquet::read_options options{.verify_checksums = batch.flags == 0};
  if (batch.memory_budget != 0) options.memory_budget = batch.memory_budget;
  if (stream == CUDEC_ON_HOST)
    return parquet::reader{schema, parquet::host_allocator{}}.read(groups, array, options, on_host);
  return parquet::reader{schema, parquet::stream_allocator{stream}}.read(groups, array, options,
                                                                         stream);
}

} // namespace

cudec_status cudec_parquet_locate_chunks(const void* footer, size_t size, size_t row_group_count,
                                         size_t leaf_count, int64_t* rows,
                                         cudec_parquet_location* locations) {
  return guarded([&] {
    const parquet::file_chunks found = parquet::locate_chunks(
        {array_of(static_cast<const std::uint8_t*>(footer), size, "footer").data(), size});
    const bool fits =
        found.rows.size() == row_group_count &&
        found.chunks.size() == detail::saturating_multiply(row_group_count, leaf_count);
    if (found.fault != cause::none) throw refusal{status::corrupt_input, to_string(found.fault)};
    if (!fits) throw refusal{status::corrupt_input, to_string(cause::size_mismatch)};
    std::ranges::copy(found.rows, array_of(rows, row_group_count, "rows").begin());
    std::ranges::transform(found.chunks,
                           array_of(locations, found.chunks.size(), "locations").begin(),
                           [](const parquet::chunk_location& each) {
                             return cudec_parquet_location{each.offset,
                                                           each.size,
                                                           each.uncompressed_size,
                                                           each.num_values,
                                                           static_cast<std::int32_t>(each.codec),
                                                           static_cast<std::int32_t>(each.storage)};
                           });
  });
}

cudec_status cudec_parquet_schema_create(const ArrowSchema* type, const cudec_parquet_leaf* leaves,
                                         size_t leaf_count, cudec_parquet_schema** schema) {
  return guarded([&] {
    required(schema, "schema") = nullptr;
    std::vector<parquet::leaf> own(leaf_count);
    std::ranges::transform(
        array_of(leaves, leaf_count, "leaves"), own.begin(), [](const cudec_parquet_leaf& each) {
          return parquet::leaf{parquet::physical_type{each.type}, each.type_length,
                               each.max_definition_level, each.max_repetition_level};
        });
    try {
      *schema = new cudec_parquet_schema{{required(type, "type"), own}};
    } catch (const parquet::schema_error& error) {
      throw refusal{status::unsupported, error.what()};
    }
  });
}

void cudec_parquet_schema_destroy(cudec_parquet_schema* schema) { delete schema; }

cudec_status cudec_parquet_read(const cudec_parquet_schema* schema,
                                const cudec_parquet_batch* batch, ArrowDeviceArray* array,
                                cudec_parquet_outcome* outcome, cudec_stream_t stream) {
  thread_local parquet::outcome done;
  done = {};
  const cudec_status ran = guarded([&] {
    required(array, "array") = {};
    done =
        read_groups(required(schema, "schema").compiled,
                    read_struct(&required(batch, "batch"), CUDEC_SKIP_CHECKSUMS), *array, stream);
    if (done.cause != cause::none || !done.refused.empty())
      throw refusal{done.status, to_string(done)};
    check(done.status);
  });
  if (outcome != nullptr) {
    *outcome = {static_cast<std::int32_t>(done.cause),
                done.column.c_str(),
                done.refused.c_str(),
                done.row_group,
                done.page,
                done.needed_bytes};
  }
  return ran;
}
