// Arrays written by Vortex's and FastLanes' own code.
#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <map>
#include <set>
#include <sstream>
#include <string>

#include "arrays/check.hpp"
#include "support/files.hpp"

namespace test {
namespace {

struct known_array {
  std::string name;
  array encoded;
  bytes expected;
};

/// Of a type such as "i16".
std::size_t bytes_of(const std::string& type) { return std::stoul(type.substr(1)) / 8; }

tree kinds_of(const row& line) {
  const std::map<std::string, encoding> by_name{
      {"bp", encoding::bitpacked},  {"for", encoding::reference},
      {"delta", encoding::delta},   {"delta_legacy", encoding::delta},
      {"zigzag", encoding::zigzag}, {"dict", encoding::dictionary},
      {"rle", encoding::rle},       {"alp", encoding::alp}};
  tree kinds;
  std::istringstream chain{line.at("chain")};
  for (std::string name; std::getline(chain, name, '>');) {
    kinds.push_back({by_name.at(name), bytes_of(line.at(kinds.empty() ? "type" : "packed_type"))});
  }
  return kinds;
}

known_array read_array(const row& line, const bytes& data) {
  const auto number = [&](const char* name) {
    return line.at(name) == "-" ? 0 : std::stoull(line.at(name));
  };
  const auto buffer = [&](const char* name) { return part_of(data, line.at(name)); };
  array encoded{kinds_of(line), buffer("packed") + buffer("deltas")};
  std::size_t count = number("count");
  std::size_t offset = number("offset");
  const auto take_slice = [&](stage& owner) {
    owner.count = count;
    owner.offset = std::exchange(offset, 0);
    count = (owner.offset + count + 1023) / 1024 * 1024;
  };
  for (stage& each : encoded.stages) {
    if (each.kind == encoding::bitpacked) {
      take_slice(each);
      each.width = number("width");
      each.positions.data = buffer("patch_pos");
      each.patches.data = buffer("patch_val");
      each.base = number("patch_base");
      each.index.data = buffer("patch_chunks");
      each.skip = number("patch_skip");
    } else if (each.kind == encoding::reference) {
      each.reference = number("reference");
    } else if (each.kind == encoding::delta) {
      take_slice(each);
      each.table.data = buffer("bases");
    } else if (each.kind == encoding::alp) {
      each.e = number("alp_e");
      each.f = number("alp_f");
      each.positions.data = buffer("alp_patch_pos");
      each.patches.data = buffer("alp_patch_val");
    } else {
      if (each.kind == encoding::rle) take_slice(each);
      each.table.data = buffer("table");
      each.index.data = buffer("table_offsets");
    }
  }
  const std::size_t width = bytes_of(line.at("type"));
  numbers expected = to_numbers(buffer("expected"), width);
  for (std::uint64_t& value : expected) value = low_bits(value, number("expected_bits"));
  return {line.at("name"), encoded, to_bytes(expected, width)};
}

std::vector<known_array> known_arrays() {
  const auto folder = vectors_folder("fastlanes");
  const bytes data = read_file(folder / "data.bin");
  std::vector<known_array> all;
  for (const row& line : read_table(folder / "manifest.tsv")) all.push_back(read_array(line, data));
  return all;
}

std::vector<known_array> of_tree(std::vector<known_array> all, const tree& kinds) {
  std::erase_if(all,
                [&](const auto& each) { return name_of(each.encoded.stages) != name_of(kinds); });
  return all;
}

TEST_CASE("Vortex's arrays decode", "[reduced]") {
  const std::vector<known_array> all = known_arrays();
  std::set<std::string> passed;
  for (const array_subject& tested : array_subjects()) {
    const std::vector<known_array> own = of_tree(all, tested.kinds);
    std::vector<array_task> tasks;
    for (const known_array& each : own) tasks.push_back({each.encoded, each.expected.size()});
    for (std::size_t i = 0; const array_outcome& each : run_checked(tested, tasks)) {
      CAPTURE(tested.name, own[i].name);
      REQUIRE(each.decoded == cudec::success(own[i].expected.size()));
      REQUIRE(each.output == own[i].expected);
      passed.insert(own[i++].name);
    }
  }
  CHECK(passed.size() == all.size());
}

/// Not a slice, nor too short to call for its width, nor with a tail of zeros under delta.
bool is_as_we_write(const known_array& each) {
  const stage& outer = each.encoded.stages.front();
  return each.name.find("slice") == std::string::npos && each.expected.size() > outer.value_bytes &&
         (outer.kind != encoding::delta || outer.count % 1024 == 0 ||
          each.name.starts_with("delta_repeat_tail"));
}

TEST_CASE("fit and encode write Vortex's arrays") {
  std::size_t compared = 0;
  for (const known_array& each : known_arrays()) {
    tree kinds;
    for (const stage& own : each.encoded.stages) kinds.push_back({own.kind, own.value_bytes});
    const array_executor encode = on_host(kinds).encode;
    if (encode == nullptr || !is_as_we_write(each)) continue;
    const std::size_t patches = each.encoded.stages.back().positions.values().size();
    const array_outcome ours =
        encode({encoding_task(kinds, each.expected, patches == 0 ? 0 : 1000)}).front();
    CAPTURE(each.name, ours.decoded, ours.stages.back().width, each.encoded.stages.back().width);
    CHECK(array{ours.stages, ours.output} == each.encoded);
    ++compared;
  }
  CHECK(compared > 150);
}

} // namespace
} // namespace test
