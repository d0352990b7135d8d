// Deflate, zlib and gzip, as a `stepped_format`.
#pragma once

#include <cstring>
#include <cudec/core/byte_reader.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/checksum/adler32.hpp>
#include <cudec/detail/checksum/crc32.hpp>
#include <cudec/detail/checksum/running.hpp>
#include <cudec/detail/formats/deflate/places.hpp>
#include <cudec/detail/formats/deflate/wrappers.hpp>
#include <cudec/detail/lz/output.hpp>
#include <cudec/detail/lz/token_list.hpp>
#include <cudec/detail/stepwise/workplace.hpp>
#include <cudec/formats/deflate.hpp>
#include <cudec/formats/gzip.hpp>
#include <cudec/formats/zlib.hpp>
#include <cudec/group/thread.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::stepwise {

template <class Codec, class Executor>
class members {
  static constexpr bool is_gzip = std::same_as<Codec, cudec::gzip>;
  static constexpr bool is_zlib = std::same_as<Codec, cudec::zlib>;

 public:
  using marks = std::conditional_t<is_gzip, deflate::gzip_marks, void>;

  members(const Codec& codec, workplace<Executor>& at) noexcept : codec_{codec}, at_{at} {}

  [[nodiscard]] cause skip_gap() noexcept {
    at_.input.fill();
    if (at_.input.consumed() == 0) return cause::none;
    const const_byte_span rest = at_.input.unread();
    foreign_ = is_zlib || (!rest.empty() && rest.front() == 0) ? cause::trailing_bytes
                                                               : cause::unknown_magic;
    at_.input.skip_zeros();
    return cause::none;
  }

  [[nodiscard]] cause open() noexcept {
    const_byte_span rest = at_.input.unread();
    const_byte_span dictionary;
    const cause broken = read_header(rest, dictionary);
    if (broken == cause::truncated && !at_.input.has_ended()) return cause::size_limit;
    if (broken != cause::none) return broken == cause::unknown_magic ? foreign_ : broken;
    at_.input.leave(rest);
    state_ = {{0, deflate::mode::between_blocks}, 0};
    total_ = 0;
    return at_.open(deflate::window_bytes,
                    dictionary.last(min<std::size_t>(dictionary.size(), deflate::window_bytes)));
  }

  /// A team takes all that is plainly valid. The host then goes on from where it has stopped.
  [[nodiscard]] cause advance(const_byte_span& written, bool& has_ended) noexcept {
    state_.at.position += 8 * at_.input.position();
    const slicing::place before = state_.at;
    std::size_t bytes = 0;
    if constexpr (is_gpu<Executor>) bytes = decode_by_team();
    cause broken = cause::none;
    if (state_.at == before) {
      bytes = at_.decode_on_host(
          is_gpu<Executor> ? std::size_t{1} << 20 : std::size_t{1} << 30,
          [&](byte_span output, std::size_t history) { return decode(output, history, broken); });
    }
    if (broken != cause::none || !at_.owner.ok()) return broken;
    written = at_.append(bytes);
    total_ += bytes;
    has_ended = state_.at.mode == slicing::place::ended;
    keep_header();
    at_.input.consume((state_.at.position + (has_ended ? 7 : 0)) / 8 - at_.input.position());
    state_.at.position %= 8;
    return cause::none;
  }

  [[nodiscard]] cause close() noexcept {
    const_byte_span rest = at_.input.unread();
    const bool verifies = checksum_.kind != checksum_kind::none;
    cause broken = cause::none;
    if constexpr (is_gzip) {
      broken = gzip::read_trailer(rest, static_cast<std::uint32_t>(total_), verifies,
                                  known_checksum{checksum_.value});
    } else if constexpr (is_zlib) {
      broken = read_zlib_trailer(rest, verifies, known_checksum{checksum_.value});
    } else {
      if (!deflate::begins_checksum(rest, checksum_.value)) broken = cause::trailing_bytes;
      rest = {};
    }
    if (broken == cause::none) at_.input.leave(rest);
    return broken;
  }

  /// It takes no copy of its steps to the host.
  [[nodiscard]] static const_byte_span last_on_host() noexcept { return {}; }

 private:
  struct known_checksum {
    std::uint32_t value;
    CUDEC_HOST_DEVICE std::uint32_t operator()() const noexcept { return value; }
  };

