#pragma once

#include <string>
#include <utility>
#include <vector>

#include "sim/sweep/run/slurm_client.hpp"

namespace tapline::sweeps {

/// A Slurm job and its three files in the store: TAG.plan, the script TAG.sh, and TAG.job with its address.
/// TAG.job is written before sbatch runs, so a later sweep finds the job even if this process dies.
class Submission {
 public:
  Submission(const std::string& store, slurm::Job job) : stem_(store + job.tag), job_(std::move(job)) {}
  static std::vector<Submission> all_in(const std::string& store);

  const slurm::Job& job() const { return job_; }
  std::string plan_file() const { return stem_ + ".plan"; }

  /// Returns once the job has an id. Throws an InputError if Slurm refuses it, and std::runtime_error if
  /// Slurm gives no clear answer.
  void submit(const std::string& script, const std::vector<std::string>& arguments, StopSignals& stop);
  /// Asks until Slurm gives a clear answer. Throws if none comes.
  bool is_queued(StopSignals& stop);
  /// For a job that is not queued.
  void remove() const;

 private:
  void save() const;
  bool is_known_to_slurm(StopSignals& stop);

  std::string stem_;
  slurm::Job job_;
};

}  // namespace tapline::sweeps
