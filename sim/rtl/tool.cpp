#include "sim/rtl/tool.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <fstream>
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

nlohmann::json read_report(const std::string& folder, const std::string& name) {
  const std::string path = folder + "/" + name;
  nlohmann::json report = nlohmann::json::parse(std::ifstream{path}, nullptr, false);
  if (report.is_discarded()) throw std::runtime_error("cannot read " + path);
  return report;
}

}  // namespace tapline::rtl
