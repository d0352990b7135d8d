// The sequential path, which every other executor must agree with.
#pragma once

#include <algorithm>
#include <cudec/batch/batch_decoder.hpp>
#include <stdexcept>
#include <string>
#include <vector>

#include "conformance/subject.hpp"

namespace test {

/// The outcome of a chunk whose `output` began as `untouched` bytes.
inline outcome make_outcome(cudec::result decoded, cudec::result sized,
                            cudec::const_byte_span output) {
  if (decoded.bytes > output.size()) return {decoded, sized, {}, false};
  const auto end = output.begin() + static_cast<std::ptrdiff_t>(decoded.bytes);
  const bool rest_kept =
      std::all_of(end, output.end(), [](auto byte) { return byte == untouched; });
  return {decoded, sized, {output.begin(), end}, decoded.status != cudec::status::ok || rest_kept};
}

/// All tasks as one batch `on_host`. A vector of `bytes` is an array of spans.
struct host_batch {
  static std::string name() { return "host batch"; }

  template <class Format>
  static std::vector<outcome> run(const std::vector<task>& tasks, const bytes& dictionary) {
    std::vector<cudec::const_byte_span> inputs;
    std::vector<bytes> buffers;
    for (const task& each : tasks) {
      inputs.push_back(view(each.input));
      buffers.emplace_back(each.capacity, untouched);
    }
    std::vector<cudec::result> decoded(tasks.size());
    std::vector<cudec::result> sized(tasks.size());
    const cudec::batch_decoder decoder{Format::codec(view(dictionary))};
    const auto from = cudec::chunks(inputs.data(), tasks.size());
    const auto to = cudec::chunks(buffers.data(), tasks.size());
    if (decoder.decode(from, to, decoded.data(), cudec::on_host) != cudec::status::ok ||
        decoder.decoded_sizes(from, sized.data(), cudec::on_host) != cudec::status::ok) {
      throw std::runtime_error{"the host batch was refused"};
    }
    std::vector<outcome> outcomes;
    outcomes.reserve(tasks.size());
    for (std::size_t i = 0; i < tasks.size(); ++i) {
      outcomes.push_back(make_outcome(decoded[i], sized[i], view(buffers[i])));
    }
    return outcomes;
  }
};

/// `Format` on each of `Executors`.
template <class Format, class... Executors>
void add_subjects(std::vector<subject>& list) {
  const oracle reference = Format::reference();
  (list.push_back({reference.name + " on " + Executors::name(), reference,
                   Executors::template run<Format>, host_batch::run<Format>}),
   ...);
}

} // namespace test
