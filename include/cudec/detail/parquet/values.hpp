// The steps that decode a page's values, one for each family of encodings.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/collective/copy.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/formats/parquet/deltas.hpp>
#include <cudec/detail/formats/parquet/hybrid.hpp>
#include <cudec/detail/formats/parquet/plain_strings.hpp>
#include <cudec/detail/formats/parquet/strings.hpp>
#include <cudec/detail/parquet/sections.hpp>
#include <cudec/detail/parquet/slots.hpp>
#include <cudec/detail/parquet/work.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::parquet {

/// What a family is given. Its `decode(group, job, storage)` gives all threads the same cause.
struct value_job {
  const page_task& task;
  const_byte_span input;
  std::uint32_t count; ///< Not 0.
  slot_writer out;
};

/// The step of a family that `takes(page, format)` some pages.
template <class Family>
struct decode_values {
  template <class Group>
  struct storage {
    typename Family::template storage<Group> own;
    scan_storage<Group> sums;
  };

  CUDEC_HOST_DEVICE static bool wants(const page_plan& page, const leaf_plan& leaf) noexcept {
    return leaf.format.how != conversion::none && Family::takes(page, leaf.format);
  }

  template <class Group>
  CUDEC_DETAIL_INLINE static cause run(Group group, const page_task& task,
                                       storage<Group>& memory) noexcept {
    if (task.report.values == 0) return cause::none;
    value_job job{task, page_sections{task}.values, task.report.values, slot_writer{task}};
    if (const cause fault = Family::decode(group, job, memory.own); fault != cause::none)
      return fault;
    if (any_of(group, job.out.fault != cause::none)) return Family::own_fault;
    if (task.leaf.format.how != conversion::reference) return cause::none;
    const std::uint64_t bytes = scan(group, job.out.text_bytes, memory.sums).total;
    if (group.rank() == 0) task.report.text_bytes = bytes;
    return cause::none;
  }
};

/// `PLAIN` and `BYTE_STREAM_SPLIT`, and dictionary pages.
struct plain_values {
  static constexpr cause own_fault = cause::size_mismatch;

  template <class Group>
  using storage = scan_storage<Group>;

  CUDEC_HOST_DEVICE static bool takes(const page_plan& page,
                                      const value_format& /*format*/) noexcept {
    return !page.header.is_data() || page.header.values == encoding::plain ||
           page.header.values == encoding::byte_stream_split;
  }

  template <class Group>
  CUDEC_DETAIL_INLINE static cause decode(Group group, value_job& job,
                                          storage<Group>& memory) noexcept {
    const value_format& format = job.task.leaf.format;
    if (format.type == physical_type::boolean) return bits(group, job);
    if (format.type != physical_type::byte_array) return fixed(group, job, format.stored_bytes);
    const std::uint8_t* const text = job.task.page.text;
    const auto skipped = static_cast<std::uint32_t>(job.input.data() - text);
    return walk_strings(group, job.input, job.count, memory,
                        [&](std::uint32_t index, std::uint32_t begin, std::uint32_t length) {
                          job.out.put_string(index, text, {skipped + begin, length});
                        });
  }

 private:
  template <class Group>
  CUDEC_DETAIL_INLINE static cause bits(Group group, const value_job& job) noexcept {
    if (parts_of(job.count, 8) > job.input.size()) return cause::truncated;
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t i = group.rank(); i < job.count; i += Group::size)
      job.out.put_bit(i, (job.input[i / 8] >> i % 8 & 1) != 0);
    return cause::none;
  }

  template <class Group>
  CUDEC_DETAIL_INLINE static cause fixed(Group group, value_job& job,
                                         std::uint32_t width) noexcept {
    const std::size_t bytes = std::size_t{job.count} * width;
    if (bytes > job.input.size()) return cause::truncated;
    const bool is_split = job.task.page.header.values == encoding::byte_stream_split;
    if (is_split && bytes != job.input.size()) return cause::trailing_bytes;
    if (std::uint8_t* const to = job.out.as_stored(); to != nullptr && !is_split) {
      copy_bytes(group, to, job.input.data(), static_cast<std::uint32_t>(bytes));
      return cause::none;
    }
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t i = group.rank(); i < job.count; i += Group::size) {
      job.out.put(i, {&job.input[is_split ? i : i * width], width, is_split ? job.count : 1});
    }
    return cause::none;
  }
};

/// `RLE_DICTIONARY` and `PLAIN_DICTIONARY`. The dictionary's own step has come before.
struct coded_values {
  using code_leaf = hybrid_leaf<std::uint32_t>;
  static constexpr cause own_fault = cause::code_out_of_range;

  template <class Group>
  struct storage {
    code_leaf::storage<Group> runs;
    words<4> codes[Group::size];
  };

  CUDEC_HOST_DEVICE static bool takes(const page_plan& page,
                                      const value_format& /*format*/) noexcept {
    return page.has_codes();
  }

