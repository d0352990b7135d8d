// The batches that are timed, and libprotobuf's time for the flat one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cudec/protobuf/types.hpp>
#include <filesystem>
#include <string>
#include <vector>

namespace bench {

struct message_column {
  cudec::protobuf::type_set types;
  std::string root;
  std::string data = {};
  std::vector<std::int64_t> offsets = {0};

  [[nodiscard]] std::size_t rows() const { return offsets.size() - 1; }

  void add(std::string_view row) {
    offsets.push_back(static_cast<std::int64_t>(data.append(row).size()));
  }
};

/// Random `Event`s.
message_column flat_events(std::size_t rows);

enum class large_field : std::uint8_t { string, packed_varints, packed_floats };

/// At least `size` bytes of `events`, of which one in 10,000 also holds 1 MiB.
message_column with_large_rows(const message_column& events, large_field kind, std::size_t size);

/// Rows that have all of their `fields` numbers, of five types in turn.
message_column wide_rows(std::size_t rows, std::int32_t fields);

/// A file of messages that each follow their size, repeated to at least `size` bytes.
message_column repeated_file(const std::filesystem::path& messages,
                             const std::filesystem::path& descriptors, const std::string& root,
                             std::size_t size);

/// The median time in which `threads` generated parsers, with an arena each, read `events`.
double libprotobuf_seconds(const message_column& events, std::size_t threads, std::size_t runs);

std::string libprotobuf_version();

} // namespace bench
