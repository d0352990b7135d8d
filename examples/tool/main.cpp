// The command-line tool. docs/tool.md is its manual.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <filesystem>
#include <iostream>
#include <optional>
#include <string>
#include <vector>

#include "decoders.hpp"
#include "encoding.hpp"
#include "error.hpp"
#include "files.hpp"
#include "formats.hpp"
#include "gpu.hpp"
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
  const std::optional<cudec::const_byte_span> all = file.peek_all(most_dictionary_bytes);
  if (!all) throw error{file.name(), "is larger than 1 GiB", "check --dictionary"};
  return *all;
}

const format& named(const std::string& name) {
  return *std::ranges::find(all_formats(), name, &format::name);
}

std::size_t memory_for(const options& flags) {
  const std::size_t memory = flags.memory != 0 ? flags.memory : SIZE_MAX;
  return flags.host ? memory : std::min(memory, free_gpu_memory());
}

std::size_t step_for(std::size_t memory) {
  return std::clamp(memory / 8, least_step_bytes, most_step_bytes);
}

/// Returns the decoded size. With no `output_path`, the bytes are dropped.
std::uint64_t decode(source& input, const std::optional<std::string>& output_path,
                     const options& flags) {
  const format& kind = flags.format.empty() ? recognise(input) : named(flags.format);
  std::optional<source> dictionary;
  if (!flags.dictionary.empty()) dictionary.emplace(flags.dictionary);
  if (dictionary && !takes_dictionary(kind.id)) {
    throw error{input.name(), std::string{kind.name} + " takes no dictionary", "drop --dictionary"};
  }
  std::optional<sink> output;
  if (output_path) output.emplace(*output_path, flags.force);

  const std::size_t memory = memory_for(flags);
  const auto codec = flags.host ? host_decoder(kind.id) : gpu_decoder(kind.id, memory);
  job work{input, *codec, dictionary ? read_dictionary(*dictionary) : cudec::const_byte_span{},
           output ? &*output : nullptr, step_for(memory)};
  kind.decode(work);
  if (output) output->commit();
  return work.decoded_bytes();
}

void encode_to(source& input, const std::string& output_path, const options& flags) {
  sink output{output_path, flags.force};
  const std::size_t memory = memory_for(flags);
  encode(named(flags.format).id, input, output, {flags.host, memory, step_for(memory)});
  output.commit();
}

/// Returns `work(input)`, and makes every failure an `error`.
template <class Work>
auto with_input(const std::string& input_path, const std::optional<std::string>& output_path,
                Work work) {
  source input{input_path};
  std::error_code is_missing;
  if (output_path && *output_path != "-" &&
      std::filesystem::equivalent(input_path, *output_path, is_missing)) {
    throw error{*output_path, "is the input too", "name another output"};
  }
  try {
    return work(input);
  } catch (const bad_data& broken) {
    throw error{input.name(), cudec::to_string(broken.cause), advice_for(broken.cause)};
  } catch (const gpu_failure& failure) {
    throw error{input.name(), failure.what(), "pass --host to use the CPU"};
  } catch (const std::bad_alloc&) {
    throw error{input.name(), "the host is out of memory", "lower --memory, or free some"};
  }
}

void report(const std::exception& failure) { std::cerr << "cudec: " << failure.what() << '\n'; }

int test_files(const std::vector<std::string>& paths, const options& flags) {
  int status = 0;
  for (const std::string& path : paths) {
    try {
      const std::uint64_t size = with_input(
          path, std::nullopt, [&](source& input) { return decode(input, std::nullopt, flags); });
      std::cout << path << ": ok, " << size << " bytes\n" << std::flush;
    } catch (const error& failure) {
      report(failure);
      status = 1;
    }
  }
  return status;
}

CLI::Validator names_where(bool (*wanted)(cudec_format)) {
  std::vector<std::string> names;
  for (const format& each : all_formats()) {
    if (wanted(each.id)) names.emplace_back(each.name);
  }
  return CLI::IsMember(names);
}

CLI::App& add_command(CLI::App& app, const std::string& name, const std::string& description,
                      options& flags) {
  CLI::App& command = *app.add_subcommand(name, description);
  command.add_flag("--host", flags.host, "Use the CPU");
  command.add_option("--memory", flags.memory, "The most to take of the GPU's, such as 512MiB")
      ->transform(CLI::AsSizeValue(false).description("SIZE"));
  return command;
}

} // namespace
} // namespace tool

int main(int argc, char** argv) try {
  tool::options flags;
  std::string input;
  std::string output;
  std::vector<std::string> inputs;

  CLI::App app{
      "Decodes LZ4, Snappy, Zstandard, Deflate and GDeflate files on the GPU, and encodes the "
      "first three.",
      "cudec"};
  app.set_version_flag("--version", CUDEC_TOOL_VERSION);
  app.failure_message([](const CLI::App* /*app*/, const CLI::Error& failure) {
    return "cudec: " + std::string{failure.what()} + "; see --help\n";
  });
  app.require_subcommand(1);
  CLI::App& decode = tool::add_command(app, "decode", "Decode IN to OUT", flags);
  CLI::App& encode = tool::add_command(app, "encode", "Encode IN to OUT", flags);
  CLI::App& test = tool::add_command(app, "test", "Decode each IN, and keep nothing", flags);
  encode.add_option("--format", flags.format, "The format to write")
      ->required()
      ->check(tool::names_where(tool::encodes));
  for (CLI::App* const command : {&decode, &test}) {
    command->add_option("--format", flags.format, "Needed if the format has no magic number")
        ->check(tool::names_where([](cudec_format /*any*/) { return true; }));
    command->add_option("--dictionary", flags.dictionary, "The file that the encoder was given");
  }
  for (CLI::App* const command : {&decode, &encode}) {
    command->add_flag("--force", flags.force, "Replace OUT if it exists");
    command->add_option("IN", input, "A file, or - for standard input")->required();
    command->add_option("OUT", output, "A file, or - for standard output")->required();
  }
  test.add_option("IN", inputs, "Files, or - for standard input")->required();
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& failure) {
    return app.exit(failure) == 0 ? 0 : 2;
  }

  if (test) return tool::test_files(inputs, flags);
  tool::with_input(input, output, [&](tool::source& opened) {
    if (encode) {
      tool::encode_to(opened, output, flags);
    } else {
      tool::decode(opened, output, flags);
    }
  });
  return 0;
} catch (const std::exception& failure) {
  tool::report(failure);
  return 1;
}
