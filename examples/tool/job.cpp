#include "job.hpp"

#include <algorithm>
#include <vector>

#include "error.hpp"

namespace tool {
namespace {

/// No unit of any format is longer: a skippable frame comes closest.
constexpr std::size_t most_input_at_once = (std::size_t{4} << 30) + 64;

} // namespace

job::job(source& from, decoder& with, cudec::const_byte_span history, sink* output,
         std::size_t step)
    : input{from},
      codec{with},
      dictionary{history},
      step_bytes{step},
      output_{output},
      progress_{"decoded", from, output} {
  codec.use_dictionary(dictionary);
}

cudec::const_byte_span job::peek() {
  const cudec::const_byte_span held = input.peek(0);
  return held.size() > step_bytes / 2 ? held : input.peek(step_bytes);
}

cudec::const_byte_span job::peek_further(cudec::const_byte_span so_far) {
  if (so_far.size() >= most_input_at_once) throw bad_data{cudec::cause::size_limit};
  return input.peek(std::min(2 * so_far.size(), most_input_at_once));
}

void job::emit(decoder::inputs pieces, const observer& observe) {
  emit(pieces, codec.sizes(pieces), observe);
}

void job::emit(decoder::inputs pieces, std::span<const cudec::result> sizes,
               const observer& observe) {
  for (const cudec::result& size : sizes) check(size.cause);
  while (!pieces.empty()) {
    std::size_t count = 1;
    std::size_t total = sizes.front().bytes;
    while (count < sizes.size() && total + sizes[count].bytes <= step_bytes) {
      total += sizes[count++].bytes;
    }
    const cudec::byte_span all = decoded_.first(total);
    std::vector<cudec::byte_span> outputs(count);
    for (std::size_t i = 0, at = 0; i < count; at += sizes[i++].bytes) {
      outputs[i] = all.subspan(at, sizes[i].bytes);
    }
    for (const cudec::result& done : codec.decode(pieces.first(count), outputs)) {
      // The size query trusts what the data declares.
      check(done.cause == cudec::cause::output_full ? cudec::cause::size_mismatch : done.cause);
    }
    if (observe) observe(all);
    if (output_ != nullptr) output_->write(all);
    decoded_bytes_ += total;
    progress_.show(decoded_bytes_);
    pieces = pieces.subspan(count);
    sizes = sizes.subspan(count);
  }
}

} // namespace tool
