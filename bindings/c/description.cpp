#include "description.hpp"

#include <algorithm>
#include <charconv>
#include <vector>

#include "errors.hpp"
#include "stages.hpp"

namespace cudec::inline CUDEC_DETAIL_ABI::detail::c_api {
namespace {

/// Sizing a chain's workspace takes longer with each stage.
constexpr std::size_t most_stages = 8;

/// At most `most` parts, of which the last keeps any further separators.
std::vector<std::string_view> split(std::string_view text, char separator, std::size_t most) {
  std::vector<std::string_view> parts;
  for (std::size_t at = 0;
       parts.size() + 1 < most && (at = text.find(separator)) != std::string_view::npos;) {
    parts.push_back(text.substr(0, at));
    text.remove_prefix(at + 1);
  }
  parts.push_back(text);
  return parts;
}

std::string quoted(std::string_view word) { return '"' + std::string{word.substr(0, 60)} + '"'; }

/// 0 unless it is a number that fits in 32 bits.
std::size_t number_in(std::string_view word) {
  std::uint32_t number = 0;
  return std::from_chars(word.begin(), word.end(), number).ptr == word.end() ? number : 0;
}

link parse_stage(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  const std::vector<std::string_view> words = split(text, ':', 4);
  const std::span<const entry> entries = all_entries();
  auto found = std::ranges::find(entries, words[0], &entry::name);
  if (words[0] == "orc-lzo") throw refusal{status::unsupported, "LZO in ORC is not supported"};
  if (found == entries.end())
    throw refusal{quoted(words[0]) + " is no stage; the choices are " + stage_choices()};

  const auto most_words = 1 + static_cast<std::size_t>(std::ranges::count(found->takes, ':'));
  if (words.size() > most_words || (words.size() == 1 && found->takes.starts_with(':'))) {
    throw refusal{quoted(text) + " must be written " + std::string{found->name} +
                  std::string{found->takes}};
  }
  arguments given;
  if (found->integer_bits != 0) {
    const bool has_sign = words[1].starts_with('u') || words[1].starts_with('i');
    const std::size_t bits = has_sign ? number_in(words[1].substr(1)) : 0;
    found = std::find_if(found, entries.end(), [&](const entry& each) {
      return each.name == words[0] && each.integer_bits == bits;
    });
    if (found == entries.end()) {
      throw refusal{quoted(words[1]) +
                    " is no type; the choices are u8, u16, u32, u64, i8, i16, i32, i64"};
    }
  } else if (words.size() > 1) {
    given = {number_in(words[1]), words.size() > 2 ? number_in(words[2]) : 0};
    if (given.width == 0)
      throw refusal{quoted(words[1]) + " is no width; give an element's bytes, such as 4"};
    if (words.size() > 2 && words[2] != "0" &&
        (given.block_elements == 0 || given.block_elements % 8 != 0)) {
      throw refusal{quoted(words[2]) + " is no block; give its elements, a multiple of 8"};
    }
  }
  return found->make(static_cast<std::size_t>(found - entries.begin()), given);
}

} // namespace

shared_stage parse_description(std::string_view description) {
  const std::vector<std::string_view> stages = split(description, ',', most_stages + 1);
  if (stages.size() > most_stages)
    throw refusal{"a chain has at most " + std::to_string(most_stages) + " stages"};
  std::vector<link> links(stages.size());
  std::ranges::transform(stages, links.begin(), parse_stage);

  auto next = links.rbegin();
  const link& last = *next++;
  shared_stage chain =
      last.after != nullptr && next != links.rend() ? last.after(*next++, last.alone) : last.alone;
  for (; next != links.rend(); ++next) chain = next->before(*next, chain);
  return chain;
}

const stage* stage_of(cudec_format format) {
  static const std::vector<shared_stage> formats = [] {
    std::vector<shared_stage> all;
    for (const entry& each : all_entries().first(CUDEC_FORMAT_ZSTD + 1))
      all.push_back(parse_description(each.name));
    return all;
  }();
  const auto index = static_cast<std::size_t>(format);
  return index < formats.size() ? formats[index].get() : nullptr;
}

const std::string& stage_choices() {
  static const std::string choices = [] {
    std::vector<std::string> names;
    for (const entry& each : all_entries()) {
      if (each.integer_bits <= 8) names.push_back(std::string{each.name}.append(each.takes));
    }
    std::ranges::sort(names);
    std::string all;
    for (const std::string& name : names) all.append(all.empty() ? "" : ", ").append(name);
    return all;
  }();
  return choices;
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::c_api
