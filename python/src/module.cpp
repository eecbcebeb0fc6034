#include <unistd.h>

#include <system_error>

#include "modules/core/version.hpp"
#include "python/src/binding.hpp"
#include "sim/text/messages.hpp"

/// The SystemC library refers to this, though only its own `main` would call it.
extern "C" [[gnu::visibility("default")]] int sc_main(int /*argc*/, char** /*argv*/) { return 1; }

namespace tapline::python {
namespace {

constexpr std::chrono::milliseconds between_polls{50};

py::object from_messages(const char* name) { return py::module_::import("tapline._messages").attr(name); }

void translate(std::exception_ptr thrown) {  // NOLINT(performance-unnecessary-value-param): pybind11's type
  const auto message = [](const std::exception& error) { return to_str(printable_lines(error.what())); };
  try {
    if (thrown) std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    PyErr_SetObject(from_messages("InputError").ptr(), message(error).ptr());
  } catch (const std::system_error& error) {
    PyErr_SetObject(PyExc_OSError, py::make_tuple(error.code().value(), message(error)).ptr());
  } catch (const py::builtin_exception& error) {
    error.set_error();
  } catch (const std::runtime_error& error) {
    PyErr_SetObject(PyExc_RuntimeError, message(error).ptr());
  }
}

/// While Python exits, it ends any other thread that asks for the GIL by unwinding its stack, which would
/// abort the process in a destructor. The thread waits here instead, as it does from Python 3.14 on.
[[noreturn]] void wait_for_exit() {
  while (true) ::pause();
}

}  // namespace

py::gil_scoped_acquire take_gil() {
  try {
    return {};
  } catch (...) {
    wait_for_exit();
  }
}

void warn(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) from_messages("warn")(to_str(printable_lines(warning)));
}

LongCall::LongCall(std::string unit)
    : bar_(std::move(unit), [this](std::string_view line) { draw(line); }),
      next_poll_(Clock::now() + between_polls) {}

LongCall::~LongCall() {
  current = outer_;
  try {
    PyEval_RestoreThread(thread_);
  } catch (...) {
    wait_for_exit();
  }
}

void LongCall::poll() {
  if (Clock::now() < next_poll_) return;
  const auto gil = take_gil();
  next_poll_ = Clock::now() + between_polls;
  if (PyErr_CheckSignals() != 0) throw py::error_already_set();
}

void LongCall::progress(std::uint64_t done, std::uint64_t total) {
  poll();
  bar_.update(done, total);
}

void LongCall::draw(std::string_view line) {
  const auto gil = take_gil();
  try {
    if (!display_) display_ = from_messages("ProgressLine")();
    display_.attr("show")(to_str(line));
  } catch (py::error_already_set& error) {
    if (!line.empty()) throw;
    // The bar's destructor erases the line, and cannot throw.
    if (error.matches(PyExc_KeyboardInterrupt)) PyErr_SetInterrupt();
  }
}

}  // namespace tapline::python

PYBIND11_MODULE(_core, module) {
  using namespace tapline::python;
  py::register_local_exception_translator(translate);
  module.attr("version") = to_str(tapline::version());
  bind_commands(module);
  bind_system(module);
  bind_codec(module);
}
