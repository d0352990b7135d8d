#include "sink.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <string_view>
#include <system_error>

#include "advice.hpp"
#include "error.hpp"

namespace tool {
namespace {

namespace fs = std::filesystem;

std::atomic<const char*> file_to_remove;

void remove_and_die(int signal) {
  if (const char* const path = file_to_remove) unlink(path);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void remove_on_signals(const char* path) {
  file_to_remove = path;
  for (const int signal : {SIGHUP, SIGINT, SIGPIPE, SIGQUIT, SIGTERM, SIGXCPU}) {
    if (std::signal(signal, remove_and_die) == SIG_IGN) std::signal(signal, SIG_IGN); // as by nohup
  }
  std::signal(SIGXFSZ, SIG_IGN); // a write past the limit then fails as on a full disk
}

/// The entry of /proc/PID/fd that `path` leads through, if any. It stands for an open descriptor,
/// and not for the name of the file behind that.
std::optional<fs::path> descriptor_link(fs::path path) {
  constexpr int most_links = 40; // as the kernel follows
  std::error_code is_missing;
  for (int links = 0; links < most_links && fs::is_symlink(path, is_missing); ++links) {
    const fs::path folder = fs::absolute(path).parent_path();
    struct statfs system{};
    if (statfs(folder.c_str(), &system) == 0 && system.f_type == PROC_SUPER_MAGIC) return path;
    path = folder / fs::read_symlink(path);
  }
  return std::nullopt;
}

/// One of this process's keeps its position, which the shell may share.
int reopen(const fs::path& link) {
  std::error_code is_missing;
  return fs::equivalent(link.parent_path(), "/proc/self/fd", is_missing)
             ? dup(std::stoi(link.filename()))
             : open(link.c_str(), O_WRONLY | O_APPEND);
}

} // namespace

sink::sink(const std::string& path, bool may_replace, const std::optional<access_rights>& input)
    : name_{path == "-" ? "standard output" : path}, may_replace_{may_replace}, input_{input} {
  if (path == "-") {
    adopt(dup(STDOUT_FILENO));
    return;
  }
  if (const std::optional<fs::path> link = descriptor_link(path)) {
    adopt(reopen(*link));
    return;
  }
  std::error_code is_missing;
  const fs::file_status old = fs::status(path, is_missing);
  if (fs::is_directory(old)) throw error{name_, "is a folder", "name a file in it"};
  if (!fs::is_character_file(old) && !fs::is_fifo(old)) refuse_to_replace();
  if (fs::is_other(old)) {
    adopt(open(path.c_str(), O_WRONLY));
    return;
  }

  target_ = fs::exists(old) ? fs::canonical(path) : fs::path{path};
  constexpr std::string_view suffix = ".part";
  std::string beside = (target_.parent_path() / ".cudec-XXXXXX") += suffix;
  adopt(mkstemps(beside.data(), suffix.size())); // for its owner alone
  partial_ = beside;
  remove_on_signals(partial_.c_str());
}

sink::~sink() {
  file_to_remove = nullptr;
  if (!partial_.empty()) unlink(partial_.c_str());
}

void sink::write(cudec::const_byte_span bytes) {
  if (!bytes.empty() && std::fwrite(bytes.data(), bytes.size(), 1, file_.get()) != 1) fail();
}

void sink::commit() {
  if (std::fflush(file_.get()) != 0) fail();
  if (!partial_.empty()) inherit_access(fileno(file_.get()), input_, access_rights::of(target_));
  if (std::fclose(file_.release()) != 0) fail();
  if (partial_.empty()) return;
  refuse_to_replace(); // one that has appeared since
  if (std::rename(partial_.c_str(), target_.c_str()) != 0) fail();
  file_to_remove = nullptr;
  partial_.clear();
}

bool sink::is_terminal() const { return isatty(fileno(file_.get())) != 0; }

bool sink::replaces() const {
  std::error_code is_missing;
  return !partial_.empty() && fs::exists(fs::symlink_status(target_, is_missing));
}

void sink::adopt(int descriptor) {
  if (descriptor >= 0) file_.reset(fdopen(descriptor, "wb"));
  if (!file_) fail();
}

void sink::refuse_to_replace() const {
  std::error_code is_missing;
  if (!may_replace_ && fs::exists(fs::symlink_status(name_, is_missing))) {
    throw error{name_, "exists already", "pass --force to replace it"};
  }
}

void sink::fail() const { throw system_failure(name_, errno); }

} // namespace tool
