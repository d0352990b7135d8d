// The steps of one call, in order, on any executor.
//
// The host waits wherever a size comes from the data: for the number of pages, for their headers,
// for their counts, and for the size of their strings.
#pragma once

#include <cudec/detail/arrow/memory.hpp>
#include <cudec/detail/parquet/columns.hpp>
#include <cudec/detail/parquet/compression.hpp>
#include <cudec/detail/parquet/layout.hpp>
#include <cudec/detail/parquet/levels.hpp>
#include <cudec/detail/parquet/pages.hpp>
#include <cudec/detail/parquet/survey.hpp>
#include <cudec/detail/parquet/text.hpp>
#include <cudec/detail/parquet/values.hpp>
#include <cudec/parquet/columns.hpp>
#include <cudec/protobuf/arrow.hpp>
#include <list>
#include <memory>
#include <new>
#include <vector>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::parquet {

/// `Executor` is as `host_executor`. Members throw `stopped` and `std::bad_alloc`.
template <class Executor, class Allocator>
class pipeline {
  using blocks = std::list<arrow::allocation<Allocator>>;

 public:
  pipeline(Executor& where, const layout& schema, const Allocator& allocator,
           cudec::parquet::row_groups groups, const cudec::parquet::read_options& options)
      : where_{where},
        schema_{schema},
        allocator_{allocator},
        groups_{groups},
        options_{options},
        list_{schema, groups} {}

  pipeline(const pipeline&) = delete;
  pipeline& operator=(const pipeline&) = delete;

  /// An allocator may hand memory out again at once, so no step outlives it.
  ~pipeline() { where_.wait(); }

  ArrowDeviceArray run() {
    list_pages();
    count_entries_of_pages();
    std::uint64_t rows = 0;
    for (const std::int64_t each : groups_.rows)
      rows = saturating_add(rows, static_cast<std::uint64_t>(each));
    if (rows > INT64_MAX) throw stopped{{status::unsupported, cause::size_limit}};
    column_set columns{schema_, list_, reports_, groups_.chunks.size(), rows};
    fill(columns);
    const std::vector<std::uint64_t> starts = columns.place_text(reports_);
    take(*output_, [&](arrow::arena& memory) { columns.divide_text(memory); });
    upload(all_.leaves, columns.leaves);
    upload(all_.text_starts, starts);
    launch<join_strings>();
    std::vector<unsigned long long> nulls(columns.nodes.size());
    download(nulls, all_.nulls);
    return where_.locate(columns.exported(nulls, output_));
  }

 private:
  [[nodiscard]] bool can_afford(std::size_t bytes) const noexcept {
    return saturating_add(held_, bytes) <= options_.memory_budget;
  }

  void afford(std::size_t bytes) const {
    if (can_afford(bytes)) return;
    outcome why{status::out_of_memory, cause::over_budget};
    why.needed_bytes = saturating_add(held_, bytes);
    throw stopped{why};
  }

  /// Has `divide(arena)` find a size, and then divide that much. Returns the size.
  template <class Divide>
  std::size_t take(blocks& owner, Divide divide) {
    arrow::arena sizes{line_bytes};
    divide(sizes);
    const std::size_t bytes = blocks::value_type::taken_for(sizes.size());
    afford(bytes);
    arrow::arena memory{owner.emplace_back(allocator_, sizes.size()).address()};
    held_ += bytes;
    divide(memory);
    return bytes;
  }

  template <class T>
  void upload(const T* to, const std::vector<T>& from) {
    where_.upload(const_cast<T*>(to), from.data(), from.size() * sizeof(T));
  }

  template <class T>
  void download(std::vector<T>& to, const T* from) {
    where_.download(to.data(), from, to.size() * sizeof(T));
    if (where_.outcome() != status::ok) throw stopped{{where_.outcome()}};
  }

  template <class Step>
  void launch() {
    const auto wants = [&](const page_plan& page) {
      return Step::wants(page, schema_.leaves()[page.leaf]);
    };
    if (std::ranges::any_of(list_.pages, wants))
      where_.template for_each_page<Step>(all_, list_.pages.size());
  }

  void check_reports() {
    download(reports_, all_.reports);
    list_.check(reports_);
  }

