#include "encoding.hpp"

#include <algorithm>
#include <c/byte_formats.hpp>
#include <optional>
#include <vector>

#include "error.hpp"
#include "gpu.hpp"

namespace tool {
namespace {

/// A format that has frames gets many, so that the GPU can sum, and later decode, them all at once.
constexpr std::size_t frame_bytes = std::size_t{4} << 20;

/// Some input, in equal chunks. No input at all is one empty chunk.
struct step {
  cudec::const_byte_span plain;
  std::size_t chunk_bytes;

  [[nodiscard]] std::size_t count() const {
    return plain.empty() ? 1 : (plain.size() - 1) / chunk_bytes + 1;
  }

  [[nodiscard]] std::vector<std::size_t> offsets() const {
    std::vector<std::size_t> all(count() + 1);
    for (std::size_t i = 0; i < all.size(); ++i) all[i] = std::min(i * chunk_bytes, plain.size());
    return all;
  }
};

/// Chunk i goes to `streams` at `i * room`.
template <class Encoder>
std::vector<cudec::result> encode_on_host(const Encoder& encoder, const step& next,
                                          cudec::byte_span streams, std::size_t room) {
  std::vector<cudec::result> results(next.count());
  const std::vector<std::size_t> offsets = next.offsets();
  check_host(encoder.encode(cudec::offset_chunks(next.plain.data(), offsets.data(), next.count()),
                            cudec::equal_chunks(streams.data(), streams.size(), room),
                            results.data(), cudec::on_host));
  return results;
}

template <class Encoder>
std::vector<cudec::result> encode_on_gpu(const Encoder& encoder, const step& next,
                                         cudec::byte_span streams, std::size_t room,
                                         std::size_t memory) {
  const std::size_t count = next.count();
  const std::size_t scratch = encoder.workspace_bytes({count, next.chunk_bytes, next.plain.size()});
  const std::size_t needed = next.plain.size() + streams.size() + scratch;
  if (needed > memory) throw over_budget{needed, true};
  const auto upload = [](const void* data, std::size_t bytes) {
    device_buffer copy = allocate_on_gpu(bytes);
    check_gpu(cudaMemcpy(copy.get(), data, bytes, cudaMemcpyHostToDevice));
    return copy;
  };
  const device_buffer plain = upload(next.plain.data(), next.plain.size());
  const device_buffer offsets = upload(next.offsets().data(), (count + 1) * sizeof(std::size_t));
  const device_buffer encoded = allocate_on_gpu(streams.size());
  const device_buffer outcomes = allocate_on_gpu(count * sizeof(cudec::result));
  const device_buffer workspace = allocate_on_gpu(scratch);
  auto* const first = static_cast<std::uint8_t*>(encoded.get());
  check_gpu(encoder.encode(
      cudec::offset_chunks(plain.get(), static_cast<const std::size_t*>(offsets.get()), count),
      cudec::equal_chunks(first, streams.size(), room), static_cast<cudec::result*>(outcomes.get()),
      {.workspace = {workspace.get(), scratch}}, nullptr));

  std::vector<cudec::result> results(count);
  check_gpu(cudaMemcpy(results.data(), outcomes.get(), count * sizeof(cudec::result),
                       cudaMemcpyDeviceToHost));
  for (std::size_t i = 0; i < count; ++i) {
    check_gpu(
        cudaMemcpy(&streams[i * room], first + i * room, results[i].bytes, cudaMemcpyDeviceToHost));
  }
  return results;
}

template <class Codec>
void encode_with(const Codec& codec, source& input, sink& output, const encode_limits& limits,
                 const progress& line) {
  constexpr bool has_frames = requires { codec.write_checksum; };
  const cudec::batch_encoder encoder{codec};
  const std::size_t most = std::max(limits.step_bytes / frame_bytes * frame_bytes, frame_bytes);
  buffer encoded;
  do {
    const std::optional<cudec::const_byte_span> held =
        has_frames ? input.peek(most) : input.peek_all(cudec::max_decoded_bytes);
    if (!held) throw bad_data{cudec::cause::size_limit};
    const step next{*held, has_frames ? std::min(held->size(), frame_bytes) : held->size()};
    const std::size_t room = encoder.max_encoded_bytes(next.chunk_bytes);
    const cudec::byte_span streams = encoded.first(next.count() * room);
    const std::vector<cudec::result> results =
        limits.on_host ? encode_on_host(encoder, next, streams, room)
                       : encode_on_gpu(encoder, next, streams, room, limits.gpu_bytes);
    for (std::size_t i = 0; i < results.size(); ++i) {
      check(results[i].cause);
      output.write(streams.subspan(i * room, results[i].bytes));
    }
    input.consume(held->size());
    line.show(input.consumed());
  } while (!input.peek(1).empty());
}

} // namespace

bool encodes(cudec_format format) {
  const auto accept = [](auto /*codec*/) { return cudec::status::ok; };
  return cudec::detail::with_encoder(format, false, accept) == cudec::status::ok;
}

void encode(cudec_format format, source& input, sink& output, const encode_limits& limits,
            const progress& line) {
  cudec::detail::with_encoder(format, true, [&](const auto& codec) {
    encode_with(codec, input, output, limits, line);
    return cudec::status::ok;
  });
}

} // namespace tool
