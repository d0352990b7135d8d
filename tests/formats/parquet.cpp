#include "formats/parquet.hpp"

#include <algorithm>
#include <bit>
#include <string>
#include <utility>

#include "support/bits.hpp"

namespace test::parquet {
namespace {

using cudec::cause;
using cudec::failure;
using cudec::success;
using verdict = std::optional<bytes>;

bytes pack_bits(const numbers& values, std::size_t width) {
  std::vector<bits> fields;
  for (const std::uint64_t value : values) fields.push_back({value, width});
  return packed(fields);
}

std::size_t width_of(std::uint64_t value) {
  return static_cast<std::size_t>(std::bit_width(value));
}

/// It goes on with zeros after a fault.
struct reader {
  const bytes& input;
  std::size_t at = 0;
  bool is_good = true;

  std::uint64_t byte() {
    is_good = is_good && at < input.size();
    return is_good ? input[at++] : 0;
  }

  std::uint64_t varint(std::size_t longest) {
    std::uint64_t value = 0;
    for (std::size_t i = 0; i < longest; ++i) {
      const std::uint64_t next = byte();
      value |= next % 128 << 7 * i;
      if (next < 128) return value;
    }
    is_good = false;
    return 0;
  }

  numbers packed(std::size_t count, std::size_t width) {
    numbers values(count);
    std::uint64_t current = 0;
    for (std::size_t bit = 0; bit < count * width && is_good; ++bit) {
      if (bit % 8 == 0) current = byte();
      values[bit / width] |= (current >> bit % 8 & 1) << bit % width;
    }
    return values;
  }

  numbers hybrid(std::size_t count, std::size_t width) {
    numbers values;
    while (is_good && values.size() < count) {
      const std::uint64_t header = varint(5);
      const std::size_t left = count - values.size();
      if (header % 2 == 0) {
        values.insert(values.end(), std::min(header / 2, left), packed(1, (width + 7) / 8 * 8)[0]);
      } else {
        std::ranges::copy(packed(std::min(header / 2 * 8, left), width), back_inserter(values));
      }
    }
    return values;
  }

