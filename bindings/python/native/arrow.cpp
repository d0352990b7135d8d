#include "arrow.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <cerrno>
#include <cudec/detail/arrow/tree.hpp>
#include <deque>
#include <utility>
#include <vector>

#include "interchange.hpp"

namespace native {

columns::columns(call& work) : place_{work.place()} {
  if (place_ == on_host) return;
  stream_ = work.stream();
  check(cudaEventCreateWithFlags(&event_, cudaEventDisableTiming));
}

columns::~columns() {
  if (place_ == on_host) {
    release(whole);
    return;
  }
  // The array frees on the stream that made it.
  const auto free = [](void* erased, cudaStream_t /*frees*/) {
    auto& own = *static_cast<columns*>(erased);
    follow_all_streams(own.stream_, own.event_);
    release(own.whole);
    cudaEventDestroy(own.event_);
  };
  free_on_gpu(place_, false, free, this);
}

namespace {

// NOLINTBEGIN(readability-identifier-naming): the name is Arrow's
struct ArrowDeviceArrayStream {
  ArrowDeviceType device_type;
  int (*get_schema)(ArrowDeviceArrayStream*, ArrowSchema*);
  int (*get_next)(ArrowDeviceArrayStream*, ArrowDeviceArray*);
  const char* (*get_last_error)(ArrowDeviceArrayStream*);
  void (*release)(ArrowDeviceArrayStream*);
  void* private_data;
};
// NOLINTEND(readability-identifier-naming)

using array_tree = cudec::detail::arrow::tree<ArrowArray>;

std::span<ArrowArray*> children_of(const ArrowArray* array) {
  return {array->children, static_cast<std::size_t>(array->n_children)};
}

nb::capsule share(const std::shared_ptr<columns>& all, bool with_device) {
  ArrowDeviceArray shared = all->whole;
  shared.array = array_tree::mirror(&all->whole.array, children_of, all,
                                    [](const ArrowArray* own, ArrowArray& node) { node = *own; });
  return with_device ? capsule_of(shared, "arrow_device_array")
                     : capsule_of(shared.array, "arrow_array");
}

/// Its length, its nulls, the addresses of its buffers, and the same for each child.
// NOLINTNEXTLINE(misc-no-recursion): a schema is at most 100 levels deep
nb::tuple described(const ArrowArray& array) {
  nb::list buffers;
  for (const void* each : std::span{array.buffers, static_cast<std::size_t>(array.n_buffers)})
    buffers.append(reinterpret_cast<std::uintptr_t>(each));
  nb::list children;
  for (const ArrowArray* child : children_of(&array)) children.append(described(*child));
  return nb::make_tuple(array.length, array.null_count, buffers, children);
}

ArrowDeviceType device_type_of(location place) {
  return place == on_host ? ARROW_DEVICE_CPU : ARROW_DEVICE_CUDA;
}

/// From a `Node` of `_tables.py`, whose buffers are complete.
ArrowDeviceArray exported(nb::handle root, location place) {
  struct contents {
    std::vector<std::shared_ptr<owner>> keepers;
    std::deque<std::vector<const void*>> buffers;
  };
  const auto kept = std::make_shared<contents>();
  const auto children = [](nb::handle node) { return nb::list{node.attr("children")}; };
  const auto describe = [&](nb::handle node, ArrowArray& array) {
    std::vector<const void*>& pointers = kept->buffers.emplace_back();
    for (const nb::handle buffer : node.attr("buffers")) {
      const memory* const bytes = buffer.is_none() ? nullptr : nb::cast<const memory*>(buffer);
      pointers.push_back(bytes != nullptr ? bytes->data : nullptr);
      if (bytes != nullptr) kept->keepers.emplace_back(bytes->keeper)->is_shared = true;
    }
    array.length = nb::cast<std::int64_t>(node.attr("length"));
    array.null_count = nb::cast<std::int64_t>(node.attr("null_count"));
    array.n_buffers = std::ssize(pointers);
    array.buffers = pointers.data();
  };
  return {array_tree::mirror(root, children, kept, describe),
          place,
          device_type_of(place),
          nullptr,
          {}};
}

/// What a stream has yet to give.
struct stream_state {
  explicit stream_state(nb::object schema) : type{std::move(schema)} {}
  stream_state(const stream_state&) = delete;
  stream_state& operator=(const stream_state&) = delete;

  ~stream_state() {
    for (ArrowDeviceArray& each : arrays) release(each);
  }

  static stream_state& of(ArrowDeviceArrayStream* stream) {
    return *static_cast<stream_state*>(stream->private_data);
  }

  python_owner type;
  std::deque<ArrowDeviceArray> arrays;
};

int get_schema(ArrowDeviceArrayStream* stream, ArrowSchema* type) noexcept {
  const nb::gil_scoped_acquire held;
  try {
    const auto made =
        nb::cast<nb::capsule>(stream_state::of(stream).type.object.attr("__arrow_c_schema__")());
    *type = std::exchange(*static_cast<ArrowSchema*>(made.data("arrow_schema")), {});
    return 0;
  } catch (const std::exception&) { // pyarrow has exported this type before
    return ENOMEM;
  }
}

int get_next(ArrowDeviceArrayStream* stream, ArrowDeviceArray* array) noexcept {
  std::deque<ArrowDeviceArray>& left = stream_state::of(stream).arrays;
  *array = left.empty() ? ArrowDeviceArray{} : left.front();
  if (!left.empty()) left.pop_front();
  return 0;
}

nb::capsule export_stream(nb::object type, const nb::list& nodes, location place) {
  auto state = std::make_unique<stream_state>(std::move(type));
  for (const nb::handle node : nodes) state->arrays.push_back(exported(node, place));
  const auto no_message = [](ArrowDeviceArrayStream*) -> const char* { return nullptr; };
  const auto end = [](ArrowDeviceArrayStream* stream) {
    delete &stream_state::of(stream);
    stream->release = nullptr;
  };
  return capsule_of(ArrowDeviceArrayStream{device_type_of(place), get_schema, get_next, no_message,
                                           end, state.release()},
                    "arrow_device_array_stream");
}

} // namespace

void bind_arrow(nb::module_& module) {
  nb::class_<columns>{module, "Columns"}
      .def("to_arrow", share)
      .def("describe", [](const columns& own) { return described(own.whole.array); })
      .def("memory", [](const std::shared_ptr<columns>& own, std::uintptr_t address,
                        std::size_t size) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr): it is from `describe`
        return memory{reinterpret_cast<std::uint8_t*>(address), size, own->place(), false, own};
      });
  module.def("export_array", [](nb::handle node, location place) {
    return capsule_of(exported(node, place), "arrow_device_array");
  });
  module.def("export_stream", export_stream);
}

} // namespace native
