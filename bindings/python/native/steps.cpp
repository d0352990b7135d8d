#include "steps.hpp"

#include <nanobind/stl/string.h>

#include <exception>
#include <memory>
#include <optional>

#include "call.hpp"
#include "coding.hpp"
#include "errors.hpp"
#include "gpu.hpp"

namespace native {
namespace {

namespace nb = nanobind;

/// Each call waits for its work, so any thread's own stream will do.
class steps {
 public:
  /// `read` is like a file's `readinto`, and must release its view.
  steps(call& work, const codec& with, nb::callable read, std::size_t budget)
      : place_{work.place()}, read_{std::move(read)} {
    check(cudec_stepwise_create(with.get(), read_into, this, budget, CUDEC_MEM_DEVICE,
                                place_ == on_host ? CUDEC_ON_HOST : cudaStreamPerThread,
                                &decoder_));
  }
  steps(const steps&) = delete;
  steps& operator=(const steps&) = delete;

  ~steps() {
    std::optional<device_scope> scope;
    if (place_ != on_host) scope.emplace(place_);
    cudec_stepwise_destroy(decoder_);
  }

  /// The step, which lasts until the next; the cause that it has failed with, if any; and the
  /// budget that would then do. `work` is on its device.
  nb::tuple next(call& work) {
    work.place();
    cudec_step step{};
    const cudec_status outcome = [&] {
      const nb::gil_scoped_release released;
      return cudec_stepwise_next(decoder_, &step);
    }();
    if (failure_) std::rethrow_exception(failure_);
    if (step.cause == 0) check(outcome);
    auto* const data = static_cast<std::uint8_t*>(const_cast<void*>(step.data));
    return nb::make_tuple(memory{data, step.size, place_, true, std::make_shared<owner>()},
                          step.cause == 0 ? "" : cudec_cause_string(step.cause), step.needed_size);
  }

 private:
  static std::ptrdiff_t read_into(void* erased, void* to, std::size_t size) noexcept {
    auto& own = *static_cast<steps*>(erased);
    const nb::gil_scoped_acquire held;
    try {
      const nb::object view = nb::steal(PyMemoryView_FromMemory(
          static_cast<char*>(to), static_cast<Py_ssize_t>(size), PyBUF_WRITE));
      if (!view.is_valid()) throw nb::python_error{};
      return nb::cast<std::ptrdiff_t>(own.read_(view));
    } catch (...) {
      own.failure_ = std::current_exception();
      return -1;
    }
  }

  location place_;
  nb::callable read_;
  std::exception_ptr failure_;
  cudec_stepwise* decoder_ = nullptr;
};

} // namespace

void bind_steps(nb::module_& module) {
  nb::class_<steps>{module, "Steps"}
      .def(nb::init<call&, const codec&, nb::callable, std::size_t>())
      .def("next", &steps::next);
}

} // namespace native
