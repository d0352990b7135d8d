// Matches the fields of an Arrow type with a file's leaves, and works out their levels.
#pragma once

#include <cudec/detail/parquet/types.hpp>
#include <cudec/detail/parquet/work.hpp>
#include <cudec/parquet/columns.hpp>
#include <cudec/protobuf/arrow.hpp>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::parquet {

enum class node_kind : std::uint8_t { structure, list, fixed_list, leaf };

struct node {
  std::string path;
  std::uint32_t parent;
  node_kind kind;
  bool is_nullable;
  std::uint32_t leaf; ///< The first under it, or its own.
  node_plan plan;     ///< With no buffers.
};

/// Nodes are in depth-first order, and the first is the struct of all columns.
class layout {
 public:
  /// Levels are decoded to bytes.
  static constexpr std::uint32_t most_depth = 100;

  layout(const ArrowSchema& type, std::span<const cudec::parquet::leaf> given) {
    if (type.release == nullptr || std::string_view{type.format} != "+s")
      throw cudec::parquet::schema_error{"the type of the columns is not a struct"};
    nodes_.push_back({"", 0, node_kind::structure, false, 0, {}});
    add_children(type, given, {});
    if (leaves_.size() != given.size())
      throw cudec::parquet::schema_error{"there are more leaves than the type has"};
  }

  [[nodiscard]] const std::vector<node>& nodes() const noexcept { return nodes_; }
  [[nodiscard]] const std::vector<leaf_plan>& leaves() const noexcept { return leaves_; }

  [[nodiscard]] const std::string& path_of(std::size_t leaf) const noexcept {
    return nodes_[leaves_[leaf].end_node - 1].path;
  }

 private:
  using leaf_list = std::span<const cudec::parquet::leaf>;

  /// What a field's ancestors tell it.
  struct ancestry {
    std::uint32_t depth;
    std::uint32_t definition;
    std::uint32_t item_level;
    std::optional<std::uint32_t> list_size;
  };

  [[noreturn]] void refuse(const std::string& why) const {
    throw cudec::parquet::schema_error{"column " + nodes_.back().path + ": " + why};
  }

  // NOLINTNEXTLINE(misc-no-recursion): up to `most_depth`
  void add_children(const ArrowSchema& type, leaf_list given, ancestry above) {
    const auto parent = static_cast<std::uint32_t>(nodes_.size() - 1);
    for (const ArrowSchema* child :
         std::span{type.children, static_cast<std::size_t>(type.n_children)}) {
      const ancestry below = add_node(*child, parent, above);
      if (nodes_.back().kind == node_kind::leaf) {
        add_leaf(child->format, given, below);
      } else {
        add_children(*child, given, below);
      }
    }
  }

  ancestry add_node(const ArrowSchema& field, std::uint32_t parent, ancestry own) {
    const std::string_view format = field.format;
    const bool is_nullable = (field.flags & ARROW_FLAG_NULLABLE) != 0;
    own.definition += is_nullable ? 1 : 0;
    const bool is_large = format == "+L" || format == "U" || format == "Z";
    const std::string name = field.name != nullptr ? field.name : "";
    nodes_.push_back({parent == 0 ? name : nodes_[parent].path + '.' + name,
                      parent,
                      kind_of(format),
                      is_nullable,
                      static_cast<std::uint32_t>(leaves_.size()),
                      {own.definition, own.item_level != 0, nullptr, {nullptr, is_large}}});
    const node_kind kind = nodes_.back().kind;
    if (++own.depth > most_depth) refuse("nesting of over 100 levels is not supported");
    if (format == "+m") refuse("a map is not supported");
    if (field.dictionary != nullptr) refuse("a dictionary type is not supported; give its values'");
    if (kind != node_kind::leaf && field.n_children < 1) refuse("it has no fields");
    if (kind != node_kind::list && kind != node_kind::fixed_list) return own;

    if (own.item_level != 0) refuse("a list in a list is not supported");
    if (kind == node_kind::fixed_list) own.list_size = number_in(format.substr(3));
    if (field.n_children != 1 || (kind == node_kind::fixed_list && !own.list_size))
      refuse("its type is not a valid list");
    own.item_level = ++own.definition;
    return own;
  }

  void add_leaf(const std::string& format, leaf_list given, const ancestry& own) {
    if (leaves_.size() == given.size()) refuse("it has no leaf");
    const cudec::parquet::leaf& stored = given[leaves_.size()];
    const std::optional<value_format> values = format_of(stored, format);
    if (!values) refuse("its physical type cannot become the Arrow type '" + format + "'");
    if (std::cmp_not_equal(stored.max_definition_level, own.definition) ||
        stored.max_repetition_level != (own.item_level != 0 ? 1 : 0))
      refuse("its levels do not fit the lists and the nullable fields of its type");
    leaves_.push_back({*values, own.definition, own.item_level, own.list_size.has_value(),
                       own.list_size.value_or(0), leaves_.empty() ? 1 : leaves_.back().end_node,
                       static_cast<std::uint32_t>(nodes_.size())});
  }

  static node_kind kind_of(std::string_view format) noexcept {
    if (format == "+s") return node_kind::structure;
    if (format == "+l" || format == "+L") return node_kind::list;
    return format.starts_with("+w:") ? node_kind::fixed_list : node_kind::leaf;
  }

  std::vector<node> nodes_;
  std::vector<leaf_plan> leaves_;
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::parquet
