// Turns types and options into rules and columns.
//
// A message that is in the output gets rules of its own for each path to it, since they name
// columns. All other occurrences of a type share one set, which only validates.
#pragma once

#include <algorithm>
#include <cudec/detail/protobuf/schema/catalogue.hpp>
#include <cudec/detail/protobuf/schema/layout.hpp>
#include <cudec/detail/protobuf/wire/rules.hpp>
#include <cudec/protobuf/options.hpp>
#include <cudec/protobuf/types.hpp>
#include <deque>
#include <map>
#include <random>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::pb {

inline constexpr std::size_t max_rules = std::size_t{1} << 22;
inline constexpr std::size_t max_text_bytes = std::size_t{1} << 26;

struct type_facts {
  wire_type wire;
  value_kind value;
  column_kind column;
  const char* format;
};

inline type_facts facts_of(field_type type) noexcept {
  using enum field_type;
  using value = value_kind;
  using as = column_kind;
  switch (type) {
    case float64: return {wire_type::fixed64, value::bits_64, as::fixed_64, "g"};
    case float32: return {wire_type::fixed32, value::bits_32, as::fixed_32, "f"};
    case int64: return {wire_type::varint, value::bits_64, as::fixed_64, "l"};
    case uint64: return {wire_type::varint, value::bits_64, as::fixed_64, "L"};
    case uint32: return {wire_type::varint, value::bits_32, as::fixed_32, "I"};
    case fixed64: return {wire_type::fixed64, value::bits_64, as::fixed_64, "L"};
    case fixed32: return {wire_type::fixed32, value::bits_32, as::fixed_32, "I"};
    case sfixed64: return {wire_type::fixed64, value::bits_64, as::fixed_64, "l"};
    case sfixed32: return {wire_type::fixed32, value::bits_32, as::fixed_32, "i"};
    case sint64: return {wire_type::varint, value::zigzag_64, as::fixed_64, "l"};
    case sint32: return {wire_type::varint, value::zigzag_32, as::fixed_32, "i"};
    case boolean: return {wire_type::varint, value::boolean, as::boolean, "b"};
    case string:
    case bytes: return {wire_type::delimited, value::bytes, as::bytes, "z"};
    case message: return {wire_type::delimited, value::message, as::structure, "+s"};
    case group: return {wire_type::start_group, value::message, as::structure, "+s"};
    default: return {wire_type::varint, value::bits_32, as::fixed_32, "i"};
  }
}

/// The part of `schema_options::fields` that lies below some field.
struct selection {
  bool all;
  std::vector<std::string_view> paths;

  [[nodiscard]] static std::string_view head_of(std::string_view path) {
    return path.substr(0, path.find('.'));
  }

  [[nodiscard]] bool names(std::string_view field) const {
    return std::ranges::find(paths, field, head_of) != paths.end();
  }

  [[nodiscard]] selection below(std::string_view field) const {
    selection part{all, {}};
    for (const std::string_view path : paths) {
      if (path == field) part.all = true;
      if (path != field && head_of(path) == field) {
        part.paths.push_back(path.substr(field.size() + 1));
      }
    }
    return part;
  }
};

// NOLINTBEGIN(misc-no-recursion): columns nest at most `max_nesting` deep
class compiler {
 public:
  compiler(const protobuf::type_set& types, const protobuf::schema_options& options)
      : types_{types}, options_{options} {}

  layout compile(const std::string& root) && {
    std::random_device entropy;
    made_.seed = std::uint64_t{entropy()} << 32 | entropy();
    made_.large_offsets = options_.large_offsets;
    made_.rules.push_back({});
    made_.numbers.push_back(0);
    add_column({"", "+s", column_kind::structure, 0}, root);
    const selection chosen{options_.fields.empty(),
                           {options_.fields.begin(), options_.fields.end()}};
    const scope fields = add_fields(types_.message(root, root), 0, chosen, root);
    made_.rules[0].inner = fields;
    made_.root_indexes = types_.message(root, root).indexes;
    for (; !unfinished_.empty(); unfinished_.pop_front()) finish_shared(*unfinished_.front());
    return std::move(made_);
  }

 private:
  /// Makes room for the rules of `members`, which have a `number`.
  template <class Member>
  scope add_scope(const std::vector<Member>& members, const std::string& path) {
    std::vector<std::uint32_t> numbers;
    numbers.reserve(members.size());
    for (const Member& each : members) numbers.push_back(static_cast<std::uint32_t>(each.number));
    std::ranges::sort(numbers);
    numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
    const auto far = std::ranges::lower_bound(numbers, min(32 + 8 * numbers.size(), max_members));
    const scope added{static_cast<std::uint32_t>(made_.rules.size()),
                      static_cast<std::uint16_t>(far == numbers.begin() ? 0 : far[-1] + 1),
                      static_cast<std::uint16_t>(numbers.end() - far)};
    for (std::uint32_t number = 0; number < added.dense; ++number) made_.numbers.push_back(number);
    made_.numbers.insert(made_.numbers.end(), far, numbers.end());
    if (made_.numbers.size() > max_rules) {
      throw schema_error{path, "the schema has too many fields"};
    }
    made_.rules.resize(made_.numbers.size());
    return added;
  }