  template <class Group>
  CUDEC_DETAIL_INLINE static cause decode(Group group, value_job& job,
                                          storage<Group>& memory) noexcept {
    constexpr std::uint32_t lanes = team_t<Group>::size;
    const auto team = team_of(group);
    const std::size_t dictionary = job.task.page.dictionary;
    // That fault comes first, and the table is not whole.
    if (job.task.all.reports[dictionary].fault != cause::none) return cause::none;
    const std::uint8_t* const table = as_global(job.task.all.pages[dictionary].values);
    const std::uint32_t table_size = job.task.all.pages[dictionary].header.entries;
    std::uint32_t done = 0;
    // A team's lanes trade their codes, so that each store of theirs fills slots in a row.
    const auto look_up = [&](const pack<std::uint32_t, 4>& codes, std::uint32_t count) {
      memory.codes[group.rank()] = bit_cast<words<4>>(codes);
      team.sync();
      const std::uint32_t first = 4 * (group.rank() - team.rank()) + team.rank();
      std::uint32_t own[4];
      CUDEC_DETAIL_UNROLL
      for (std::uint32_t row = 0; row < 4; ++row) {
        const std::uint32_t at = first + row * lanes;
        const std::uint32_t code = memory.codes[at / 4].at[at % 4];
        if (at < count && code >= table_size) job.out.fault = own_fault;
        own[row] = at < count && code < table_size ? code : slot_writer::no_code;
      }
      team.sync();
      job.out.put_entries(done + first, lanes, table, own);
      done += count;
    };
    return code_leaf{job.count, leading_width}.read(group, job.input, memory.runs, look_up);
  }
};

/// `RLE`, which only booleans have.
struct boolean_runs {
  static constexpr cause own_fault = cause::invalid_width;

  template <class Group>
  using storage = level_storage<Group>;

  CUDEC_HOST_DEVICE static bool takes(const page_plan& page,
                                      const value_format& /*format*/) noexcept {
    return page.header.values == encoding::rle;
  }

  template <class Group>
  CUDEC_DETAIL_INLINE static cause decode(Group group, value_job& job,
                                          storage<Group>& memory) noexcept {
    byte_reader reader{job.input};
    const_byte_span runs;
    if (!take_sized(reader, runs)) return cause::truncated;
    return read_levels(group, runs, job.count, 1, memory,
                       [&](std::uint32_t index, std::uint32_t value) {
                         if (value > 1) job.out.fault = own_fault;
                         job.out.put_bit(index, value != 0);
                       });
  }
};

/// `DELTA_BINARY_PACKED`, of a column of `T`.
template <class T>
struct delta_values {
  static constexpr cause own_fault = cause::none;

  template <class Group>
  using storage = tile_storage<delta_tree<T>, Group>;

  CUDEC_HOST_DEVICE static bool takes(const page_plan& page, const value_format& format) noexcept {
    return page.header.values == encoding::delta_binary_packed && format.stored_bytes == sizeof(T);
  }

  template <class Group>
  CUDEC_DETAIL_INLINE static cause decode(Group group, value_job& job,
                                          storage<Group>& memory) noexcept {
    const result stated = delta_leaf<T>::stated_count(job.input);
    if (stated.status != status::ok) return stated.cause;
    if (stated.bytes != job.count) return cause::size_mismatch;
    return read_each(delta_tree<T>{}, group, job.input, memory,
                     [&](std::uint32_t index, bits_t<T> value) {
                       job.out.put_integer(index, static_cast<T>(value));
                     });
  }
};

/// `DELTA_LENGTH_BYTE_ARRAY` and `DELTA_BYTE_ARRAY`, through the page's `unpacked` room.
struct delta_strings {
  static constexpr cause own_fault = cause::size_mismatch;

  template <class Group>
  using storage = string_storage<Group>;

  CUDEC_HOST_DEVICE static std::size_t scratch_bytes(const page_report& report) noexcept {
    return 4 * (std::size_t{report.values} + 1);
  }

  CUDEC_HOST_DEVICE static bool takes(const page_plan& page,
                                      const value_format& /*format*/) noexcept {
    return page.has_delta_strings();
  }

  template <class Group>
  CUDEC_DETAIL_INLINE static cause decode(Group group, value_job& job,
                                          storage<Group>& memory) noexcept {
    const page_plan& page = job.task.page;
    const std::size_t offset_bytes = scratch_bytes(job.task.report);
    const byte_span scratch{page.unpacked, offset_bytes};
    const byte_span output{page.unpacked + offset_bytes, job.task.report.unpacked_bytes};
    const result done = page.header.values == encoding::delta_byte_array
                            ? delta_string_engine::decode(group, job.input, output, memory, scratch)
                            : delta_length_engine::decode(group, job.input, output, memory);
    if (done.status != status::ok) return done.cause;
    group.sync();
    const number_array offsets{output.data()};
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t i = group.rank(); i < job.count; i += Group::size)
      job.out.put_string(i, page.text, {offsets[i], offsets[i + 1] - offsets[i]});
    return cause::none;
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::parquet
