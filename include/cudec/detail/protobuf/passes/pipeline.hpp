// The passes of one call, in order, on any executor.
//
// The host waits for the weight of large rows, for the column counts, and for the findings. A
// required field is only known to be missing at its own level, so if rows are to become null for
// that, the levels run once more.
#pragma once

#include <bit>
#include <cstring>
#include <cudec/core/result.hpp>
#include <cudec/detail/arrow/memory.hpp>
#include <cudec/detail/dispatch/any_chunks.hpp>
#include <cudec/detail/protobuf/passes/confluent.hpp>
#include <cudec/detail/protobuf/passes/count.hpp>
#include <cudec/detail/protobuf/passes/maps.hpp>
#include <cudec/detail/protobuf/passes/measure.hpp>
#include <cudec/detail/protobuf/passes/place.hpp>
#include <cudec/detail/protobuf/passes/planner.hpp>
#include <cudec/detail/protobuf/passes/report.hpp>
#include <cudec/detail/protobuf/passes/runs.hpp>
#include <cudec/detail/protobuf/passes/totals.hpp>
#include <cudec/detail/protobuf/schema/export.hpp>
#include <cudec/protobuf/arrow.hpp>
#include <cudec/protobuf/options.hpp>
#include <memory>
#include <optional>
#include <vector>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::pb {

/// Arrays that go to the executor's memory in one copy.
class parcel {
 public:
  /// Returns where the array will lie within it.
  template <class Array>
  std::size_t add(const Array& array) {
    const std::size_t at = parts_of(bytes_.size(), line_bytes) * line_bytes;
    const auto* const first = reinterpret_cast<const std::uint8_t*>(array.data());
    bytes_.resize(at);
    bytes_.insert(bytes_.end(), first, first + array.size() * sizeof(array[0]));
    return at;
  }

  [[nodiscard]] const std::vector<std::uint8_t>& bytes() const noexcept { return bytes_; }

 private:
  std::vector<std::uint8_t> bytes_;
};

/// Thrown before a call takes more than its budget.
struct budget_passed {
  std::size_t needed_bytes;
};

/// `Executor` is as `host_executor`. Members throw `std::bad_alloc` and `budget_passed`.
template <class Executor, class Allocator>
class pipeline {
 public:
  pipeline(Executor& where, const layout& schema, const Allocator& allocator,
           const any_inputs& messages, const protobuf::decode_options& options)
      : where_{where},
        schema_{schema},
        allocator_{allocator},
        options_{options},
        all_{.rows = {messages, options.validity, options.validity_offset, nullptr},
             .seed = schema.seed} {}

  protobuf::outcome run(ArrowDeviceArray& array) {
    if (options_.confluent_header) strip_headers();
    std::vector<counter> folded = count_columns();
    if (where_.outcome() != status::ok) return {where_.outcome()};
    planner work{schema_, std::move(folded), rows(), Executor::team_size};
    const std::uint32_t large_map =
        work.overflowing([&](std::uint32_t index) { return work.entries_sent(index); });
    if (large_map != none) return too_large(large_map);

    allocate(work);
    damage faults = fill(work);
    const bool fails = options_.bad_rows == protobuf::on_bad_row::fail;
    // After an overflow, the levels below it may hold more such rows.
    const bool all_found = faults.overflow_depth == damage{}.overflow_depth;
    if (faults.incomplete_rows != 0 && !fails && all_found) faults = fill(work);
    if (where_.outcome() != status::ok) return {where_.outcome()};

    protobuf::outcome done{.bad_rows = faults.bad_rows};
    if (faults.bad_rows != 0) {
      done.cause = static_cast<cause>(faults.first % 256);
      done.first_bad_row = faults.first / 256;
      if (fails) done.status = failure(done.cause).status;
    }
    if (done.status != status::ok) return done;
    const std::uint32_t large =
        work.overflowing([&](std::uint32_t index) { return found_[index].total; });
    if (large != none) return too_large(large);
    array = where_.locate(exported(work));
    return done;
  }

 private:
  template <class T>
  static T* at(std::uintptr_t address) noexcept {
    return reinterpret_cast<T*>(byte_at<false>(address));
  }

  [[nodiscard]] std::size_t rows() const noexcept { return all_.rows.messages.size(); }
  [[nodiscard]] std::size_t row_tiles() const noexcept {
    return parts_of(rows(), Executor::team_size);
  }

  [[nodiscard]] protobuf::outcome too_large(std::uint32_t index) const {
    return {.status = status::unsupported,
            .cause = cause::size_limit,
            .column = schema_.path_of(index)};
  }

  /// Checks that the call may hold blocks of these sizes at once.
  template <class... Sizes>
  void afford(Sizes... bytes) const {
    const std::size_t needed =
        header_bytes_ + (arrow::allocation<Allocator>::taken_for(bytes) + ...);
    if (needed > options_.memory_budget) throw budget_passed{needed};
  }