  void list_pages() {
    std::vector<chunk_walk> walks(groups_.chunks.size());
    for (std::size_t i = 0; i < walks.size(); ++i) walks[i].chunk = groups_.chunks[i];
    chunk_walk* there = nullptr;
    take(scratch_, [&](arrow::arena& memory) { there = memory.take<chunk_walk>(walks.size()); });
    upload(there, walks);
    where_.for_each_chunk(walks.size(), walk_chunk{there});
    download(walks, there);

    std::size_t count = 0;
    for (std::size_t i = 0; i < walks.size(); ++i) {
      const chunk_listing found = walks[i].found;
      if (found.fault != cause::none) list_.fail({i, found.pages}, found.fault);
      count += found.pages;
    }
    page_header* listed = nullptr;
    take(scratch_, [&](arrow::arena& memory) {
      listed = memory.take<page_header>(count);
      all_ = {memory.take<leaf_plan>(schema_.leaves().size()),
              memory.take<node_plan>(schema_.nodes().size()),
              memory.take<page_plan>(count),
              memory.take<page_report>(count),
              memory.take<unsigned long long>(schema_.nodes().size()),
              memory.take<std::uint64_t>(count)};
    });
    page_header* next = listed;
    for (chunk_walk& each : walks) each.headers = std::exchange(next, next + each.found.pages);
    where_.clear(listed, count * sizeof(page_header)); // the download takes their padding too
    upload(there, walks);
    where_.for_each_chunk(walks.size(), walk_chunk{there});
    std::vector<page_header> headers(count);
    download(headers, listed);

    list_.pages.reserve(count);
    list_.origins.reserve(count);
    for (std::size_t i = 0; i < walks.size(); ++i)
      list_.add(i, {headers.data() + (walks[i].headers - listed), walks[i].found.pages});
  }

  void count_entries_of_pages() {
    page_batches batches;
    std::size_t entries = 0;
    for (std::size_t i = 0; i < list_.pages.size(); ++i) {
      batches.add(list_.pages[i], groups_.chunks[list_.origins[i].chunk].codec);
      entries += list_.pages[i].header.entries;
    }
    afford(entries); // a few bytes can claim many, and counting those takes time
    take(scratch_, [&](arrow::arena& memory) { batches.divide(memory); });

    workspace_ref workspace;
    if constexpr (Executor::takes_workspace) {
      workspace.bytes = batches.workspace_bytes(false);
      if (!can_afford(workspace.bytes + 2 * line_bytes))
        workspace.bytes = batches.workspace_bytes(true);
    }
    const std::size_t lent = take(scratch_, [&](arrow::arena& memory) {
      if (workspace.bytes != 0) workspace.data = memory.take<std::uint8_t>(workspace.bytes);
    });
    if (const status ran = batches.run(where_, workspace); ran != status::ok) throw stopped{{ran}};

    reports_.resize(list_.pages.size());
    where_.clear(all_.reports, reports_.size() * sizeof(page_report));
    upload(all_.leaves, schema_.leaves());
    upload(all_.pages, list_.pages);
    if (options_.verify_checksums) launch<check_crc>();
    launch<count_entries>();
    launch<measure_deltas>();
    check_reports();
    scratch_.pop_back();
    held_ -= lent;
  }

  void fill(column_set& columns) {
    const auto preset = [&] {
      for (const auto& each : columns.presets()) where_.clear(each.data, each.bytes, each.value);
    };
    take(*output_, [&](arrow::arena& memory) { columns.divide_arrays(memory); });
    preset();
    take(scratch_, [&](arrow::arena& memory) { columns.divide_scratch(memory, reports_); });
    preset();
    where_.clear(all_.nulls, columns.nodes.size() * sizeof(*all_.nulls));
    upload(all_.leaves, columns.leaves);
    upload(all_.nodes, columns.nodes);
    upload(all_.pages, list_.pages);
    launch<place_entries>();
    launch<decode_values<plain_values>>();
    launch<decode_values<coded_values>>();
    launch<decode_values<boolean_runs>>();
    launch<decode_values<delta_values<std::int32_t>>>();
    launch<decode_values<delta_values<std::int64_t>>>();
    launch<decode_values<delta_strings>>();
    check_reports();
  }

  Executor& where_;
  const layout& schema_;
  const Allocator& allocator_;
  cudec::parquet::row_groups groups_;
  const cudec::parquet::read_options& options_;
  page_list list_;
  std::vector<page_report> reports_;
  work all_{};
  blocks scratch_;
  std::shared_ptr<blocks> output_ = std::make_shared<blocks>();
  std::size_t held_ = 0;
};

/// Leaves `array` released unless the status is `ok`.
template <class Executor, class Allocator>
outcome read_with(Executor& where, const layout& schema, const Allocator& allocator,
                  cudec::parquet::row_groups groups, ArrowDeviceArray& array,
                  const cudec::parquet::read_options& options) noexcept {
  array = {};
  if (where.outcome() != status::ok) return {where.outcome()};
  try {
    array = pipeline{where, schema, allocator, groups, options}.run();
    return {};
  } catch (stopped& early) {
    return std::move(early.why);
  } catch (const std::bad_alloc&) {
    return {status::out_of_memory};
  }
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::parquet
