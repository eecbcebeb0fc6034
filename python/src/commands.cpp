#include "python/src/binding.hpp"

namespace tapline::python {

void bind_commands(py::module_& /*module*/) {}

}  // namespace tapline::python
