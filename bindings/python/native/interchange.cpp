#include "interchange.hpp"

#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <optional>
#include <span>
#include <string>

#include "errors.hpp"

namespace native {
namespace {

using namespace nb::literals;
using nb::dlpack::dltensor;

// The rest of DLPack's ABI.

struct plain_tensor {
  static constexpr const char* name = "dltensor";

  dltensor tensor;
  void* context;
  void (*deleter)(plain_tensor*);
};

struct versioned_tensor {
  static constexpr const char* name = "dltensor_versioned";
  static constexpr std::uint64_t read_only = 1;
  static constexpr std::uint64_t is_copy = 2;

  std::uint32_t major;
  std::uint32_t minor;
  void* context;
  void (*deleter)(versioned_tensor*);
  std::uint64_t flags;
  dltensor tensor;
};

/// What a type may offer so that its arrays pass with no Python.
struct exchange_table {
  std::uint32_t major;
  std::uint32_t minor;
  const void* older;
  const void* allocate;
  int (*export_tensor)(void* object, versioned_tensor** made);
  const void* import_tensor;
  const void* view_tensor;
  int (*current_stream)(std::int32_t device_type, std::int32_t device, void** stream);
};

template <class Tensor>
void destroy_unless_taken(PyObject* capsule) {
  if (PyCapsule_IsValid(capsule, Tensor::name) == 0) return;
  auto* const tensor = static_cast<Tensor*>(PyCapsule_GetPointer(capsule, Tensor::name));
  if (tensor->deleter != nullptr) tensor->deleter(tensor);
}

template <class Tensor>
nb::object capsule_of(Tensor* tensor) {
  PyObject* const capsule = PyCapsule_New(tensor, Tensor::name, destroy_unless_taken<Tensor>);
  if (capsule == nullptr) throw nb::python_error{};
  return nb::steal(capsule);
}

template <class Tensor>
Tensor* content_of(nb::handle capsule) {
  if (PyCapsule_IsValid(capsule.ptr(), Tensor::name) == 0) return nullptr;
  return static_cast<Tensor*>(PyCapsule_GetPointer(capsule.ptr(), Tensor::name));
}

[[noreturn]] void refuse_strides() {
  throw std::invalid_argument{"a buffer is not C-contiguous; pass a contiguous copy of it"};
}

/// The extent of an array in the unit of its `strides`, which may be null.
std::size_t contiguous_size(std::span<const std::int64_t> shape, const std::int64_t* strides,
                            std::int64_t item) {
  if (std::ranges::count(shape, 0) != 0) return 0;
  for (std::size_t axis = shape.size(); axis-- != 0; item *= shape[axis]) {
    if (strides != nullptr && shape[axis] != 1 && strides[axis] != item) refuse_strides();
  }
  return static_cast<std::size_t>(item);
}

location location_of(std::int32_t device_type, std::int32_t device) {
  namespace types = nb::device;
  if (device_type == types::cpu::value || device_type == types::cuda_host::value) return on_host;
  if (device_type == types::cuda::value || device_type == types::cuda_managed::value) return device;
  throw std::invalid_argument{"a buffer is on a device that is neither the CPU nor a CUDA GPU"};
}

memory from_capsule(nb::object capsule) {
  const auto* const versioned = content_of<versioned_tensor>(capsule);
  const auto* const plain = content_of<plain_tensor>(capsule);
  if (plain == nullptr && (versioned == nullptr || versioned->major != 1))
    throw nb::type_error("__dlpack__ gave no tensor of DLPack 0 or 1");
  const dltensor& tensor = plain != nullptr ? plain->tensor : versioned->tensor;
  const std::size_t elements =
      contiguous_size({tensor.shape, static_cast<std::size_t>(tensor.ndim)}, tensor.strides, 1);
  constexpr std::uint64_t loses_writes = versioned_tensor::read_only | versioned_tensor::is_copy;
  return {static_cast<std::uint8_t*>(tensor.data) + tensor.byte_offset,
          (elements * tensor.dtype.bits * tensor.dtype.lanes + 7) / 8,
          location_of(tensor.device.device_type, tensor.device.device_id),
          plain == nullptr && (versioned->flags & loses_writes) != 0,
          std::make_shared<python_owner>(std::move(capsule))};
}

struct buffer_owner final : owner {
  ~buffer_owner() override {
    if (const nb::gil_scoped_acquire held; held) PyBuffer_Release(&view);
  }

  Py_buffer view{};
};

class borrower {
 public:
  borrower(call& work, bool is_output) : work_{work}, is_output_{is_output} {}

  memory operator()(nb::handle object) {
    if (!object.type().is(type_)) inspect(object);
    memory bytes = (this->*method_)(object);
    if (bytes.size != 0) work_.admit(bytes.place, is_output_);
    if (is_output_ && bytes.is_read_only)
      throw std::invalid_argument{"out is read-only; pass a writable buffer"};
    return bytes;
  }

