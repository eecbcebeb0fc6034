#pragma once

#include <nlohmann/json_fwd.hpp>

#include <string>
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

/// A JSON file that a tool wrote.
nlohmann::json read_report(const std::string& folder, const std::string& name);

}  // namespace tapline::rtl
