#pragma once

#include <cstdint>
#include <string>

#include "tests/support/sandbox.hpp"

namespace tapline::testing {

/// Writes `config.yaml` and its frames: a seeded design that has Verilog, and a script for it. `earlier.yaml`
/// has the start of that script, for a memory to preload. Returns the config.
std::string write_random_design(const Sandbox& sandbox, std::uint64_t seed);

}  // namespace tapline::testing
