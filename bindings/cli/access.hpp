// Who may use an output.
#pragma once

#include <sys/stat.h>

#include <optional>
#include <string>

namespace tool {

/// Of a regular file.
struct access_rights {
  // Nothing for any other kind of file, or for none.
  static std::optional<access_rights> of(const std::string& path);
  static std::optional<access_rights> of(int descriptor);

  struct stat status;
  bool has_acl; ///< Then the group's bits are a mask, and not what the group may do.
};

/// Gives an open file the permissions, group and times of its `input`, but lets in no one whom the
/// file that it `replaces` kept out. A file system that keeps none of these is no error.
void inherit_access(int descriptor, const std::optional<access_rights>& input,
                    const std::optional<access_rights>& replaces);

} // namespace tool
