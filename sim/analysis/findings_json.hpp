#pragma once

#include <string>

#include "sim/analysis/findings.hpp"

namespace tapline {

/// docs/exact-recall.md lists the keys.
std::string findings_as_json(const Findings& findings);

}  // namespace tapline
