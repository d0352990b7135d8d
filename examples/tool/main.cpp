// The command-line tool. docs/tool.md is its manual.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <filesystem>
#include <iostream>
#include <optional>
#include <string>
#include <vector>

#include "decoders.hpp"
#include "error.hpp"
#include "files.hpp"
#include "formats.hpp"
#include "job.hpp"

namespace tool {
namespace {

struct options {
  std::string format;
  std::string dictionary;
  std::size_t memory = 0; ///< Or all that the GPU has free.
  bool host = false;
  bool force = false;
};

/// Enough to occupy a GPU.
constexpr std::size_t most_step_bytes = std::size_t{256} << 20;
constexpr std::size_t least_step_bytes = 4096;
constexpr std::size_t most_dictionary_bytes = std::size_t{1} << 30;

cudec::const_byte_span read_dictionary(source& file) {
  std::size_t wanted = std::size_t{1} << 16;
  for (; !file.has_ended(); wanted *= 2) {
    if (file.size() > most_dictionary_bytes || file.peek(wanted).size() > most_dictionary_bytes) {
      throw error{file.name(), "is larger than 1 GiB", "check --dictionary"};
    }
  }
  return file.peek(wanted);
}

/// Returns the decoded size. With no `output_path`, the bytes are dropped.
std::uint64_t decode(source& input, const std::optional<std::string>& output_path,
                     const options& flags) {
  const format& kind = flags.format.empty()
                           ? recognise(input)
                           : *std::ranges::find(all_formats(), flags.format, &format::name);
  std::optional<source> dictionary;
  if (!flags.dictionary.empty()) dictionary.emplace(flags.dictionary);
  if (dictionary && !takes_dictionary(kind.id)) {
    throw error{input.name(), std::string{kind.name} + " takes no dictionary", "drop --dictionary"};
  }
  std::optional<sink> output;
  if (output_path) output.emplace(*output_path, flags.force);

  std::size_t memory = flags.memory != 0 ? flags.memory : SIZE_MAX;
  if (!flags.host) memory = std::min(memory, free_gpu_memory());
  const auto codec = flags.host ? host_decoder(kind.id) : gpu_decoder(kind.id, memory);
  job work{input, *codec, dictionary ? read_dictionary(*dictionary) : cudec::const_byte_span{},
           output ? &*output : nullptr, std::clamp(memory / 8, least_step_bytes, most_step_bytes)};
  kind.decode(work);
  if (output) output->commit();
  return work.decoded_bytes();
}

/// The same, but every failure is an `error`.
std::uint64_t decode_file(const std::string& input_path,
                          const std::optional<std::string>& output_path, const options& flags) {
  source input{input_path};
  std::error_code is_missing;
  if (output_path && *output_path != "-" &&
      std::filesystem::equivalent(input_path, *output_path, is_missing)) {
    throw error{*output_path, "is the input too", "name another output"};
  }
  try {
    return decode(input, output_path, flags);
  } catch (const bad_data& broken) {
    throw error{input.name(), cudec::to_string(broken.cause), advice_for(broken.cause)};
  } catch (const gpu_failure& failure) {
    throw error{input.name(), failure.what(), "pass --host to decode on the CPU"};
  } catch (const std::bad_alloc&) {
    throw error{input.name(), "the host is out of memory", "lower --memory, or free some"};
  }
}

void report(const std::exception& failure) { std::cerr << "cudec: " << failure.what() << '\n'; }

int test_files(const std::vector<std::string>& paths, const options& flags) {
  int status = 0;
  for (const std::string& path : paths) {
    try {
      const std::uint64_t size = decode_file(path, std::nullopt, flags);
      std::cout << path << ": ok, " << size << " bytes\n" << std::flush;
    } catch (const error& failure) {
      report(failure);
      status = 1;
    }
  }
  return status;
}

void add_shared_options(CLI::App& command, options& flags) {
  std::vector<std::string> names;
  for (const format& each : all_formats()) names.emplace_back(each.name);
  command.add_option("--format", flags.format, "Needed if the format has no magic number")
      ->check(CLI::IsMember(names));
  command.add_option("--dictionary", flags.dictionary, "The file that the encoder was given");
  command.add_flag("--host", flags.host, "Decode on the CPU");
  command.add_option("--memory", flags.memory, "The most to take of the GPU's, such as 512MiB")
      ->transform(CLI::AsSizeValue(false).description("SIZE"));
}

} // namespace
} // namespace tool

int main(int argc, char** argv) try {
  tool::options flags;
  std::string input;
  std::string output;
  std::vector<std::string> inputs;

  CLI::App app{"Decodes LZ4, Snappy, Zstandard, Deflate and GDeflate files on the GPU.", "cudec"};
  app.set_version_flag("--version", CUDEC_TOOL_VERSION);
  app.failure_message([](const CLI::App* /*app*/, const CLI::Error& failure) {
    return "cudec: " + std::string{failure.what()} + "; see --help\n";
  });
  app.require_subcommand(1);
  CLI::App& decode = *app.add_subcommand("decode", "Decode IN to OUT");
  tool::add_shared_options(decode, flags);
  decode.add_flag("--force", flags.force, "Replace OUT if it exists");
  decode.add_option("IN", input, "A file, or - for standard input")->required();
  decode.add_option("OUT", output, "A file, or - for standard output")->required();
  CLI::App& test = *app.add_subcommand("test", "Decode each IN, and keep nothing");
  tool::add_shared_options(test, flags);
  test.add_option("IN", inputs, "Files, or - for standard input")->required();
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& failure) {
    return app.exit(failure) == 0 ? 0 : 2;
  }

  if (test) return tool::test_files(inputs, flags);
  tool::decode_file(input, output, flags);
  return 0;
} catch (const std::exception& failure) {
  tool::report(failure);
  return 1;
}