  [[nodiscard]] std::uint32_t index_in(scope within, std::int32_t number) const {
    const rulebook book{made_.rules.data(), made_.numbers.data(), nullptr};
    return book.find(within, static_cast<std::uint32_t>(number));
  }

  extent add_text(const std::string& text, const std::string& path) {
    const std::size_t at = made_.text.size();
    if (at + text.size() >= max_text_bytes) throw schema_error{path, "over 64 MiB of text"};
    made_.text.append(text).push_back('\0');
    return {static_cast<std::uint32_t>(at), static_cast<std::uint32_t>(text.size())};
  }

  scope scope_of(const protobuf::enum_type& type) {
    if (shared_.contains(&type)) return shared_[&type];
    const scope values = shared_[&type] = add_scope(type.values, type.name);
    std::uint32_t& longest = longest_names_[values.first] = 11; // as -2147483648 is
    for (const protobuf::enumerator& value : type.values) {
      rule& entry = made_.rules[index_in(values, value.number)];
      if (entry.accepted != 0) continue; // an alias
      const extent name = add_text(value.name, type.name);
      entry.accepted = 1;
      entry.column = name.at;
      longest = max(longest, name.size);
    }
    return values;
  }

  scope shared_scope_of(const protobuf::message_type& type) {
    if (shared_.contains(&type)) return shared_[&type];
    unfinished_.push_back(&type);
    return shared_[&type] = add_scope(type.fields, type.name);
  }

  void finish_shared(const protobuf::message_type& type) {
    for (const protobuf::field& field : type.fields) {
      const rule made = rule_for(field, type.name + '.' + field.name);
      made_.rules[index_in(shared_[&type], field.number)] = made;
    }
  }

  /// The rule that validates a field, and stores nothing.
  rule rule_for(const protobuf::field& field, const std::string& path) {
    const auto bit = [](wire_type wire) {
      return static_cast<std::uint8_t>(1U << static_cast<unsigned>(wire));
    };
    const type_facts facts = facts_of(field.type);
    rule made{bit(facts.wire), facts.wire, facts.value, 0, none, {}};
    if (!field.oneof.empty()) made.flags |= rule::in_oneof;
    if (field.label == field_label::repeated) {
      made.flags |= rule::repeated;
      if (!is_message(field)) made.accepted |= bit(wire_type::delimited);
    }
    if (field.type == field_type::string && (field.checks_utf8 || options_.check_all_strings)) {
      made.flags |= rule::checks_utf8;
    }
    if (field.type == field_type::enumeration) {
      const protobuf::enum_type& type = types_.enumeration(field.type_name, path);
      made.inner = scope_of(type);
      if (type.closed || field.closes_enum) made.flags |= rule::closed;
      if (options_.enums_as_names) made.kind = value_kind::enum_name;
    }
    if (is_message(field)) {
      const protobuf::message_type& type = types_.message(field.type_name, path);
      made.inner = shared_scope_of(type);
      made_.nests = true;
      if (type.map_entry && made.has(rule::repeated)) made.flags |= rule::map;
    }
    return made;
  }

  std::uint32_t add_column(column added, const std::string& path) {
    if (made_.columns.size() == max_columns) {
      throw schema_error{path, "over 65,536 columns; select fields or lower max_recursion"};
    }
    added.end = column_count() + 1;
    made_.columns.push_back(std::move(added));
    return column_count() - 1;
  }

  [[nodiscard]] std::uint32_t column_count() const {
    return static_cast<std::uint32_t>(made_.columns.size());
  }

  /// Whether a field would take its type past `max_recursion`.
  bool is_cut(const protobuf::field& field, const std::string& path) {
    if (!is_message(field)) return false;
    const protobuf::message_type* type = &types_.message(field.type_name, path);
    if (type->map_entry && field.label == field_label::repeated) {
      if (!is_message(type->fields[1])) return false;
      type = &types_.message(type->fields[1].type_name, path);
    }
    const auto times = static_cast<std::size_t>(std::ranges::count(ancestors_, type));
    if (times != 0 && options_.max_recursion == 0) {
      throw schema_error{path, type->name + " contains itself; set max_recursion or select fields"};
    }
    return times != 0 && times >= options_.max_recursion;
  }

