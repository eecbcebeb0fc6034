#pragma once

#include <nlohmann/json_fwd.hpp>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tapline::rtl {

/// What an outside tool made of an export.
struct Finding {
  bool agrees = false;  ///< With the simulator.
  std::string report;
};

/// Throws unless its exit status is 0.
void run_tool(const std::string& program, const std::vector<std::string>& arguments,
              const std::string& folder);

/// What it prints for one argument, up to the end of the line.
std::string first_line_of(const std::string& program, const std::string& argument);

/// The number that follows the first `label` in a tool's report.
std::optional<double> number_after(const std::string& report, std::string_view label);

/// A file that a tool wrote.
std::string read_text(const std::string& folder, const std::string& name);
/// The same, for JSON.
nlohmann::json read_report(const std::string& folder, const std::string& name);

}  // namespace tapline::rtl
