// Each rule of FastLanes has its cause, on every executor that has a tree with such a stage.
#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <functional>
#include <string>
#include <vector>

#include "arrays/check.hpp"

namespace test {
namespace {

using cudec::cause;

constexpr std::size_t count = 3072;

/// Three vectors of zeros, with four patches of 1 wherever a stage takes them.
array valid_array(const tree& kinds) {
  array made{kinds};
  for (stage& each : made.stages) {
    each.count = count;
    each.width = 1;
    each.table.assign(numbers(each.kind == encoding::delta ? 3 * 128 / each.value_bytes : 6));
    each.index.assign(each.kind == encoding::rle ? numbers{7, 9, 11} : numbers{0, 2, 3});
    each.positions.assign({5, 900, 1024, 3071});
    each.patches.assign(numbers(4, kinds.size() == 3 ? 0 : 1));
  }
  made.input.resize(kinds.back().kind == encoding::bitpacked ? count / 8
                                                             : count * kinds.back().value_bytes);
  return made;
}

struct rule {
  std::string name;
  cause expected;
  std::function<void(stage&, array&)> change;
};

auto setting(std::uint64_t stage::* member, std::uint64_t value) {
  return [=](stage& own, array& /*all*/) { own.*member = value; };
}

auto setting(side_buffer stage::* member, const numbers& values) {
  return [=](stage& own, array& /*all*/) { (own.*member).assign(values); };
}

auto resizing(side_buffer stage::* member, int elements) {
  return [=](stage& own, array& /*all*/) {
    side_buffer& buffer = own.*member;
    buffer.data.resize(buffer.data.size() + static_cast<std::size_t>(elements) * buffer.width);
  };
}

auto unindexed(const numbers& positions) {
  return [=](stage& own, array& /*all*/) {
    own.positions.assign(positions);
    own.index = {};
  };
}

/// Makes the last value of the child the largest of its type. The child's own patch does that.
void widen_last_code(stage& /*own*/, array& all) {
  all.stages.back().patches.assign({0, 0, 0, UINT64_MAX});
}

std::vector<rule> patch_rules() {
  const auto positions = &stage::positions;
  return {
      {"no index", cause::none, unindexed({5, 900, 1024, 3071})},
      {"a value missing", cause::side_buffer_size, resizing(&stage::patches, -1)},
      {"an index entry missing", cause::side_buffer_size, resizing(&stage::index, -1)},
      {"an index with a closing entry", cause::side_buffer_size, resizing(&stage::index, 1)},
      {"a position past the end", cause::patch_out_of_range,
       setting(positions, {5, 900, 1024, 3072})},
      {"the same, with no index", cause::patch_out_of_range, unindexed({5, 900, 1024, 3072})},
      {"a position before the base", cause::patch_out_of_range, setting(&stage::base, 6)},
      {"positions that fall", cause::unordered_patches, setting(positions, {900, 5, 1024, 3071})},
      {"a position twice", cause::unordered_patches, setting(positions, {5, 5, 1024, 3071})},
      {"vectors out of order", cause::unordered_patches, unindexed({3071, 1024, 900, 5})},
      {"an index that is one short", cause::misplaced_patch, setting(&stage::index, {0, 1, 3})},
      {"an index that is one long", cause::misplaced_patch, setting(&stage::index, {0, 3, 3})},
      {"an index that falls", cause::misplaced_patch, setting(&stage::index, {0, 3, 2})},
      {"an index past the patches", cause::misplaced_patch, setting(&stage::index, {0, 2, 9})},
      {"too many skipped", cause::misplaced_patch, setting(&stage::skip, 1)},
      {"a base beyond any array", cause::invalid_parameter, setting(&stage::base, UINT64_MAX)}};
}

std::vector<rule> slice_rules() {
  return {{"an offset of 1,024", cause::invalid_slice, setting(&stage::offset, 1024)},
          {"a count beyond the limit", cause::size_limit, setting(&stage::count, UINT64_MAX)}};
}

/// Of a stage that takes a slice of whole vectors.
std::vector<rule> child_rules(const tree& kinds) {
  std::vector<rule> rules = slice_rules();
  rules.push_back(
      {"a slice past the child's end", cause::invalid_slice, setting(&stage::offset, 1)});
  if (kinds.back().kind != encoding::bitpacked) return rules;
  rules.push_back({"a sliced child", cause::nested_slice, [](stage& /*own*/, array& all) {
                     all.stages.back().offset = 1;
                     all.stages.back().count = count - 1;
                   }});
  return rules;
}

std::vector<rule> operator+(std::vector<rule> front, const std::vector<rule>& back) {
  front.insert(front.end(), back.begin(), back.end());
  return front;
}

std::vector<rule> rules_of(const stage& kind, const tree& kinds) {
  const auto resize_input = [](int change) {
    return [=](stage& /*own*/, array& all) {
      all.input.resize(all.input.size() + static_cast<std::size_t>(change));
    };
  };
  const std::size_t most = kind.value_bytes == 4 ? 10 : 23;
  using rules = std::vector<rule>;
  switch (kind.kind) {
    case encoding::bitpacked:
      return patch_rules() + slice_rules() +
             rules{{"a width above the type's", cause::invalid_width,
                    setting(&stage::width, 8 * kind.value_bytes + 1)},
                   {"a byte missing", cause::truncated, resize_input(-1)},
                   {"no bytes", cause::truncated, resize_input(-int{count / 8})},
                   {"a byte too many", cause::trailing_bytes, resize_input(1)}};
    case encoding::delta:
      return child_rules(kinds) +
             rules{{"a base missing", cause::side_buffer_size, resizing(&stage::table, -1)},
                   {"a base too many", cause::side_buffer_size, resizing(&stage::table, 1)}} +
             (kinds.size() == 1 && kind.value_bytes > 1
                  ? rules{{"part of a delta", cause::partial_element, resize_input(1)}}
                  : rules{});
    case encoding::dictionary:
      return {{"a table that is just long enough", cause::none, resizing(&stage::table, -4)},
              {"a code at the table's end", cause::code_out_of_range, resizing(&stage::table, -5)},
              {"no table", cause::code_out_of_range, resizing(&stage::table, -6)},
              {"the largest code", cause::code_out_of_range, widen_last_code}};
    case encoding::rle:
      return child_rules(kinds) +
             rules{{"an offset missing", cause::side_buffer_size, resizing(&stage::index, -1)},
                   {"offsets that fall", cause::code_out_of_range,
                    setting(&stage::index, {7, 11, 9})},
                   {"an offset before the first", cause::code_out_of_range,
                    setting(&stage::index, {7, 6, 11})},
                   {"a vector with no runs", cause::code_out_of_range,
                    setting(&stage::index, {7, 7, 11})},
                   {"an offset past the table", cause::code_out_of_range,
                    setting(&stage::index, {7, 9, 14})},
                   {"the largest run", cause::code_out_of_range, widen_last_code}};
    case encoding::alp:
      return patch_rules() +
             rules{{"the largest e", cause::none, setting(&stage::e, most)},
                   {"e too large", cause::invalid_exponent, setting(&stage::e, most + 1)},
                   {"f too large", cause::invalid_exponent, setting(&stage::f, most + 1)}};
    default: return {};
  }
}

TEST_CASE("each rule of FastLanes has its cause", "[reduced][sample]") {
  const array_subject tested = each_array_subject();
  const array valid = valid_array(tested.kinds);
  const std::size_t capacity = count * tested.kinds.front().value_bytes;
  std::vector<rule> rules{{"nothing wrong", cause::none, {}}};
  std::vector<array_task> tasks{{valid, capacity}};
  for (std::size_t i = 0; i < tested.kinds.size(); ++i) {
    for (const rule& each : rules_of(tested.kinds[i], tested.kinds)) {
      array& changed = tasks.emplace_back(valid, capacity).data;
      each.change(changed.stages[i], changed);
      rules.push_back(each);
    }
  }
  for (std::size_t i = 0; const array_outcome& each : run_checked(tested, tasks)) {
    CAPTURE(tested.name, i, rules[i].name);
    CHECK(each.decoded.cause == rules[i++].expected);
  }
}

} // namespace
} // namespace test
