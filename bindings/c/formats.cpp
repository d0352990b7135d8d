// The C library's calls on device memory that name a format, and so need no handle.
#include <cudec.h>

#include "description.hpp"
#include "device.hpp"
#include "errors.hpp"
#include "stage.hpp"
#include "statuses.hpp"

using namespace cudec;
using namespace cudec::detail;
using namespace cudec::detail::c_api;

namespace {

const c_api::stage& stage_for(cudec_format format, operation op) {
  const auto* const found = stage_of(format);
  if (found == nullptr) throw refusal{"the format is unknown"};
  if (op == operation::encode && !found->encodes)
    throw refusal{status::unsupported, "the format has no encoder"};
  return *found;
}

cudec_status run(cudec_format format, operation op, any_inputs inputs, any_outputs outputs,
                 void* results, const cudec_options* given, cudec_stream_t stream,
                 dialect calls = dialect::any_format) {
  const cudec_status outcome = guarded([&] {
    const cudec_options chosen = given != nullptr ? *given : cudec_options{};
    const std::uint64_t known_flags =
        op == operation::encode ? CUDEC_WRITE_CHECKSUM : CUDEC_EXACT | CUDEC_SKIP_CHECKSUMS;
    if (misalignment(results, alignof(result)) != 0 || (chosen.flags & ~known_flags) != 0) {
      throw refusal{"the results are not aligned, or a flag is not for this call"};
    }
    if (chosen.dictionary_size != 0 && (chosen.dictionary == nullptr || op == operation::encode ||
                                        !stage_for(format, op).takes_dictionary)) {
      throw refusal{"the dictionary is null, or the call takes none"};
    }
    const stage_settings settings{
        {static_cast<const std::uint8_t*>(chosen.dictionary), chosen.dictionary_size},
        (chosen.flags & CUDEC_SKIP_CHECKSUMS) == 0,
        (chosen.flags & CUDEC_WRITE_CHECKSUM) != 0};
    const batch_options options{{chosen.workspace, chosen.workspace_size},
                                max_chunk_or_default(chosen.max_chunk_size),
                                (chosen.flags & CUDEC_EXACT) != 0};
    auto* const array = static_cast<result*>(results);
    check(stage_for(format, op).run({op, inputs, outputs, array, options, settings, stream}));
    check(translate_all(array, inputs.size(), calls, stream));
  });
  return outcome == CUDEC_ERR_OUT_OF_MEMORY ? translate(status::out_of_memory, calls) : outcome;
}

cudec_status workspace_for(cudec_format format, operation op, const batch_shape& shape,
                           std::size_t* size) {
  return guarded([&] {
    std::size_t& bytes = required(size, "workspace_size");
    bytes = stage_for(format, op).workspace_bytes(op, shape, {});
  });
}

/// A call for one format.
cudec_status decompress(cudec_format format, any_inputs inputs, any_outputs outputs,
                        cudec_chunk_result* results, cudec_stream_t stream) {
  if (inputs.size() == 0 || misalignment(results, 16) != 0) return CUDEC_ERR_INVALID_ARGUMENT;
  return run(format, operation::decode, inputs, outputs, results, nullptr, stream,
             dialect::one_format);
}

} // namespace

cudec_status cudec_decode_batch(cudec_format format, const void* const* src_ptrs,
                                const size_t* src_sizes, void* const* dst_ptrs,
                                const size_t* dst_capacities, size_t count, cudec_result* results,
                                const cudec_options* options, cudec_stream_t stream) {
  return run(format, operation::decode, chunks(src_ptrs, src_sizes, count),
             chunks(dst_ptrs, dst_capacities, count), results, options, stream);
}

cudec_status cudec_decoded_sizes(cudec_format format, const void* const* src_ptrs,
                                 const size_t* src_sizes, size_t count, cudec_result* results,
                                 const cudec_options* options, cudec_stream_t stream) {
  return run(format, operation::size, chunks(src_ptrs, src_sizes, count), no_outputs, results,
             options, stream);
}

cudec_status cudec_workspace_size(cudec_format format, size_t count, size_t max_chunk_size,
                                  size_t total_size, size_t* workspace_size) {
  return workspace_for(format, operation::decode,
                       {count, max_chunk_or_default(max_chunk_size), total_size}, workspace_size);
}

cudec_status cudec_encode_batch(cudec_format format, const void* const* src_ptrs,
                                const size_t* src_sizes, void* const* dst_ptrs,
                                const size_t* dst_capacities, size_t count, cudec_result* results,
                                const cudec_options* options, cudec_stream_t stream) {
  return run(format, operation::encode, chunks(src_ptrs, src_sizes, count),
             chunks(dst_ptrs, dst_capacities, count), results, options, stream);
}

cudec_status cudec_max_encoded_size(cudec_format format, size_t size, size_t* capacity) {
  return guarded([&] {
    std::size_t& bytes = required(capacity, "capacity");
    bytes = stage_for(format, operation::encode).max_encoded_bytes(size);
  });
}

cudec_status cudec_encode_workspace_size(cudec_format format, size_t count, size_t max_chunk_size,
                                         size_t total_size, size_t* workspace_size) {
  return workspace_for(format, operation::encode,
                       {count, max_chunk_or_default(max_chunk_size), total_size}, workspace_size);
}

cudec_status cudec_lz4_decompress_batch(const void* const* src_ptrs, const size_t* src_sizes,
                                        void* const* dst_ptrs, const size_t* dst_capacities,
                                        size_t count, cudec_chunk_result* results,
                                        cudec_stream_t stream) {
  return decompress(CUDEC_FORMAT_LZ4_BLOCK, chunks(src_ptrs, src_sizes, count),
                    chunks(dst_ptrs, dst_capacities, count), results, stream);
}

cudec_status cudec_snappy_decompress_batch(const void* const* src_ptrs, const size_t* src_sizes,
                                           void* const* dst_ptrs, const size_t* dst_capacities,
                                           size_t count, cudec_chunk_result* results,
                                           cudec_stream_t stream) {
  return decompress(CUDEC_FORMAT_SNAPPY, chunks(src_ptrs, src_sizes, count),
                    chunks(dst_ptrs, dst_capacities, count), results, stream);
}

cudec_status cudec_gdeflate_decompress_batch(const void* const* src_ptrs, const size_t* src_sizes,
                                             void* const* dst_ptrs, const size_t* dst_capacities,
                                             size_t count, cudec_chunk_result* results,
                                             cudec_stream_t stream) {
  return decompress(CUDEC_FORMAT_GDEFLATE, chunks(src_ptrs, src_sizes, count),
                    chunks(dst_ptrs, dst_capacities, count), results, stream);
}

cudec_status cudec_zstd_decompress_batch(const void* const* src_ptrs, const size_t* src_sizes,
                                         void* const* dst_ptrs, const size_t* dst_capacities,
                                         size_t count, cudec_chunk_result* results,
                                         cudec_stream_t stream) {
  return decompress(CUDEC_FORMAT_ZSTD, chunks(src_ptrs, src_sizes, count),
                    chunks(dst_ptrs, dst_capacities, count), results, stream);
}
