// One entry of a ZIP, which NumPy's .npz is too. libzip reads the directory.
#pragma once

#include <zip.h>

#include <memory>
#include <optional>
#include <string>

#include "job.hpp"
#include "source.hpp"

namespace tool {

class zip_entry {
 public:
  /// The codec that `decode` needs. It checks an entry's CRC as that of a gzip member.
  static constexpr const char* codec_name = "gzip";

  /// With no `name`, the archive must have just one file. Throws an `error` for any that it cannot
  /// decode.
  zip_entry(const source& input, const std::optional<std::string>& name);

  void decode(job& work);

 private:
  [[nodiscard]] zip_uint64_t choose(const std::optional<std::string>& name) const;
  void read(zip_file_t* file, cudec::byte_span bytes) const;
  [[noreturn]] void fail(zip_error_t* reason) const;

  std::string file_;
  std::unique_ptr<zip_t, void (*)(zip_t*)> archive_{nullptr, zip_discard};
  zip_stat_t entry_{};
};

} // namespace tool
