// Files written by other implementations. The environment's CUDEC_VECTORS names their folder.
#pragma once

#include <catch2/catch_test_macros.hpp>
#include <cstddef>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#include "support/bytes.hpp"

namespace test {

/// Skips the calling test if there is no such folder.
inline std::filesystem::path vectors_folder(const std::string& name) {
  const char* const root = std::getenv("CUDEC_VECTORS");
  if (root == nullptr || *root == '\0') SKIP("CUDEC_VECTORS names no folder");
  return std::filesystem::path{root} / name;
}

inline bytes read_file(const std::filesystem::path& path) {
  std::ifstream file{path, std::ios::binary};
  CAPTURE(path);
  REQUIRE(file.is_open());
  return {std::istreambuf_iterator<char>{file}, {}};
}

/// A line of a table, by the names in its header.
using row = std::map<std::string, std::string>;

inline std::vector<row> read_table(const std::filesystem::path& path) {
  std::ifstream file{path};
  std::string header;
  CAPTURE(path);
  REQUIRE(std::getline(file, header));
  std::vector<row> rows;
  for (std::string line; std::getline(file, line);) {
    std::istringstream names{header};
    std::istringstream fields{line};
    row& next = rows.emplace_back();
    for (std::string name; names >> name;) std::getline(fields, next[name], '\t');
  }
  REQUIRE(!rows.empty());
  return rows;
}

/// The part of `data` that a field names as `start:bytes`, or nothing for `-`.
inline bytes part_of(const bytes& data, const std::string& field) {
  if (field == "-") return {};
  const std::ptrdiff_t start = std::stol(field);
  const std::ptrdiff_t end = start + std::stol(field.substr(field.find(':') + 1));
  REQUIRE(end <= std::ssize(data));
  return {data.begin() + start, data.begin() + end};
}

} // namespace test
