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
#else
[[maybe_unused]] constexpr cudec::serial<codec, cudec::bp32> chain;
#endif

} // namespace
