// The C library's calls on protobuf messages.
#include <cudec.h>

#include <cudec/protobuf.hpp>
#include <span>

#include "device.hpp"
#include "errors.hpp"

using namespace cudec;
using namespace cudec::detail::c_api;

struct cudec_protobuf_schema {
  protobuf::schema compiled;
};

namespace {

protobuf::schema_options schema_options_of(const cudec_protobuf_options* options) {
  const cudec_protobuf_options given =
      read_struct(options, CUDEC_PROTOBUF_ENUMS_AS_NAMES | CUDEC_PROTOBUF_FILL_DEFAULTS |
                               CUDEC_PROTOBUF_CHECK_ALL_STRINGS | CUDEC_PROTOBUF_LARGE_OFFSETS |
                               CUDEC_PROTOBUF_BYTES_AND_MAPS_AS_LISTS);
  const auto has = [&](std::uint64_t flag) { return (given.flags & flag) != 0; };
  protobuf::schema_options chosen{
      .max_recursion = given.max_recursion,
      .enums_as_names = has(CUDEC_PROTOBUF_ENUMS_AS_NAMES),
      .fill_defaults = has(CUDEC_PROTOBUF_FILL_DEFAULTS),
      .check_all_strings = has(CUDEC_PROTOBUF_CHECK_ALL_STRINGS),
      .large_offsets = has(CUDEC_PROTOBUF_LARGE_OFFSETS),
      .bytes_and_maps_as_lists = has(CUDEC_PROTOBUF_BYTES_AND_MAPS_AS_LISTS)};
  for (std::size_t i = 0; i < given.field_count; ++i) {
    chosen.fields.emplace_back(&required((&required(given.fields, "fields"))[i], "a field"));
  }
  return chosen;
}

detail::any_inputs rows_of(const cudec_protobuf_batch& batch) {
  if (batch.offsets != nullptr) return offset_chunks(batch.data, batch.offsets, batch.count);
  if (batch.large_offsets != nullptr)
    return offset_chunks(batch.data, batch.large_offsets, batch.count);
  return chunks(batch.src_ptrs, batch.src_sizes, batch.count);
}

protobuf::outcome decode(const protobuf::schema& schema, const cudec_protobuf_batch& batch,
                         ArrowDeviceArray& array, cudec_stream_t stream) {
  const protobuf::decode_options options{
      .bad_rows = (batch.flags & CUDEC_PROTOBUF_NULL_BAD_ROWS) != 0 ? protobuf::on_bad_row::set_null
                                                                    : protobuf::on_bad_row::fail,
      .validity = batch.validity,
      .validity_offset = batch.validity_offset,
      .results = reinterpret_cast<result*>(batch.results),
      .memory_budget = batch.memory_budget != 0 ? batch.memory_budget : SIZE_MAX,
      .confluent_header = (batch.flags & CUDEC_PROTOBUF_CONFLUENT_HEADER) != 0,
      .schema_ids = batch.schema_ids};
  protobuf::outcome done =
      stream == CUDEC_ON_HOST
          ? protobuf::decoder{schema, protobuf::host_allocator{}}.decode(rows_of(batch), array,
                                                                         options, on_host)
          : protobuf::decoder{schema, protobuf::stream_allocator{stream}}.decode(
                rows_of(batch), array, options, stream);
  if (done.bad_rows == 0 || options.results == nullptr)
    return done; // `ok` has the same number in C

  detail::first_failure steps;
  steps.report(translate_all(options.results, batch.count, dialect::any_format, stream));
  if (stream != CUDEC_ON_HOST) steps.report(detail::wait_for(stream));
  if (!steps.ok() && array.array.release != nullptr) array.array.release(&array.array);
  check(steps.outcome());
  return done;
}

} // namespace

cudec_status cudec_protobuf_schema_create(const void* descriptor_set, size_t size, const char* root,
                                          const cudec_protobuf_options* options,
                                          cudec_protobuf_schema** schema) {
  return guarded([&] {
    required(schema, "schema") = nullptr;
    const const_byte_span descriptors{
        &required(static_cast<const std::uint8_t*>(descriptor_set), "descriptor_set"), size};
    *schema = new cudec_protobuf_schema{
        {descriptors, &required(root, "root"), schema_options_of(options)}};
  });
}

void cudec_protobuf_schema_destroy(cudec_protobuf_schema* schema) { delete schema; }

cudec_status cudec_protobuf_schema_to_arrow(const cudec_protobuf_schema* schema,
                                            ArrowSchema* type) {
  return guarded([&] {
    ArrowSchema& made = required(type, "type");
    made = required(schema, "schema").compiled.to_arrow();
  });
}

cudec_status cudec_protobuf_decode(const cudec_protobuf_schema* schema,
                                   const cudec_protobuf_batch* batch, ArrowDeviceArray* array,
                                   cudec_protobuf_outcome* outcome, cudec_stream_t stream) {
  return guarded([&] {
    required(array, "array") = {};
    if (outcome != nullptr) *outcome = {};
    const cudec_protobuf_batch rows = read_struct(
        &required(batch, "batch"), CUDEC_PROTOBUF_NULL_BAD_ROWS | CUDEC_PROTOBUF_CONFLUENT_HEADER);
    if (detail::misalignment(rows.results, alignof(result)) != 0)
      throw refusal{"the results are not aligned"};
    const protobuf::outcome done =
        decode(required(schema, "schema").compiled, rows, *array, stream);
    if (outcome != nullptr) {
      *outcome = {static_cast<std::int32_t>(done.cause), done.bad_rows, done.first_bad_row,
                  done.needed_bytes};
    }
    if (done.status == status::ok) return;
    if (done.cause == cause::none) check(done.status);
    std::string where = done.bad_rows != 0 ? " in row " + std::to_string(done.first_bad_row) : "";
    if (!done.column.empty()) where = " in the column " + done.column;
    throw refusal{done.status, to_string(done.cause) + where};
  });
}
