// What the suites share that time one codec against another.
#pragma once

#include <cudec.h>
#include <thrust/host_vector.h>

#include <algorithm>
#include <c/kernels.hpp>
#include <memory>
#include <span>
#include <stdexcept>

#include "codecs.cuh"
#include "encoders.hpp"
#include "gpu.cuh"
#include "report.hpp"
#include "workload.cuh"

namespace bench {

/// `source`, with each of its chunks shuffled.
inline sample shuffled_in(sample source, std::size_t chunk_bytes, encoder shuffle = shuffled<4>) {
  for (std::size_t at = 0; at + chunk_bytes <= source.data.size(); at += chunk_bytes) {
    std::ranges::copy(shuffle(std::span{source.data}.subspan(at, chunk_bytes)), &source.data[at]);
  }
  return source;
}

/// The chunks of some workloads as one batch, each one's spread evenly through it.
class joint_batch {
 public:
  explicit joint_batch(const std::vector<workload*>& parts) : parts_{parts} {
    struct entry {
      double place;
      std::size_t part;
      std::size_t index;
    };
    std::vector<entry> order;
    for (std::size_t part = 0; part < parts.size(); ++part) {
      const std::size_t count = parts[part]->count;
      for (std::size_t i = 0; i < count; ++i) {
        order.push_back({(static_cast<double>(i) + 0.5) / static_cast<double>(count), part, i});
      }
      shape_.max_chunk_bytes = std::max(shape_.max_chunk_bytes, parts[part]->max_chunk_bytes);
      shape_.total_bytes += parts[part]->decoded_bytes;
    }
    std::ranges::sort(order, {},
                      [](const entry& each) { return std::pair{each.place, each.part}; });
    const auto gather = [&]<class T>(thrust::device_vector<T> workload::* field) {
      std::vector<thrust::host_vector<T>> columns;
      columns.reserve(parts.size());
      for (const workload* part : parts) columns.emplace_back(part->*field);
      std::vector<T> values;
      values.reserve(order.size());
      for (const entry& each : order) values.push_back(columns[each.part][each.index]);
      return values;
    };
    inputs_ = gather(&workload::inputs);
    input_sizes_ = gather(&workload::input_sizes);
    outputs_ = gather(&workload::outputs);
    output_sizes_ = sizes_ = gather(&workload::output_sizes);
    for (const entry& each : order) origins.push_back(each.part);
    shape_.chunks = order.size();
  }

  /// The seconds that decoding takes. It checks each result and byte.
  template <class Codecs>
  double time(const Codecs& codecs, const settings& how, cudec::batch_options options = {}) {
    const cudec::batch_decoder decoder{codecs};
    thrust::device_vector<char> workspace(how.workspace ? decoder.workspace_bytes(shape_) : 0);
    if (how.workspace)
      options = {{raw(workspace), workspace.size()}, shape_.max_chunk_bytes, options.exact};
    return time_call(how, [&](cudec::result* results) {
      check(decoder.decode(cudec::chunks(raw(inputs_), raw(input_sizes_), shape_.chunks),
                           cudec::chunks(raw(outputs_), raw(output_sizes_), shape_.chunks), results,
                           options, nullptr));
    });
  }

  /// The same through the C library.
  double time_described(const char* description, const settings& how, std::size_t max_chunk_bytes) {
    const auto check_c = [](cudec_status ran) {
      if (ran != CUDEC_OK) throw std::runtime_error{cudec_last_error()};
    };
    cudec_codec* made = nullptr;
    check_c(cudec_codec_create(description, nullptr, &made));
    const std::unique_ptr<cudec_codec, void (*)(cudec_codec*)> codec{made, cudec_codec_destroy};
    std::size_t size = 0;
    if (how.workspace) {
      check_c(cudec_codec_workspace_size(made, shape_.chunks,
                                         max_chunk_bytes = shape_.max_chunk_bytes, &size));
    }
    thrust::device_vector<char> workspace(size);
    return time_call(how, [&](cudec::result* results) {
      const cudec_batch batch{sizeof(batch),
                              shape_.chunks,
                              raw(inputs_),
                              raw(input_sizes_),
                              raw(outputs_),
                              raw(output_sizes_),
                              reinterpret_cast<cudec_result*>(results),
                              nullptr,
                              max_chunk_bytes,
                              raw(workspace),
                              size,
                              0,
                              nullptr,
                              nullptr};
      check_c(cudec_codec_decode(made, &batch, nullptr));
    });
  }

  [[nodiscard]] std::size_t decoded_bytes() const { return shape_.total_bytes; }

  std::vector<std::size_t> origins; ///< The part that each chunk is from.

 private:
  template <class Call>
  double time_call(const settings& how, Call call) {
    thrust::device_vector<cudec::result> results(shape_.chunks);
    for (workload* part : parts_) part->poison();
    const double seconds = median_seconds(how.runs, [&] { call(raw(results)); });
    const thrust::host_vector<cudec::result> actual = results;
    if (!std::ranges::equal(actual, sizes_, {}, {}, cudec::success))
      throw std::runtime_error{"a wrong result"};
    for (const workload* part : parts_) part->verify();
    return seconds;
  }

  std::vector<workload*> parts_;
  cudec::batch_shape shape_;
  std::vector<std::size_t> sizes_;
  thrust::device_vector<const void*> inputs_;
  thrust::device_vector<std::size_t> input_sizes_;
  thrust::device_vector<void*> outputs_;
  thrust::device_vector<std::size_t> output_sizes_;
};

template <class Codec>
double time_alone(workload& part, const settings& how) {
  return joint_batch{{&part}}.time(Codec{}, how);
}

inline void add_row(table& measured, const std::string& name, std::size_t size, double apart,
                    double composed) {
  measured.rows.push_back({name, {}});
  measured.add("apart", gigabytes_per_second(size, apart));
  measured.add("composed", gigabytes_per_second(size, composed));
  measured.add("percent", 100 * apart / composed);
}

} // namespace bench
