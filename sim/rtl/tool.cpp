#include "sim/rtl/tool.hpp"

#include <fmt/core.h>

#include <stdexcept>

#include "sim/io/process.hpp"

namespace tapline::rtl {

void run_tool(const std::string& program, const std::vector<std::string>& arguments,
              const std::string& folder) {
  const ProcessResult run = run_process(program, arguments, {.folder = folder});
  if (run.status != 0) {
    throw std::runtime_error(fmt::format("{} failed with status {}:\n{}", program, run.status, run.err));
  }
}

}  // namespace tapline::rtl
