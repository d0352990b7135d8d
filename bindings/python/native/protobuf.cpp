#include "protobuf.hpp"

#include <cudec.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <cudec/protobuf/arrow.hpp>
#include <deque>
#include <string_view>

#include "arrow.hpp"
#include "coding.hpp"
#include "errors.hpp"
#include "interchange.hpp"

namespace native {
namespace {

class schema {
 public:
  schema(const nb::bytes& descriptors, const std::string& root,
         const std::vector<std::string>& fields, std::uint32_t max_recursion, std::uint64_t flags) {
    std::vector<const char*> paths(fields.size());
    std::ranges::transform(fields, paths.begin(), &std::string::c_str);
    const cudec_protobuf_options options{sizeof(options), paths.data(), paths.size(), max_recursion,
                                         flags};
    cudec_protobuf_schema* made = nullptr;
    check(cudec_protobuf_schema_create(descriptors.c_str(), descriptors.size(), root.c_str(),
                                       &options, &made));
    handle_.reset(made);
  }

  [[nodiscard]] const cudec_protobuf_schema* get() const { return handle_.get(); }

 private:
  std::unique_ptr<cudec_protobuf_schema, void (*)(cudec_protobuf_schema*)> handle_{
      nullptr, cudec_protobuf_schema_destroy};
};

/// Messages where the call runs.
struct messages {
  const void* put(call& work, const void* data, std::size_t size) {
    if (work.is_on_host()) return data;
    const memory given{
        static_cast<std::uint8_t*>(const_cast<void*>(data)), size, on_host, true, {}};
    return kept.emplace_back(fetch(work, batch{given})).pointers.front();
  }

  cudec_protobuf_batch rows{};
  std::deque<batch> kept;
  nb::object capsule;
};

messages from_chunks(call& work, const batch& inputs) {
  messages all;
  const batch& there = all.kept.emplace_back(fetch(work, inputs));
  const std::size_t bytes = there.count() * sizeof(std::size_t);
  all.rows.count = there.count();
  all.rows.src_ptrs = static_cast<const void* const*>(
      all.put(work, static_cast<const void*>(there.pointers.data()), bytes));
  all.rows.src_sizes = static_cast<const std::size_t*>(all.put(work, there.sizes.data(), bytes));
  return all;
}

template <class Offset>
void take_rows(call& work, const ArrowArray& array, bool uploads, const Offset*& offsets,
               messages& all) {
  const auto first = static_cast<std::size_t>(array.offset);
  cudec_protobuf_batch& rows = all.rows;
  offsets = static_cast<const Offset*>(array.buffers[1]) + first;
  rows.data = array.buffers[2];
  rows.validity =
      array.null_count != 0 ? static_cast<const std::uint8_t*>(array.buffers[0]) : nullptr;
  rows.validity_offset = first;
  if (!uploads || rows.count == 0) return;

  const std::span<const Offset> all_offsets{offsets, rows.count + 1};
  if (all_offsets.front() < 0 || !std::ranges::is_sorted(all_offsets))
    throw std::invalid_argument{"the array's offsets do not ascend"};
  const auto* const data = static_cast<const std::uint8_t*>(rows.data) + offsets[0];
  const auto bytes = static_cast<std::size_t>(offsets[rows.count] - offsets[0]);
  rows.data = static_cast<const std::uint8_t*>(all.put(work, data, bytes)) - offsets[0];
  offsets = static_cast<const Offset*>(all.put(work, offsets, all_offsets.size_bytes()));
  if (rows.validity == nullptr) return;
  rows.validity_offset = first % 8;
  rows.validity = static_cast<const std::uint8_t*>(
      all.put(work, rows.validity + first / 8, (first % 8 + rows.count + 7) / 8));
}

messages from_arrow(call& work, const nb::capsule& type, const nb::capsule& content) {
  const std::string_view format =
      static_cast<const ArrowSchema*>(type.data("arrow_schema"))->format;
  if (format != "z" && format != "Z") {
    throw nb::type_error(
        "the messages' Arrow type must be binary or large_binary; cast them to that");
  }
  const bool has_device = std::string_view{content.name()} == "arrow_device_array";
  const auto* const on_device = static_cast<const ArrowDeviceArray*>(content.data());
  const ArrowArray& array =
      *static_cast<const ArrowArray*>(has_device ? content.data() : content.data("arrow_array"));
  const bool is_on_gpu = has_device && on_device->device_type != ARROW_DEVICE_CPU &&
                         on_device->device_type != ARROW_DEVICE_CUDA_HOST;
  work.admit(is_on_gpu ? static_cast<location>(on_device->device_id) : on_host, false);

  messages all;
  all.capsule = content;
  all.rows.count = static_cast<std::size_t>(array.length);
  const nb::gil_scoped_release released;
  if (is_on_gpu && on_device->sync_event != nullptr)
    check(cudaStreamWaitEvent(work.stream(), *static_cast<cudaEvent_t*>(on_device->sync_event)));
  if (format == "z") take_rows(work, array, !is_on_gpu, all.rows.offsets, all);
  if (format == "Z") take_rows(work, array, !is_on_gpu, all.rows.large_offsets, all);
  return all;
}

/// The columns or else none, the bad rows, the first of them, and its cause.
using outcome = std::tuple<std::shared_ptr<columns>, std::size_t, std::size_t, std::string>;

outcome decode_rows(call& work, const schema& type, const messages& all, std::uint64_t flags,
                    std::size_t budget, const std::optional<memory>& schema_ids) {
  cudec_protobuf_batch rows = all.rows;
  rows.struct_size = sizeof(rows);
  rows.flags = flags;
  rows.memory_budget = budget;
  if (schema_ids) {
    schema_ids->require(0, rows.count * sizeof(std::int32_t));
    rows.schema_ids = reinterpret_cast<std::int32_t*>(schema_ids->data);
  }
  const auto made = std::make_shared<columns>(work);
  cudec_protobuf_outcome done{};
  const cudec_status ran =
      cudec_protobuf_decode(type.get(), &rows, &made->whole, &done, made->stream());
  if (done.cause == 0) check(ran);
  return {ran == CUDEC_OK ? made : nullptr, done.bad_rows, done.first_bad_row,
          cudec_cause_string(done.cause)};
}

} // namespace

void bind_protobuf(nb::module_& module) {
  using namespace nb::literals;
  const auto without_gil = nb::call_guard<nb::gil_scoped_release>();
  nb::class_<schema>{module, "Schema"}
      .def(nb::init<nb::bytes, std::string, std::vector<std::string>, std::uint32_t,
                    std::uint64_t>())
      .def("to_arrow", [](const schema& own) {
        ArrowSchema type{};
        check(cudec_protobuf_schema_to_arrow(own.get(), &type));
        return capsule_of(type, "arrow_schema");
      });
  nb::class_<messages>{module, "Messages"}
      .def_static("from_chunks", from_chunks, without_gil)
      .def_static("from_arrow", from_arrow)
      .def("__len__", [](const messages& own) { return own.rows.count; });
  module.def("decode_rows", decode_rows, "call"_a, "schema"_a, "messages"_a, "flags"_a, "budget"_a,
             "schema_ids"_a.none(), without_gil);
}

} // namespace native
