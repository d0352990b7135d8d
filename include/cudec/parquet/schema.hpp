// Which leaves of a file become which Arrow columns.
#pragma once

#include <cudec/detail/parquet/layout.hpp>
#include <cudec/parquet/columns.hpp>
#include <cudec/protobuf/arrow.hpp>
#include <memory>
#include <span>

namespace cudec::inline CUDEC_DETAIL_ABI::parquet {

/// Checked once and then constant, so copies are cheap and threads may share one.
class schema {
 public:
  /// `type` is the struct of the columns to read, and stays the caller's. Each of its fields is
  /// nullable if it is optional in the file. `leaves` has one for each field with no children,
  /// depth first. Throws `schema_error`.
  schema(const ArrowSchema& type, std::span<const leaf> leaves)
      : layout_{std::make_shared<detail::parquet::layout>(type, leaves)} {}

  [[nodiscard]] std::size_t leaf_count() const noexcept { return layout_->leaves().size(); }

  friend const detail::parquet::layout& layout_of(const schema& of) noexcept { return *of.layout_; }

 private:
  std::shared_ptr<const detail::parquet::layout> layout_;
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::parquet
