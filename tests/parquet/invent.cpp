#include "parquet/invent.hpp"

#include <algorithm>
#include <bit>
#include <map>

#include "formats/parquet.hpp"
#include "parquet/writer.hpp"

namespace test::parquet {
namespace {

using enum ours::physical_type;

struct value_type {
  ours::physical_type physical;
  std::size_t stored_bytes; ///< Or 0 for any number.
  const char* format;
  std::size_t slot_bytes;
};

constexpr value_type value_types[] = {
    {boolean, 1, "b", 0},
    {int32, 4, "c", 1},
    {int32, 4, "S", 2},
    {int32, 4, "tdD", 4},
    {int32, 4, "d:9,2,256", 32},
    {int64, 8, "l", 8},
    {int64, 8, "d:18,2", 16},
    {int96, 12, "tsn:", 8},
    {float32, 4, "f", 4},
    {float64, 8, "g", 8},
    {byte_array, 0, "u", 0},
    {byte_array, 0, "Z", 0},
    {byte_array, 0, "d:38,0", 16},
    {fixed_len_byte_array, 5, "w:5", 5},
    {fixed_len_byte_array, 2, "e", 2},
    {fixed_len_byte_array, 3, "d:6,1,32", 4},
    {fixed_len_byte_array, 11, "d:25,1", 16},
};

template <class Choices>
auto pick(random_source& random, const Choices& choices) {
  return choices[random.below(std::size(choices))];
}

/// As Arrow holds it.
bytes slot_of(const value_type& type, bytes stored) {
  if (type.slot_bytes == 0) return stored;
  if (type.physical == int96) {
    const numbers parts = to_numbers(stored, 4);
    const auto days = static_cast<std::uint64_t>(static_cast<std::int32_t>(parts[2])) - 2'440'588;
    return to_bytes({days * 86'400'000'000'000 + (parts[1] << 32 | parts[0])}, 8);
  }
  if (type.format[0] == 'd' && type.physical != int32 && type.physical != int64)
    std::ranges::reverse(stored);
  stored.resize(type.slot_bytes, !stored.empty() && stored.back() >= 0x80 ? 0xff : 0);
  return stored;
}

struct entry {
  std::uint64_t repetition;
  std::uint64_t definition;
  std::optional<bytes> value;
};

struct leaf_data {
  value_type type;
  ours::leaf described;
  std::vector<bytes> choices; ///< Of values, so that a dictionary is worth having.
  std::vector<entry> entries = {};
};

bytes deltas_of(const std::vector<bytes>& strings, random_source& random) {
  numbers lengths;
  bytes all;
  for (const bytes& each : strings) {
    lengths.push_back(each.size());
    all = std::move(all) + each;
  }
  return write_deltas(lengths, 4, random) + all;
}

bytes with_prefixes(std::vector<bytes> strings, random_source& random) {
  numbers prefixes(strings.size());
  for (std::size_t i = strings.size(); i-- > 1;) {
    const auto differs = std::ranges::mismatch(strings[i], strings[i - 1]).in1;
    prefixes[i] = static_cast<std::size_t>(differs - strings[i].begin());
    strings[i].erase(strings[i].begin(), differs);
  }
  return write_deltas(prefixes, 4, random) + deltas_of(strings, random);
}

bytes encoded(encoding how, const leaf_data& leaf, const std::vector<bytes>& values,
              random_source& random) {
  const std::size_t width = leaf.type.stored_bytes;
  bytes plain;
  for (const bytes& each : values) plain = std::move(plain) + (width == 0 ? sized(each) : each);
  bytes moved(plain.size());
  numbers codes;
  switch (how) {
    case encoding::rle: return sized(write_hybrid(to_numbers(plain, 1), 1, random));
    case encoding::delta_binary_packed:
      return write_deltas(to_numbers(plain, width), width, random);
    case encoding::delta_length_byte_array: return deltas_of(values, random);
    case encoding::delta_byte_array: return with_prefixes(values, random);
    case encoding::byte_stream_split:
      for (std::size_t i = 0; i < plain.size(); ++i)
        moved[i % width * values.size() + i / width] = plain[i];
      return moved;
    case encoding::plain:
      if (leaf.type.physical != boolean) return plain + bytes(8 * random.below(2));
      for (std::size_t i = 0; i < plain.size(); ++i)
        moved[i / 8] |= static_cast<std::uint8_t>(plain[i] << i % 8);
      return moved;
    default:
      for (const bytes& each : values) {
        const auto code = std::ranges::find(leaf.choices, each) - leaf.choices.begin();
        codes.push_back(static_cast<std::uint64_t>(code));
      }
      const auto bits = static_cast<std::uint8_t>(std::bit_width(leaf.choices.size() - 1));
      return bytes{bits} + write_hybrid(codes, bits, random);
  }
}

class inventor {
 public:
  explicit inventor(std::uint32_t seed)
      : random_{seed}, null_percent_{pick(random_, std::array{0U, 0U, 3U, 50U, 100U})} {}

