#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "modules/core/kind.hpp"
#include "sim/io/signals.hpp"
#include "sim/sweep/plan/plan.hpp"

namespace tapline::sweeps {

struct SlurmOptions {
  std::vector<std::string> sbatch;     ///< Arguments for sbatch.
  std::size_t tasks = 64;              ///< The most in an array, if the site allows as many.
  std::optional<std::size_t> at_once;  ///< The most tasks that may run at one time.
  bool wait = true;
};

/// Submits those of the points that no queued job of this store holds already. Returns whether any job with
/// points of the plan is still queued. Throws an InputError if sbatch refuses.
bool run_on_slurm(const Plan& plan, const std::vector<Point>& points, const std::string& store,
                  const SlurmOptions& options, StopSignals& stop);

/// What a task of the array does: runs points `task`, `task + tasks` and so on of a stored plan.
void run_slurm_task(const std::string& plan_file, std::size_t task, std::size_t tasks, std::size_t jobs,
                    const Registry& registry);

}  // namespace tapline::sweeps
