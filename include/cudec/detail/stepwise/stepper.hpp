// Takes a run of members or frames, a step at a time.
//
// A long one is decoded in several steps, which carry its window. Short ones would leave a GPU
// idle, so after one of those it tries to take many as one chunk of a batch. Where that fails, it
// takes fewer, and in the end one, whose own steps name the error.
#pragma once

#include <cudec/batch/steps.hpp>
#include <cudec/core/byte_reader.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/stepwise/frames.hpp>
#include <cudec/detail/stepwise/members.hpp>
#include <cudec/detail/stepwise/workplace.hpp>
#include <utility>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::stepwise {

/// Each member is called with input that is filled, in a workplace whose executor has not failed.
///
/// - `skip_gap` moves past what may lie before a frame, and leaves the input filled.
/// - `open` and `close` read what lies around its body.
/// - `advance` writes the next step of that, which may be empty, and tells whether it has ended.
/// - `marks` are its `member_marks`, or `void`.
template <class Format>
concept stepped_format = requires(Format format, const_byte_span& written, bool& has_ended) {
  { format.skip_gap() } -> std::same_as<cause>;
  { format.open() } -> std::same_as<cause>;
  { format.advance(written, has_ended) } -> std::same_as<cause>;
  { format.close() } -> std::same_as<cause>;
  { format.last_on_host() } -> std::same_as<const_byte_span>;
  typename Format::marks;
};

class step_source {
 public:
  virtual ~step_source() = default;
  virtual step next() noexcept = 0;
};

template <class Codec, class Executor>
class stepper final : public step_source {
  using format = std::conditional_t<std::same_as<Codec, cudec::zstd>, frames<Executor>,
                                    members<Codec, Executor>>;
  using marks = typename format::marks;
  static_assert(stepped_format<format>);

 public:
  stepper(const Codec& codec, Executor executor, byte_source source,
          const stepwise_options& options) noexcept
      : at_{std::move(executor), std::move(source), options}, format_{codec, at_}, on_gpu_{codec} {}

  step next() noexcept override {
    const_byte_span written;
    while (written.empty() && broken_ == cause::none && !is_over_ && at_.owner.ok())
      broken_ = go_on(written);
    if (broken_ != cause::none) written = {};
    if (at_.delivers_on_host() && !written.empty()) {
      const bool is_copied = !is_run_ && !format_.last_on_host().empty();
      written = is_copied ? format_.last_on_host() : at_.on_host(written);
    }
    if (!at_.owner.ok()) return {at_.owner.outcome()};
    return {broken_ == cause::none ? status::ok : failure(broken_).status,
            broken_,
            written,
            at_.needed_bytes(),
            at_.input.consumed(),
            at_.input.unread()};
  }

 private:
  cause go_on(const_byte_span& written) noexcept {
    is_run_ = false;
    if (!is_open_) {
      if (const cause broken = format_.skip_gap(); broken != cause::none) return broken;
      is_over_ = at_.input.unread().empty();
      if (is_over_ || !at_.owner.ok()) return cause::none;
      if constexpr (is_gpu<Executor> && !std::is_void_v<marks>) {
        if (is_run_ = frame_bytes_ < at_.step_bytes() / 4 && take_run(written); is_run_)
          return cause::none;
      }
      is_open_ = true;
      frame_bytes_ = 0;
      return format_.open();
    }

    at_.input.fill();
    at_.slide();
    bool has_ended = false;
    const cause broken = at_.owner.ok() ? format_.advance(written, has_ended) : cause::none;
    frame_bytes_ += written.size();
    if (broken != cause::none || !has_ended) return broken;
    is_open_ = false;
    at_.input.fill();
    return format_.close();
  }

  /// The most of the unread input, up to `run_bytes_`, that seems to be whole members; or 0.
  [[nodiscard]] std::size_t find_run() const noexcept {
    const const_byte_span input = at_.input.unread();
    if (at_.input.has_ended() && input.size() <= run_bytes_) return input.size();
    for (std::size_t at = min(run_bytes_, input.size()); at != 0; --at) {
      std::uint32_t word = 0;
      if (byte_reader{input.subspan(at)}.read(word) && (word & marks::mask) == marks::magic &&
          marks::is_likely(input.subspan(at)))
        return at;
    }
    return 0;
  }

  bool take_run(const_byte_span& written) noexcept {
    if (at_.open(0, {}) != cause::none) return false;
    if constexpr (requires { on_gpu_.dictionary; }) {
      if (dictionary_.size() < on_gpu_.dictionary.size()) {
        dictionary_.resize(on_gpu_.dictionary.size());
        at_.owner.copy(dictionary_.data(), on_gpu_.dictionary.data(), dictionary_.size());
        on_gpu_.dictionary = dictionary_.all();
      }
    }
    for (std::size_t bytes = find_run(); bytes != 0 && at_.owner.ok(); bytes = find_run()) {
      const result size = at_.template run_chunk<operation::size>(on_gpu_, bytes, 0);
      const std::size_t room = at_.room().size();
      if (size.status == status::ok && size.bytes <= room &&
          at_.template run_chunk<operation::decode>(on_gpu_, bytes, size.bytes) == size) {
        if (size.bytes < room / 2) run_bytes_ = max(run_bytes_, 2 * bytes);
        at_.input.consume(bytes);
        written = at_.append(size.bytes);
        return true;
      }
      run_bytes_ = size.bytes > room ? bytes / (size.bytes / room + 1) : bytes / 2;
    }
    run_bytes_ = saturating_add(run_bytes_, run_bytes_ / 8 + 64);
    return false;
  }

  workplace<Executor> at_;
  format format_;
  Codec on_gpu_; // once a run has needed its dictionary
  buffer<Executor> dictionary_{at_.owner};
  std::uint64_t frame_bytes_ = UINT64_MAX; // of the last one
  std::size_t run_bytes_ = SIZE_MAX;
  cause broken_ = cause::none;
  bool is_open_ = false;
  bool is_over_ = false;
  bool is_run_ = false;
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::stepwise
