#pragma once

#include <string>
#include <vector>

#include "modules/core/kind.hpp"
#include "sim/sweep/plan/plan.hpp"
#include "topologies/config/node.hpp"

namespace tapline::sweeps {

struct Sweep {
  Plan plan;
  std::vector<std::string> sbatch{};  ///< Options for it.
};

/// Reads a sweep file and checks every point, as `tapline check` would. `overrides` holds keys that replace
/// the file's. Throws InputError.
Sweep load_sweep(const std::string& path, const Node& overrides, const Registry& registry);

/// Takes `accuracy`, `cost` and `time_limit` from a map that has them.
void read_aims(const Node& map, Plan& plan);

}  // namespace tapline::sweeps
