// The sequential path, which every other executor must agree with.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "conformance/operation.hpp"
#include "conformance/subject.hpp"

namespace test {

/// The outcome of a chunk whose `output` began as `untouched` bytes.
inline outcome make_outcome(cudec::result decoded, cudec::result sized,
                            cudec::const_byte_span output) {
  if (decoded.bytes > output.size()) return {decoded, sized, {}, false};
  const std::uint8_t* const end = output.data() + decoded.bytes;
  const bool rest_kept =
      std::all_of(end, output.data() + output.size(), [](auto byte) { return byte == untouched; });
  return {decoded, sized, {output.data(), end}, decoded.status != cudec::status::ok || rest_kept};
}

/// All tasks as one batch `on_host`. A vector of `bytes` is an array of spans.
struct host_batch {
  static std::string name() { return "host batch"; }

  template <class Format, operation Op = operation::decode>
  static std::vector<outcome> run(const std::vector<task>& tasks, const bytes& dictionary) {
    std::vector<cudec::const_byte_span> inputs;
    std::vector<bytes> buffers;
    for (const task& each : tasks) {
      inputs.push_back(view(each.input));
      buffers.emplace_back(each.capacity, untouched);
    }
    std::vector<cudec::result> decoded(tasks.size());
    std::vector<cudec::result> sized(tasks.size());
    run_as_batch<Op>(codec_for<Format>(view(dictionary), level_of(tasks)),
                     cudec::chunks(inputs.data(), tasks.size()),
                     cudec::chunks(buffers.data(), tasks.size()), decoded.data(), sized.data(),
                     {.max_chunk_bytes = max_chunk_bytes(tasks)}, cudec::on_host);
    std::vector<outcome> outcomes;
    outcomes.reserve(tasks.size());
    for (std::size_t i = 0; i < tasks.size(); ++i) {
      outcomes.push_back(make_outcome(decoded[i], sized[i], view(buffers[i])));
    }
    return outcomes;
  }
};

/// For where another subject already runs the same encoder.
template <class Executor>
struct decoding : Executor {
  static constexpr bool only_decodes = true;
};

template <class Format, class Executor>
subject make_subject() {
  const oracle reference = Format::reference();
  subject made{reference.name + " on " + Executor::name(), reference,
               Executor::template run<Format>, host_batch::run<Format>};
  if constexpr (cudec::encoder<decltype(Format::codec({}))> &&
                !requires { Executor::only_decodes; }) {
    made.encode = Executor::template run<Format, operation::encode>;
    made.encode_on_host = host_batch::run<Format, operation::encode>;
    made.max_encoded_bytes = [](std::size_t size) {
      return cudec::batch_encoder{Format::codec({})}.max_encoded_bytes(size);
    };
  }
  return made;
}

/// `Format` on each of `Executors`.
template <class Format, class... Executors>
void add_subjects(std::vector<subject>& list) {
  (list.push_back(make_subject<Format, Executors>()), ...);
}

} // namespace test
