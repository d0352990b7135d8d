#include "job.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <vector>

#include "error.hpp"

namespace tool {
namespace {

/// No unit of any format is longer: a skippable frame comes closest.
constexpr std::size_t most_input_at_once = (std::size_t{4} << 30) + 64;

constexpr const char* clear_line = "\r\x1b[K";

} // namespace

job::job(source& from, decoder& with, cudec::const_byte_span history, sink* output,
         std::size_t step)
    : input{from},
      codec{with},
      dictionary{history},
      step_bytes{step},
      output_{output},
      shows_progress_{isatty(STDERR_FILENO) != 0 && (output == nullptr || !output->is_terminal())} {
  codec.use_dictionary(dictionary);
  show_progress();
}

job::~job() {
  if (shows_progress_) std::fputs(clear_line, stderr);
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
    show_progress();
    pieces = pieces.subspan(count);
    sizes = sizes.subspan(count);
  }
}

void job::show_progress() const {
  if (!shows_progress_) return;
  std::fprintf(stderr, "%s%.1f MB decoded", clear_line, static_cast<double>(decoded_bytes_) / 1e6);
  if (const std::uint64_t size = input.size().value_or(0); size != 0) {
    std::fprintf(stderr, ", %.0f%% of the input",
                 100 * static_cast<double>(input.consumed()) / static_cast<double>(size));
  }
}

} // namespace tool
