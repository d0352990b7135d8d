#include "files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

namespace native {
namespace {

/// Of the first file, so that none is null.
constexpr std::uintptr_t first_address = 4096;

/// More are opened for each read, since a process has few descriptors.
constexpr std::size_t most_held_open = 8;

int open_to_read(const std::string& path) {
  return open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

/// Returns an `errno`, 0 if the file is too short, and else nothing.
std::optional<int> read_fully(int descriptor, off_t at, std::uint8_t* to, std::size_t size) {
  while (size != 0) {
    const ssize_t done = pread(descriptor, to, size, at);
    if (done < 0 && errno == EINTR) continue;
    if (done <= 0) return done == 0 ? 0 : errno;
    at += done;
    to += done;
    size -= static_cast<std::size_t>(done);
  }
  return std::nullopt;
}

bool is_unchanged(int descriptor, const struct stat& before) {
  struct stat now{};
  return fstat(descriptor, &now) == 0 && now.st_ino == before.st_ino &&
         now.st_size == before.st_size && now.st_mtim.tv_sec == before.st_mtim.tv_sec &&
         now.st_mtim.tv_nsec == before.st_mtim.tv_nsec;
}

} // namespace

file_set::file_set(const std::vector<std::string>& paths, bool required) {
  for (const std::string& path : paths) {
    file& next = files_.emplace_back(file{path, {}, -1});
    const bool is_there = stat(path.c_str(), &next.status) == 0;
    if (!is_there && (required || (errno != ENOENT && errno != ENOTDIR)))
      throw file_error{errno, path};
    if (is_there && !S_ISREG(next.status.st_mode))
      throw file_error{S_ISDIR(next.status.st_mode) ? EISDIR : ESPIPE, path};
    starts.push_back(static_cast<std::int64_t>(bytes_));
    sizes.push_back(is_there ? next.status.st_size : -1);
    bytes_ += is_there ? (static_cast<std::size_t>(next.status.st_size) + 15) / 16 * 16 : 0;
  }
  if (files_.size() > most_held_open) return;
  for (file& each : files_) each.descriptor = open_to_read(each.path);
}

file_set::~file_set() {
  for (const file& each : files_) {
    if (each.descriptor >= 0) close(each.descriptor);
  }
}

memory file_set::whole(const std::shared_ptr<file_set>& files) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): it is never followed
  return {reinterpret_cast<std::uint8_t*>(first_address), files->bytes_, in_files, true, files};
}

void file_set::read(const std::uint8_t* from, void* to, std::size_t size) const {
  const auto at = static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(from) - first_address);
  const auto index =
      static_cast<std::size_t>(std::ranges::upper_bound(starts, at) - starts.begin()) - 1;
  const file& own = files_[index];
  const int descriptor = own.descriptor >= 0 ? own.descriptor : open_to_read(own.path);
  if (descriptor < 0) throw file_error{errno, own.path};
  std::optional<int> failure =
      read_fully(descriptor, at - starts[index], static_cast<std::uint8_t*>(to), size);
  if (!failure && !is_unchanged(descriptor, own.status)) failure = 0;
  if (descriptor != own.descriptor) close(descriptor);
  if (failure) throw file_error{*failure, own.path};
}

void read_chunk(const batch& chunks, const std::uint8_t* from, void* to, std::size_t size) {
  if (size == 0) return;
  if (chunks.place == in_files) {
    static_cast<const file_set&>(*chunks.keepers.front()).read(from, to, size);
  } else {
    std::memcpy(to, from, size);
  }
}

} // namespace native
