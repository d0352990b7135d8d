#include "arguments.hpp"

#include <unistd.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <stdexcept>
#include <string_view>

#include "formats.hpp"

namespace tool {
namespace {

void add_format(CLI::App& app, request& asked, const std::string& purpose) {
  const auto as_zstd_names_it = [](const std::string& name) {
    return name == "lz4" ? "lz4-frame" : name;
  };
  const auto fault_of = [](const std::string& name) -> std::string {
    try {
      static_cast<void>(format_named(name));
      return "";
    } catch (const std::invalid_argument& fault) {
      return fault.what();
    }
  };
  app.add_option("--format", asked.format,
                 purpose +
                     ". It is zip, or some of these, joined by commas in the order of encoding: " +
                     cudec_codec_choices())
      ->transform(as_zstd_names_it)
      ->check(fault_of);
}

void require_encoder(const request& asked) {
  if (!encodes(format_named(asked.format)))
    throw CLI::ValidationError{"--format: cudec only decodes " + asked.format};
}

void add_common(CLI::App& app, request& asked) {
  app.add_flag("-q,--quiet", asked.quiet, "Print only errors");
  app.add_option("-D,--dictionary", asked.dictionary, "A file that matches may come from");
  app.add_flag("--host", asked.host, "Use the CPU");
  app.add_option("--memory", asked.memory, "The most to take, such as 512MiB")
      ->transform(CLI::AsSizeValue(false).description("SIZE"));
}

void add_for_decoding(CLI::App& app, request& asked) {
  app.add_option("--entry", asked.entry, "The file to decode, if a ZIP has several");
}

void add_for_encoding(CLI::App& app, request& asked) {
  app.add_flag("-1{1},-2{2},-3{3},-4{4},-5{5},-6{6},-7{7},-8{8},-9{9},--entropy-only{" +
                   std::to_string(CUDEC_ENTROPY_ONLY) + "}",
               asked.level,
               "From the fastest, which is the default, to the smallest; or no matches")
      ->multi_option_policy(CLI::MultiOptionPolicy::Throw)
      ->disable_flag_override();
}

/// `cudec decode IN OUT`, `cudec encode IN OUT` or `cudec test IN...`.
void parse_command(CLI::App& app, request& asked, int argc, char** argv) {
  const bool encodes = asked.does == action::encode;
  add_common(app, asked);
  add_format(
      app, asked,
      encodes ? "Needed if OUT's suffix names none" : "Needed if the format has no magic number");
  (encodes ? add_for_encoding : add_for_decoding)(app, asked);
  if (asked.does == action::test) {
    app.add_option("IN", asked.inputs, "Files, or - for standard input")->required();
  } else {
    app.add_flag("-f,--force", asked.force, "Replace OUT if it exists");
    app.add_option("IN", asked.inputs.emplace_back(), "A file, or - for standard input")
        ->required();
    app.add_option("OUT", asked.output, "A file, or - for standard output")->required();
  }
  app.parse(argc, argv);
  if (!encodes) return;
  if (!asked.format.empty()) {
    require_encoder(asked);
  } else if (!format_of_name(asked.output.value_or(""))) {
    throw CLI::RequiredError{"--format"};
  }
}

/// `cudec [OPTION...] [FILE...]`, with the flags of `zstd`.
void parse_flags(CLI::App& app, request& asked, int argc, char** argv) {
  bool decodes = false;
  bool tests = false;
  bool to_stdout = false;
  app.set_version_flag("-V,--version", CUDEC_TOOL_VERSION);
  app.add_flag("-d,--decompress", decodes, "Decode");
  auto* const test = app.add_flag("-t,--test", tests, "Decode, and keep nothing");
  auto* const piped = app.add_flag("-c,--stdout", to_stdout, "Write to standard output");
  app.add_option("-o", asked.output, "Write to this file")->excludes(piped)->excludes(test);
  app.add_flag("-f,--force", asked.force, "Replace an output that exists");
  app.add_flag("-k,--keep")->description("Keep the inputs, as it always does");
  add_common(app, asked);
  add_format(app, asked, "By default, what a magic number or a suffix says, or zstd");
  add_for_decoding(app, asked);
  add_for_encoding(app, asked);
  app.add_option("FILE", asked.inputs, "With none, or -, it reads standard input");
  app.footer(
      "Commands, which each have their own --help:\n"
      "  cudec decode IN OUT\n  cudec encode IN OUT\n  cudec test IN...");
  app.parse(argc, argv);

  if (decodes || tests) asked.does = tests ? action::test : action::decode;
  if (asked.output && asked.inputs.size() > 1) throw CLI::ValidationError{"-o takes one FILE"};
  if (asked.inputs.empty() && isatty(STDIN_FILENO) != 0) throw CLI::RequiredError{"FILE"};
  if (asked.inputs.empty()) asked.inputs.emplace_back("-");
  if (to_stdout) asked.output = "-";
  if (asked.does != action::encode) return;

  if (asked.entry) throw CLI::ValidationError{"--entry is only for decoding"};
  const bool pipes = !asked.output && std::ranges::count(asked.inputs, "-") != 0;
  if (pipes && !asked.force && isatty(STDOUT_FILENO) != 0) {
    throw CLI::ValidationError{"standard output is a terminal, so redirect it or pass -c"};
  }
  if (asked.format.empty()) return;
  require_encoder(asked);
  if (to_stdout && asked.inputs.size() > 1 && !format_named(asked.format).may_be_joined) {
    throw CLI::ValidationError{"--format: " + asked.format + " cannot be joined, so name one FILE"};
  }
}

std::optional<action> command_named(std::string_view word) {
  if (word == "decode") return action::decode;
  if (word == "encode") return action::encode;
  return word == "test" ? std::optional{action::test} : std::nullopt;
}

} // namespace

std::variant<request, int> parse_arguments(int argc, char** argv) {
  // Only the first word can be a command, so any other file may have such a name.
  const std::optional<action> command = command_named(argc > 1 ? argv[1] : "");
  request asked;
  CLI::App app{
      "Decodes LZ4, Snappy, Zstandard, Deflate, GDeflate, Blosc and ZIP files on the GPU, and "
      "encodes all but ZIP.",
      command ? std::string{"cudec "} + argv[1] : "cudec"};
  app.failure_message([](const CLI::App* /*app*/, const CLI::Error& failure) {
    return "cudec: " + std::string{failure.what()} + "; see --help\n";
  });
  try {
    if (command) {
      asked.does = *command;
      parse_command(app, asked, argc - 1, argv + 1);
    } else {
      parse_flags(app, asked, argc, argv);
    }
  } catch (const CLI::ParseError& failure) {
    return app.exit(failure) == 0 ? 0 : 2;
  }
  return asked;
}

} // namespace tool
