// Runs the pass over stored chunks, which only a batch on the GPU calls, on the CPU.
#pragma once

#include <cudec/cudec.hpp>

#include "emulated/executors.hpp"

namespace test {

/// That pass has no size query, so `sized` repeats `decoded`.
template <class Threads, class Codec>
  requires cudec::detail::stored_form<Codec>::value
outcome copy_stored(const Codec& codec, const task& chunk) {
  using form = cudec::detail::stored_form<Codec>;
  using storage = typename form::template storage<typename Threads::group>;
  const fenced_buffer input{chunk.input, chunk.input_skew};
  const fenced_buffer output{bytes(chunk.capacity, untouched), chunk.output_skew};
  const cudec::result result = Threads::launch(
      [&](auto group, storage& memory) {
        return form::copy(codec, group, input.span(), output.span(), memory);
      },
      junk<storage>);
  return make_outcome(result, result, output.span());
}

} // namespace test
