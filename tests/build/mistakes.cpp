// A codec and chains that compile, unless a macro makes a mistake.
#include <cstddef>
#include <cstdint>
#include <cudec/cudec.hpp>

namespace {

struct codec {
#ifndef WITHOUT_STORAGE
  template <class Group>
  struct storage {};
#endif
#ifndef WITHOUT_DECODE
  static cudec::result decode(auto&&... /*arguments*/) { return cudec::success(0); }
#endif
#ifndef WITHOUT_DECODED_SIZE
  static cudec::result decoded_size(auto&&... /*arguments*/) { return cudec::success(0); }
#endif
#ifndef WITHOUT_BOUND
  static std::size_t max_encoded_bytes(std::size_t bytes) { return bytes; }
#endif
};

[[maybe_unused]] constexpr cudec::batch_decoder<codec> decoder;

#ifdef EMPTY_CHAIN
cudec::serial<> chain;
#elif defined(NOT_A_STAGE)
cudec::serial<std::uint32_t, cudec::bp32> chain;
#elif defined(MIXED_WIDTHS)
cudec::serial<cudec::fastlanes::delta<std::uint32_t>, cudec::fastlanes::bitpacked<std::uint16_t> >
    chain;
#elif defined(WIDE_COMPOSITE)
cudec::composite<cudec::bp32, cudec::leb128<std::uint64_t> > chain;
#elif defined(NO_ENCODER)
cudec::batch_encoder<cudec::serial<cudec::bp32, codec> > chain;
#elif defined(HALF_DERIVED)
struct derived : cudec::zstd {
  static cudec::result decode(auto&&... /*arguments*/) { return cudec::success(0); }
};
cudec::batch_decoder<derived> would_skip_it;
#elif defined(FLOAT_DELTA)
[[maybe_unused]] cudec::batch_decoder<cudec::serial<cudec::delta<float>, cudec::lz4_block> > chain;
#else
[[maybe_unused]] constexpr cudec::serial<codec, cudec::bp32> chain;
#endif

[[maybe_unused]] cudec::result in_group(cudec::const_byte_span input) {
  cudec::storage_t<cudec::lz4_block, cudec::thread> storage;
  char text[100];
#ifdef ARRAY_AS_SPAN
  auto& output = text;
#elif defined(CONST_SPAN)
  const cuda::std::span<const char> output{text};
#else
  const cuda::std::span output{text};
#endif
  return cudec::decode(cudec::lz4_block{}, cudec::thread{}, input, output, storage);
}

#ifdef CONST_CHUNKS
using output_byte = const char;
#else
using output_byte = char;
#endif

[[maybe_unused]] cudec::status in_batch(const char* input, output_byte* output,
                                        cudec::result* results) {
  return cudec::batch_decoder<cudec::lz4_block>{}.decode(cudec::equal_chunks(input, 10, 10),
                                                         cudec::equal_chunks(output, 100, 100),
                                                         results, cudec::on_host);
}

} // namespace
