#include "arguments.hpp"

#include <unistd.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <string_view>

#include "encoding.hpp"
#include "formats.hpp"

namespace tool {
namespace {

CLI::Option* add_format(CLI::App& app, request& asked, const std::string& description,
                        bool only_encoders) {
  std::vector<std::string> names;
  for (const format& each : all_formats()) {
    if (!only_encoders || encodes(each.id)) names.emplace_back(each.name);
  }
  const auto as_zstd_names_it = [](const std::string& name) {
    return name == "lz4" ? "lz4-frame" : name;
  };
  return app.add_option("--format", asked.format, description)
      ->transform(as_zstd_names_it)
      ->check(CLI::IsMember(names));
}

void add_common(CLI::App& app, request& asked) {
  app.add_flag("-q,--quiet", asked.quiet, "Print only errors");
  app.add_flag("--host", asked.host, "Use the CPU");
  app.add_option("--memory", asked.memory, "The most to take, such as 512MiB")
      ->transform(CLI::AsSizeValue(false).description("SIZE"));
}

CLI::Option* add_dictionary(CLI::App& app, request& asked) {
  return app.add_option("-D,--dictionary", asked.dictionary, "The file that the encoder was given");
}

/// `cudec decode IN OUT`, `cudec encode IN OUT` or `cudec test IN...`.
void parse_command(CLI::App& app, request& asked, int argc, char** argv) {
  const bool encodes = asked.does == action::encode;
  add_common(app, asked);
  add_format(
      app, asked,
      encodes ? "Needed if OUT's suffix names none" : "Needed if the format has no magic number",
      encodes);
  if (!encodes) add_dictionary(app, asked);
  if (asked.does == action::test) {
    app.add_option("IN", asked.inputs, "Files, or - for standard input")->required();
  } else {
    app.add_flag("-f,--force", asked.force, "Replace OUT if it exists");
    app.add_option("IN", asked.inputs.emplace_back(), "A file, or - for standard input")
        ->required();
    app.add_option("OUT", asked.output, "A file, or - for standard output")->required();
  }
  app.parse(argc, argv);
  if (encodes && asked.format.empty() && format_of_name(asked.output.value_or("")) == nullptr) {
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
  add_format(app, asked, "By default, what a magic number or a suffix says, or zstd", false);
  add_dictionary(app, asked);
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

  if (!asked.dictionary.empty()) throw CLI::ValidationError{"--dictionary is only for decoding"};
  const bool pipes = !asked.output && std::ranges::count(asked.inputs, "-") != 0;
  if (pipes && !asked.force && isatty(STDOUT_FILENO) != 0) {
    throw CLI::ValidationError{"standard output is a terminal, so redirect it or pass -c"};
  }
  if (asked.format.empty()) return;
  const format& kind = format_named(asked.format);
  if (!encodes(kind.id)) throw CLI::ValidationError{"--format: cudec only decodes " + asked.format};
  if (to_stdout && asked.inputs.size() > 1 && !kind.has_magic) {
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
      "Decodes LZ4, Snappy, Zstandard, Deflate and GDeflate files on the GPU, and encodes the "
      "first three.",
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
