// The filters of HDF5 and Zarr 3: the bit shuffle, with LZ4 too, and the checksums.
#include <stdexcept>
#include <string>

#include "formats/framing_tools.hpp"
#include "formats/lz4.hpp"
#include "formats/stored_data.hpp"

// The libraries export these, but install no header for them.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
using bshuf_call = std::int64_t(const void* from, void* to, std::size_t count, std::size_t width,
                                std::size_t block);
bshuf_call bshuf_bitshuffle, bshuf_bitunshuffle, bshuf_compress_lz4;
std::size_t bshuf_compress_lz4_bound(std::size_t count, std::size_t width, std::size_t block);
std::size_t bshuf_default_block_size(std::size_t width);
std::uint32_t H5_checksum_fletcher32(const void* data, std::size_t size);
}
// NOLINTEND(readability-identifier-naming)

namespace test {
namespace {

using namespace framing;

/// Any bytes after the last element stay.
bytes moved_by(bshuf_call* call, const bytes& from, std::size_t width, std::size_t block) {
  bytes to = from;
  if (!from.empty() && call(from.data(), to.data(), from.size() / width, width, block) < 0) {
    throw std::runtime_error{"bitshuffle refuses its arguments"};
  }
  return to;
}

bytes filter_header(std::size_t size, std::size_t block_bytes) {
  return big_endian(size >> 32) + big_endian(size) + big_endian(block_bytes);
}

bytes filtered(const bytes& plain, std::size_t width, std::size_t block) {
  const std::size_t count = plain.size() / width;
  bytes body(bshuf_compress_lz4_bound(count, width, block));
  if (count != 0) {
    body.resize(static_cast<std::size_t>(
        bshuf_compress_lz4(plain.data(), body.data(), count, width, block)));
  }
  return filter_header(plain.size(),
                       width * (block != 0 ? block : bshuf_default_block_size(width))) +
         body;
}

/// The filter trusts every size, so the blocks are unwrapped here and it only unshuffles.
std::optional<bytes> unfiltered(byte_reader input, std::size_t capacity, std::size_t width) {
  std::uint64_t size = 0;
  std::uint32_t stated = 0;
  if (input.empty()) return bytes{};
  if (!input.read_big_endian(size) || !input.read_big_endian(stated) || size > capacity ||
      size % width != 0 || stated / width % 8 != 0) {
    return std::nullopt;
  }
  const std::size_t block = stated < width ? bshuf_default_block_size(width) : stated / width;
  bytes planes;
  for (std::size_t left = size - size % (8 * width); left != 0;) {
    const std::size_t each = std::min(left, block * width);
    cudec::const_byte_span data;
    const auto part = take_sized(input, data) ? expand<lz4_format>(data, each) : std::nullopt;
    if (!part || part->size() != each) return std::nullopt;
    planes = std::move(planes) + *part;
    left -= each;
  }
  if (input.remaining() != size - planes.size()) return std::nullopt;
  return moved_by(bshuf_bitunshuffle, planes + copy_of(input.rest()), width, block);
}

/// `accepts(stated, right)` takes other checksums than the right one.
oracle checksum_oracle(const char* name, std::uint32_t (*sum)(const bytes&),
                       bool (*accepts)(std::uint64_t, std::uint64_t)) {
  const auto sealed = [=](const bytes& plain) { return plain + words({sum(plain)}); };
  const auto decode = [=](const bytes& input, std::size_t capacity,
                          const bytes& /*dictionary*/) -> std::optional<bytes> {
    if (input.empty()) return bytes{};
    if (input.size() < 4 || input.size() - 4 > capacity) return std::nullopt;
    const bytes plain{input.begin(), input.end() - 4};
    const std::uint64_t stated = to_numbers({input.end() - 4, input.end()}, 4).front();
    return stated == sum(plain) || accepts(stated, sum(plain)) ? std::optional{plain}
                                                               : std::nullopt;
  };
  const auto rule_cases = [=] {
    return std::vector<rule_case>{
        {"sums that are a multiple of the modulus", sealed(bytes(4000, 0xff)), success(4000)},
        bad("three bytes", {1, 2, 3}, cause::truncated),
        bad("a wrong checksum", text() + words({sum(text()) ^ 1}), cause::checksum_mismatch)};
  };
  return {.name = name,
          .encode = [=](const bytes& plain, const bytes&,
                        encoders) { return std::vector<bytes>{sealed(plain)}; },
          .decode = decode,
          .invent =
              [=](random_source& random, std::size_t) {
                return sealed(sample(texture::patchwork, random.below(5000), random));
              },
          .rule_cases = rule_cases};
}

} // namespace

oracle bit_shuffle_oracle(std::size_t width, std::size_t block) {
  return {
      .name = "bitshuffle" + std::to_string(width),
      .encode =
          [=](const bytes& plain, const bytes&, encoders) {
            return std::vector<bytes>{moved_by(bshuf_bitshuffle, plain, width, block)};
          },
      .decode =
          [=](const bytes& input, std::size_t capacity, const bytes&) {
            return input.size() <= capacity
                       ? std::optional{moved_by(bshuf_bitunshuffle, input, width, block)}
                       : std::nullopt;
          },
      .invent = [](random_source& random, std::size_t) { return random.noise(random.below(3000)); },
      .rule_cases = [] { return std::vector<rule_case>{}; }};
}

oracle bit_shuffle_lz4_oracle(std::size_t width, std::size_t block) {
  const auto encode = [=](const bytes& plain, const bytes& /*dictionary*/, encoders chosen) {
    std::vector<bytes> streams{filtered(plain, width, block)};
    if (chosen == encoders::all) streams.push_back(filtered(plain, width, 0));
    return streams;
  };
  const auto invent = [=](random_source& random, std::size_t /*dictionary_size*/) {
    return filtered(sample(texture::patchwork, width * random.below(400), random), width,
                    8 * random.between(1, 30));
  };
  const auto rule_cases = [=] {
    const bytes good = filtered(bytes(83 * width, 'f'), width, 32);
    const bytes one = sized(block_of<lz4_format>(bytes(8 * width)));
    return std::vector<rule_case>{
        {"the default block, unstated", filter_header(8 * width, 0) + one, success(8 * width)},
        bad("half a header", bytes(9), cause::truncated),
        bad("short last elements", cut_short(good), cause::truncated),
        bad("garbage after a chunk", good + text(), cause::trailing_bytes),
        bad("garbage after no data", filter_header(0, 0) + text(), cause::trailing_bytes),
        bad("a block of 12 elements", filter_header(8 * width, 12 * width) + one,
            cause::partial_element),
        bad("a block that is too short", filter_header(16 * width, 0) + one, cause::size_mismatch),
        bad("a missing block", filter_header(16 * width, 8 * width) + one, cause::truncated),
        bad("a size that the blocks cannot reach", filter_header(width << 50, 0) + one,
            cause::truncated)};
  };
  return {
      .name = "bitshuffle-lz4",
      .encode = encode,
      .decode = [=](const bytes& input, std::size_t capacity,
                    const bytes&) { return unfiltered(byte_reader{view(input)}, capacity, width); },
      .invent = invent,
      .rule_cases = rule_cases,
      .may_accept_wrongly = lz4_format::reference().may_accept_wrongly,
      .element_bytes = width};
}

oracle oracle_of(cudec::fletcher32 /*codec*/) {
  return checksum_oracle(
      "fletcher32",
      [](const bytes& plain) {
        return plain.empty() ? 0 : H5_checksum_fletcher32(plain.data(), plain.size());
      },
      [](std::uint64_t stated, std::uint64_t right) {
        return stated == ((right & 0xff00ff) << 8 | (right >> 8 & 0xff00ff));
      });
}

oracle oracle_of(cudec::crc32c /*codec*/) {
  return checksum_oracle("crc32c", crc32c_of, [](std::uint64_t, std::uint64_t) { return false; });
}

} // namespace test
