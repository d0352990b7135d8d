// The C library's calls that take a `cudec_codec`.
#include <cudec.h>

#include <algorithm>
#include <cudec/core/level.hpp>
#include <cudec/detail/dispatch/sub_batch.hpp>
#include <memory>
#include <vector>

#include "codec.hpp"
#include "description.hpp"
#include "device.hpp"
#include "errors.hpp"
#include "stream_ctx.hpp"

using namespace cudec;
using namespace cudec::detail;
using namespace cudec::detail::c_api;

namespace {

bool encodes(const cudec_codec& codec) {
  return std::ranges::all_of(codec.alternatives,
                             [](const configured& each) { return each.chain->encodes; });
}

const cudec_codec& codec_for(const cudec_codec* given, operation op) {
  const cudec_codec& codec = required(given, "codec");
  if (op == operation::encode && !encodes(codec))
    throw refusal{status::unsupported, "a stage of the codec only decodes"};
  return codec;
}

/// The largest `bound(alternative)`.
template <class Bound>
std::size_t most(const cudec_codec& codec, Bound bound) {
  std::size_t largest = 0;
  for (const configured& each : codec.alternatives) largest = std::max(largest, bound(each));
  return largest;
}

/// A call whose arrays are there, and the choices that go with it.
struct checked_batch {
  call all;
  const std::uint32_t* choices;
};

checked_batch read_batch(const cudec_codec& codec, operation op, const cudec_batch* given,
                         cudec_stream_t stream) {
  const cudec_batch batch =
      read_struct(&required(given, "batch"), op == operation::encode ? 0 : CUDEC_EXACT);
  const call all{op,
                 chunks(batch.src_ptrs, batch.src_sizes, batch.count),
                 op == operation::size ? no_outputs
                                       : chunks(batch.dst_ptrs, batch.dst_capacities, batch.count),
                 reinterpret_cast<result*>(batch.results),
                 {{batch.workspace, batch.workspace_size},
                  max_chunk_or_default(batch.max_chunk_size),
                  batch.flags == CUDEC_EXACT},
                 {},
                 stream};
  if (batch.count == 0) return {all, nullptr};
  if (!all.inputs.valid() || !all.outputs.valid() || all.results == nullptr)
    throw refusal{"an array of the batch is null"};
  if (misalignment(all.results, alignof(result)) != 0) throw refusal{"the results are not aligned"};
  if (codec.has_choices != (batch.choices != nullptr))
    throw refusal{"a batch has choices if its codec is from cudec_codec_one_of, and only then"};
  return {all, batch.choices};
}

/// Has `run(alternative, its call)` take a batch whose arrays are on the host.
template <class Run>
void run_gathered(const cudec_codec& codec, const checked_batch& batch, Run run) {
  const call& all = batch.all;
  if (batch.choices == nullptr) return run(codec.alternatives.front(), all);
  std::vector<std::vector<std::size_t>> members(codec.alternatives.size());
  for (std::size_t i = 0; i < all.inputs.size(); ++i) {
    all.results[i] = failure(cause::invalid_parameter);
    if (batch.choices[i] < members.size()) members[batch.choices[i]].push_back(i);
  }
  for (std::size_t choice = 0; choice < members.size(); ++choice) {
    const std::size_t count = members[choice].size();
    std::vector<const void*> inputs(count);
    std::vector<void*> outputs(count);
    std::vector<std::size_t> sizes(2 * count);
    std::vector<result> results(count);
    const chunk_arrays<const void> from{inputs.data(), sizes.data(), count};
    const chunk_arrays<void> to{outputs.data(), sizes.data() + count, count};
    for (std::size_t i = 0; i < count; ++i) {
      from.set(i, all.inputs[members[choice][i]]);
      to.set(i, all.outputs[members[choice][i]]);
    }
    run(codec.alternatives[choice],
        {all.op, from.view(), to.view(), results.data(), all.options, {}, all.stream});
    for (std::size_t i = 0; i < count; ++i) all.results[members[choice][i]] = results[i];
  }
}

cudec_status run_batch(const cudec_codec* given, operation op, const cudec_batch* chunks,
                       cudec_stream_t stream) {
  return guarded([&] {
    const cudec_codec& codec = codec_for(given, op);
    const checked_batch batch = read_batch(codec, op, chunks, stream);
    if (chunks->read != nullptr) throw refusal{"only a call with a context takes a reader"};
    if (batch.all.inputs.size() == 0) return;
    if (batch.choices != nullptr && stream != CUDEC_ON_HOST) {
      check(run_choices(batch.all, batch.choices,
                        static_cast<std::uint32_t>(codec.alternatives.size()),
                        [&](std::uint32_t choice, const call& part) {
                          return codec.alternatives[choice].run(part);
                        }));
    } else {
      run_gathered(codec, batch,
                   [](const configured& chosen, const call& part) { check(chosen.run(part)); });
    }
    check(translate_all(batch.all.results, batch.all.inputs.size(), dialect::any_format, stream));
  });
}

/// A size query has no `space`.
cudec_status run_streamed(const cudec_codec* given, cudec_stream_ctx* ctx,
                          const cudec_batch* chunks, const cudec_mem_space* space) {
  return guarded([&] {
    const operation op = space != nullptr ? operation::decode : operation::size;
    const streaming::destination to =
        space != nullptr ? destination_of(*space) : streaming::destination::nowhere;
    cudec_stream_ctx& context = required(ctx, "ctx");
    const cudec_codec& codec = codec_for(given, op);
    const checked_batch batch = read_batch(codec, op, chunks, nullptr);
    run_gathered(codec, batch, [&](const configured& chosen, const call& part) {
      if (part.inputs.size() == 0) return;
      context.run({chosen.chain.get(), chosen.settings(op, nullptr), input_view{&part.inputs},
                   space != nullptr ? output_view{&part.outputs} : output_view{}, part.results,
                   part.inputs.size(), to, part.options.exact, chunks->read, chunks->read_context});
    });
    check(translate_all(batch.all.results, batch.all.inputs.size(), dialect::any_format,
                        CUDEC_ON_HOST));
  });
}

cudec_status workspace_for(const cudec_codec* given, operation op, std::size_t count,
                           std::size_t max_chunk_size, std::size_t* size) {
  return guarded([&] {
    const cudec_codec& codec = codec_for(given, op);
    const batch_shape shape{count, max_chunk_or_default(max_chunk_size), SIZE_MAX};
    required(size, "workspace_size") = saturating_add(
        codec.has_choices ? sub_batch::workspace_bytes(count) : 0,
        most(codec, [&](const configured& each) { return each.workspace_bytes(op, shape); }));
  });
}

} // namespace