  /// From here on, the rows are the messages after their headers.
  void strip_headers() {
    const std::vector<std::uint32_t>& indexes = schema_.root_indexes;
    const auto divide = [&](arrow::arena& memory) {
      return header_step{
          all_.rows,
          {memory.take<std::uint32_t>(indexes.size()), indexes.size()},
          {memory.take<const void*>(rows()), memory.take<std::size_t>(rows()), rows()},
          memory.take<cause>(rows()),
          options_.schema_ids};
    };
    arrow::arena sizes;
    divide(sizes);
    afford(sizes.size());
    header_bytes_ = arrow::allocation<Allocator>::taken_for(sizes.size());
    arrow::arena memory{headers_.emplace(allocator_, sizes.size()).address()};
    const header_step step = divide(memory);
    if (!indexes.empty())
      where_.upload(at<void>(headers_->address()), indexes.data(), step.root_indexes.size_bytes());
    where_.for_each_tile(row_tiles(), step);
    all_.rows.messages = step.messages.view();
    all_.rows.header_faults = step.faults;
  }

  /// How many errands to make room for.
  std::size_t backlog_capacity() {
    if (Executor::team_size == 1 || !schema_.nests) return 0;
    afford(sizeof(counter));
    const arrow::allocation<Allocator> memory{allocator_, sizeof(counter)};
    auto* const sum = at<counter>(memory.address());
    counter bytes = 0;
    where_.clear(sum, sizeof(counter));
    where_.for_each_tile(parts_of(row_tiles(), weigh_step::rows_per_lane),
                         weigh_step{all_.rows, sum});
    where_.download(&bytes, sum, sizeof(counter));
    return bytes / backlog::bytes_per_slot / backlog::tile * backlog::tile;
  }

  std::vector<counter> count_columns() {
    backlog later{.capacity = backlog_capacity()};
    parcel book;
    const std::size_t rules = book.add(schema_.rules);
    const std::size_t numbers = book.add(schema_.numbers);
    const std::size_t text = book.add(schema_.text);
    std::vector<counter> folded(schema_.columns.size());
    // Enough that a warp's lanes seldom meet, and few enough to clear and to add up in no time.
    const std::size_t shards = min(min<std::size_t>((row_tiles() + later.capacity) / 8, 1024),
                                   16 * max_columns / folded.size());
    column_counts counts{.shards = static_cast<std::uint32_t>(std::bit_floor(shards | 1))};
    counter* sums = nullptr;
    const auto divide = [&](arrow::arena memory) {
      static_cast<void>(memory.take<std::uint8_t>(book.bytes().size()));
      all_.rows.verdicts = memory.take<counter>(rows());
      counts.seen = memory.take<std::uint8_t>(folded.size());
      counts.amounts = memory.take<counter>(folded.size(), counts.shards);
      later.taken = memory.take<counter>(1);
      sums = memory.take<counter>(folded.size());
      return memory.size();
    };
    first_scratch_bytes_ = divide(arrow::arena{});
    afford(first_scratch_bytes_, later.capacity * sizeof(errand));
    std::optional<arrow::allocation<Allocator>> errands;
    if (later.capacity != 0) {
      later.slots =
          at<errand>(errands.emplace(allocator_, later.capacity * sizeof(errand)).address());
    }
    const std::uintptr_t base = first_scratch_.emplace(allocator_, first_scratch_bytes_).address();
    divide(arrow::arena{base});
    all_.book = {at<rule>(base + rules), at<std::uint32_t>(base + numbers),
                 at<std::uint8_t>(base + text)};

    where_.upload(at<void>(base), book.bytes().data(), book.bytes().size());
    where_.clear(counts.seen, address_of(sums) - address_of(counts.seen));
    where_.for_each_tile(row_tiles(), count_step{all_.book, all_.rows, counts, later, false});
    where_.for_each_tile(later.capacity / Executor::team_size,
                         count_step{all_.book, all_.rows, counts, later, true});
    where_.for_each_tile(folded.size(), fold_step{counts, sums});
    where_.download(folded.data(), sums, folded.size() * sizeof(counter));
    return folded;
  }

  void allocate(planner& work) {
    planner::arenas sizes;
    work.lay_out(sizes);
    zeroed_bytes_ = sizes.zeroed.size();
    const std::size_t output_bytes = zeroed_bytes_ + sizes.output.size();
    const std::size_t scratch_bytes = sizes.scratch.size() + pack(work, 0).bytes().size();
    afford(first_scratch_bytes_, output_bytes, scratch_bytes);
    output_ = std::make_shared<arrow::allocation<Allocator>>(allocator_, output_bytes);
    const std::uintptr_t scratch = scratch_.emplace(allocator_, scratch_bytes).address();
    plan_at_ = scratch + sizes.scratch.size();
    planner::arenas memory{arrow::arena{output_->address()},
                           arrow::arena{output_->address() + zeroed_bytes_}, arrow::arena{scratch}};
    work.lay_out(memory);
  }

