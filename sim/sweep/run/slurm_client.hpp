#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "sim/io/signals.hpp"

/// Slurm's own commands. A call throws if its command is missing, and a signal in `stop` cuts it short.
namespace tapline::sweeps::slurm {

struct Job {
  std::string tag;         ///< No other job has this in its name, or in the path of its script.
  std::string id{};        ///< Empty until Slurm has told it.
  std::string clusters{};  ///< Where it is, or may be, as `--clusters` takes them. Empty for the local one.

  std::string name() const { return "tapline-" + tag; }
  /// `ID` or `ID;CLUSTER`, as sbatch prints it.
  std::string address() const { return clusters.empty() ? id : id + ";" + clusters; }
  void read_address(std::string_view text);
  std::string cancel_command() const;
};

/// Whether Slurm has a job.
struct JobStatus {
  enum class Exists : std::uint8_t { yes, no, unknown };

  Exists exists = Exists::unknown;
  std::string reason{};  ///< For a message, unless it is yes.
};

/// A user's options as arguments. Throws an InputError for one that would undo the job array.
std::vector<std::string> sbatch_arguments(const std::vector<std::string>& options);
/// The option that sends each task's output to a log in this folder.
std::string log_option(const std::string& folder);
/// The clusters that sbatch would choose among, given these arguments and our environment.
std::string clusters_named(const std::vector<std::string>& arguments);

/// The most tasks that all these clusters allow in an array; 0 if one allows no arrays.
std::size_t largest_array(const std::string& clusters, StopSignals& stop);
/// Runs sbatch once, and fills in the job's id and cluster if it tells them.
JobStatus submit(Job& job, std::vector<std::string> arguments, const std::string& script, StopSignals& stop);
/// Whether any task of the job is waiting or running. A job without an id is found even if it has lately
/// ended, and gets its id and cluster.
JobStatus look_up(Job& job, StopSignals& stop);

}  // namespace tapline::sweeps::slurm
