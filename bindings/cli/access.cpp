#include "access.hpp"

#include <sys/xattr.h>
#include <unistd.h>

#include <array>

namespace tool {
namespace {

constexpr const char* acl_name = "system.posix_acl_access";

mode_t default_permissions() {
  const mode_t mask = umask(0);
  umask(mask);
  return 0666 & ~mask;
}

/// The most that a file of `group` may allow, if it is to allow no more than `model` does.
mode_t allowed_by(const access_rights& model, gid_t group) {
  const mode_t bits = model.status.st_mode & 0777; // never setuid, setgid or sticky
  if (model.has_acl) return bits & S_IRWXU;        // it may also shut someone out
  if (model.status.st_gid == group) return bits;
  // The members of the model's group now count as others.
  return bits & (S_IRWXU | (bits & S_IRWXG) >> 3);
}

} // namespace

std::optional<access_rights> access_rights::of(const std::string& path) {
  access_rights found{};
  if (stat(path.c_str(), &found.status) != 0 || !S_ISREG(found.status.st_mode)) return std::nullopt;
  found.has_acl = getxattr(path.c_str(), acl_name, nullptr, 0) > 0;
  return found;
}

std::optional<access_rights> access_rights::of(int descriptor) {
  access_rights found{};
  if (fstat(descriptor, &found.status) != 0 || !S_ISREG(found.status.st_mode)) return std::nullopt;
  found.has_acl = fgetxattr(descriptor, acl_name, nullptr, 0) > 0;
  return found;
}

void inherit_access(int descriptor, const std::optional<access_rights>& input,
                    const std::optional<access_rights>& replaces) {
  const std::optional<access_rights>& model = input ? input : replaces;
  if (!model) {
    fchmod(descriptor, default_permissions());
    return;
  }
  // The folder's default ACL would let in people whom the model does not.
  fremovexattr(descriptor, acl_name);
  const bool has_group = fchown(descriptor, static_cast<uid_t>(-1), model->status.st_gid) == 0;
  const gid_t group = has_group ? model->status.st_gid : static_cast<gid_t>(-1);
  fchmod(descriptor, allowed_by(*model, group) & (replaces ? allowed_by(*replaces, group) : 0777));
  if (input) futimens(descriptor, std::array{input->status.st_atim, input->status.st_mtim}.data());
}

} // namespace tool
