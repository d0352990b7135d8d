// Sizes the arrays of a call from its pages' counts, divides their memory, and exports them.
#pragma once

#include <array>
#include <cudec/detail/arrow/memory.hpp>
#include <cudec/detail/arrow/tree.hpp>
#include <cudec/detail/parquet/layout.hpp>
#include <cudec/detail/parquet/pages.hpp>
#include <cudec/detail/parquet/values.hpp>
#include <cudec/detail/parquet/work.hpp>
#include <cudec/protobuf/arrow.hpp>
#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::parquet {

/// Members throw `stopped`.
class column_set {
 public:
  /// Memory that must be set to one byte before the steps run.
  struct preset {
    void* data;
    std::size_t bytes;
    std::uint8_t value;
  };

  std::vector<leaf_plan> leaves;
  std::vector<node_plan> nodes;

  /// Gives each page its first row and slot. All row groups have `rows` together.
  column_set(const layout& schema, page_list& list, std::span<const page_report> reports,
             std::size_t chunks, std::uint64_t rows)
      : leaves{schema.leaves()}, schema_{schema}, list_{list}, totals_(leaves.size()), rows_{rows} {
    for (const node& each : schema.nodes()) nodes.push_back(each.plan);
    std::size_t index = 0;
    for (std::size_t chunk = 0; chunk < chunks; ++chunk) {
      totals& sum = totals_[list.leaf_of(chunk)];
      const std::uint64_t first_row = sum.rows;
      for (; index < reports.size() && list.origins[index].chunk == chunk; ++index) {
        if (reports[index].continues_row && sum.rows == first_row)
          list.fail(list.origins[index], cause::invalid_level);
        if (list.pages[index].header.is_data()) add(index, reports[index], sum);
      }
      if (sum.rows - first_row != list.rows_of(chunk) || !fits_list(list.leaf_of(chunk)))
        list.fail({chunk, outcome::unknown}, cause::size_mismatch);
    }
    for (const totals& sum : totals_) {
      if (sum.last != nullptr) sum.last->is_last = true;
    }
    for (const node& each : schema.nodes()) {
      if (each.kind == node_kind::list) check_offsets(each, totals_[each.leaf].slots);
    }
  }

  /// Takes all that the arrays keep, but the bytes of strings.
  void divide_arrays(arrow::arena& memory) {
    presets_.clear();
    for (std::size_t i = 1; i < nodes.size(); ++i) {
      const node& own = schema_.nodes()[i];
      const bool is_leaf = own.kind == node_kind::leaf;
      const conversion how = leaves[own.leaf].format.how;
      const std::uint64_t length = length_of(own);
      if (own.is_nullable && totals_[own.leaf].has_gaps)
        nodes[i].validity = take_preset<unsigned long long>(memory, parts_of(length, 64), 1, 0xff);
      if (own.kind == node_kind::list || (is_leaf && how == conversion::reference)) {
        const std::size_t width = nodes[i].offsets.is_large ? 8 : 4;
        nodes[i].offsets.data = memory.take<std::uint8_t>(length + 1, width);
        presets_.push_back({nodes[i].offsets.data, width, 0});
      }
      if (is_leaf && how != conversion::reference) take_values(memory, own.leaf);
    }
  }

  /// Takes what only the steps need.
  void divide_scratch(arrow::arena& memory, std::span<const page_report> reports) {
    presets_.clear();
    for (std::size_t leaf = 0; leaf < leaves.size(); ++leaf) {
      if (leaves[leaf].format.how == conversion::reference) take_values(memory, leaf);
    }
    std::size_t dictionary = 0;
    for (std::size_t i = 0; i < reports.size(); ++i) {
      page_plan& page = list_.pages[i];
      page.text = page.body;
      if (page.header.is_data()) {
        equip(memory, page, reports[i], dictionary);
      } else {
        page.values =
            memory.take<std::uint8_t>(page.header.entries, leaves[page.leaf].format.bytes);
        dictionary = i;
      }
    }
  }

  /// Of the latest division.
  [[nodiscard]] const std::vector<preset>& presets() const noexcept { return presets_; }

  /// Where each page's strings begin.
  [[nodiscard]] std::vector<std::uint64_t> place_text(std::span<const page_report> reports) {
    std::vector<std::uint64_t> starts(reports.size());
    for (std::size_t i = 0; i < reports.size(); ++i) {
      if (!list_.pages[i].header.is_data()) continue;
      std::uint64_t& bytes = totals_[list_.pages[i].leaf].text_bytes;
      starts[i] = std::exchange(bytes, saturating_add(bytes, reports[i].text_bytes));
    }
    for (std::size_t leaf = 0; leaf < leaves.size(); ++leaf)
      check_offsets(schema_.nodes()[leaves[leaf].end_node - 1], totals_[leaf].text_bytes);
    return starts;
  }

  void divide_text(arrow::arena& memory) {
    for (std::size_t leaf = 0; leaf < leaves.size(); ++leaf)
      leaves[leaf].text = memory.take<std::uint8_t>(totals_[leaf].text_bytes);
  }

