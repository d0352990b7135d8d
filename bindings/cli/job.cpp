#include "job.hpp"

#include <algorithm>
#include <vector>

#include "error.hpp"

namespace tool {

job::job(source& from, decoder& with, cudec::const_byte_span history, sink* output,
         memory_limits limits, bool is_quiet)
    : input{from},
      codec{with},
      dictionary{history},
      step_bytes{limits.step_bytes},
      most_bytes_{limits.most_bytes},
      output_{output},
      progress_{"decoded", from, output, is_quiet} {
  codec.use_dictionary(dictionary);
}

cudec::const_byte_span job::peek() {
  const cudec::const_byte_span held = input.peek(0);
  return held.size() > step_bytes / 2 ? held : input.peek(step_bytes);
}

bool job::can_peek_further(cudec::const_byte_span so_far) const {
  return so_far.size() < std::min(most_bytes_, most_input_at_once);
}

cudec::const_byte_span job::peek_further(cudec::const_byte_span so_far) {
  if (so_far.size() >= most_input_at_once) throw bad_data{cudec::cause::size_limit};
  if (!can_peek_further(so_far)) throw over_budget{so_far.size(), false};
  return input.peek(std::min({2 * so_far.size(), most_bytes_, most_input_at_once}));
}

void job::emit(decoder::inputs pieces, const observer& observe) {
  const std::vector<cudec::result> measured = codec.sizes(pieces);
  std::span sizes{measured};
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    if (sizes[i].cause == cudec::cause::over_budget)
      throw over_budget{codec.memory_for(pieces[i].size(), 0), false};
    check(sizes[i].cause);
    const std::uint64_t needed = codec.memory_for(pieces[i].size(), sizes[i].bytes);
    if (needed > most_bytes_) throw over_budget{needed, true};
  }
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
    deliver(all);
    pieces = pieces.subspan(count);
    sizes = sizes.subspan(count);
  }
}

decoder::ending job::in_steps(const decoder::reader& read, std::uint64_t most_bytes) {
  return codec.in_steps(read, output_ != nullptr, [&](cudec::const_byte_span step) {
    if (step.size() > most_bytes - decoded_bytes_) throw bad_data{cudec::cause::size_mismatch};
    deliver(step);
  });
}

void job::deliver(cudec::const_byte_span decoded) {
  if (output_ != nullptr) output_->write(decoded);
  decoded_bytes_ += decoded.size();
  progress_.show(decoded_bytes_);
}

} // namespace tool
