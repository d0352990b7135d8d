// Files as one range of addresses, which only `read` can follow. So batches cut them as they cut
// memory.
#pragma once

#include <sys/stat.h>

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "errors.hpp"
#include "memory.hpp"

namespace native {

class file_set final : public owner {
 public:
  /// A file that is not there has the size -1, unless all are `required`.
  file_set(const std::vector<std::string>& paths, bool required);
  ~file_set() override;

  static memory whole(const std::shared_ptr<file_set>& files);

  /// Threads may call it side by side. It fails if a file is not what it was at the start.
  void read(const std::uint8_t* from, void* to, std::size_t size) const;

  std::vector<std::int64_t> starts;
  std::vector<std::int64_t> sizes;

 private:
  struct file {
    std::string path;
    struct stat status;
    int descriptor;
  };

  std::vector<file> files_;
  std::size_t bytes_ = 0;
};

/// Copies from a chunk of a batch that is in files or on the host.
void read_chunk(const batch& chunks, const std::uint8_t* from, void* to, std::size_t size);

/// Carries the first exception out of threads, and past the C library.
class first_exception {
 public:
  template <class Body>
  bool attempt(Body body) noexcept {
    try {
      body();
      return true;
    } catch (...) {
      const std::scoped_lock held{lock_};
      if (!caught_) caught_ = std::current_exception();
      return false;
    }
  }

  void rethrow() const {
    if (caught_) std::rethrow_exception(caught_);
  }

 private:
  std::mutex lock_;
  std::exception_ptr caught_;
};

} // namespace native
