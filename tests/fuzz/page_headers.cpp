// Any bytes, as Parquet's page headers and as a footer, give a fault or sizes that are in range.
#include <cstddef>
#include <cstdint>
#include <cudec/detail/formats/parquet/page_header.hpp>
#include <cudec/parquet/footer.hpp>
#include <stdexcept>

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::uint8_t* next = data;
  cudec::detail::parquet::walk_pages({data, size}, UINT64_MAX, [&](auto /*number*/, auto page) {
    const bool is_inside = page.stored > next && page.stored + page.stored_size <= data + size;
    if (!is_inside || page.level_bytes() > page.stored_size || page.entries > INT32_MAX)
      throw std::logic_error{"a page's sizes are out of range"};
    next = page.stored + page.stored_size;
  });
  const cudec::parquet::file_chunks found = cudec::parquet::locate_chunks({data, size});
  if (found.chunks.size() > size ||
      (!found.rows.empty() && found.chunks.size() % found.rows.size() != 0))
    throw std::logic_error{"a footer's row groups differ in their chunks"};
  return 0;
}
