// The host's list of a call's pages, and the rules that only it can check.
#pragma once

#include <cudec/detail/formats/parquet/page_header.hpp>
#include <cudec/detail/parquet/compression.hpp>
#include <cudec/detail/parquet/layout.hpp>
#include <cudec/detail/parquet/types.hpp>
#include <cudec/detail/parquet/work.hpp>
#include <cudec/parquet/columns.hpp>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::parquet {

using cudec::parquet::column_chunk;
using cudec::parquet::outcome;

/// Thrown to end a call.
struct stopped {
  outcome why;
};

/// A chunk, for the thread that walks its headers. It counts them first, with no `headers`.
struct chunk_walk {
  column_chunk chunk;
  page_header* headers;
  chunk_listing found;
};

struct walk_chunk {
  chunk_walk* walks;

  CUDEC_DETAIL_INLINE void operator()(std::size_t index) const noexcept {
    chunk_walk& own = walks[index];
    page_header* const to = own.headers;
    const std::uint64_t room = to != nullptr ? own.found.pages : 0;
    own.found = walk_pages({static_cast<const std::uint8_t*>(own.chunk.data), own.chunk.size},
                           static_cast<std::uint64_t>(own.chunk.num_values),
                           [&](std::uint64_t number, const page_header& header) {
                             if (number < room) to[number] = header;
                           });
  }
};

/// Chunks are numbered as the caller gives them, and pages in that order. Members throw `stopped`.
class page_list {
 public:
  /// Where a page is from.
  struct origin {
    std::size_t chunk;
    std::size_t number;
  };

  std::vector<page_plan> pages;
  std::vector<origin> origins;

  page_list(const layout& schema, cudec::parquet::row_groups groups)
      : schema_{schema}, groups_{groups} {
    const bool is_negative = std::ranges::any_of(groups.rows, [](auto rows) { return rows < 0; });
    if (is_negative || groups.chunks.size() != groups.rows.size() * schema.leaves().size())
      throw stopped{{status::invalid_argument}};
    for (std::size_t index = 0; index < groups.chunks.size(); ++index) {
      const column_chunk& chunk = groups.chunks[index];
      if (chunk.num_values < 0 || (chunk.data == nullptr && chunk.size != 0))
        fail({index, outcome::unknown}, cause::invalid_chunk);
      if (std::string name = refusal_of(chunk.codec); !name.empty())
        refuse({index, outcome::unknown}, std::move(name));
    }
  }

  [[nodiscard]] std::size_t leaf_of(std::size_t chunk) const noexcept {
    return chunk % schema_.leaves().size();
  }

  [[nodiscard]] std::uint64_t rows_of(std::size_t chunk) const noexcept {
    return static_cast<std::uint64_t>(groups_.rows[chunk / schema_.leaves().size()]);
  }

  /// Leaves out the pages of other types than data and dictionary, as the format asks.
  void add(std::size_t chunk, std::span<const page_header> headers) {
    const std::size_t first = pages.size();
    for (std::size_t number = 0; number < headers.size(); ++number) {
      page_plan page{};
      page.header = headers[number];
      page.leaf = static_cast<std::uint32_t>(leaf_of(chunk));
      if (!page.header.is_data() && page.header.type != page_type::dictionary) continue;
      check_encodings({chunk, number}, page);
      const bool has_dictionary = pages.size() != first && !pages[first].header.is_data();
      if (page.header.is_data() ? page.has_codes() && !has_dictionary : pages.size() != first)
        fail({chunk, number}, cause::misplaced_dictionary);
      pages.push_back(page);
      origins.push_back({chunk, number});
    }
  }

  /// Throws for the first page that has a fault.
  void check(std::span<const page_report> reports) const {
    for (std::size_t i = 0; i < reports.size(); ++i) {
      if (reports[i].fault != cause::none) fail(origins[i], reports[i].fault);
    }
  }

  /// A dictionary that a compressed page names is a fault of the file, and not of the caller.
  [[noreturn]] void fail(origin at, cause broken) const {
    status kind = failure(broken).status;
    if (kind == status::invalid_argument && at.number != outcome::unknown)
      kind = status::corrupt_input;
    throw stopped{located(at, kind, broken)};
  }

 private:
  [[nodiscard]] outcome located(origin at, status kind, cause broken) const {
    return {kind, broken, schema_.path_of(leaf_of(at.chunk)), at.chunk / schema_.leaves().size(),
            at.number};
  }

  [[noreturn]] void refuse(origin at, std::string name) const {
    outcome why = located(at, status::unsupported, cause::none);
    why.refused = std::move(name);
    throw stopped{std::move(why)};
  }

  void check_encodings(origin at, const page_plan& page) const {
    const leaf_plan& leaf = schema_.leaves()[page.leaf];
    const page_header& header = page.header;
    const auto require = [&](bool is_known, encoding used, const char* what) {
      if (is_known) return;
      const std::string number = std::to_string(static_cast<std::uint32_t>(used));
      refuse(at, "the encoding " + (used == encoding::bit_packed ? "BIT_PACKED" : number) + what);
    };
    if (!header.is_data()) {
      const bool is_plain =
          header.values == encoding::plain || header.values == encoding::plain_dictionary;
      require(is_plain && can_encode(encoding::rle_dictionary, leaf.format.type), header.values,
              " of a dictionary of this type");
      return;
    }
    require(can_encode(header.values, leaf.format.type), header.values, " for this type");
    require(leaf.max_definition == 0 || header.definitions == encoding::rle, header.definitions,
            " of levels");
    require(!leaf.has_list() || header.repetitions == encoding::rle, header.repetitions,
            " of levels");
  }

  const layout& schema_;
  cudec::parquet::row_groups groups_;
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::parquet