  invented_file invent(std::size_t most_rows) {
    invented_file made;
    for (std::size_t i = random_.between(1, 3); i > 0; --i)
      made.content.columns.push_back(invent_field(0, 0, 0));
    made.rows.resize(made.content.columns.size());
    for (const leaf_data& leaf : leaves_) made.content.leaves.push_back(leaf.described);
    for (std::size_t group = random_.between(1, 2); group > 0; --group) {
      const std::size_t rows = random_.below(10) == 0 ? 0 : random_.below(most_rows + 1);
      for (std::size_t row = 0; row < rows; ++row) {
        std::size_t leaf = 0;
        for (std::size_t i = 0; i < made.rows.size(); ++i)
          made.rows[i].push_back(add_value(made.content.columns[i], leaf, 0, 0));
      }
      made.content.rows.push_back(static_cast<std::int64_t>(rows));
      for (leaf_data& leaf : leaves_) made.content.chunks.push_back(take_chunk(leaf));
    }
    return made;
  }

 private:
  field invent_field(std::size_t depth, int definition, int repetition) {
    field made{"f" + std::to_string(depth), "+s", random_.below(3) != 0};
    definition += made.is_nullable ? 1 : 0;
    const std::size_t kind = depth < 3 ? random_.below(5) : 2;
    if (kind == 0) {
      for (std::size_t i = random_.between(1, 2); i > 0; --i)
        made.children.push_back(invent_field(depth + 1, definition, repetition));
    } else if (kind == 1 && repetition == 0) {
      made.format = pick(random_, std::array{"+l", "+L", "+w:3"});
      made.children.push_back(invent_field(depth + 1, definition + 1, 1));
    } else {
      const value_type type = pick(random_, value_types);
      made.format = type.format;
      made.slot_bytes = type.slot_bytes;
      const auto length = static_cast<std::int32_t>(type.stored_bytes);
      leaves_.push_back({type, {type.physical, length, definition, repetition}, choices_of(type)});
    }
    return made;
  }

  std::vector<bytes> choices_of(const value_type& type) {
    if (type.physical == boolean) return {{0}, {1}};
    std::vector<bytes> all(pick(random_, std::array{1U, 5U, 100U}));
    // Strings of zeros and ones look like lengths.
    const bool is_deceptive = random_.below(3) == 0;
    const std::size_t longest =
        type.slot_bytes != 0 ? type.slot_bytes : pick(random_, std::array{2U, 30U, 400U});
    for (bytes& each : all) {
      each = random_.noise(type.stored_bytes != 0 ? type.stored_bytes : random_.below(longest + 1));
      for (std::uint8_t& byte : each) byte = is_deceptive ? byte / 220 : byte;
    }
    return all;
  }

  /// Gives each leaf under `type` an entry with no value.
  void add_gap(const field& type, std::size_t& leaf, std::uint64_t repetition,
               std::uint64_t definition) {
    if (type.children.empty()) leaves_[leaf++].entries.push_back({repetition, definition, {}});
    for (const field& child : type.children) add_gap(child, leaf, repetition, definition);
  }

