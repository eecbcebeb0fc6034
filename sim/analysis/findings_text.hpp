#pragma once

#include <string>

#include "sim/analysis/findings.hpp"

namespace tapline {

/// For the terminal, with the settings that each design needs.
std::string findings_as_text(const Findings& findings);

}  // namespace tapline