  /// A `place_sink` that stops while any next token or stored block is sure to fit.
  struct sink {
    static constexpr bool is_lost = false;
    static constexpr std::uint32_t margin = 1 << 16;
    static_assert(deflate::careful_tokens * deflate::longest_match <= margin);

    lz::output& out;
    deflate::stream_storage<thread>& memory;
    std::uint64_t end;

    [[nodiscard]] CUDEC_HOST_DEVICE std::uint64_t limit() const noexcept {
      return out.capacity - out.size < margin ? 0 : end;
    }
    [[nodiscard]] CUDEC_HOST_DEVICE cause take(lz::listing listed) const noexcept {
      return lz::token_writer<thread, true>{{}, out, memory.tokens, memory.marks, memory.sums}
          .write(listed);
    }
    [[nodiscard]] CUDEC_HOST_DEVICE cause store(const_byte_span bytes) const noexcept {
      deflate::append_to<true>(thread{}, out)(bytes);
      out.size += static_cast<std::uint32_t>(bytes.size());
      return cause::none;
    }
  };

  cause read_header([[maybe_unused]] const_byte_span& rest,
                    [[maybe_unused]] const_byte_span& dictionary) noexcept {
    checksum_ = running_checksum::of(is_gzip ? checksum_kind::crc : checksum_kind::adler);
    if constexpr (is_gzip || is_zlib) {
      if (!codec_.verify_checksum) checksum_ = {};
    }
    if constexpr (is_gzip) {
      return gzip::skip_header(rest, codec_.verify_checksum);
    } else if constexpr (is_zlib) {
      zlib_header header{};
      const cause broken = header.read(rest);
      if (broken != cause::none || !header.names_dictionary) return broken;
      dictionary = codec_.dictionary;
      if (name_ == 0) name_ = adler32(thread{}, dictionary, memory_.sums);
      return header.check_dictionary(dictionary, name_);
    } else {
      dictionary = codec_.dictionary;
      return cause::none;
    }
  }

  std::size_t decode_by_team() noexcept {
    slicing::task<deflate::slicer> job;
    job.input = at_.input.on_gpu();
    job.capacity = at_.room().size();
    job.checksum = checksum_;
    // Whatever the first slice holds, it fits: two bits make at most one longest match.
    const auto most = static_cast<std::uint32_t>(min<std::size_t>(
        (job.capacity - 2 * sink::margin) / (4 * deflate::longest_match), 16 << 10));
    job.state = {state_.at,
                 state_.slice_bytes == 0 || state_.slice_bytes > most ? most : state_.slice_bytes};
    at_.decode_by_team(job);
    state_ = job.state;
    checksum_ = job.checksum;
    return job.produced;
  }

  std::size_t decode(byte_span output, std::size_t history, cause& broken) noexcept {
    const const_byte_span input = at_.input.held();
    lz::output out = lz::output::into(output, {});
    out.size = static_cast<std::uint32_t>(history);
    constexpr std::size_t longest_unit = sink::margin + deflate::max_header_bytes;
    sink tokens{out, memory_,
                at_.input.has_ended() ? UINT64_MAX : 8 * (input.size() - longest_unit)};
    broken = deflate::place_walker{thread{}, input, memory_}.walk(state_.at, tokens);

    const const_byte_span written = output.subspan(history, out.size - history);
    if (checksum_.kind == checksum_kind::crc) {
      crc32::storage<thread> memory;
      checksum_.value = crc32::of(thread{}, written, memory, checksum_.value);
    } else if (checksum_.kind == checksum_kind::adler) {
      checksum_.value =
          adler32_of_shares(adler32_share(checksum_.value, written.size()) +
                            adler32_share(adler32(thread{}, written, memory_.sums), 0));
    }
    return written.size();
  }

  /// The header of the block that it is in goes to the kept bytes.
  void keep_header() noexcept {
    std::uint64_t& mode = state_.at.mode;
    if (!deflate::mode::is_dynamic(mode)) return;
    const byte_span held = at_.input.held();
    const std::size_t first = mode / 16;
    std::memmove(held.data(), &held[first], min(deflate::max_header_bytes, held.size() - first));
    mode %= 16;
  }

  Codec codec_;
  workplace<Executor>& at_;
  deflate::slicer::state state_{}; // between steps, its position counts from the unread input
  running_checksum checksum_;
  std::uint64_t total_ = 0;
  std::uint32_t name_ = 0; // of the dictionary
  cause foreign_ = cause::unknown_magic;
  deflate::stream_storage<thread> memory_;
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::stepwise
