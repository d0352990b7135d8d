#include "protobuf/columns.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <stdexcept>

// NOLINTBEGIN(misc-no-recursion): types are trees
namespace test {
namespace {

/// An array in host memory, with buffers of exactly the size that it claims.
class host_array {
 public:
  host_array(const ArrowSchema& type, const ArrowArray& array, fetcher fetch)
      : name_{type.name}, format_{type.format}, length_{static_cast<std::size_t>(array.length)} {
    const auto buffer = [&](std::int64_t index, std::size_t size) {
      require(index < array.n_buffers && array.buffers[index] != nullptr, "a missing buffer");
      std::string content(size, '\0');
      fetch(content.data(), array.buffers[index], size);
      return content;
    };
    if (array.buffers[0] != nullptr) validity_ = buffer(0, (length_ + 7) / 8);
    if (format_ == "b") {
      values_ = buffer(1, (length_ + 7) / 8);
    } else if (format_ != "+s") {
      values_ = buffer(1, (length_ + (is_text() || is_list() ? 1 : 0)) * width());
    }
    if (is_text()) text_ = buffer(2, number(length_));
    require(array.n_children == type.n_children, "other children than its type");
    for (std::int64_t i = 0; i < array.n_children; ++i) {
      children_.emplace_back(*type.children[i], *array.children[i], fetch);
      require(children_.back().length_ == (is_list() ? number(length_) : length_), "a wrong child");
    }
    check_nulls(array.null_count, (type.flags & ARROW_FLAG_NULLABLE) != 0);
  }

  [[nodiscard]] std::string text(std::size_t i) const {
    if (!is_valid(i)) return "null";
    if (format_ == "b") return bit(values_, i) ? "1" : "0";
    if (is_text()) return in_quotes(text_.substr(number(i), number(i + 1) - number(i)));
    if (format_[0] != '+') return std::to_string(number(i));
    std::vector<std::string> parts;
    if (is_list()) {
      for (auto k = number(i); k < number(i + 1); ++k) parts.push_back(children_[0].text(k));
      if (format_ == "+m") std::ranges::sort(parts);
      return joined(parts, "[]");
    }
    for (const host_array& child : children_) {
      if (!child.is_valid(i)) {
        require(!child.is_list(), "a null list");
      } else if (const std::string value = child.text(i); value != "[]") {
        parts.push_back(child.name_ + ':' + value);
      }
    }
    return joined(parts, "{}");
  }

 private:
  void require(bool holds, const char* problem) const {
    if (!holds) throw std::logic_error{"the array '" + name_ + "' has " + problem};
  }

  void check_nulls(std::int64_t stated, bool nullable) const {
    std::int64_t nulls = 0;
    for (std::size_t i = 0; i < length_; ++i) {
      if (is_valid(i)) continue;
      ++nulls;
      if (is_text() || is_list()) require(number(i) == number(i + 1), "a null with a size");
      for (const host_array& child : children_) {
        require(is_list() || !child.is_valid(i), "a value under a null");
      }
    }
    require(nulls == stated && (nullable || nulls == 0), "a wrong null count");
  }

  static bool bit(const std::string& bits, std::size_t i) {
    return (bits.at(i / 8) >> i % 8 & 1) != 0;
  }

  [[nodiscard]] bool is_valid(std::size_t i) const {
    return validity_.empty() || bit(validity_, i);
  }
  [[nodiscard]] bool is_text() const { return format_.find_first_of("uUzZ") == 0; }
  [[nodiscard]] bool is_list() const { return format_[0] == '+' && format_ != "+s"; }

  [[nodiscard]] std::size_t width() const {
    return format_ == "+L" || format_.find_first_of("lLgUZ") == 0 ? 8 : 4;
  }

  [[nodiscard]] std::uint64_t number(std::size_t i) const {
    std::uint64_t value = 0;
    std::memcpy(&value, &values_.at(i * width()), width());
    return value;
  }

  std::string name_;
  std::string format_;
  std::size_t length_;
  std::string validity_;
  std::string values_;
  std::string text_;
  std::vector<host_array> children_;
};

} // namespace

std::string joined(const std::vector<std::string>& parts, std::string_view brackets) {
  std::string text{brackets[0]};
  for (const std::string& part : parts) text.append(text.size() == 1 ? "" : ",").append(part);
  return text + brackets[1];
}

std::string type_text(const ArrowSchema& type) {
  std::vector<std::string> children;
  children.reserve(static_cast<std::size_t>(type.n_children));
  for (std::int64_t i = 0; i < type.n_children; ++i) {
    children.push_back(std::string{type.children[i]->name} + ':' + type_text(*type.children[i]));
  }
  const bool marked = (type.flags & ARROW_FLAG_NULLABLE) != 0 && *type.name != '\0';
  return std::string{type.format} + (marked ? "?" : "") +
         (*type.format == '+' ? joined(children, "<>") : "");
}

std::vector<std::string> row_texts(const ArrowSchema& type, const ArrowArray& array,
                                   fetcher fetch) {
  const host_array rows{type, array, fetch};
  std::vector<std::string> texts(static_cast<std::size_t>(array.length));
  for (std::size_t i = 0; i < texts.size(); ++i) texts[i] = rows.text(i);
  return texts;
}

} // namespace test
// NOLINTEND(misc-no-recursion)
