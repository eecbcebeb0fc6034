#pragma once

// pybind11/numpy.h is left out on purpose: before pybind11 2.12 it misreads NumPy 2's arrays. Arrays cross as
// Python buffers, which work with any NumPy.
#include <pybind11/pybind11.h>

#include <chrono>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "modules/core/heartbeat.hpp"
#include "sim/experiment/settings.hpp"
#include "sim/output/progress.hpp"

namespace tapline::python {

namespace py = pybind11;

// Each adds its part to the module `tapline._core`.
void bind_commands(py::module_& module);
void bind_system(py::module_& module);
void bind_codec(py::module_& module);

/// A `str`, `bytes` or `Path` as the bytes that the file system uses. Throws an InputError at a NUL.
std::string to_path(py::handle path);
/// UTF-8 as a `str`. Other bytes, as in a file's name, become escapes.
py::str to_str(std::string_view text);

/// Dicts, lists, text, numbers, paths and None, as the same YAML would be read. Errors will name a value as
/// `name['key'][0]`, and relative paths start from the working folder. Throws InputError.
Node to_node(py::handle value, const std::string& name);
/// The `set=` of a call: None, a dict, or a list of `KEY=VALUE`. Throws InputError.
std::vector<Setting> to_settings(py::handle set);

/// Issues each as a `TaplineWarning` at the user's line. Needs the GIL. Throws if a filter makes it an error.
void warn(const std::vector<std::string>& warnings);

/// Use this in place of `py::gil_scoped_acquire`, which aborts a daemon thread's process as Python exits.
py::gil_scoped_acquire take_gil();

/// Releases the GIL while it lives. Take any lock of your own after making this, and never with the GIL held,
/// since `poll` needs the GIL. Each `heartbeat` polls, unless a simulation has its own listener.
class LongCall final : public HeartbeatListener {
 public:
  /// `unit` is a plural.
  explicit LongCall(std::string unit = "steps");
  LongCall(const LongCall&) = delete;
  LongCall& operator=(const LongCall&) = delete;
  ~LongCall();

  /// Throws if the user has pressed Ctrl-C. Most calls only read the clock.
  void poll();
  /// Polls, and shows a bar in a terminal or a notebook once the call has lasted long enough.
  void progress(std::uint64_t done, std::uint64_t total);

 private:
  using Clock = std::chrono::steady_clock;

  void beat() override { poll(); }
  void draw(std::string_view line);

  py::object display_;  ///< Made on the first draw.
  ProgressBar bar_;
  Clock::time_point next_poll_;
  HeartbeatListener* outer_ = std::exchange(current, this);
  PyThreadState* thread_ = PyEval_SaveThread();
};

}  // namespace tapline::python
