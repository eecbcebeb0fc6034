#include "sim/rtl/tools.hpp"

#include <fmt/format.h>

#include <fstream>
#include <sstream>
#include <stdexcept>

#include "sim/io/process.hpp"
#include "sim/text/json_reader.hpp"

namespace tapline::rtl {

void run_tool(const std::string& program, const std::vector<std::string>& arguments,
              const std::string& folder) {
  const ProcessResult run = run_process(program, arguments, {.folder = folder});
  if (run.status != 0) {
    throw std::runtime_error(fmt::format("{} failed with status {}:\n{}", program, run.status, run.err));
  }
}

std::string first_line_of(const std::string& program, const std::string& argument) {
  const ProcessResult run = run_process(program, {argument});
  const std::string text = run.out + run.err;
  return text.substr(0, text.find('\n'));
}

std::optional<double> number_after(const std::string& report, std::string_view label) {
  const std::size_t at = report.find(label);
  double number = 0;
  if (at == std::string::npos || !(std::istringstream{report.substr(at + label.size(), 64)} >> number))
    return std::nullopt;
  return number;
}

std::string read_text(const std::string& folder, const std::string& name) {
  const std::string path = folder + "/" + name;
  const std::ifstream file(path);
  if (!file) throw std::runtime_error("cannot read " + path);
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

Node read_report(const std::string& folder, const std::string& name) {
  std::optional<Node> report = parse_json(read_text(folder, name), Location::in(folder + "/" + name));
  if (!report) throw std::runtime_error(fmt::format("{}/{} is not JSON", folder, name));
  return std::move(*report);
}

}  // namespace tapline::rtl
