// The line that shows how far the tool has come, if standard error is a terminal.
#pragma once

#include <unistd.h>

#include <cstdint>
#include <cstdio>

#include "sink.hpp"
#include "source.hpp"

namespace tool {

class progress {
 public:
  /// `verb` says what becomes of the bytes. There may be no `output`.
  progress(const char* verb, const source& input, const sink* output, bool is_quiet)
      : verb_{verb},
        input_{input},
        is_shown_{!is_quiet && isatty(STDERR_FILENO) != 0 &&
                  (output == nullptr || !output->is_terminal())} {
    show(0);
  }
  progress(const progress&) = delete;
  progress& operator=(const progress&) = delete;

  ~progress() {
    if (is_shown_) std::fputs(clear_line, stderr);
  }

  void show(std::uint64_t bytes) const {
    if (!is_shown_) return;
    std::fprintf(stderr, "%s%.1f MB %s", clear_line, static_cast<double>(bytes) / 1e6, verb_);
    if (const std::uint64_t size = input_.size().value_or(0); size != 0) {
      std::fprintf(stderr, ", %.0f%% of the input",
                   100 * static_cast<double>(input_.consumed()) / static_cast<double>(size));
    }
  }

 private:
  static constexpr const char* clear_line = "\r\x1b[K";

  const char* verb_;
  const source& input_;
  bool is_shown_;
};

} // namespace tool
