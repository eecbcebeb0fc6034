#pragma once

#include <string>
#include <vector>

#include "sim/sweep/plan/checker.hpp"
#include "sim/sweep/plan/plan.hpp"
#include "topologies/config/node.hpp"

namespace tapline::sweeps {

struct Sweep {
  Plan plan;
  std::vector<std::string> sbatch{};  ///< Options for sbatch.
  Targets targets{};
};

/// Reads a sweep file and checks every point, as `tapline check` would. `overrides` holds keys from the
/// command line, which replace the file's. Throws InputError.
Sweep load_sweep(const std::string& path, const Node& overrides, const Registry& registry);

/// Takes `accuracy`, `cost`, `require` and `time_limit` from a map that has them.
void read_goal(const Node& map, Plan& plan);

/// Throws an InputError if the checked points cannot show whether they meet the goal.
void check_goal(const Goal& goal, const PointChecker& checker, const Node& keys);

}  // namespace tapline::sweeps