 private:
  /// Arrays on a GPU may claim the buffer protocol, and then refuse it.
  void inspect(nb::handle object) {
    type_ = nb::borrow(object.type());
    method_ = &borrower::from_own;
    if (nb::isinstance<memory>(object)) return;
    const nb::object table = nb::getattr(type_, "__dlpack_c_exchange_api__", nb::none());
    const bool has_table = PyCapsule_IsValid(table.ptr(), "dlpack_exchange_api") != 0;
    table_ =
        has_table
            ? static_cast<exchange_table*>(PyCapsule_GetPointer(table.ptr(), "dlpack_exchange_api"))
            : nullptr;
    const bool may_be_on_gpu = nb::hasattr(type_, "__cuda_array_interface__");
    if (table_ != nullptr && table_->major == 1) {
      method_ = &borrower::from_table;
    } else if (PyObject_CheckBuffer(object.ptr()) != 0 && !may_be_on_gpu) {
      method_ =
          nb::hasattr(type_, "__array_struct__") ? &borrower::from_numpy : &borrower::from_buffer;
    } else {
      method_ = nb::hasattr(object, "__dlpack__") ? &borrower::from_dlpack
                                                  : &borrower::from_array_interface;
    }
  }

  memory from_own(nb::handle object) {
    const auto& bytes = nb::cast<const memory&>(object);
    if (bytes.place >= 0 && bytes.keeper->is_shared) {
      work_.admit(bytes.place, is_output_);
      work_.follow_all();
    }
    return bytes;
  }

  memory from_numpy(nb::handle object) {
    if (nb::cast<bool>(object.attr("dtype").attr("hasobject")))
      throw nb::type_error("an array of objects is no buffer; pass a list of its items");
    return from_buffer(object);
  }

  memory from_buffer(nb::handle object) { // NOLINT(readability-convert-member-functions-to-static)
    const auto held = std::make_shared<buffer_owner>();
    if (PyObject_GetBuffer(object.ptr(), &held->view, PyBUF_STRIDES) != 0) throw nb::python_error{};
    if (PyBuffer_IsContiguous(&held->view, 'C') == 0) refuse_strides();
    return {static_cast<std::uint8_t*>(held->view.buf), static_cast<std::size_t>(held->view.len),
            on_host, held->view.readonly != 0, held};
  }

  memory from_table(nb::handle object) {
    versioned_tensor* made = nullptr;
    if (table_->export_tensor(object.ptr(), &made) != 0) throw nb::python_error{};
    const nb::object capsule = capsule_of(made);
    // Only the slower way refuses a tensor that is lazily conjugated.
    if (made->tensor.dtype.code == static_cast<std::uint8_t>(nb::dlpack::dtype_code::Complex))
      return from_dlpack(object);
    memory bytes = from_capsule(capsule);
    if (bytes.place == on_host) return bytes;
    work_.admit(bytes.place, is_output_);
    void* producer = nullptr;
    if (table_->current_stream(nb::device::cuda::value, bytes.place, &producer) != 0)
      throw nb::python_error{};
    work_.follow(static_cast<cudaStream_t>(producer));
    return bytes;
  }

  memory from_dlpack(nb::handle object) {
    const nb::object device = object.attr("__dlpack_device__")();
    const location place =
        location_of(nb::cast<std::int32_t>(nb::int_{device[0]}), nb::cast<std::int32_t>(device[1]));
    work_.admit(place, is_output_);
    const nb::object stream =
        place == on_host ? nb::none() : nb::cast(reinterpret_cast<std::uintptr_t>(work_.stream()));
    nb::object capsule;
    try {
      capsule =
          object.attr("__dlpack__")("stream"_a = stream, "max_version"_a = nb::make_tuple(1, 0));
    } catch (const nb::python_error& error) {
      if (!error.matches(PyExc_TypeError)) throw;
      capsule = object.attr("__dlpack__")("stream"_a =
                                              stream); // as DLPack says to call an older producer
    }
    memory bytes = from_capsule(capsule);
    if (is_output_ && content_of<plain_tensor>(capsule) != nullptr)
      bytes.is_read_only = says_read_only(object, place);
    return bytes;
  }

  /// A capsule with no version cannot tell, and JAX gives those.
  bool says_read_only(nb::handle object, location place) {
    if (place == on_host)
      return PyObject_CheckBuffer(object.ptr()) != 0 && from_buffer(object).is_read_only;
    const nb::object fields = nb::getattr(object, "__cuda_array_interface__", nb::none());
    return !fields.is_none() && nb::cast<bool>(fields["data"][1]);
  }

