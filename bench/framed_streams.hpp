// Writes the framings around given streams, with the block sizes that their writers use by default.
// A stream that does not shrink is not stored, so a framing holds just what its inner format is
// timed on.
#pragma once

#include <algorithm>
#include <cudec/cudec.hpp>
#include <span>
#include <stdexcept>

#include "encoders.hpp"

namespace bench::framed {

using plain_bytes = std::span<const std::uint8_t>;

inline constexpr std::size_t kib = 1024;

inline void put(bytes& to, std::uint64_t value, int count, bool is_big_endian = false) {
  for (int i = 0; i < count; ++i)
    to.push_back(static_cast<std::uint8_t>(value >> 8 * (is_big_endian ? count - 1 - i : i)));
}

inline void put(bytes& to, const bytes& more) { to.insert(to.end(), more.begin(), more.end()); }

template <class Visit>
void for_each_block(plain_bytes plain, std::size_t size, Visit visit) {
  for (std::size_t at = 0; at < plain.size(); at += size)
    visit(plain.subspan(at, std::min(size, plain.size() - at)));
}

/// By cudec itself, on the host.
template <class Codec>
bytes encode_with(plain_bytes plain) {
  bytes stream(cudec::max_encoded_bytes(Codec{}, plain.size()));
  cudec::result done{};
  const cudec::status ran = cudec::batch_encoder<Codec>{}.encode(
      cudec::chunks(&plain, 1), cudec::chunks(&stream, 1), &done, cudec::on_host);
  if (ran != cudec::status::ok || done.status != cudec::status::ok)
    throw std::runtime_error{"cannot encode"};
  stream.resize(done.bytes);
  return stream;
}

template <encoder First, encoder Second>
bytes in_turn(plain_bytes plain) {
  return Second(First(plain));
}

/// c-blosc splits the blocks of LZ4 into a stream for each of 4 bytes, and not those of Zstandard.
template <std::uint32_t Flags, std::size_t BlockBytes, encoder Shuffle, encoder Encode>
bytes blosc(plain_bytes plain) {
  const std::size_t block = std::min(BlockBytes, plain.size());
  const std::size_t each = (Flags & 0x10) != 0 ? block : block / 4;
  const std::size_t table_end = 16 + 4 * (plain.size() / block);
  bytes starts;
  bytes body;
  for_each_block(plain, block, [&](plain_bytes part) {
    put(starts, table_end + body.size(), 4);
    for_each_block(Shuffle(part), each, [&](plain_bytes split) {
      bytes stream = Encode(split);
      if (stream.size() == each) stream = encode_copy(split); // which that size would mean
      put(body, stream.size(), 4);
      put(body, stream);
    });
  });
  bytes chunk{2, 1, Flags, 4};
  for (const std::size_t size : {plain.size(), block, table_end + body.size()}) put(chunk, size, 4);
  put(chunk, starts);
  put(chunk, body);
  return chunk;
}

template <encoder Encode>
bytes orc(plain_bytes plain) {
  bytes stream;
  for_each_block(plain, 256 * kib, [&](plain_bytes part) {
    const bytes block = Encode(part);
    put(stream, 2 * block.size(), 3);
    put(stream, block);
  });
  return stream;
}

/// With Spark's blocks.
inline bytes lz4_java(plain_bytes plain) {
  bytes stream;
  const auto add = [&](const bytes& block, std::size_t size, std::uint32_t checksum) {
    put(stream, {'L', 'Z', '4', 'B', 'l', 'o', 'c', 'k', 0x25});
    for (const std::size_t field : {block.size(), size, std::size_t{checksum} % (1U << 28)})
      put(stream, field, 4);
    put(stream, block);
  };
  for_each_block(plain, 32 * kib, [&](plain_bytes part) {
    add(encode_lz4(part), part.size(),
        cudec::detail::xxhash32::of(cudec::thread{}, {part.data(), part.size()}, 0x9747'b28c));
  });
  add({}, 0, 0);
  return stream;
}

inline bytes lz4_sized(plain_bytes plain) {
  bytes stream;
  put(stream, plain.size(), 4);
  put(stream, encode_lz4(plain));
  return stream;
}

/// Hadoop's framing with one block, as Arrow writes a page.
inline bytes lz4_parquet(plain_bytes plain) {
  const bytes block = encode_lz4(plain);
  bytes page;
  put(page, plain.size() << 32 | block.size(), 8, true);
  put(page, block);
  return page;
}

inline bytes bit_shuffle_lz4(plain_bytes plain) {
  bytes stream;
  put(stream, plain.size(), 8, true);
  put(stream, 8 * kib, 4, true);
  for_each_block(encode_with<cudec::bit_shuffle<4>>(plain), 8 * kib, [&](plain_bytes part) {
    const bytes block = encode_lz4(part);
    put(stream, block.size(), 4, true);
    put(stream, block);
  });
  return stream;
}

} // namespace bench::framed
