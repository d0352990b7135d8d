#include "formats/integers.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <numeric>
#include <string>
#include <utility>

#include "support/numbers.hpp"

namespace test {
namespace {

using cudec::cause;
using cudec::failure;
using cudec::success;
using verdict = std::optional<bytes>;

/// `write` may be given a source of chance, and then takes the liberties that the format allows.
struct layout {
  std::string name;
  std::size_t width;
  std::function<bytes(const numbers&, random_source*)> write;
  std::function<std::optional<numbers>(const bytes&)> read;
  std::vector<rule_case> rules = {};
};

oracle oracle_for(const layout& format) {
  const std::size_t width = format.width;
  return {.name = format.name,
          .encode =
              [=](const bytes& plain, const bytes& /*dictionary*/, encoders /*chosen*/) {
                return std::vector<bytes>{format.write(to_numbers(plain, width), nullptr)};
              },
          .decode = [=](const bytes& input, std::size_t capacity,
                        const bytes& /*dictionary*/) -> verdict {
            const auto values = input.empty() ? numbers{} : format.read(input);
            if (!values || values->size() * width > capacity) return std::nullopt;
            return to_bytes(*values, width);
          },
          .invent =
              [=](random_source& random, std::size_t /*dictionary_size*/) {
                return format.write(random_numbers(random.below(700), 8 * width, random), &random);
              },
          .rule_cases = [=] { return format.rules; },
          .element_bytes = width};
}

/// GENIE's names are for 32-bit values.
std::string name_for(const std::string& name, std::size_t width) {
  return width == 4 ? name : name + std::to_string(8 * width);
}

/// Values that are stored whole, after `there` and before `back`.
template <class There, class Back>
oracle transform_oracle(const std::string& name, std::size_t width, There there, Back back) {
  layout format{name, width,
                [=](const numbers& values, random_source* /*random*/) {
                  return to_bytes(there(values), width);
                },
                [=](const bytes& input) -> std::optional<numbers> {
                  if (input.size() % width != 0) return std::nullopt;
                  numbers values = to_numbers(input, width);
                  return back(values);
                }};
  if (width > 1) {
    format.rules = {{"less than an element", bytes(width - 1), failure(cause::partial_element)},
                    {"a byte too many", bytes(70 * width + 1), failure(cause::partial_element)}};
  }
  return oracle_for(format);
}

/// Varints whose last byte has `last_flag` on top, padded to a multiple of `unit`.
struct varint_layout {
  std::size_t bits;
  std::uint8_t last_flag;
  std::size_t unit;

  [[nodiscard]] std::size_t longest() const { return (bits + 6) / 7; }

  /// One value, from the seven-bit groups of each of its bytes.
  [[nodiscard]] bytes flagged(bytes groups) const {
    for (std::uint8_t& group : groups) group |= last_flag ^ 0x80;
    groups.back() ^= 0x80;
    return groups;
  }

  [[nodiscard]] bytes padded(bytes stream) const {
    stream.resize((stream.size() + unit - 1) / unit * unit);
    return stream;
  }

  [[nodiscard]] bytes write(const numbers& values, random_source* random) const {
    bytes stream;
    for (std::uint64_t value : values) {
      bytes groups;
      do groups.push_back(value % 128);
      while ((value /= 128) != 0);
      if (random != nullptr && random->below(8) == 0) {
        groups.resize(random->between(groups.size(), longest()));
      }
      stream = std::move(stream) + flagged(groups);
    }
    return padded(stream);
  }

  [[nodiscard]] std::optional<numbers> read(const bytes& input) const {
    numbers values;
    std::uint64_t value = 0;
    std::size_t shift = 0;
    for (const std::uint8_t byte : input) {
      const std::uint64_t group = byte % 128;
      if (shift >= bits || group != low_bits(group, bits - shift)) return std::nullopt;
      value |= group << shift;
      shift += 7;
      if ((byte & 0x80) != last_flag) continue;
      values.push_back(std::exchange(value, 0));
      shift = 0;
    }
    if (input.size() % unit != 0 || value != 0 || shift / 7 >= unit) return std::nullopt;
    return values;
  }