  /// The plan as it begins, to lie at `base`.
  parcel pack(const planner& work, std::uintptr_t base) {
    parcel arrays;
    all_.faults = at<damage>(base + arrays.add(std::vector<damage>(1)));
    all_.found = at<findings>(base + arrays.add(std::vector<findings>(work.members.size())));
    all_.tables = at<table>(base + arrays.add(work.tables));
    all_.members = at<member>(base + arrays.add(work.members));
    all_.member_of = at<std::uint32_t>(base + arrays.add(work.member_of));
    return arrays;
  }

  damage fill(const planner& work) {
    const parcel arrays = pack(work, plan_at_);
    const std::size_t found_at = address_of(all_.found) - address_of(all_.faults);
    found_.resize(work.members.size());
    std::vector<std::uint8_t> both(found_at + found_.size() * sizeof(findings));

    where_.upload(all_.faults, arrays.bytes().data(), arrays.bytes().size());
    where_.clear(at<void>(output_->address()), zeroed_bytes_);
    for (const level_shape& each : work.levels) {
      const std::uint32_t first = work.tables[each.tables.first_table].first_member;
      const std::uint32_t end = work.tables[each.tables.end_table - 1].end_member;
      where_.for_each_tile(each.tiles, measure_step{all_, each.tables});
      if (each.has_maps) where_.for_each_tile(each.tiles, sift_step{all_, each.tables});
      where_.for_each_tile((end - first) * each.bands, band_step{all_, first, each.bands});
      if (!each.has_offsets) continue;
      const run_queue runs{work.run_parts, &all_.found[first].claimed};
      where_.for_each_tile(end - first, total_step{all_, first});
      where_.for_each_tile(each.tiles, place_step{all_, each.tables, runs});
      where_.for_each_tile(each.run_parts, unpack_step{all_.book, runs});
    }
    where_.for_each_tile(row_tiles(), report_step{all_.rows, options_.results, all_.faults});
    where_.download(both.data(), all_.faults, both.size());
    damage faults;
    std::memcpy(&faults, both.data(), sizeof(faults));
    std::memcpy(found_.data(), both.data() + found_at, both.size() - found_at);
    return faults;
  }

  [[nodiscard]] ArrowArray exported(const planner& work) const {
    struct contents {
      std::shared_ptr<const void> memory;
      std::vector<array_parts> arrays;
    };
    const auto kept = std::make_shared<contents>(contents{output_, work.arrays(found_.data())});
    const auto describe = [&](std::uint32_t index, ArrowArray& node) {
      const column& own = schema_.columns[index];
      array_parts& parts = kept->arrays[index];
      node.length = static_cast<std::int64_t>(parts.length);
      node.null_count = static_cast<std::int64_t>(parts.nulls);
      node.n_buffers = has_offsets(own.kind) && !is_list(own.kind) && !own.is_byte_list ? 3 : 2;
      if (own.kind == column_kind::structure) node.n_buffers = 1;
      node.buffers = parts.buffers;
    };
    const auto describe_bytes = [&](std::uint32_t index, ArrowArray& node) {
      array_parts& parts = kept->arrays[index];
      parts.byte_buffers[1] = parts.buffers[2];
      node.length = static_cast<std::int64_t>(parts.bytes);
      node.n_buffers = 2;
      node.buffers = parts.byte_buffers;
    };
    return export_columns<ArrowArray>(schema_.columns, kept, describe, describe_bytes);
  }

  Executor& where_;
  const layout& schema_;
  const Allocator& allocator_;
  const protobuf::decode_options& options_;
  plan all_;
  std::optional<arrow::allocation<Allocator>> headers_;
  std::optional<arrow::allocation<Allocator>> first_scratch_;
  std::optional<arrow::allocation<Allocator>> scratch_;
  std::shared_ptr<arrow::allocation<Allocator>> output_;
  std::size_t header_bytes_ = 0;
  std::size_t first_scratch_bytes_ = 0;
  std::size_t zeroed_bytes_ = 0; // at the start of the output
  std::uintptr_t plan_at_ = 0;   // at the end of the scratch
  std::vector<findings> found_;
};

/// Leaves `array` released unless the status is `ok`.
template <class Executor, class Allocator>
protobuf::outcome decode_with(Executor& where, const layout& schema, const Allocator& allocator,
                              const any_inputs& messages, ArrowDeviceArray& array,
                              const protobuf::decode_options& options) noexcept {
  array = {};
  if (where.outcome() != status::ok) return {where.outcome()};
  if (!messages.valid()) return {status::invalid_argument};
  if (messages.size() > UINT32_MAX) return {status::unsupported};
  try {
    return pipeline<Executor, Allocator>{where, schema, allocator, messages, options}.run(array);
  } catch (const std::bad_alloc&) {
    return {status::out_of_memory};
  } catch (const budget_passed& refusal) {
    return {.status = status::out_of_memory,
            .cause = cause::over_budget,
            .needed_bytes = refusal.needed_bytes};
  }
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::pb
