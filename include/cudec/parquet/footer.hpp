// Where a file's column chunks are.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/formats/parquet/footer.hpp>
#include <cudec/parquet/columns.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::parquet {

/// `footer` is the `FileMetaData` before the file's last 8 bytes, on the host. Offsets and sizes
/// are not negative, but may lie outside the file. Throws `std::bad_alloc`.
[[nodiscard]] inline file_chunks locate_chunks(const_byte_span footer) {
  return detail::parquet::footer_reader{footer}.read();
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::parquet
