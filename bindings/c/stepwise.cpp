// The C library's calls that take a `cudec_stepwise`.
#include <cudec.h>

#include <cudec/batch/steps.hpp>
#include <functional>
#include <memory>

#include "codec.hpp"
#include "errors.hpp"
#include "stream_ctx.hpp"

using namespace cudec;
using namespace cudec::detail::c_api;

struct cudec_stepwise {
  std::shared_ptr<const shared_dictionary> dictionary;
  std::function<step()> next;
};

cudec_status cudec_stepwise_create(const cudec_codec* codec, cudec_source read, void* context,
                                   size_t memory_budget, cudec_mem_space dst_space,
                                   cudec_stream_t stream, cudec_stepwise** decoder) {
  return guarded([&] {
    required(decoder, "decoder") = nullptr;
    const configured& chosen = required(codec, "codec").alternatives.front();
    if (read == nullptr) throw refusal{"read is null"};
    stepwise_options options;
    if (memory_budget != 0) options.memory_budget = memory_budget;
    if (destination_of(dst_space) == detail::streaming::destination::host)
      options.output = memory_space::host;
    std::function<step()> next = chosen.chain->in_steps(
        chosen.settings(detail::operation::decode, CUDEC_ON_HOST),
        [=](byte_span room) { return read(context, room.data(), room.size()); }, options, stream);
    if (!next || codec->has_choices)
      throw refusal{status::unsupported, "only deflate, zlib, gzip and zstd decode in steps"};
    *decoder = new cudec_stepwise{chosen.dictionary, std::move(next)};
  });
}

cudec_status cudec_stepwise_next(cudec_stepwise* decoder, cudec_step* step) {
  return guarded([&] {
    required(step, "step") = {};
    const cudec::step next = required(decoder, "decoder").next();
    *step = {next.bytes.data(), next.bytes.size(), static_cast<int32_t>(next.cause),
             next.needed_bytes, next.consumed,     next.unread.data(),
             next.unread.size()};
    if (next.cause != cause::none) throw refusal{next.status, to_string(next.cause)};
    if (next.status == status::invalid_argument) throw refusal{"the source has failed"};
    check(next.status);
  });
}

void cudec_stepwise_destroy(cudec_stepwise* decoder) { delete decoder; }
