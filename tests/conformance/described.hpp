// Chains that the C library makes from descriptions, held to the same chains in C++.
#pragma once

#include <cudec.h>

#include <memory>
#include <stdexcept>
#include <string>

#include "formats/all.hpp"

namespace test {

using codec_handle = std::unique_ptr<cudec_codec, void (*)(cudec_codec*)>;

inline void check(cudec_status ran) {
  if (ran != CUDEC_OK) throw std::runtime_error{cudec_last_error()};
}

inline codec_handle make_codec(const char* description, const bytes& dictionary = {},
                               std::uint64_t flags = 0, int level = 0) {
  const cudec_codec_options options{sizeof(options), dictionary.data(), dictionary.size(), flags,
                                    level};
  cudec_codec* made = nullptr;
  check(cudec_codec_create(description, &options, &made));
  return {made, cudec_codec_destroy};
}

/// With C++'s status, once that of C has proved to go with it.
inline cudec::result from_c(cudec::result done) {
  const auto stated = static_cast<std::int32_t>(done.status);
  if (done.cause != cudec::cause::none) done.status = cudec::failure(done.cause).status;
  if (std::string{cudec_status_string(stated)} != to_string(done.status))
    throw std::logic_error{"a wrong status"};
  return done;
}

/// Runs a batch as `run_as_batch` does. `place(array)` copies an array to where the call runs.
template <operation Op, class Place>
void run_described(const char* description, const std::vector<task>& tasks,
                   const std::vector<const void*>& inputs, const std::vector<void*>& outputs,
                   cudec::result* done, [[maybe_unused]] cudec::result* sized, Place place,
                   cudec_stream_t stream) {
  std::vector<std::size_t> sizes;
  std::vector<std::size_t> capacities;
  for (const task& each : tasks) {
    sizes.push_back(each.input.size());
    capacities.push_back(each.capacity);
  }
  const codec_handle codec = make_codec(description);
  cudec_batch batch{sizeof(batch),
                    tasks.size(),
                    place(inputs),
                    place(sizes),
                    place(outputs),
                    place(capacities),
                    reinterpret_cast<cudec_result*>(done),
                    nullptr,
                    max_chunk_bytes(tasks),
                    nullptr,
                    0,
                    0,
                    nullptr,
                    nullptr};
  check((Op == operation::encode ? cudec_codec_encode : cudec_codec_decode)(codec.get(), &batch,
                                                                            stream));
  if constexpr (Op == operation::decode) {
    batch.results = reinterpret_cast<cudec_result*>(sized);
    check(cudec_codec_decoded_sizes(codec.get(), &batch, stream));
  }
}

struct shuffled_chain : format_of<cudec::serial<cudec::byte_shuffle<3>, cudec::lz4_block>> {
  static constexpr const char* description = "shuffle:3,lz4-block";
};

struct growing_chain
    : format_of<cudec::serial<cudec::delta<std::uint64_t>, cudec::vbyte, cudec::lz4_block>> {
  static constexpr const char* description = "delta:u64,vbyte,copy,lz4-block";
};

struct summed_chain : format_of<codecs::with_checksum> {
  static constexpr const char* description = "bitshuffle:2,snappy-raw,crc32c";
};

/// One for each way that such stages meet.
template <class Executor>
void add_described_chains(std::vector<subject>& list) {
  add_subjects<shuffled_chain, Executor>(list);
  add_subjects<growing_chain, Executor>(list);
  add_subjects<summed_chain, Executor>(list);
}

} // namespace test
