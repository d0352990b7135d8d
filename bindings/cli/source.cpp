#include "source.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <cudec/detail/formats/padding.hpp>
#include <cudec/group/thread.hpp>
#include <utility>

#include "advice.hpp"

namespace tool {
namespace {

/// How much is read at once of what is only skipped.
constexpr std::size_t skip_bytes = 1 << 16;

int leave_open(std::FILE* /*file*/) { return 0; }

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
  if (!file_) throw system_failure(name_, errno);
  // Through the descriptor, since the path may lead elsewhere by now.
  rights_ = access_rights::of(fileno(file_.get()));
  if (rights_) size_ = static_cast<std::uint64_t>(rights_->status.st_size);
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
  if (std::ferror(file_.get()) != 0) throw system_failure(name_, errno);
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

bool source::skip(std::uint64_t bytes) {
  while (bytes != 0 && !peek(window_.empty() ? skip_bytes : 0).empty()) {
    const std::size_t passed = std::min<std::uint64_t>(bytes, window_.size());
    consume(passed);
    bytes -= passed;
  }
  return bytes == 0;
}

void source::skip_zeros() {
  while (!peek(window_.empty() ? skip_bytes : 0).empty() && window_.front() == 0) {
    consume(window_.size() - cudec::detail::skip_zeros(cudec::thread{}, window_).size());
  }
}

std::size_t source::read(cudec::byte_span room) {
  std::size_t count = std::min(room.size(), window_.size());
  if (count != 0) {
    std::memcpy(room.data(), window_.data(), count);
    consume(count);
    return count;
  }
  count = std::fread(room.data(), 1, room.size(), file_.get());
  if (std::ferror(file_.get()) != 0) throw system_failure(name_, errno);
  consumed_ += count;
  return count;
}

bool source::is(const access_rights& file) const {
  return rights_ && rights_->status.st_dev == file.status.st_dev &&
         rights_->status.st_ino == file.status.st_ino;
}

} // namespace tool
