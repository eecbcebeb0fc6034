#pragma once

#include <string>
#include <vector>

#include "sim/run/result.hpp"

namespace tapline::rtl {

/// The stream's commands that load all the modules' `Preload::uploads`, with each word's lowest byte first.
/// Empty if there are none. `cs` is the size of a CS frame, and `word` is a whole number of bytes.
std::string upload_commands(const std::vector<ModuleResult>& modules, Bits cs, Bits word);

}  // namespace tapline::rtl