cudec_status cudec_codec_create(const char* description, const cudec_codec_options* options,
                                cudec_codec** codec) {
  return guarded([&] {
    required(codec, "codec") = nullptr;
    const cudec_codec_options chosen =
        read_struct(options, CUDEC_SKIP_CHECKSUMS | CUDEC_WRITE_CHECKSUM | CUDEC_USE_DICTIONARY);
    const shared_stage chain = parse_description(&required(description, "description"));
    const const_byte_span dictionary{static_cast<const std::uint8_t*>(chosen.dictionary),
                                     chosen.dictionary_size};
    if (!dictionary.empty() && dictionary.data() == nullptr) throw refusal{"dictionary is null"};
    if (!dictionary.empty() && !chain->takes_dictionary)
      throw refusal{std::string{description} + " takes no dictionary"};
    static_assert(CUDEC_MAX_LEVEL == max_level && CUDEC_ENTROPY_ONLY == entropy_only);
    if (chosen.level != entropy_only && (chosen.level < 0 || chosen.level > max_level))
      throw refusal{"the level is " + std::to_string(chosen.level) + ", and not from 1 to 9"};
    if (chosen.level != 0 && !chain->takes_level)
      throw refusal{std::string{description} + " takes no level"};
    *codec = new cudec_codec{{{chain, chosen.flags, static_cast<int>(chosen.level),
                               std::make_shared<shared_dictionary>(dictionary)}},
                             false};
  });
}

