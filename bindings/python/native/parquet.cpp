#include "parquet.hpp"

#include <cudec.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <array>
#include <bit>

#include "arrow.hpp"
#include "errors.hpp"
#include "interchange.hpp"

namespace native {
namespace {

using leaf_numbers = std::array<std::int32_t, 4>;

template <class T>
using array_of = nb::ndarray<T, nb::c_contig, nb::device::cpu>;

class parquet_schema {
 public:
  parquet_schema(const nb::capsule& type, const std::vector<leaf_numbers>& numbers)
      : leaf_count{numbers.size()} {
    std::vector<cudec_parquet_leaf> leaves(leaf_count);
    std::ranges::transform(numbers, leaves.begin(), [](const leaf_numbers& each) {
      return std::bit_cast<cudec_parquet_leaf>(each);
    });
    cudec_parquet_schema* made = nullptr;
    check(cudec_parquet_schema_create(static_cast<const ArrowSchema*>(type.data("arrow_schema")),
                                      leaves.data(), leaves.size(), &made));
    handle_.reset(made);
  }

  [[nodiscard]] const cudec_parquet_schema* get() const { return handle_.get(); }

  std::size_t leaf_count;

 private:
  std::unique_ptr<cudec_parquet_schema, void (*)(cudec_parquet_schema*)> handle_{
      nullptr, cudec_parquet_schema_destroy};
};

/// Fills `rows`, and the bytes of a `cudec_parquet_location` for each chunk. Returns a cause, or
/// "".
std::string locate_chunks(const nb::bytes& footer, std::size_t leaves,
                          const array_of<std::int64_t>& rows,
                          const array_of<std::uint8_t>& locations) {
  if (locations.size() != rows.size() * leaves * sizeof(cudec_parquet_location))
    throw std::invalid_argument{"there is not a location for each chunk"};
  const cudec_status ran =
      cudec_parquet_locate_chunks(footer.c_str(), footer.size(), rows.size(), leaves, rows.data(),
                                  reinterpret_cast<cudec_parquet_location*>(locations.data()));
  if (ran == CUDEC_ERR_CORRUPT_INPUT) return cudec_last_error();
  check(ran);
  return "";
}

/// The columns or else none; and the cause, what is refused, the column, the row group and the
/// page.
using outcome = std::tuple<std::shared_ptr<columns>, std::string, std::string, std::string,
                           std::optional<std::size_t>, std::optional<std::size_t>>;

/// The chunks are where the call runs.
outcome read_chunks(call& work, const parquet_schema& type, const std::vector<std::int64_t>& rows,
                    const batch& bytes, const std::vector<std::int64_t>& counts,
                    const std::vector<std::int32_t>& codecs, std::size_t budget) {
  std::vector<cudec_parquet_chunk> chunks(rows.size() * type.leaf_count);
  for (std::size_t i = 0; i < chunks.size(); ++i)
    chunks[i] = {bytes.pointers.at(i), bytes.sizes[i], counts.at(i), codecs.at(i)};
  const cudec_parquet_batch groups{sizeof(groups), rows.size(), rows.data(),
                                   chunks.data(),  budget,      0};
  const auto made = std::make_shared<columns>(work);
  cudec_parquet_outcome done{};
  const cudec_status ran =
      cudec_parquet_read(type.get(), &groups, &made->whole, &done, made->stream());
  if (done.cause == 0 && *done.refused == 0) check(ran);
  const auto known = [](std::size_t number) {
    return number != SIZE_MAX ? std::optional{number} : std::nullopt;
  };
  return {ran == CUDEC_OK ? made : nullptr,
          cudec_cause_string(done.cause),
          done.refused,
          done.column,
          known(done.row_group),
          known(done.page)};
}

} // namespace

void bind_parquet(nb::module_& module) {
  nb::class_<parquet_schema>{module, "ParquetSchema"}.def(
      nb::init<nb::capsule, std::vector<leaf_numbers>>());
  module.def("locate_chunks", locate_chunks);
  module.def("read_chunks", read_chunks, nb::call_guard<nb::gil_scoped_release>());
}

} // namespace native
