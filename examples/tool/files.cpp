#include "files.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <system_error>
#include <utility>

#include "error.hpp"

namespace tool {
namespace {

namespace fs = std::filesystem;

int leave_open(std::FILE* /*file*/) { return 0; }

std::atomic<const char*> file_to_remove;

void remove_and_die(int signal) {
  if (const char* const path = file_to_remove) unlink(path);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void remove_on_signals(const char* path) {
  file_to_remove = path;
  for (const int signal : {SIGHUP, SIGINT, SIGTERM}) {
    if (std::signal(signal, remove_and_die) == SIG_IGN) std::signal(signal, SIG_IGN); // as by nohup
  }
  std::signal(SIGXFSZ, SIG_IGN); // a write past the limit then fails as on a full disk
}

} // namespace

cudec::byte_span buffer::first(std::size_t size) {
  if (size > capacity_) {
    *this = {};
    data_ = std::make_unique_for_overwrite<std::uint8_t[]>(size);
    capacity_ = size;
  }
  return {data_.get(), size};
}

source::source(const std::string& path)
    : name_{path == "-" ? "standard input" : path},
      file_{path == "-" ? stdin : std::fopen(path.c_str(), "rb"),
            path == "-" ? &leave_open : &std::fclose} {
  if (!file_) throw error{name_, std::strerror(errno), "check its path and permissions"};
  std::error_code is_no_file;
  const std::uint64_t size = fs::file_size(path == "-" ? "/dev/stdin" : path, is_no_file);
  if (!is_no_file) size_ = size;
}

cudec::const_byte_span source::peek(std::size_t wanted) {
  if (window_.size() >= wanted || has_ended()) return window_;
  buffer smaller;
  if (room_.size() < wanted) {
    smaller = std::exchange(memory_, {});
    room_ = memory_.first(wanted);
  }
  if (!window_.empty()) std::memmove(room_.data(), window_.data(), window_.size());

  const std::size_t kept = window_.size();
  window_ = room_.first(kept + std::fread(&room_[kept], 1, room_.size() - kept, file_.get()));
  if (std::ferror(file_.get()) != 0) {
    throw error{name_, std::strerror(errno), "check that it is a file that can be read"};
  }
  return window_;
}

std::optional<cudec::const_byte_span> source::peek_all(std::size_t most) {
  if (size_ > consumed_ + most) return std::nullopt;
  for (std::size_t wanted = size_.value_or(1 << 16) + 1; !has_ended(); wanted *= 2) {
    if (peek(std::min(wanted, most + 1)).size() > most) return std::nullopt;
  }
  return window_;
}

void source::consume(std::size_t bytes) {
  window_ = window_.subspan(bytes);
  consumed_ += bytes;
}

sink::sink(const std::string& path, bool may_replace)
    : name_{path == "-" ? "standard output" : path},
      may_replace_{may_replace},
      file_{stdout, std::fflush} {
  if (path == "-") return;
  std::error_code is_missing;
  const fs::file_status old = fs::status(path, is_missing);
  if (fs::is_directory(old)) throw error{name_, "is a folder", "name a file in it"};
  if (!fs::is_character_file(old) && !fs::is_fifo(old)) refuse_to_replace();
  if (fs::is_other(old)) {
    file_ = {std::fopen(path.c_str(), "wb"), std::fclose};
    if (!file_) fail();
    return;
  }

  target_ = fs::exists(old) ? fs::canonical(path) : fs::path{path};
  const fs::path beside = target_.parent_path() / (".cudec-" + std::to_string(getpid()) + ".part");
  file_ = {std::fopen(beside.c_str(), "wbx"), std::fclose};
  if (!file_) fail();
  partial_ = beside;
  remove_on_signals(partial_.c_str());
  if (fs::exists(old)) fs::permissions(partial_, old.permissions(), is_missing);
}

sink::~sink() {
  file_to_remove = nullptr;
  if (!partial_.empty()) unlink(partial_.c_str());
}

void sink::write(cudec::const_byte_span bytes) {
  if (!bytes.empty() && std::fwrite(bytes.data(), bytes.size(), 1, file_.get()) != 1) fail();
}

void sink::commit() {
  if (file_.get_deleter()(file_.release()) != 0) fail();
  if (partial_.empty()) return;
  refuse_to_replace(); // one that has appeared since
  if (std::rename(partial_.c_str(), target_.c_str()) != 0) fail();
  file_to_remove = nullptr;
  partial_.clear();
}

bool sink::is_terminal() const { return isatty(fileno(file_.get())) != 0; }

void sink::refuse_to_replace() const {
  std::error_code is_missing;
  if (!may_replace_ && fs::exists(fs::symlink_status(name_, is_missing))) {
    throw error{name_, "exists already", "pass --force to replace it"};
  }
}

void sink::fail() const {
  const bool is_full = errno == ENOSPC || errno == EDQUOT || errno == EFBIG;
  throw error{name_, std::strerror(errno),
              is_full ? "free some space, or write elsewhere" : "check its path and permissions"};
}

} // namespace tool