  [[nodiscard]] std::vector<rule_case> rules() const {
    const bytes one = flagged({1});
    bytes largest(longest(), 0x7f);
    largest.back() = static_cast<std::uint8_t>(low_bits(0x7f, bits - 7 * (longest() - 1)));
    bytes too_large = largest;
    ++too_large.back();
    std::vector<rule_case> cases{
        {"no last byte", repeated(one, 3) + bytes{flagged({1, 1}).front()},
         failure(cause::truncated)},
        {"a run of 300 bytes", padded(flagged(bytes(300))), failure(cause::invalid_varint)}};
    // Threads take eight bytes each.
    for (std::size_t before = 0; before < 10; ++before) {
      const auto among_others = [&](const bytes& groups) {
        return padded(repeated(one, before) + flagged(groups) + repeated(one, before % 2));
      };
      cases.push_back({"the largest value", among_others(largest),
                       success((before + 1 + before % 2) * bits / 8)});
      cases.push_back({"a bit too many", among_others(too_large), failure(cause::invalid_varint)});
      cases.push_back(
          {"a byte too many", among_others(bytes(longest() + 1)), failure(cause::invalid_varint)});
    }
    return cases;
  }
};

layout varints(const std::string& name, varint_layout flags) {
  return {name, flags.bits / 8, std::bind_front(&varint_layout::write, flags),
          std::bind_front(&varint_layout::read, flags), flags.rules()};
}

bytes write_bp32(numbers values, random_source* random) {
  numbers stream{values.size()};
  while (values.size() % 128 != 0) values.push_back(random != nullptr ? random->below(2) : 0);
  std::size_t header = 0;
  for (std::size_t block = 0; block < values.size() / 32; ++block) {
    if (block % 4 == 0) {
      header = stream.size();
      stream.push_back(0);
    }
    const std::uint64_t* const own = &values[32 * block];
    std::size_t width = std::bit_width(*std::max_element(own, own + 32));
    if (random != nullptr && random->below(4) == 0) width = random->between(width, 32);
    stream[header] |= width << 8 * (3 - block % 4);
    const std::size_t first = stream.size();
    stream.resize(first + width);
    for (std::size_t bit = 0; bit < 32 * width; ++bit) {
      stream[first + bit / 32] |= (own[bit / width] >> bit % width & 1) << bit % 32;
    }
  }
  return words(stream);
}

std::optional<numbers> read_bp32(const bytes& input) {
  if (input.size() % 4 != 0) return std::nullopt;
  const numbers stream = to_numbers(input, 4);
  numbers values;
  std::size_t at = 1;
  while (values.size() < stream[0]) {
    if (at == stream.size()) return std::nullopt;
    const std::uint64_t header = stream[at++];
    for (const int shift : {24, 16, 8, 0}) {
      const std::size_t width = header >> shift & 0xff;
      if (width > 32 || width > stream.size() - at) return std::nullopt;
      const std::size_t first = values.size();
      values.resize(first + 32);
      for (std::size_t bit = 0; bit < 32 * width; ++bit) {
        values[first + bit / width] |= (stream[at + bit / 32] >> bit % 32 & 1) << bit % width;
      }
      at += width;
    }
  }
  if (at != stream.size()) return std::nullopt;
  values.resize(stream[0]);
  return values;
}

} // namespace

oracle copy_oracle() { return transform_oracle("copy", 1, std::identity{}, std::identity{}); }

oracle delta_oracle(std::size_t width) {
  const auto differences = [](numbers values) {
    std::adjacent_difference(values.begin(), values.end(), values.begin());
    return values;
  };
  const auto sums = [](numbers values) {
    std::partial_sum(values.begin(), values.end(), values.begin());
    return values;
  };
  return transform_oracle(name_for("delta", width), width, differences, sums);
}

oracle zigzag_oracle(std::size_t width) {
  const auto each = [=](auto change) {
    return [=](numbers values) {
      for (std::uint64_t& value : values) value = change(value, 8 * width);
      return values;
    };
  };
  return transform_oracle(name_for("zigzag", width), width, each(to_zigzag), each(from_zigzag));
}

oracle shuffle_oracle(std::size_t width) {
  const auto moving = [=](bool to_planes) {
    return [=](const numbers& from) {
      numbers to = from;
      const std::size_t count = from.size() / width;
      for (std::size_t i = 0; i < count * width; ++i) {
        const std::size_t in_planes = i % width * count + i / width;
        to[to_planes ? in_planes : i] = from[to_planes ? i : in_planes];
      }
      return to;
    };
  };
  return transform_oracle("shuffle" + std::to_string(width), 1, moving(true), moving(false));
}

oracle leb128_oracle(std::size_t width) {
  return oracle_for(varints("leb128_" + std::to_string(8 * width), {8 * width, 0, 1}));
}

oracle vbyte_oracle() {
  layout format = varints("varint", {32, 0x80, 4});
  format.rules.insert(format.rules.end(),
                      {{"three bytes of padding", {0x85, 0, 0, 0}, success(4)},
                       {"four bytes of padding",
                        {0x81, 0x81, 0x81, 0x81, 0, 0, 0, 0},
                        failure(cause::invalid_padding)},
                       {"nothing but padding", bytes(4), failure(cause::invalid_padding)},
                       {"padding that is not zero", {0x85, 0, 1, 0}, failure(cause::truncated)},
                       {"no padding", {0x85}, failure(cause::partial_element)}});
  return oracle_for(format);
}

oracle bp32_oracle() {
  const bytes full_page = words({0x0101'0101, 1, 2, 3, 4});
  layout format{"bp32", 4, write_bp32, read_bp32};
  format.rules = {
      {"a width of 32", words({1, 0x2000'0000}) + bytes(128), success(4)},
      {"a word missing", words({3, 0x0300'0000, 0x18d, 0}), failure(cause::truncated)},
      {"a page missing", words({129}) + full_page, failure(cause::truncated)},
      {"the largest count", words({0xffff'ffff}) + full_page, failure(cause::truncated)},
      {"a word too many", words({128}) + full_page + bytes(4), failure(cause::trailing_bytes)},
      {"a page after no values", words({0, 0}), failure(cause::trailing_bytes)},
      {"a byte too many", words({128}) + full_page + bytes(1), failure(cause::partial_element)},
      {"half a count", bytes(2), failure(cause::partial_element)}};
  for (const int shift : {0, 8, 16, 24}) {
    for (const std::uint64_t width : {33U, 128U, 255U}) {
      format.rules.push_back({"a width above 32",
                              words({256}) + full_page + words({width << shift}) + bytes(4 * width),
                              failure(cause::invalid_width)});
    }
  }
  return oracle_for(format);
}

oracle run_length_oracle() {
  const auto write = [](const numbers& values, random_source* /*random*/) {
    bytes pairs;
    for (const std::uint64_t value : values) {
      if (pairs.empty() || pairs.back() != value || pairs[pairs.size() - 2] == 255) {
        pairs.insert(pairs.end(), {0, static_cast<std::uint8_t>(value)});
      }
      ++pairs[pairs.size() - 2];
    }
    return pairs;
  };
  const auto read = [](const bytes& pairs) -> std::optional<numbers> {
    if (pairs.size() % 2 != 0) return std::nullopt;
    numbers values;
    for (std::size_t i = 0; i < pairs.size(); i += 2) {
      values.insert(values.end(), pairs[i], pairs[i + 1]);
    }
    return values;
  };
  return oracle_for(
      {"run_length", 1, write, read, {{"a lone count", {4}, failure(cause::truncated)}}});
}

} // namespace test
