// A codec that compiles, unless a macro leaves a part out.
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
};

[[maybe_unused]] constexpr cudec::batch_decoder<codec> decoder;

} // namespace
