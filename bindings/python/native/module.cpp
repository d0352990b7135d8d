// `cudec._native`, which only the package's own modules use. `_native.pyi` has its types.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <cerrno>

#include "arrow.hpp"
#include "coding.hpp"
#include "errors.hpp"
#include "files.hpp"
#include "frames.hpp"
#include "interchange.hpp"
#include "parquet.hpp"
#include "placement.hpp"
#include "protobuf.hpp"
#include "recognition.hpp"
#include "steps.hpp"

namespace native {
namespace {

using namespace nb::literals;

template <class T>
using numbers = nb::ndarray<const T, nb::c_contig, nb::device::cpu>;
using choices = std::optional<numbers<std::uint32_t>>;

constexpr nb::call_guard<nb::gil_scoped_release> without_gil;

template <class T>
std::span<const T> span_of(const numbers<T>& array) {
  return {array.data(), array.size()};
}

chosen_codec choose(const codec& alternatives, const choices& each) {
  return {alternatives, each ? span_of(*each) : std::span<const std::uint32_t>{}};
}

template <class T>
auto to_numpy(std::vector<T> values) {
  auto* const held = new std::vector<T>{std::move(values)};
  const nb::capsule keeper{held,
                           [](void* own) noexcept { delete static_cast<std::vector<T>*>(own); }};
  return nb::ndarray<nb::numpy, T, nb::ndim<1>>{held->data(), {held->size()}, keeper};
}

/// A path's bytes need not be UTF-8.
std::string path_of(nb::handle path) {
  PyObject* encoded = nullptr;
  if (PyUnicode_FSConverter(path.ptr(), static_cast<void*>(&encoded)) == 0)
    throw nb::python_error{};
  return nb::steal<nb::bytes>(encoded).c_str();
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const out_of_memory& error) {
    PyErr_SetString(PyExc_MemoryError, error.what());
  } catch (const file_error& error) {
    const nb::object path = nb::steal(PyUnicode_DecodeFSDefault(error.path.c_str()));
    errno = error.code;
    if (error.code != 0) PyErr_SetFromErrnoWithFilenameObject(PyExc_OSError, path.ptr());
    if (error.code == 0)
      PyErr_Format(PyExc_OSError, "%S changed while it was read; read it again", path.ptr());
  }
}

/// The subclass `Buffer` knows the type and the shape, and NumPy how to state them.
int get_buffer(PyObject* exporter, Py_buffer* view, int flags) {
  view->obj = nullptr;
  const nb::object array = nb::steal(PyObject_CallMethod(exporter, "_on_host", nullptr));
  return array.is_valid() ? PyObject_GetBuffer(array.ptr(), view, flags) : -1;
}

batch shortened(const batch& outputs, const numbers<std::int64_t>& sizes) {
  if (sizes.size() != outputs.count())
    throw std::invalid_argument{"out does not have a buffer for each input"};
  batch made{outputs.place, outputs.keepers};
  for (std::size_t i = 0; i < outputs.count(); ++i) {
    const auto size = static_cast<std::size_t>(sizes.data()[i]);
    if (size > outputs.sizes[i]) throw std::invalid_argument{"out is smaller than sizes says"};
    made.add(outputs.pointers[i], size);
  }
  return made;
}

void bind_memory(nb::module_& module) {
  static PyType_Slot slots[] = {{Py_bf_getbuffer, reinterpret_cast<void*>(get_buffer)},
                                {0, nullptr}};
  nb::class_<memory>{module, "Memory", nb::type_slots(slots)}
      .def(nb::init<const memory&>())
      .def_ro("nbytes", &memory::size, "The size in bytes.")
      .def_ro("_place", &memory::place)
      .def_ro("_is_read_only", &memory::is_read_only)
      .def_prop_ro("_address",
                   [](const memory& own) { return reinterpret_cast<std::uintptr_t>(own.data); })
      .def("_share", [](const memory& own) { own.keeper->is_shared = true; })
      .def("_slice", &memory::slice)
      .def("_dlpack", to_dlpack);
  nb::class_<batch>{module, "Batch"}
      .def(nb::init<const memory&>())
      .def("__init__",
           [](batch* own, const memory& whole, const numbers<std::int64_t>& starts,
              const numbers<std::int64_t>& sizes) {
             new (own) batch{whole, span_of(starts), span_of(sizes)};
           })
      .def("__len__", &batch::count)
      .def("__getitem__", &batch::at)
      .def_ro("nbytes", &batch::bytes)
      .def_prop_ro(
          "sizes",
          [](const batch& own) {
            return to_numpy<std::int64_t>({own.sizes.begin(), own.sizes.end()});
          },
          nb::rv_policy::move)
      .def("shortened", shortened);
}

void bind_files(nb::module_& module) {
  module.def("open_files", [](const nb::list& paths, bool required) {
    std::vector<std::string> names;
    for (const nb::handle path : paths) names.push_back(path_of(path));
    const auto files = [&] {
      const nb::gil_scoped_release released;
      return std::make_shared<file_set>(names, required);
    }();
    return nb::make_tuple(file_set::whole(files), to_numpy(files->starts), to_numpy(files->sizes));
  });
  module.def("find_frames", [](const batch& file, const std::string& description) {
    frames found = [&] {
      const nb::gil_scoped_release released;
      return find_frames(file, description);
    }();
    return nb::make_tuple(to_numpy(std::move(found.starts)),
                          to_numpy(std::move(found.decoded_sizes)));
  });
}

void bind_results(nb::module_& module) {
  nb::class_<results>{module, "Results"}
      .def_ro("nbytes", &results::bytes)
      .def_ro("failures", &results::failures)
      .def("cause", [](const results& own,
                       std::size_t index) { return cudec_cause_string(own.each.at(index).cause); })
      .def("sizes", [](const results& own) {
        std::vector<std::int64_t> sizes(own.each.size());
        std::ranges::transform(own.each, sizes.begin(), &cudec_result::bytes);
        return to_numpy(std::move(sizes));
      });
}

void bind_call(nb::module_& module) {
  module.attr("ENTROPY_ONLY") = CUDEC_ENTROPY_ONLY;
  module.attr("MAX_LEVEL") = CUDEC_MAX_LEVEL;
  nb::class_<codec>{module, "Codec"}.def(
      "__init__", [](codec* own, const std::vector<std::string>& descriptions,
                     const nb::bytes& dictionary, bool checksum, std::int64_t level) {
        new (own) codec{descriptions,
                        {dictionary.c_str(), dictionary.size()},
                        CUDEC_USE_DICTIONARY | (checksum ? CUDEC_WRITE_CHECKSUM : 0),
                        level};
      });
  nb::class_<call>{module, "Call"}
      .def(nb::init<location, std::optional<std::uintptr_t>>(), "place"_a, "stream"_a = nb::none())
      .def("__enter__", [](const nb::object& own) { return own; })
      .def("__exit__", [](call& own, const nb::args& /*failure*/) { own.close(); })
      .def_prop_ro("place", &call::place)
      .def("total_memory", &call::total_memory)
      .def("borrow", borrow)
      .def("borrow_all", borrow_all)
      .def(
          "allocate",
          [](call& own, std::size_t bytes) {
            memory made = own.allocate(bytes);
            own.wait();
            return made;
          },
          without_gil)
      .def("copy", &call::copy, without_gil)
      .def("fetch", fetch, without_gil)
      .def("keep_arrays_on_gpu", keep_arrays_on_gpu, without_gil)
      .def(
          "decode",
          [](call& own, const codec& with, const choices& each, const batch& inputs,
             const batch& outputs,
             bool exact) { return decode(own, choose(with, each), inputs, outputs, exact); },
          "codec"_a, "choices"_a.none(), "inputs"_a, "outputs"_a, "exact"_a, without_gil)
      .def(
          "measure",
          [](call& own, const codec& with, const choices& each, const batch& inputs,
             std::size_t most) { return measure(own, choose(with, each), inputs, most); },
          "codec"_a, "choices"_a.none(), "inputs"_a, "max_chunk_bytes"_a, without_gil)
      .def(
          "encode",
          [](call& own, const codec& with, const choices& each, const batch& inputs) {
            return encode(own, choose(with, each), inputs);
          },
          "codec"_a, "choices"_a.none(), "inputs"_a, without_gil)
      .def("recognize",
           [](call& own, const batch& inputs, nb::handle path) {
             const std::string name = path_of(path);
             auto found = [&] {
               const nb::gil_scoped_release released;
               return recognize(own, inputs, name);
             }();
             return nb::make_tuple(found.first, to_numpy(std::move(found.second)));
           })
      .def("place_boxes",
           [](call& own, const memory& source, const memory& target,
              const numbers<std::int64_t>& boxes, std::vector<std::int64_t> source_strides,
              std::vector<std::int64_t> target_strides, const nb::bytes& fill,
              std::size_t swapped_bytes) {
             const placement plan{span_of(boxes),
                                  std::move(source_strides),
                                  std::move(target_strides),
                                  {fill.c_str(), fill.size()},
                                  swapped_bytes};
             const nb::gil_scoped_release released;
             place(own, source, target, plan);
           });
}

} // namespace
} // namespace native

NB_MODULE(_native, module) { // NOLINT(performance-unnecessary-value-param)
  using namespace native;
  nb::set_leak_warnings(false); // caches and other libraries hold objects to the end
  nb::register_exception_translator(translate);
  nb::exception<cuda_error>{module, "CudaError", PyExc_RuntimeError}.attr("__doc__") =
      "There is no GPU that this process can use, or a call of CUDA has failed.";
  module.attr("VERSION") = cudec_version();
  module.def("has_gpu", has_gpu, without_gil);
  module.def("release_memory", release_memory, without_gil);
  bind_memory(module);
  bind_files(module);
  bind_results(module);
  bind_call(module);
  bind_steps(module);
  bind_arrow(module);
  bind_protobuf(module);
  bind_parquet(module);
}