  numbers deltas(std::size_t size, std::size_t most) {
    const std::uint64_t block = varint(5);
    const std::uint64_t miniblocks = varint(5);
    const std::uint64_t count = varint(5);
    numbers values{from_zigzag(varint(10), 64)};
    is_good = is_good && block != 0 && block % 128 == 0 && block <= 32'768 && miniblocks != 0 &&
              block % miniblocks == 0 && block / miniblocks % 32 == 0 && count <= most;
    while (is_good && values.size() < count) {
      const std::uint64_t least = from_zigzag(varint(10), 64);
      for (const std::uint64_t width : packed(miniblocks, 8)) {
        if (values.size() >= count) break;
        is_good = is_good && width <= 8 * size;
        for (const std::uint64_t each : packed(block / miniblocks, width))
          values.push_back(values.back() + least + each);
      }
    }
    values.resize(is_good ? count : 0);
    for (std::uint64_t& each : values) each = low_bits(each, 8 * size);
    return values;
  }
};

std::optional<numbers> read_hybrid(const bytes& input, std::size_t count, std::size_t size,
                                   std::size_t width) {
  reader from{input};
  if (count != 0 && width == cudec::parquet::leading_width) width = from.byte();
  if (count != 0 && width > 8 * size) return std::nullopt;
  const numbers values = from.hybrid(count, width);
  return from.is_good ? std::optional{values} : std::nullopt;
}

/// In runs of equal values, and stretches of different ones.
numbers runs_below(std::uint64_t limit, std::size_t count, random_source& random) {
  numbers values;
  const std::size_t longest = std::size_t{1} << random.below(10);
  while (values.size() < count) {
    const std::size_t repeats = random.below(2) == 0 ? 1 : random.between(1, longest);
    values.insert(values.end(), repeats, random_bits(32, random) % limit);
  }
  values.resize(count);
  return values;
}

bytes with_width(const numbers& values, std::size_t width, random_source& random) {
  return little_endian(width, 1) + write_hybrid(values, width, random);
}

bytes write_strings(const std::vector<bytes>& strings, bool has_prefixes, random_source& random) {
  numbers prefixes;
  numbers lengths;
  bytes data;
  bytes before;
  for (const bytes& each : strings) {
    auto first = has_prefixes ? std::ranges::mismatch(each, before).in1 : each.begin();
    if (random.below(9) == 0) first -= (first - each.begin()) / 2;
    prefixes.push_back(static_cast<std::uint64_t>(first - each.begin()));
    lengths.push_back(static_cast<std::uint64_t>(each.end() - first));
    data.insert(data.end(), first, each.end());
    before = each;
  }
  const bytes front = has_prefixes ? write_deltas(prefixes, 4, random) : bytes{};
  return front + write_deltas(lengths, 4, random) + data;
}

verdict read_strings(const bytes& input, std::size_t capacity, bool has_prefixes) {
  if (input.empty()) return bytes{};
  reader from{input};
  numbers prefixes = has_prefixes ? from.deltas(4, capacity / 4) : numbers{};
  const numbers lengths = from.deltas(4, capacity / 4);
  if (!has_prefixes) prefixes.resize(lengths.size());
  if (!from.is_good || prefixes.size() != lengths.size()) return std::nullopt;
  std::vector<bytes> strings;
  std::size_t size = 4;
  bytes current;
  for (std::size_t i = 0; i < lengths.size(); ++i) {
    size += 4 + prefixes[i] + lengths[i];
    if (prefixes[i] > current.size() || size > capacity) return std::nullopt;
    current.resize(prefixes[i]);
    current = std::move(current) + to_bytes(from.packed(lengths[i], 8), 1);
    strings.push_back(current);
  }
  if (!from.is_good || from.at != input.size() || size > capacity) return std::nullopt;
  return joined(strings);
}

bytes header(std::uint64_t block, std::uint64_t miniblocks, std::uint64_t count) {
  return varint(block) + varint(miniblocks) + varint(count) + bytes{0};
}

std::vector<rule_case> delta_rules(std::size_t size) {
  const auto too_wide = static_cast<std::uint8_t>(8 * size + 1);
  const bytes two = header(128, 4, 2);
  return {
      {"a header that stops", bytes{128, 1, 4}, failure(cause::truncated)},
      {"a count of six bytes", header(128, 4, 1ULL << 35), failure(cause::invalid_varint)},
      {"a block of 64", header(64, 2, 1), failure(cause::partial_element)},
      {"a block of none", header(0, 1, 1), failure(cause::partial_element)},
      {"no miniblocks", header(128, 0, 1), failure(cause::partial_element)},
      {"miniblocks of 16", header(128, 8, 1), failure(cause::partial_element)},
      {"too large a block", header(32'896, 1, 1), failure(cause::size_limit)},
      {"2^31 values", header(128, 4, 1ULL << 31), failure(cause::size_limit)},
      {"no block", two, failure(cause::truncated)},
      {"too wide", two + bytes{0, too_wide, 0, 0, 0} + bytes(300), failure(cause::invalid_width)},
      {"no padding", two + bytes{0, 8, 0, 0, 0} + bytes(31), failure(cause::truncated)}};
}

} // namespace

bytes write_hybrid(const numbers& values, std::size_t width, random_source& random) {
  bytes stream;
  const std::size_t longest = std::size_t{1} << random.below(8);
  const bool is_steady = random.below(3) == 0; // most runs are alike, as real writers' are
  for (auto next = values.begin(); next != values.end();) {
    const auto left = static_cast<std::size_t>(values.end() - next);
    if (random.below(50) == 0) stream.push_back(1); // a run of no values
    if (random.below(is_steady ? 20 : 2) == 0) {
      const auto end = std::find_if(next, values.end(), [&](auto each) { return each != *next; });
      const auto count = static_cast<std::size_t>(end - next) + (end == values.end() ? 5 : 0);
      stream = std::move(stream) + varint(2 * count) + little_endian(*next, (width + 7) / 8);
      next = end;
    } else {
      const std::size_t groups = is_steady ? longest : random.between(1, longest);
      numbers part{next, next + static_cast<std::ptrdiff_t>(std::min(8 * groups, left))};
      next += std::ssize(part);
      if (random.below(2) == 0) part.resize(8 * groups, low_bits(UINT64_MAX, width));
      stream = std::move(stream) + varint(2 * groups + 1) + pack_bits(part, width);
    }
  }
  return stream;
}

bytes write_deltas(const numbers& values, std::size_t size, random_source& random) {
  const std::size_t block = 128 * (random.below(2) == 0 ? 1 : random.between(1, 16));
  const std::size_t miniblocks = random.below(3) == 0 ? block / 32 : 1U << random.below(3);
  const std::size_t each = block / miniblocks;
  const std::size_t bits = 8 * size;
  const auto as_signed = [&](std::uint64_t value) {
    return static_cast<std::int64_t>(value << (64 - bits)) >> (64 - bits);
  };
  bytes stream = varint(block) + varint(miniblocks) + varint(values.size()) +
                 varint(to_zigzag(values.empty() ? 0 : values[0], bits));
  for (std::size_t first = 1; first < values.size(); first += block) {
    numbers deltas;
    for (std::size_t i = first; i < std::min(first + block, values.size()); ++i)
      deltas.push_back(low_bits(values[i] - values[i - 1], bits));
    const std::uint64_t least = std::ranges::min(deltas, {}, as_signed);
    bytes widths = random.noise(miniblocks);
    bytes packed;
    for (std::size_t at = 0; at < deltas.size(); at += each) {
      numbers part;
      for (std::size_t i = at; i < std::min(at + each, deltas.size()); ++i)
        part.push_back(low_bits(deltas[i] - least, bits));
      std::size_t width = width_of(std::ranges::max(part));
      if (random.below(8) == 0) width = random.between(width, bits);
      part.resize(each, random_bits(width, random));
      widths[at / each] = static_cast<std::uint8_t>(width);
      packed = std::move(packed) + pack_bits(part, width);
    }
    stream = std::move(stream) + varint(to_zigzag(least, bits)) + widths + packed;
  }
  return stream;
}

bytes joined(const std::vector<bytes>& strings) {
  numbers offsets{0};
  bytes data;
  for (const bytes& each : strings) {
    data.insert(data.end(), each.begin(), each.end());
    offsets.push_back(data.size());
  }
  return words(offsets) + data;
}

std::vector<bytes> random_strings(std::size_t count, random_source& random) {
  const std::size_t longest = std::size_t{1} << random.below(8);
  std::vector<bytes> strings;
  bytes current;
  for (std::size_t i = 0; i < count; ++i) {
    current.resize(random.below(4) == 0 ? current.size() : random.below(current.size() + 1));
    strings.push_back(current = std::move(current) + random.noise(random.below(longest)));
  }
  return strings;
}

oracle hybrid_oracle(std::size_t size, std::uint32_t width) {
  const bool leads = width == cudec::parquet::leading_width;
  oracle made;
  made.name = leads ? "parquet-codes" : "parquet-levels";
  made.has_dictionary = true;
  made.decode = [=](const bytes& input, std::size_t capacity, const bytes& dictionary) -> verdict {
    const auto values = read_hybrid(input, values_per_byte * dictionary.size(), size, width);
    if (!values || values->size() * size > capacity) return std::nullopt;
    return to_bytes(*values, size);
  };
  made.invent = [=](random_source& random, std::size_t dictionary_size) {
    const std::size_t bits = leads ? random.between(0, 8 * size) : width;
    const numbers values = runs_below(1ULL << bits, values_per_byte * dictionary_size, random);
    return (leads ? with_width : write_hybrid)(values, bits, random) + bytes(random.below(9));
  };
  made.rule_cases = [=]() -> std::vector<rule_case> {
    const bytes front = leads ? bytes{3} : bytes{};
    std::vector<rule_case> cases{
        {"nothing", {}, failure(cause::truncated)},
        {"too few values", front + bytes{4, 1}, failure(cause::truncated)},
        {"a run with no value", front + varint(9000), failure(cause::truncated)},
        {"too few bits", front + varint(9001) + bytes(20), failure(cause::truncated)},
        {"a header of six bytes", front + varint(1ULL << 35), failure(cause::invalid_varint)}};
    if (leads)
      cases.push_back({"33 bits", bytes{33, 200, 1} + bytes(5), failure(cause::invalid_width)});
    return cases;
  };
  return made;
}

oracle dictionary_oracle(std::size_t size) {
  oracle made;
  made.name = "parquet-dictionary";
  made.has_dictionary = true;
  made.decode = [=](const bytes& input, std::size_t capacity, const bytes& table) -> verdict {
    const auto codes =
        read_hybrid(input, values_per_byte * table.size(), 4, cudec::parquet::leading_width);
    if (!codes || codes->size() * size > capacity) return std::nullopt;
    bytes values;
    for (const std::uint64_t code : *codes) {
      if (code >= table.size() / size) return std::nullopt;
      values.insert(values.end(), &table[code * size], &table[code * size] + size);
    }
    return values;
  };
  made.invent = [=](random_source& random, std::size_t table_size) {
    const std::size_t entries = std::max<std::size_t>(table_size / size, 1);
    return with_width(runs_below(entries, values_per_byte * table_size, random),
                      random.between(width_of(entries - 1), 32), random);
  };
  made.rule_cases = []() -> std::vector<rule_case> {
    const bytes outside{8, 2, 200};
    return {
        {"a code outside", outside + varint(9000) + bytes{0}, failure(cause::code_out_of_range)},
        {"that, and too few", outside + repeated({2, 0}, 40), failure(cause::truncated)}};
  };
  return made;
}

oracle delta_oracle(std::size_t size) {
  oracle made;
  made.name = "parquet-delta" + std::to_string(8 * size);
  made.decode = [=](const bytes& input, std::size_t capacity, const bytes& /*unused*/) -> verdict {
    if (input.empty()) return bytes{};
    reader from{input};
    const numbers values = from.deltas(size, capacity / size);
    return from.is_good ? verdict{to_bytes(values, size)} : std::nullopt;
  };
  made.invent = [=](random_source& random, std::size_t more) {
    numbers values = random_numbers(random.below(300) + values_per_byte * more, 8 * size, random);
    if (random.below(2) == 0) std::ranges::sort(values);
    return write_deltas(values, size, random) + bytes(random.below(3));
  };
  made.rule_cases = [=] {
    std::vector<rule_case> cases = delta_rules(size);
    cases.push_back({"2^31 - 1 values", header(128, 4, INT32_MAX), failure(cause::output_full)});
    cases.push_back({"the largest block", header(32'768, 1, 9) + bytes{2, 0}, success(9 * size)});
    return cases;
  };
  return made;
}

oracle strings_oracle(bool has_prefixes) {
  oracle made;
  made.name = has_prefixes ? "parquet-delta-strings" : "parquet-delta-lengths";
  made.decode = [=](const bytes& input, std::size_t capacity, const bytes& /*unused*/) {
    return read_strings(input, capacity, has_prefixes);
  };
  made.invent = [=](random_source& random, std::size_t more) {
    return write_strings(random_strings(random.below(100) + more, random), has_prefixes, random);
  };
  made.rule_cases = [=] {
    random_source random{1};
    const auto list = [&](const numbers& values) { return write_deltas(values, 4, random); };
    const bytes front = has_prefixes ? list({0, 0}) : bytes{};
    const cudec::result mismatch = failure(cause::size_mismatch);
    std::vector<rule_case> cases = delta_rules(4);
    cases.push_back({"no strings", repeated(list({}), has_prefixes ? 2 : 1), success(4)});
    cases.push_back({"a byte too few", front + list({2, 3}) + bytes(4), mismatch});
    cases.push_back({"a byte too many", front + list({2, 3}) + bytes(6), mismatch});
    cases.push_back({"a negative length", front + list({UINT32_MAX, 6}) + bytes(5), mismatch});
    if (!has_prefixes) return cases;
    cases.push_back({"no suffixes", front, failure(cause::truncated)});
    cases.push_back({"fewer suffixes", front + list({0}), mismatch});
    cases.push_back({"a first prefix", list({1}) + list({1}) + bytes(1), mismatch});
    cases.push_back({"too long a prefix", list({0, 3}) + list({2, 0}) + bytes(2), mismatch});
    cases.push_back(
        {"2 GiB", list({0, INT32_MAX}) + list({1, 0}) + bytes(1), failure(cause::size_limit)});
    return cases;
  };
  return made;
}

} // namespace test::parquet
