#include "formats/chains.hpp"

#include <algorithm>

#include "support/numbers.hpp"

namespace test {
namespace {

using cudec::cause;
using cudec::failure;
using verdict = std::optional<bytes>;

constexpr std::size_t cut_bytes = 32;

bytes stream_of(const oracle& format, const bytes& plain) {
  return format.encode(plain, {}, encoders::usual).front();
}

std::vector<rule_case> broken_rules(const oracle& format) {
  std::vector<rule_case> cases = format.rule_cases();
  std::erase_if(cases, [](const rule_case& each) { return each.expected.cause == cause::none; });
  return cases;
}

bytes side_by_side(const bytes& first, const bytes& second) {
  return words({first.size() / 4}) + first + second;
}

std::vector<rule_case> composite_rules(const oracle& first, const oracle& second) {
  const bytes eight = stream_of(first, bytes(32, 1));
  std::vector<rule_case> cases{
      {"half a header", bytes(2), failure(cause::truncated)},
      {"a first part past the end", words({eight.size() / 4 + 1}) + eight,
       failure(cause::truncated)},
      {"the longest first part", words({0xffff'ffff}) + eight, failure(cause::truncated)},
      {"a first part of nine values", side_by_side(stream_of(first, bytes(36, 1)), {}),
       failure(cause::size_mismatch)},
      {"a second part of seven values", side_by_side(eight, stream_of(second, bytes(28, 1))),
       cudec::success(60)},
      {"a second part of eight values", side_by_side(eight, stream_of(second, bytes(32, 1))),
       failure(cause::size_mismatch)}};
  for (const rule_case& each : broken_rules(first)) {
    if (each.input.size() % 4 == 0)
      cases.push_back({each.name, side_by_side(each.input, {}), each.expected});
  }
  for (const rule_case& each : broken_rules(second)) {
    cases.push_back({each.name, side_by_side(eight, each.input), each.expected});
  }
  return cases;
}

} // namespace

oracle serial_oracle(const oracle& first, const oracle& second) {
  const auto decode = [=](const bytes& input, std::size_t capacity,
                          const bytes& /*dictionary*/) -> verdict {
    const verdict middle = second.decode(input, 2 * capacity + 1000, {}); // none grows more
    return middle ? first.decode(*middle, capacity, {}) : std::nullopt;
  };
  return {
      .name = "serial(" + first.name + ',' + second.name + ')',
      .encode = [=](const bytes& plain, const bytes& /*dictionary*/,
                    encoders chosen) { return second.encode(stream_of(first, plain), {}, chosen); },
      .decode = decode,
      .invent =
          [=](random_source& random, std::size_t /*dictionary_size*/) {
            const bytes odd = second.invent(random, 0);
            return decode(odd, 9000, {}) ? odd : stream_of(second, first.invent(random, 0));
          },
      .rule_cases =
          [=] {
            std::vector<rule_case> cases = broken_rules(second);
            for (const rule_case& each : broken_rules(first)) {
              if (each.input.size() % second.element_bytes != 0) continue;
              cases.push_back({each.name, stream_of(second, each.input), each.expected});
            }
            return cases;
          },
      .may_accept_wrongly =
          [=](const bytes& input, cause broken) {
            if (second.may_accept_wrongly && second.may_accept_wrongly(input, broken)) return true;
            const verdict middle = second.decode(input, 1 << 20, {});
            return middle && first.may_accept_wrongly && first.may_accept_wrongly(*middle, broken);
          },
      .finds_matches = first.finds_matches || second.finds_matches,
      .element_bytes = first.element_bytes};
}

oracle composite_oracle(const oracle& first, const oracle& second) {
  const auto write = [=](const bytes& plain) {
    const auto cut = plain.end() - static_cast<std::ptrdiff_t>(plain.size() % cut_bytes);
    return side_by_side(cut == plain.begin() ? bytes{} : stream_of(first, {plain.begin(), cut}),
                        cut == plain.end() ? bytes{} : stream_of(second, {cut, plain.end()}));
  };
  const auto decode = [=](const bytes& input, std::size_t capacity,
                          const bytes& /*dictionary*/) -> verdict {
    if (input.empty()) return bytes{};
    if (input.size() < 4) return std::nullopt;
    const auto first_bytes = static_cast<std::ptrdiff_t>(4 * to_numbers(input, 4).front());
    if (first_bytes > std::ssize(input) - 4) return std::nullopt;
    const auto cut = input.begin() + 4 + first_bytes;
    const verdict most = first.decode({input.begin() + 4, cut}, capacity, {});
    if (!most || most->size() % cut_bytes != 0) return std::nullopt;
    const verdict rest =
        second.decode({cut, input.end()}, std::min(capacity - most->size(), cut_bytes - 4), {});
    return rest && rest->size() % 4 == 0 ? verdict{*most + *rest} : std::nullopt;
  };
  return {.name = "composite(" + first.name + ',' + second.name + ')',
          .encode = [=](const bytes& plain, const bytes& /*dictionary*/,
                        encoders /*chosen*/) { return std::vector<bytes>{write(plain)}; },
          .decode = decode,
          .invent =
              [=](random_source& random, std::size_t /*dictionary_size*/) {
                const bytes odd = side_by_side(first.invent(random, 0), {});
                return decode(odd, 9000, {})
                           ? odd
                           : write(words(random_numbers(random.below(700), 32, random)));
              },
          .rule_cases = [=] { return composite_rules(first, second); },
          .element_bytes = 4};
}

} // namespace test