  memory from_array_interface(nb::handle object) {
    const nb::object fields = nb::getattr(object, "__cuda_array_interface__", nb::none());
    if (fields.is_none()) {
      throw nb::type_error((std::string{nb::type_name(type_).c_str()} +
                            " is no buffer; pass an object with the buffer protocol, DLPack or the "
                            "CUDA array interface")
                               .c_str());
    }
    const auto optional = [&](const char* key) { return fields.attr("get")(key); };
    if (!optional("mask").is_none())
      throw std::invalid_argument{"a buffer has a mask; pass its data alone"};
    const auto [address, is_read_only] = nb::cast<std::pair<std::uintptr_t, bool>>(fields["data"]);
    const auto strides = nb::cast<std::optional<std::vector<std::int64_t>>>(optional("strides"));
    const auto shape = nb::cast<std::vector<std::int64_t>>(fields["shape"]);
    if (strides && strides->size() != shape.size()) refuse_strides();
    const nb::object type = nb::module_::import_("numpy").attr("dtype")(fields["typestr"]);
    memory bytes{reinterpret_cast<std::uint8_t*>(address), // NOLINT(performance-no-int-to-ptr)
                 contiguous_size(shape, strides ? strides->data() : nullptr,
                                 nb::cast<std::int64_t>(type.attr("itemsize"))),
                 on_host, is_read_only, std::make_shared<python_owner>(nb::borrow(object))};
    if (bytes.size == 0) return bytes;
    find_gpu(any_gpu);
    cudaPointerAttributes found{};
    check(cudaPointerGetAttributes(&found, bytes.data));
    bytes.place = found.type == cudaMemoryTypeUnregistered ? on_host : found.device;
    work_.admit(bytes.place, is_output_);
    if (const auto stream = nb::cast<std::optional<std::uintptr_t>>(optional("stream"));
        stream && bytes.place >= 0)
      work_.follow(reinterpret_cast<cudaStream_t>(*stream)); // NOLINT(performance-no-int-to-ptr)
    return bytes;
  }

  call& work_;
  bool is_output_;
  nb::object type_;
  memory (borrower::*method_)(nb::handle) = nullptr;
  const exchange_table* table_ = nullptr;
};

template <class Tensor>
nb::object export_as(const memory& bytes, nb::dlpack::dtype type,
                     const std::vector<std::int64_t>& shape) {
  struct exported {
    Tensor described;
    memory bytes;
    std::vector<std::int64_t> shape;
    std::vector<std::int64_t> strides;
  };
  auto* const made = new exported{{}, bytes, shape, shape};
  std::exclusive_scan(shape.rbegin(), shape.rend(), made->strides.rbegin(), std::int64_t{1},
                      std::multiplies{});
  const nb::dlpack::device device{
      bytes.place == on_host ? nb::device::cpu::value : nb::device::cuda::value,
      std::max(bytes.place, 0)};
  Tensor& described = made->described;
  described.tensor = {bytes.data,
                      device,
                      static_cast<std::int32_t>(shape.size()),
                      type,
                      made->shape.data(),
                      made->strides.data(),
                      0};
  described.context = made;
  described.deleter = [](Tensor* own) { delete static_cast<exported*>(own->context); };
  if constexpr (std::same_as<Tensor, versioned_tensor>) {
    described.major = 1;
    described.flags = bytes.is_read_only ? versioned_tensor::read_only : 0;
  }
  return capsule_of(&described);
}

} // namespace

python_owner::~python_owner() {
  if (const nb::gil_scoped_acquire held; held) object.reset();
  object.release(); // the interpreter is gone
}

memory borrow(call& work, nb::handle object, bool is_output) {
  return borrower{work, is_output}(object);
}

batch borrow_all(call& work, nb::handle objects, bool is_output) {
  borrower next{work, is_output};
  batch all{on_host, {}};
  std::optional<location> place;
  for (const nb::handle object : objects) {
    memory bytes = next(object);
    if (bytes.size != 0 && std::exchange(place, bytes.place).value_or(bytes.place) != bytes.place) {
      throw std::invalid_argument{
          "some inputs are on the host and some on the GPU; pass each kind in a call of its own"};
    }
    all.add(bytes.data, bytes.size);
    all.keepers.push_back(std::move(bytes.keeper));
  }
  all.place = place.value_or(on_host);
  return all;
}

nb::object to_dlpack(const memory& bytes, std::uint8_t type_code, std::uint8_t type_bits,
                     const std::vector<std::int64_t>& shape, bool is_versioned) {
  bytes.keeper->is_shared = true;
  return (is_versioned ? export_as<versioned_tensor>
                       : export_as<plain_tensor>)(bytes, {type_code, type_bits, 1}, shape);
}

} // namespace native
