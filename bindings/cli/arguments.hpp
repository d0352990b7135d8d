// What the command line asks for. docs/reference/tool.md is its manual.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace tool {

enum class action : std::uint8_t { decode, encode, test };

struct request {
  action does = action::encode;
  std::vector<std::string> inputs;
  std::optional<std::string> output; ///< Or else each input's is named after it.
  std::string format;                ///< Or else each input's is found.
  std::string dictionary;
  std::optional<std::string> entry; ///< Of a ZIP.
  std::size_t memory = 0;           ///< Or else all that the GPU has free.
  int level = 0;
  bool host = false;
  bool force = false;
  bool quiet = false;
};

/// The request, or else the exit status, once help or an error has been printed.
std::variant<request, int> parse_arguments(int argc, char** argv);

} // namespace tool