  /// Moves `leaf` past those under `type`.
  std::string add_value(const field& type, std::size_t& leaf, std::uint64_t repetition,
                        std::uint64_t definition) {
    if (type.is_nullable && random_.below(100) < null_percent_) {
      add_gap(type, leaf, repetition, definition);
      return "null";
    }
    definition += type.is_nullable ? 1 : 0;
    if (type.children.empty()) {
      leaf_data& own = leaves_[leaf++];
      const bytes value = pick(random_, own.choices);
      own.entries.push_back({repetition, definition, value});
      return hexadecimal(slot_of(own.type, value));
    }
    std::string text;
    if (type.format == "+s") {
      for (const field& child : type.children)
        text += ',' + add_value(child, leaf, repetition, definition);
      return '{' + text.substr(1) + '}';
    }
    const std::size_t items = type.format == "+w:3" ? 3 : random_.below(5);
    if (items == 0) add_gap(type, leaf, repetition, definition);
    const std::size_t first = leaf;
    for (std::size_t i = 0; i < items; ++i) {
      leaf = first;
      text +=
          (i == 0 ? "" : ",") + add_value(type.children[0], leaf, i == 0 ? 0 : 1, definition + 1);
    }
    return '[' + text + ']';
  }

  page any_page(page_type type, std::size_t entries, encoding how) {
    return {.type = type,
            .entries = static_cast<std::int64_t>(entries),
            .how = how,
            .has_crc = random_.below(4) == 0,
            .is_compressed = random_.below(3) != 0,
            .has_other_fields = random_.below(8) == 0};
  }

  /// Of those with no dictionary.
  encoding any_encoding(ours::physical_type type) {
    std::vector all{encoding::plain,
                    encoding::rle,
                    encoding::delta_binary_packed,
                    encoding::delta_length_byte_array,
                    encoding::delta_byte_array,
                    encoding::byte_stream_split};
    std::erase_if(all,
                  [&](encoding how) { return !cudec::detail::parquet::can_encode(how, type); });
    return pick(random_, all);
  }

  page data_page(const leaf_data& leaf, std::span<const entry> entries, bool has_dictionary) {
    const encoding how = has_dictionary && random_.below(3) != 0 ? encoding::rle_dictionary
                                                                 : any_encoding(leaf.type.physical);
    page made = any_page(pick(random_, std::array{page_type::data, page_type::data_v2}),
                         entries.size(), how);
    numbers definitions;
    numbers repetitions;
    std::vector<bytes> values;
    for (const entry& each : entries) {
      definitions.push_back(each.definition);
      repetitions.push_back(each.repetition);
      if (each.value) values.push_back(*each.value);
    }
    if (const auto most = static_cast<unsigned>(leaf.described.max_definition_level); most != 0)
      made.definitions = write_hybrid(definitions, std::bit_width(most), random_);
    if (leaf.described.max_repetition_level != 0)
      made.repetitions = write_hybrid(repetitions, 1, random_);
    made.values = encoded(how, leaf, values, random_);
    return made;
  }

  /// Its pages may end within a row, or be empty.
  chunk take_chunk(leaf_data& leaf) {
    using enum ours::compression;
    chunk made{
        {},
        std::ssize(leaf.entries),
        pick(random_, std::array{uncompressed, uncompressed, snappy, gzip, lz4, zstd, lz4_raw})};
    const auto append = [&](const page& next) {
      made.data = std::move(made.data) + next.written(made.codec);
    };
    const bool has_dictionary = leaf.type.physical != boolean && random_.below(2) == 0;
    if (has_dictionary) {
      page table = any_page(page_type::dictionary, leaf.choices.size(), encoding::plain);
      table.values = encoded(encoding::plain, leaf, leaf.choices, random_);
      append(table);
    }
    for (std::span<const entry> left = leaf.entries; !left.empty();) {
      const std::size_t count = std::min(left.size(), random_.below(2 * leaf.entries.size() + 1));
      if (random_.below(10) == 0) append({.type = page_type::index, .values = {1, 2, 3}});
      append(data_page(leaf, left.first(count), has_dictionary));
      left = left.subspan(count);
    }
    leaf.entries.clear();
    return made;
  }

  random_source random_;
  std::size_t null_percent_;
  std::vector<leaf_data> leaves_;
};

} // namespace

invented_file invent_file(std::uint32_t seed, std::size_t most_rows) {
  return inventor{seed}.invent(most_rows);
}

} // namespace test::parquet
