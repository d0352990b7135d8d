#include "formats/gdeflate.hpp"

#include <algorithm>
#include <unordered_map>

#include "formats/deflate.hpp"
#include "support/numbers.hpp"

namespace test::gdeflate {
namespace {

using cudec::cause;
using cudec::failure;
using cudec::success;
using deflate::block;
using deflate::token;
using std::size_t;

constexpr auto wide = deflate::dialect::gdeflate;
constexpr size_t tile_bytes = 65'536;

/// Consecutive parts of `all`, of `size` elements but for the last. There is at least one.
template <class T>
std::vector<std::vector<T>> split(const std::vector<T>& all, size_t size) {
  std::vector<std::vector<T>> parts(1);
  for (const T& each : all) {
    if (parts.back().size() == size) parts.emplace_back();
    parts.back().push_back(each);
  }
  return parts;
}

/// Greedily, from the last token that began with the same three bytes.
std::vector<token> tokenize(const bytes& plain) {
  std::vector<token> tokens;
  std::unordered_map<size_t, size_t> last;
  for (size_t at = 0; at < plain.size();) {
    size_t length = 0;
    size_t distance = 0;
    if (at + 3 <= plain.size()) {
      const size_t key = plain[at] + 256 * (plain[at + 1] + size_t{256} * plain[at + 2]);
      distance = at - std::exchange(last.try_emplace(key, at).first->second, at);
    }
    const size_t most = distance == 0 || distance > 65'536 ? 0 : plain.size() - at;
    while (length < std::min<size_t>(most, 65'538) &&
           plain[at + length] == plain[at + length - distance]) {
      ++length;
    }
    tokens.push_back(length == 0 ? token{{plain[at]}} : deflate::match(length, distance, wide));
    at += std::max<size_t>(length, 1);
  }
  return tokens;
}

template <class T>
bytes page_of(const std::vector<T>& all, size_t per_block, block (*make)(const std::vector<T>&)) {
  std::vector<block> blocks;
  for (const std::vector<T>& part : split(all, per_block)) blocks.push_back(make(part));
  return write(blocks, wide);
}

std::vector<bytes> encode_page(const bytes& plain, const bytes& /*dictionary*/, encoders chosen) {
  const std::vector<token> tokens = tokenize(plain);
  const bytes usual = page_of(tokens, SIZE_MAX, deflate::dynamic);
  if (chosen == encoders::usual) return {usual};
  return {usual, page_of(plain, 65'535, deflate::stored), page_of(tokens, 500, deflate::fixed),
          page_of(tokens, 300 + tokens.size() / 8, deflate::dynamic)};
}

bytes invent_page(random_source& random, size_t /*dictionary_size*/) {
  return write(deflate::invent(random, 0, wide), wide);
}

std::vector<bytes> encode_tiles(const bytes& plain, const bytes& /*dictionary*/, encoders chosen) {
  if (plain.empty()) return {tile_stream({}, 0)};
  std::vector<std::vector<bytes>> by_encoder;
  for (const bytes& tile : split(plain, tile_bytes)) {
    const std::vector<bytes> pages = encode_page(tile, {}, chosen);
    by_encoder.resize(pages.size());
    for (size_t i = 0; i < pages.size(); ++i) by_encoder[i].push_back(pages[i]);
  }
  std::vector<bytes> streams(by_encoder.size());
  std::ranges::transform(by_encoder, streams.begin(), [&](const std::vector<bytes>& pages) {
    return tile_stream(pages, plain.size() % tile_bytes);
  });
  return streams;
}

std::optional<bytes> decode_tiles(const bytes& input, size_t capacity,
                                  const bytes& /*dictionary*/) {
  if (input.empty()) return bytes{}; // the library's rule for every format
  const numbers fields = to_numbers(input, 4);
  if (fields.size() < 2 || fields[0] % 65'536 != 0xfb04 || fields[1] % 4 != 1) return std::nullopt;
  const size_t count = fields[0] / 65'536;
  const size_t last = low_bits(fields[1] / 4, 18);
  if (fields.size() < 2 + count || last > (count == 0 ? 0 : tile_bytes)) return std::nullopt;

  const std::uint8_t* const pages = input.data() + 8 + 4 * count;
  bytes plain;
  for (size_t i = 0, begin = 0; i < count; ++i) {
    const bool is_last = i + 1 == count;
    const size_t end = is_last ? begin + fields[2] : fields[3 + i];
    if (end < begin || 8 + 4 * count + end > input.size()) return std::nullopt;
    const size_t size = is_last && last != 0 ? last : tile_bytes;
    const std::optional<bytes> tile = decode_page({pages + begin, pages + end}, size);
    if (!tile || tile->size() != size || plain.size() + size > capacity) return std::nullopt;
    plain = std::move(plain) + *tile;
    begin = end;
  }
  return plain;
}

bytes invent_tiles(random_source& random, size_t /*dictionary_size*/) {
  const bytes page = invent_page(random, 0);
  return tile_stream({page}, decode_page(page, tile_bytes).value_or(bytes{}).size());
}

std::vector<rule_case> tile_rules() {
  const auto page = [](size_t size) { return encode_page(bytes(size, 7), {}, encoders::usual)[0]; };
  const bytes full = page(tile_bytes);
  const bytes three = tile_stream({full, full, page(9)}, 9);
  const auto with_word = [&](size_t index, size_t value) {
    numbers fields = to_numbers(three, 4);
    fields[index] = value;
    return words(fields);
  };
  const bytes reserved = write({{block::kind::reserved}}, wide);
  const cudec::result whole = success(2 * tile_bytes + 9);
  std::vector<rule_case> cases{
      {"no tile", tile_stream({}, 0), success(0)},
      {"a whole last tile, as 0", tile_stream({full}, 0), success(tile_bytes)},
      {"a whole last tile, as its size", tile_stream({full}, tile_bytes), success(tile_bytes)},
      {"reserved bits", with_word(1, 0xfff0'0000 + 4 * 9 + 1), whole},
      {"bytes after each page", tile_stream({full + bytes{1}, full, page(9)}, 9) + bytes{1}, whole},
      {"another codec", with_word(0, 0x3'fb05), failure(cause::unknown_magic)},
      {"a wrong complement", with_word(0, 0x3'fa04), failure(cause::unknown_magic)},
      {"another tile size", with_word(1, 4 * 9 + 2), failure(cause::reserved_field)},
      {"a last tile past 64 KiB", tile_stream({page(tile_bytes + 1)}, tile_bytes + 1),
       failure(cause::invalid_tile_table)},
      {"the size of no tile", tile_stream({}, 9), failure(cause::invalid_tile_table)},
      {"a table past the input", with_word(0, 0xffff'fb04), failure(cause::truncated)},
      {"a last page past the input", with_word(2, 0xffff'ffff), failure(cause::truncated)},
      {"offsets that go backwards", with_word(4, 0), failure(cause::invalid_tile_table)},
      {"a short tile", tile_stream({page(tile_bytes - 1), page(9)}, 9),
       failure(cause::size_mismatch)},
      {"a long tile", tile_stream({page(tile_bytes + 1), page(9)}, 9),
       failure(cause::size_mismatch)},
      {"a long last tile", tile_stream({full, page(10)}, 9), failure(cause::size_mismatch)},
      {"an empty page", tile_stream({{}, page(9)}, 9), failure(cause::truncated)},
      {"a distance into the last tile",
       tile_stream({full, write({deflate::fixed({deflate::match(9, 1, wide)})}, wide)}, 9),
       failure(cause::offset_before_start)},
      {"two faults", tile_stream({page(1), reserved, page(1)}, 9), failure(cause::reserved_field)},
  };
  for (rule_case& each : cases) each.capacity = 3 * tile_bytes;
  return cases;
}

} // namespace

bytes tile_stream(const std::vector<bytes>& pages, size_t last) {
  numbers fields{pages.size() << 16 | 0xfb04, 4 * last + 1};
  bytes joined;
  for (const bytes& page : pages) {
    fields.push_back(fields.size() == 2 ? pages.back().size() : joined.size());
    joined = std::move(joined) + page;
  }
  return words(fields) + joined;
}

} // namespace test::gdeflate

namespace test {

oracle gdeflate_format::reference() {
  return {.name = "gdeflate-page",
          .encode = gdeflate::encode_page,
          .decode =
              [](const bytes& input, std::size_t capacity, const bytes& /*dictionary*/) {
                return input.empty() ? bytes{} : gdeflate::decode_page(input, capacity);
              },
          .invent = gdeflate::invent_page,
          .rule_cases = [] { return deflate::block_rules(gdeflate::wide); },
          .is_lz = true,
          .finds_matches = true};
}

oracle gdeflate_tiles_format::reference() {
  return {.name = "gdeflate-tiles",
          .encode = gdeflate::encode_tiles,
          .decode = gdeflate::decode_tiles,
          .invent = gdeflate::invent_tiles,
          .rule_cases = gdeflate::tile_rules,
          .is_lz = true,
          .finds_matches = true};
}

} // namespace test
