// The tool's input. The path "-" stands for standard input.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cudec/core/bytes.hpp>
#include <memory>
#include <optional>
#include <string>

#include "access.hpp"

namespace tool {

using file_handle = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

/// Bytes that are not cleared first, and that lose their contents when they grow.
class buffer {
 public:
  cudec::byte_span first(std::size_t size);

 private:
  std::unique_ptr<std::uint8_t[]> data_;
  std::size_t capacity_ = 0;
};

/// A window that slides over a file or a pipe.
class source {
 public:
  explicit source(const std::string& path);

  /// What has not been consumed: at least `wanted` bytes, unless the input `has_ended`. Earlier
  /// views become invalid.
  cudec::const_byte_span peek(std::size_t wanted);

  /// All that has not been consumed, unless that is over `most` bytes.
  std::optional<cudec::const_byte_span> peek_all(std::size_t most);

  void consume(std::size_t bytes);

  // These consume any amount without holding it, and so make earlier views invalid.

  /// False if the input ends first.
  bool skip(std::uint64_t bytes);
  void skip_zeros();

  /// Moves bytes to the front of `room`, and returns their number, or 0 at the end.
  std::size_t read(cudec::byte_span room);

  [[nodiscard]] bool is(const access_rights& file) const;

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] int descriptor() const { return fileno(file_.get()); }
  [[nodiscard]] bool has_ended() const { return std::feof(file_.get()) != 0; }
  [[nodiscard]] std::uint64_t consumed() const { return consumed_; }
  [[nodiscard]] std::optional<std::uint64_t> size() const { return size_; }
  [[nodiscard]] const std::optional<access_rights>& rights() const { return rights_; }

 private:
  std::string name_;
  file_handle file_;
  std::optional<access_rights> rights_; // of a regular file, as is the size
  std::optional<std::uint64_t> size_;
  buffer memory_;
  cudec::byte_span room_;
  cudec::byte_span window_; // inside `room_`
  std::uint64_t consumed_ = 0;
};

} // namespace tool
