#include "frames.hpp"

#include <algorithm>
#include <array>
#include <cudec/core/byte_reader.hpp>
#include <cudec/detail/formats/padding.hpp>
#include <cudec/detail/formats/zstd/headers.hpp>
#include <optional>

#include "files.hpp"

namespace native {
namespace {

namespace zstd = cudec::detail::zstd;

/// Reads headers. Small frames share a read.
class window {
 public:
  static constexpr std::size_t header_bytes = 32;

  explicit window(const batch& file) : file_{file} {}

  /// At least `header_bytes`, unless the file ends.
  cudec::byte_reader at(std::size_t offset) {
    const std::size_t size = file_.sizes.front();
    offset = std::min(offset, size);
    if (offset < start_ || std::min(offset + header_bytes, size) > start_ + held_) {
      start_ = offset;
      held_ = std::min(bytes_.size(), size - offset);
      read_chunk(file_, file_.pointers.front() + offset, bytes_.data(), held_);
    }
    return cudec::byte_reader{{bytes_.data() + (offset - start_), held_ - (offset - start_)}};
  }

 private:
  const batch& file_;
  std::array<std::uint8_t, 1024> bytes_{};
  std::size_t start_ = 0;
  std::size_t held_ = 0;
};

struct frame {
  std::size_t end;
  std::int64_t decoded_size;
};

std::optional<frame> zstd_frame(window& file, std::size_t at) {
  cudec::byte_reader input = file.at(at);
  const std::size_t held = input.remaining();
  std::uint32_t word = 0;
  if (!input.read(word)) return std::nullopt;
  if (cudec::detail::skippable_frame::has_magic(word))
    return input.read(word) ? std::optional{frame{at + 8 + word, 0}} : std::nullopt;
  zstd::frame_header header{};
  if (word != zstd::frame_magic || zstd::read_frame_header(input, header) != cudec::cause::none)
    return std::nullopt;
  at += held - input.remaining();
  for (bool is_last = false; !is_last;) {
    input = file.at(at);
    std::uint16_t low = 0;
    std::uint8_t high = 0;
    if (!input.read(low) || !input.read(high)) return std::nullopt;
    const bool is_run = (low & 6) == 2;
    is_last = (low & 1) != 0;
    at += 3 + (is_run ? 1 : (low | std::size_t{high} << 16) >> 3);
  }
  const bool is_sized = header.content_size != zstd::frame_header::no_size;
  return frame{at + (header.has_checksum ? 4 : 0),
               is_sized ? static_cast<std::int64_t>(header.content_size) : -1};
}

/// Its only extra field, "BC", holds its size less one.
std::optional<frame> bgzf_member(window& file, std::size_t at) {
  cudec::byte_reader input = file.at(at);
  std::array<std::uint16_t, 9> fields{};
  if (!std::ranges::all_of(fields, [&](std::uint16_t& each) { return input.read(each); }))
    return std::nullopt;
  if (fields[0] != 0x8b1f || fields[1] != 0x0408 || fields[5] != 6 || fields[6] != 0x4342 ||
      fields[8] < 25)
    return std::nullopt;
  const std::size_t end = at + fields[8] + 1;
  std::uint32_t size = 0;
  return file.at(end - 4).read(size) ? std::optional{frame{end, size}} : std::nullopt;
}

} // namespace

frames find_frames(const batch& file, const std::string& description) {
  const std::size_t size = file.sizes.at(0);
  frames found;
  window headers{file};
  std::size_t at = 0;
  while (at < size && (description == "zstd" || description == "gzip")) {
    const std::optional<frame> next =
        (description == "zstd" ? zstd_frame : bgzf_member)(headers, at);
    if (!next || next->end > size) break;
    found.starts.push_back(static_cast<std::int64_t>(at));
    found.decoded_sizes.push_back(next->decoded_size);
    at = next->end;
  }
  if (found.starts.empty()) return {{0}, {-1}};
  if (at != size) found.decoded_sizes.back() = -1;
  return found;
}

} // namespace native
