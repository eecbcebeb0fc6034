#pragma once

#include <cstddef>
#include <string>
#include <vector>

/// Slurm's own commands. Each call throws if its command is missing or fails.
namespace tapline::sweeps::slurm {

/// The most tasks that the site allows in an array; 0 if it allows no arrays.
std::size_t largest_array();

/// A user's options as arguments. Throws an InputError for one that would undo the job array.
std::vector<std::string> sbatch_arguments(const std::vector<std::string>& options);
/// The option that sends each task's output to a log in this folder.
std::string log_option(const std::string& folder);

/// Returns the job's name for `is_queued`: its id, and perhaps `;` and a cluster.
std::string submit(std::vector<std::string> arguments, const std::string& script);
/// Whether any of its tasks is waiting or running.
bool is_queued(const std::string& job);

}  // namespace tapline::sweeps::slurm
