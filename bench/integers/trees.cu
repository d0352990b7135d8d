// FastLanes' other encodings, and many arrays in one call.
#include <string>
#include <type_traits>
#include <vector>

#include "integers/packed_array.cuh"

namespace bench {
namespace {

using std::uint16_t;
using std::uint32_t;
using std::uint8_t;
constexpr std::size_t count = output_bytes / 4;

table::row dictionary_row(harness& bench) {
  const packed_array<uint8_t> codes{count, 8, false};
  const auto entries = random_array<uint32_t>(256);
  for_items(count, [to = bench.expected<uint32_t>(), from = raw(codes.packed),
                    values = raw(entries)] __device__(std::size_t i) {
    to[i] = values[unpacked(from, 8, i)];
  });
  const cudec::serial chain{fastlanes::dictionary<uint32_t, uint8_t>{{raw(entries), 256}},
                            codes.codec};
  return bench.row("dictionary of 256 u32", codes.bytes(),
                   bench.time_decoding(chain, codes.input()));
}

table::row rle_row(harness& bench) {
  constexpr uint32_t runs = 64; // in each vector
  const packed_array<uint16_t> indices{count, 6, false};
  const auto entries = random_array<uint32_t>(count / 1024 * runs);
  device_array<uint32_t> offsets(count / 1024);
  for_items(count, [to = bench.expected<uint32_t>(), from = raw(indices.packed),
                    values = raw(entries), firsts = raw(offsets)] __device__(std::size_t i) {
    const auto first = static_cast<uint32_t>(i / 1024 * runs);
    if (i % 1024 == 0) firsts[i / 1024] = first;
    to[i] = values[first + unpacked(from, 6, i)];
  });
  const cudec::serial chain{
      fastlanes::rle<uint32_t>{
          {raw(entries), entries.size()}, {raw(offsets), offsets.size()}, count},
      indices.codec};
  return bench.row("RLE, u32, 64 runs a vector",
                   indices.bytes() + 4 * (entries.size() + offsets.size()),
                   bench.time_decoding(chain, indices.input()));
}

template <class Float, class Integer>
table::row alp_row(harness& bench, const std::string& name) {
  using bits = std::make_unsigned_t<Integer>;
  constexpr std::size_t floats = output_bytes / sizeof(Float);
  constexpr Integer reference = -5000;
  const packed_array<bits> cents{floats, 17, false};
  for_items(floats,
            [to = bench.expected<Float>(), from = raw(cents.packed)] __device__(std::size_t i) {
              const Integer n = static_cast<Integer>(unpacked(from, 17, i)) + reference;
              to[i] = static_cast<Float>(n) * Float{10} * static_cast<Float>(0.001);
            });
  const cudec::serial chain{fastlanes::alp<Float>{.e = 3, .f = 1},
                            fastlanes::frame_of_reference<Integer>{reference}, cents.codec};
  return bench.row(name, cents.bytes(), bench.time_decoding(chain, cents.input()));
}

/// The widths go from 1 to 16 and round again.
table::row arrays_row(harness& bench, std::size_t arrays) {
  const std::size_t each = count / arrays;
  std::vector<fastlanes::bitpacked<uint32_t>> on_host;
  std::vector<std::size_t> ends{0};
  for (uint32_t i = 0; i < arrays; ++i) {
    on_host.push_back({.width = i % 16 + 1, .count = each});
    ends.push_back(ends.back() + on_host.back().packed_bytes() / 4);
  }
  const device_array<fastlanes::bitpacked<uint32_t>> codecs = on_host;
  const device_array<std::size_t> offsets = ends;
  const auto packed = random_array<uint32_t>(ends.back());
  for_items(count, [each, to = bench.expected<uint32_t>(), from = raw(packed),
                    firsts = raw(offsets), all = raw(codecs)] __device__(std::size_t i) {
    to[i] = unpacked(from + firsts[i / each], all[i / each].width, i % each);
  });
  return bench.row(std::to_string(arrays) + " arrays of u32", 4 * packed.size(),
                   bench.time_decoding(cudec::per_chunk{raw(codecs), arrays},
                                       cudec::offset_chunks(raw(packed), raw(offsets), arrays)));
}

} // namespace

table measure_trees(harness& bench) {
  table figures = harness::start_table("FastLanes", "other trees", 1);
  figures.rows = {dictionary_row(bench),
                  rle_row(bench),
                  alp_row<float, std::int32_t>(bench, "ALP, float in 17"),
                  alp_row<double, std::int64_t>(bench, "ALP, double in 17"),
                  arrays_row(bench, 1024),
                  arrays_row(bench, count / 1024)};
  return figures;
}

} // namespace bench
