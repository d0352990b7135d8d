// The tool's output. The path "-" stands for standard output.
#pragma once

#include <cudec/core/bytes.hpp>
#include <filesystem>
#include <optional>
#include <string>

#include "access.hpp"
#include "source.hpp"

namespace tool {

/// A file appears whole, at `commit`, or not at all, and is private until then. A pipe, a device or
/// a descriptor such as /dev/stdout is written where it stands. One may be open at a time.
class sink {
 public:
  /// `input` is whose permissions and times a file takes.
  sink(const std::string& path, bool may_replace, const std::optional<access_rights>& input);
  sink(const sink&) = delete;
  sink& operator=(const sink&) = delete;
  ~sink();

  void write(cudec::const_byte_span bytes);
  void commit();

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] bool is_terminal() const;

  /// Whether `commit` would take the place of a file that is there.
  [[nodiscard]] bool replaces() const;

 private:
  void adopt(int descriptor);
  void refuse_to_replace() const;
  [[noreturn]] void fail() const;

  std::string name_;
  bool may_replace_;
  std::optional<access_rights> input_;
  file_handle file_{nullptr, std::fclose};
  std::filesystem::path target_;
  std::string partial_; // empty unless it writes a new file, and once that is committed
};

} // namespace tool