  /// Adds the children of the struct `parent`.
  scope add_fields(const protobuf::message_type& type, std::uint32_t parent,
                   const selection& chosen, const std::string& path) {
    if (ancestors_.size() > protobuf::max_nesting) throw schema_error{path, "over 100 levels deep"};
    const bool is_entry = made_.columns[made_.columns[parent].parent].kind == column_kind::map;
    if (!is_entry) check_names(type.fields, chosen, path);
    ancestors_.push_back(&type);
    const scope fields = add_scope(type.fields, path);
    std::map<std::string_view, std::uint32_t> oneofs;
    for (const protobuf::field& field : type.fields) {
      const std::string own_path = is_entry ? path : path + '.' + field.name;
      const std::uint32_t index = index_in(fields, field.number);
      const std::uint32_t first = column_count();
      const rule made = rule_for(field, own_path);
      made_.rules[index] = made;
      if (is_entry) {
        add_value(field,
                  {.name = field.number == 1 ? "key" : "value", .parent = parent, .rule = index},
                  field.number == 1 ? selection{} : chosen, own_path);
      } else if (chosen.names(field.name) || (chosen.all && !is_cut(field, own_path))) {
        add_field(field, index, parent, chosen.below(field.name), own_path);
      } else if (field.label == field_label::required || !field.oneof.empty()) {
        add_column({field.name, nullptr, column_kind::ghost, parent}, own_path);
      } else {
        continue;
      }
      made_.rules[index].column = first;
      made_.columns[first].required = field.label == field_label::required;
      if (!field.oneof.empty()) {
        made_.columns[first].oneof = oneofs.emplace(field.oneof, first).first->second;
      }
    }
    ancestors_.pop_back();
    made_.columns[parent].end = column_count();
    return fields;
  }

  static void check_names(const std::vector<protobuf::field>& fields, const selection& chosen,
                          const std::string& path) {
    for (const std::string_view each : chosen.paths) {
      const std::string name{selection::head_of(each)};
      if (std::ranges::find(fields, name, &protobuf::field::name) == fields.end()) {
        throw schema_error{(path + '.').append(name), "no such field"};
      }
    }
  }

  [[nodiscard]] const char* list_format() const { return options_.large_offsets ? "+L" : "+l"; }

  void add_field(const protobuf::field& field, std::uint32_t index, std::uint32_t parent,
                 const selection& chosen, const std::string& path) {
    if (field.label != field_label::repeated) {
      const bool has_default =
          field.label == field_label::implicit || (options_.fill_defaults && field.oneof.empty());
      add_value(field, {field.name, parent, index, true, has_default && !is_message(field)}, chosen,
                path);
      return;
    }
    const bool is_map = made_.rules[index].has(rule::map);
    const char* const map_format = options_.bytes_and_maps_as_lists ? "+l" : "+m";
    const std::uint32_t list = add_column({.name = field.name,
                                           .format = is_map ? map_format : list_format(),
                                           .kind = is_map ? column_kind::map : column_kind::list,
                                           .parent = parent,
                                           .rule = index,
                                           .follows_parent = true},
                                          path);
    add_value(field, {is_map ? "entries" : "item", list, index}, chosen, path);
    made_.columns[list].end = column_count();
  }

  /// Where a value's column goes. By default it is never null, as in a list or a map.
  struct place {
    std::string name;
    std::uint32_t parent;
    std::uint32_t rule;
    bool nullable = false;
    bool follows_parent = true;
  };

  void add_value(const protobuf::field& field, const place& where, const selection& chosen,
                 const std::string& path) {
    const type_facts facts = facts_of(field.type);
    const rule how = made_.rules[where.rule];
    column added{.name = where.name,
                 .format = facts.format,
                 .kind = facts.column,
                 .parent = where.parent,
                 .rule = where.rule,
                 .nullable = where.nullable,
                 .follows_parent = where.follows_parent};
    if (is_message(field)) {
      const std::uint32_t own = add_column(added, path);
      const scope fields = add_fields(types_.message(field.type_name, path), own, chosen, path);
      made_.rules[where.rule].inner = fields;
      return;
    }
    check_names({}, chosen, path);
    const std::uint64_t default_bits = types_.default_bits(field, path);
    if (added.follows_parent) added.default_bits = default_bits;
    if (how.kind == value_kind::enum_name) {
      added.kind = column_kind::enum_name;
      added.longest_name = longest_names_[how.inner.first];
    }
    if (added.kind == column_kind::bytes && added.follows_parent && field.default_value) {
      if (how.has(rule::checks_utf8) && !is_utf8(*field.default_value)) {
        throw schema_error{path, "its default is not UTF-8"};
      }
      added.default_text = add_text(*field.default_value, path);
    }
    if (has_offsets(added.kind)) {
      const char* const text_format = options_.large_offsets ? "U" : "u";
      const char* const bytes_format = options_.large_offsets ? "Z" : "z";
      const bool is_text = how.has(rule::checks_utf8) || added.kind == column_kind::enum_name;
      added.format = is_text ? text_format : bytes_format;
      added.is_byte_list = !is_text && options_.bytes_and_maps_as_lists;
      if (added.is_byte_list) added.format = list_format();
    }
    add_column(added, path);
  }

  catalogue types_;
  const protobuf::schema_options& options_;
  layout made_ = {};
  std::vector<const protobuf::message_type*> ancestors_;
  std::map<const void*, scope> shared_;                  // by type
  std::deque<const protobuf::message_type*> unfinished_; // whose shared rules are still blank
  std::map<std::uint32_t, std::uint32_t> longest_names_; // by an enum's first rule
};
// NOLINTEND(misc-no-recursion)

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::pb