cudec_status cudec_codec_one_of(const cudec_codec* const* codecs, uint32_t count,
                                cudec_codec** codec) {
  return guarded([&] {
    required(codec, "codec") = nullptr;
    if (count == 0) throw refusal{"there is no codec to choose from"};
    cudec_codec made{{}, true};
    for (const cudec_codec* each : std::span{&required(codecs, "codecs"), count}) {
      if (required(each, "a codec").has_choices)
        throw refusal{"a codec to choose from has choices of its own"};
      made.alternatives.push_back(each->alternatives.front());
    }
    *codec = new cudec_codec{std::move(made)};
  });
}

void cudec_codec_destroy(cudec_codec* codec) { delete codec; }

const char* cudec_codec_choices() {
  const char* choices = "";
  guarded([&] { choices = stage_choices().c_str(); });
  return choices;
}

uint64_t cudec_codec_abilities(const cudec_codec* codec) {
  if (codec == nullptr) return 0;
  const bool takes_dictionary = std::ranges::any_of(
      codec->alternatives, [](const configured& each) { return each.chain->takes_dictionary; });
  return (encodes(*codec) ? CUDEC_ENCODES : 0) | (takes_dictionary ? CUDEC_TAKES_DICTIONARY : 0);
}

cudec_status cudec_codec_decode(const cudec_codec* codec, const cudec_batch* batch,
                                cudec_stream_t stream) {
  return run_batch(codec, operation::decode, batch, stream);
}

cudec_status cudec_codec_decoded_sizes(const cudec_codec* codec, const cudec_batch* batch,
                                       cudec_stream_t stream) {
  return run_batch(codec, operation::size, batch, stream);
}

cudec_status cudec_codec_encode(const cudec_codec* codec, const cudec_batch* batch,
                                cudec_stream_t stream) {
  return run_batch(codec, operation::encode, batch, stream);
}

cudec_status cudec_codec_max_encoded_size(const cudec_codec* codec, size_t size, size_t* capacity) {
  return guarded([&] {
    const auto bound = [&](const configured& each) { return each.chain->max_encoded_bytes(size); };
    required(capacity, "capacity") = most(codec_for(codec, operation::encode), bound);
  });
}

cudec_status cudec_codec_workspace_size(const cudec_codec* codec, size_t count,
                                        size_t max_chunk_size, size_t* workspace_size) {
  return workspace_for(codec, operation::decode, count, max_chunk_size, workspace_size);
}

cudec_status cudec_codec_encode_workspace_size(const cudec_codec* codec, size_t count,
                                               size_t max_chunk_size, size_t* workspace_size) {
  return workspace_for(codec, operation::encode, count, max_chunk_size, workspace_size);
}

cudec_status cudec_codec_stream_decode(const cudec_codec* codec, cudec_stream_ctx* ctx,
                                       const cudec_batch* batch, cudec_mem_space dst_space) {
  return run_streamed(codec, ctx, batch, &dst_space);
}

cudec_status cudec_codec_stream_decoded_sizes(const cudec_codec* codec, cudec_stream_ctx* ctx,
                                              const cudec_batch* batch) {
  return run_streamed(codec, ctx, batch, nullptr);
}

cudec_status cudec_codec_stream_budget(const cudec_codec* codec, size_t src_size,
                                       size_t dst_capacity, size_t* memory_budget) {
  return guarded([&] {
    const auto needs = [&](const configured& each) {
      const std::size_t moved =
          saturating_add(streaming::input_slot_for(src_size), streaming::slot_for(dst_capacity));
      const batch_shape shape{1, dst_capacity, dst_capacity, true};
      return streaming::wave{0, shape, moved, 0, each.workspace_bytes(operation::decode, shape)}
          .device_bytes();
    };
    required(memory_budget, "memory_budget") = most(codec_for(codec, operation::decode), needs);
  });
}
