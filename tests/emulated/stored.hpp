// Runs the pass over stored chunks on one chunk, with any group.
#pragma once

#include <cudec/cudec.hpp>

#include "emulated/executors.hpp"

namespace test {

template <class Form, cudec::detail::bottleneck Limit>
Form form_in(const cudec::detail::stored_first<Form, Limit>* scheduler);

template <class Wrapper, class Rest>
auto form_in(const cudec::detail::sliced<Wrapper, Rest>* scheduler)
    -> decltype(form_in(static_cast<Rest*>(nullptr)));

template <class Marks, class Long>
auto form_in(const cudec::detail::split<Marks, Long>* scheduler)
    -> decltype(form_in(static_cast<Long*>(nullptr)));

template <class Codec>
using stored_form_of = decltype(form_in(
    static_cast<typename cudec::detail::scheduler_of<Codec, operation::decode>::type*>(nullptr)));

/// That pass has no size query, so `sized` repeats `decoded`.
template <class Threads, class Codec>
outcome copy_stored(const Codec& codec, const task& chunk) {
  using form = stored_form_of<Codec>;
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
