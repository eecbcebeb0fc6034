#pragma once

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

}  // namespace tapline::rtl
