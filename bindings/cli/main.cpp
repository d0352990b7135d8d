// The command-line tool: what becomes of each file. docs/reference/tool.md is its manual.
#include <unistd.h>

#include <algorithm>
#include <iostream>
#include <optional>
#include <string>

#include "advice.hpp"
#include "archive.hpp"
#include "arguments.hpp"
#include "decoders.hpp"
#include "encoding.hpp"
#include "error.hpp"
#include "formats.hpp"
#include "gpu.hpp"
#include "job.hpp"
#include "progress.hpp"
#include "sink.hpp"
#include "source.hpp"

namespace tool {
namespace {

/// In order of weight.
enum class verdict : std::uint8_t { good, warned, failed };

/// Enough to occupy a GPU.
constexpr std::size_t most_step_bytes = std::size_t{256} << 20;
constexpr std::size_t least_step_bytes = 4096;
constexpr std::size_t most_dictionary_bytes = std::size_t{1} << 30;

void report(const std::exception& failure) { std::cerr << "cudec: " << failure.what() << '\n'; }

cudec::const_byte_span read_dictionary(source& file) {
  const std::optional<cudec::const_byte_span> all = file.peek_all(most_dictionary_bytes);
  if (!all) throw error{file.name(), "is larger than 1 GiB", "check --dictionary"};
  return *all;
}

/// One input, and its output.
class conversion {
 public:
  conversion(const request& asked, const std::string& path)
      : asked_{asked},
        path_{path},
        input_{path},
        run_{.file = input_.name(),
             .encodes = asked.does == action::encode,
             .is_format_named = !asked.format.empty(),
             .has_dictionary = !asked.dictionary.empty()} {}

  /// Every failure is an `error`.
  verdict run() {
    try {
      return run_.encodes ? encode() : decode();
    } catch (...) {
      explain(run_);
    }
  }

 private:
  verdict decode() {
    const format kind = choose_decoder();
    std::optional<zip_entry> archive;
    if (kind.name == zip_name) archive.emplace(input_, asked_.entry);
    if (run_.has_dictionary) dictionary_.emplace(asked_.dictionary);
    if (asked_.does != action::test) {
      open_output(
          [&] { return asked_.entry ? entry_name(path_, *asked_.entry) : decoded_name(path_); });
    }

    const memory_limits limits = limits_for(kind);
    decoder codec{archive ? zip_entry::codec_name : std::string{kind.name}, asked_.host,
                  limits.most_bytes};
    std::uint64_t size = 0;
    try {
      job work{input_,
               codec,
               dictionary_ ? read_dictionary(*dictionary_) : cudec::const_byte_span{},
               output_ ? &*output_ : nullptr,
               limits,
               asked_.quiet};
      archive ? archive->decode(work) : kind.decode(work);
      size = work.decoded_bytes();
    } catch (const foreign_bytes&) {
      return deliver_with_warning();
    }
    if (output_) {
      output_->commit();
    } else if (!asked_.quiet) {
      std::cout << path_ << ": ok, " << size << " bytes\n" << std::flush;
    }
    return verdict::good;
  }

  verdict encode() {
    const format kind = choose_encoder();
    if (run_.has_dictionary) dictionary_.emplace(asked_.dictionary);
    const codec encoder = encoder_for(kind);
    sink& output = open_output([&] { return encoded_name(path_, kind); });
    const memory_limits limits = limits_for(kind);
    const progress line{"encoded", input_, &output, asked_.quiet};
    tool::encode(kind, encoder, input_, output, {asked_.host, limits.most_bytes, limits.step_bytes},
                 line);
    output.commit();
    return verdict::good;
  }

  format choose_decoder() {
    if (input_.peek(1).empty() &&
        !(run_.is_format_named && format_named(asked_.format).may_be_empty)) {
      throw error{input_.name(), "is empty", "copy or download it again"};
    }
    const format kind = run_.is_format_named ? format_named(asked_.format) : recognise(input_);
    const std::string name{kind.name};
    const bool takes_dictionary = name != zip_name && tool::codec{name}.takes_dictionary();
    if (run_.has_dictionary && !takes_dictionary)
      throw error{input_.name(), name + " takes no dictionary", "drop --dictionary"};
    if (asked_.entry && name != zip_name)
      throw error{input_.name(), name + " has no entries", "drop --entry"};
    run_.takes_dictionary = takes_dictionary && name != "zlib"; // it names its own
    return kind;
  }

  [[nodiscard]] format choose_encoder() const {
    if (run_.is_format_named) return format_named(asked_.format);
    const std::string output = asked_.output.value_or("");
    const format kind = format_of_name(output).value_or(format_named("zstd"));
    if (!encodes(kind)) {
      throw error{output,
                  "its suffix means " + std::string{kind.name} + ", which cudec only decodes",
                  "end it with .zst, .lz4 or .gz"};
    }
    return kind;
  }

  [[nodiscard]] codec encoder_for(const format& kind) {
    try {
      return codec{std::string{kind.name},
                   dictionary_ ? read_dictionary(*dictionary_) : cudec::const_byte_span{},
                   asked_.level};
    } catch (const std::invalid_argument& refused) {
      throw error{input_.name(), refused.what(), "drop that option"};
    }
  }

  template <class Name>
  sink& open_output(Name after_input) {
    std::string path = asked_.output.value_or("-");
    if (!asked_.output && path_ != "-") path = after_input();
    const std::optional<access_rights> there =
        path == "-" ? access_rights::of(STDOUT_FILENO) : access_rights::of(path);
    if (there && (input_.is(*there) || (dictionary_ && dictionary_->is(*there)))) {
      throw error{path == "-" ? "standard output" : path, "is the input too",
                  "name another output"};
    }
    return output_.emplace(path, asked_.force, input_.rights());
  }

  memory_limits limits_for(const format& kind) {
    std::size_t memory = asked_.memory != 0 ? asked_.memory : SIZE_MAX;
    if (!asked_.host) {
      const std::size_t free = free_gpu_memory();
      run_.is_gpu_full = free < memory;
      memory = std::min(memory, free);
    }
    return {asked_.host && kind.bounds_blocks ? SIZE_MAX : memory,
            std::clamp(memory / 8, least_step_bytes, most_step_bytes)};
  }

  /// Output that may be incomplete never takes the place of a file.
  verdict deliver_with_warning() {
    const std::string problem = "other bytes follow the compressed data";
    if (output_ && output_->replaces()) {
      report(error{input_.name(), problem,
                   output_->name() + " was left as it was, so name a new file"});
      return verdict::warned;
    }
    if (output_) output_->commit();
    if (!asked_.quiet)
      report(error{input_.name(), problem, "all that comes before them was decoded"});
    return verdict::warned;
  }

  const request& asked_;
  std::string path_;
  source input_;
  circumstances run_;
  std::optional<source> dictionary_;
  std::optional<sink> output_;
};

int run_all(const request& asked) {
  verdict worst = verdict::good;
  for (const std::string& path : asked.inputs) {
    try {
      worst = std::max(worst, conversion{asked, path}.run());
    } catch (const error& failure) {
      report(failure);
      worst = verdict::failed;
    }
  }
  if (worst == verdict::good) return 0;
  return worst == verdict::warned ? 3 : 1;
}

} // namespace
} // namespace tool

int main(int argc, char** argv) try {
  const std::variant<tool::request, int> parsed = tool::parse_arguments(argc, argv);
  const auto* const asked = std::get_if<tool::request>(&parsed);
  return asked != nullptr ? tool::run_all(*asked) : std::get<int>(parsed);
} catch (const std::exception& failure) {
  tool::report(failure);
  return 1;
}
