#include "parquet/file.hpp"

#include <algorithm>
#include <cudec/parquet/reader.hpp>
#include <list>
#include <stdexcept>

#include "support/numbers.hpp"

namespace test::parquet {
namespace {

/// Owns what an `ArrowSchema` points to, but for the strings.
struct arrow_type {
  explicit arrow_type(const field& from) {
    for (const field& child : from.children) pointers.push_back(&children.emplace_back(child).root);
    root.format = from.format.c_str();
    root.name = from.name.c_str();
    root.flags = from.is_nullable ? ARROW_FLAG_NULLABLE : 0;
    root.n_children = std::ssize(pointers);
    root.children = pointers.data();
    root.release = [](ArrowSchema* type) { type->release = nullptr; };
  }

  ArrowSchema root{};
  std::list<arrow_type> children;
  std::vector<ArrowSchema*> pointers;
};

void require(bool holds, const char* what) {
  if (!holds) throw std::logic_error{what};
}

class array_printer {
 public:
  array_printer(const field& type, const ArrowArray& array, fetcher fetch)
      : type_{type},
        array_{array},
        fetch_{fetch},
        length_{static_cast<std::size_t>(array.length)} {}

  [[nodiscard]] std::vector<std::string> texts() const {
    std::vector<std::string> all = type_.format[0] == '+' ? nested() : values();
    if (array_.buffers[0] == nullptr) {
      require(array_.null_count == 0, "nulls have no bitmap");
      return all;
    }
    const bytes validity = buffer(0, (length_ + 7) / 8);
    for (std::size_t i = 0; i < length_; ++i) {
      if (bit(validity, i)) continue;
      require(!type_.children.empty() || all[i].find_first_not_of('0') == std::string::npos,
              "a null slot is not zeros");
      all[i] = "null";
    }
    require(std::ranges::count(all, "null") == array_.null_count, "the nulls are miscounted");
    return all;
  }

 private:
  static bool bit(const bytes& bitmap, std::size_t i) { return (bitmap[i / 8] >> i % 8 & 1) != 0; }

  [[nodiscard]] bytes buffer(std::size_t index, std::size_t size) const {
    require(std::cmp_less(index, array_.n_buffers), "a buffer is missing");
    bytes data(size);
    if (size != 0) fetch_(data.data(), array_.buffers[index], size);
    return data;
  }

  /// Where each row's items begin, and the last one's end.
  [[nodiscard]] numbers offsets(std::size_t fixed_size) const {
    if (fixed_size == 0) {
      const std::size_t width = std::isupper(type_.format.back()) != 0 ? 8 : 4;
      const numbers all = to_numbers(buffer(1, (length_ + 1) * width), width);
      require(all.front() == 0 && std::ranges::is_sorted(all), "offsets do not ascend");
      return all;
    }
    numbers all(length_ + 1);
    for (std::size_t i = 0; i < all.size(); ++i) all[i] = i * fixed_size;
    return all;
  }

  [[nodiscard]] std::vector<std::string> values() const {
    std::vector<std::string> all(length_);
    if (type_.format == "b") {
      const bytes bits = buffer(1, (length_ + 7) / 8);
      for (std::size_t i = 0; i < length_; ++i) all[i] = bit(bits, i) ? "01" : "00";
      return all;
    }
    const numbers starts = offsets(type_.slot_bytes);
    const std::string text = hexadecimal(buffer(type_.slot_bytes == 0 ? 2 : 1, starts.back()));
    for (std::size_t i = 0; i < length_; ++i)
      all[i] = text.substr(2 * starts[i], 2 * (starts[i + 1] - starts[i]));
    return all;
  }

  [[nodiscard]] std::vector<std::string> nested() const {
    require(array_.n_children == std::ssize(type_.children), "a child is missing");
    std::vector<std::string> all(length_);
    const bool is_struct = type_.format == "+s";
    const bool is_fixed = type_.format.starts_with("+w:");
    const numbers starts =
        offsets(is_fixed ? std::stoul(type_.format.substr(3)) : std::size_t{is_struct});
    for (std::size_t k = 0; k < type_.children.size(); ++k) {
      const auto items = array_printer{type_.children[k], *array_.children[k], fetch_}.texts();
      require(items.size() == starts.back(), "a child has another length than its parent says");
      for (std::size_t i = 0; i < length_; ++i) {
        for (std::size_t at = starts[i]; at < starts[i + 1]; ++at)
          all[i] += (k == 0 && at == starts[i] ? "" : ",") + items[at];
      }
    }
    for (std::string& each : all) each.insert(0, is_struct ? "{" : "[") += is_struct ? '}' : ']';
    return all;
  }

  const field& type_;
  const ArrowArray& array_;
  fetcher fetch_;
  std::size_t length_;
};

} // namespace

ours::schema file::schema() const {
  const field root{"", "+s", false, columns};
  return {arrow_type{root}.root, leaves};
}

std::string hexadecimal(const bytes& data) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text;
  for (const std::uint8_t byte : data) text += {digits[byte / 16], digits[byte % 16]};
  return text;
}

row_texts consume(const file& source, ArrowDeviceArray& array, fetcher fetch) {
  row_texts all;
  if (array.array.release == nullptr) return all;
  for (const field& column : source.columns) {
    all.push_back(array_printer{column, *array.array.children[all.size()], fetch}.texts());
    require(std::ssize(all.back()) == array.array.length, "columns differ in length");
  }
  array.array.release(&array.array);
  return all;
}

verdict read_on_host(const file& source, const ours::read_options& options) {
  const auto chunks = source.placed([](const bytes& data, std::size_t) { return data.data(); });
  ArrowDeviceArray array{};
  const ours::outcome done = ours::reader{source.schema(), ours::host_allocator{}}.read(
      {source.rows, chunks}, array, options, cudec::on_host);
  return {done, consume(source, array, cudec::detail::arrow::host_place::download)};
}

} // namespace test::parquet
