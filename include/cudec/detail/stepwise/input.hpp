// The part of a stream's input that a stepwise decoder holds, on the host and on the GPU.
//
// Its front is kept for the format: the descriptions of tables that later input still uses.
#pragma once

#include <cstring>
#include <cudec/batch/steps.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/formats/padding.hpp>
#include <cudec/detail/stepwise/memory.hpp>
#include <cudec/group/thread.hpp>
#include <utility>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::stepwise {

inline constexpr std::size_t kept_bytes = 4096;

/// After `fill`, at least so much is unread unless the input ends. Any block is shorter.
inline constexpr std::size_t least_unread = std::size_t{160} << 10;

template <class Executor>
class input_window {
 public:
  /// `most_bytes` is at least twice `least_unread`, and `kept_bytes`.
  input_window(Executor& owner, byte_source source, std::size_t most_bytes) noexcept
      : owner_{owner}, source_{std::move(source)}, most_bytes_{most_bytes} {}

  /// The kept bytes, and then input up to the end of the `unread`.
  [[nodiscard]] byte_span held() const noexcept { return bytes_.all().first(end_); }
  [[nodiscard]] std::size_t position() const noexcept { return position_; }
  [[nodiscard]] const_byte_span unread() const noexcept { return held().subspan(position_); }
  [[nodiscard]] bool has_ended() const noexcept { return has_ended_; }
  [[nodiscard]] std::uint64_t consumed() const noexcept { return consumed_; }

  void consume(std::size_t bytes) noexcept {
    position_ += bytes;
    consumed_ += bytes;
  }

  /// Consumes all but `rest` of the unread.
  void leave(const_byte_span rest) noexcept { consume(unread().size() - rest.size()); }

  /// Reads on if less than half is unread. That moves the unread bytes.
  void fill() noexcept {
    if (has_ended_ || unread().size() >= (most_bytes_ - kept_bytes) / 2) return;
    if (end_ != 0) std::memmove(bytes_.data() + kept_bytes, unread().data(), unread().size());
    end_ = kept_bytes + unread().size();
    position_ = kept_bytes;
    is_uploaded_ = false;
    while (!has_ended_ && end_ != most_bytes_) {
      if (end_ >= bytes_.size() && !grow()) return;
      const byte_span room = bytes_.all().subspan(end_);
      const std::ptrdiff_t count = source_(room);
      if (static_cast<std::size_t>(count) > room.size()) owner_.report(status::invalid_argument);
      has_ended_ = count == 0 || !owner_.ok();
      end_ += has_ended_ ? 0 : static_cast<std::size_t>(count);
    }
  }

  /// Consumes any number of bytes. Returns false if the input ends first.
  [[nodiscard]] bool skip(std::uint64_t bytes) noexcept {
    for (; bytes > unread().size() && !has_ended_; fill()) {
      bytes -= unread().size();
      leave({});
    }
    if (bytes > unread().size()) return false;
    consume(bytes);
    fill();
    return true;
  }

  void skip_zeros() noexcept {
    for (fill(); !unread().empty() && unread().front() == 0; fill())
      leave(detail::skip_zeros(thread{}, unread()));
  }

  /// A copy of what is `held`.
  [[nodiscard]] const_byte_span on_gpu() noexcept {
    if (copy_.size() < bytes_.size()) copy_.resize(bytes_.size());
    owner_.copy(copy_.data(), bytes_.data(), is_uploaded_ ? kept_bytes : end_);
    is_uploaded_ = true;
    return {copy_.data(), end_};
  }

 private:
  /// Pinning is slow, so a short input does not get all the room.
  bool grow() noexcept {
    const bool is_new = bytes_.size() == 0;
    bytes_.resize(min(is_new ? std::size_t{1} << 20 : 8 * bytes_.size(), most_bytes_),
                  is_new ? 0 : end_);
    if (!owner_.ok()) end_ = position_ = 0;
    if (owner_.ok() && is_new) std::memset(bytes_.data(), 0, kept_bytes);
    has_ended_ = !owner_.ok();
    return owner_.ok();
  }

  Executor& owner_;
  byte_source source_;
  std::size_t most_bytes_;
  buffer<Executor, memory_kind::pinned> bytes_{owner_};
  buffer<Executor> copy_{owner_};
  std::size_t position_ = 0;
  std::size_t end_ = 0;
  std::uint64_t consumed_ = 0;
  bool has_ended_ = false;
  bool is_uploaded_ = false;
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::stepwise