  /// `memory` owns the buffers.
  [[nodiscard]] ArrowArray exported(std::span<const unsigned long long> nulls,
                                    std::shared_ptr<const void> memory) const {
    struct contents {
      std::shared_ptr<const void> memory;
      std::vector<std::array<const void*, 3>> buffers;
    };
    const auto kept = std::make_shared<contents>(contents{std::move(memory), {}});
    kept->buffers.resize(nodes.size());
    std::vector<std::uint32_t> parents(nodes.size());
    std::ranges::transform(schema_.nodes(), parents.begin(), &node::parent);
    return arrow::tree<ArrowArray>::make(parents, kept, [&](std::uint32_t i, ArrowArray& array) {
      const node& own = schema_.nodes()[i];
      array.length = static_cast<std::int64_t>(length_of(own));
      array.null_count = static_cast<std::int64_t>(nulls[i]);
      array.buffers = kept->buffers[i].data();
      array.buffers[array.n_buffers++] = nulls[i] != 0 ? nodes[i].validity : nullptr;
      if (nodes[i].offsets.data != nullptr)
        array.buffers[array.n_buffers++] = nodes[i].offsets.data;
      if (own.kind != node_kind::leaf) return;
      const leaf_plan& leaf = leaves[own.leaf];
      const bool is_text = leaf.format.how == conversion::reference;
      array.buffers[array.n_buffers++] = is_text ? leaf.text : leaf.values;
      if (leaf.format.how != conversion::none) return;
      array.n_buffers = 0;
      array.null_count = array.length;
    });
  }

 private:
  struct totals {
    std::uint64_t rows = 0;
    std::uint64_t slots = 0;
    std::uint64_t text_bytes = 0;
    bool has_gaps = false; ///< Some entry has no value.
    page_plan* last = nullptr;
  };

  void add(std::size_t index, const page_report& report, totals& sum) {
    page_plan& page = list_.pages[index];
    const std::uint64_t slots = leaves[page.leaf].slots(page.header.entries, report.items);
    if (slots > UINT32_MAX) list_.fail(list_.origins[index], cause::size_limit);
    page.first_row = std::exchange(sum.rows, sum.rows + report.rows);
    page.first_slot = std::exchange(sum.slots, sum.slots + slots);
    sum.has_gaps = sum.has_gaps || report.values != page.header.entries;
    sum.last = &page;
  }

  /// Whether a leaf has as many slots so far as its list says, or as an earlier leaf in that list.
  [[nodiscard]] bool fits_list(std::size_t leaf) const noexcept {
    const totals& sum = totals_[leaf];
    if (leaves[leaf].has_fixed_lists)
      return sum.slots == saturating_multiply(sum.rows, leaves[leaf].list_size);
    const bool shares_list = nodes[leaves[leaf].first_node].is_in_list;
    return !shares_list || sum.slots == totals_[leaf - 1].slots;
  }

  static void check_offsets(const node& own, std::uint64_t last) {
    if (!own.plan.offsets.is_large && last > INT32_MAX)
      throw stopped{{status::unsupported, cause::size_limit, own.path}};
  }

  [[nodiscard]] std::uint64_t length_of(const node& own) const noexcept {
    return own.plan.is_in_list ? totals_[own.leaf].slots : rows_;
  }

  template <class T>
  T* take_preset(arrow::arena& memory, std::size_t count, std::size_t times, std::uint8_t value) {
    T* const taken = memory.take<T>(count, times);
    presets_.push_back({taken, count * times * sizeof(T), value});
    return taken;
  }

  /// A slot with no value holds zeros.
  void take_values(arrow::arena& memory, std::size_t index) {
    leaf_plan& leaf = leaves[index];
    const totals& sum = totals_[index];
    if (leaf.format.how == conversion::bit) {
      leaf.values = take_preset<std::uint8_t>(memory, parts_of(sum.slots, 64), 8, 0);
    } else if (sum.has_gaps) {
      leaf.values = take_preset<std::uint8_t>(memory, sum.slots, leaf.format.bytes, 0);
    } else {
      leaf.values = memory.take<std::uint8_t>(sum.slots, leaf.format.bytes);
    }
  }

  void equip(arrow::arena& memory, page_plan& page, const page_report& report,
             std::size_t dictionary) const {
    const leaf_plan& leaf = leaves[page.leaf];
    const std::uint32_t entries = page.header.entries;
    page.values = leaf.values;
    if (leaf.has_list() || report.values != entries)
      page.levels = memory.take<std::uint8_t>(entries, leaf.has_list() ? 2 : 1);
    if (report.values != leaf.slots(entries, report.items))
      page.slots = memory.take<std::uint32_t>(report.values);
    if (page.has_codes()) {
      page.dictionary = dictionary;
      page.text = list_.pages[dictionary].body;
    } else if (report.unpacked_bytes != 0) {
      const std::size_t offset_bytes = delta_strings::scratch_bytes(report);
      page.unpacked = memory.take<std::uint8_t>(offset_bytes + report.unpacked_bytes);
      page.text = page.unpacked + 2 * offset_bytes;
    }
  }

  const layout& schema_;
  page_list& list_;
  std::vector<totals> totals_;
  std::vector<preset> presets_;
  std::uint64_t rows_;
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::parquet
