// The tool's input and output. The path "-" stands for a standard stream.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cudec/core/bytes.hpp>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>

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

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] bool has_ended() const { return std::feof(file_.get()) != 0; }
  [[nodiscard]] std::uint64_t consumed() const { return consumed_; }
  [[nodiscard]] std::optional<std::uint64_t> size() const { return size_; }

 private:
  std::string name_;
  file_handle file_;
  std::optional<std::uint64_t> size_;
  buffer memory_;
  cudec::byte_span room_;
  cudec::byte_span window_; // inside `room_`
  std::uint64_t consumed_ = 0;
};

/// A file appears whole, at `commit`, or not at all. One may be open at a time.
class sink {
 public:
  sink(const std::string& path, bool may_replace);
  sink(const sink&) = delete;
  sink& operator=(const sink&) = delete;
  ~sink();

  void write(cudec::const_byte_span bytes);
  void commit();

  [[nodiscard]] bool is_terminal() const;

 private:
  void refuse_to_replace() const;
  [[noreturn]] void fail() const;

  std::string name_;
  bool may_replace_;
  file_handle file_;
  std::filesystem::path target_;
  std::filesystem::path partial_; // empty for a device or a pipe, and once committed
};

} // namespace tool
