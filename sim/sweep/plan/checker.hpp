#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "sim/experiment/experiment.hpp"

namespace tapline::sweeps {

/// Checks the points of a sweep. It loads each source of patterns once, and reads each script once.
class PointChecker {
 public:
  /// `base` is the path of the experiment. `fixed` applies to every point.
  PointChecker(const Node& base, const std::vector<Setting>& fixed, const Registry& registry);

  /// Returns a hash of the config and of each file that it reads. `texts` spells out each setting. Throws
  /// InputError. Quickest when points that share a workload come together.
  std::string check(const std::vector<Setting>& settings, const std::vector<std::string>& texts);
  /// The experiment that `check` looks at. It shares its workload with the checker.
  Experiment experiment(const std::vector<Setting>& settings, const std::vector<std::string>& texts);

  /// The seed of points that do not vary it.
  std::uint64_t seed() const;
  bool measures_accuracy() const { return measures_accuracy_; }
  /// The targets of the points checked so far, by name.
  const Targets& targets() const { return targets_; }
  const std::map<std::string, std::string>& inputs() const { return inputs_; }
  std::vector<std::string> warnings() const { return {warnings_.begin(), warnings_.end()}; }

 private:
  void prepare_workload(const std::vector<Setting>& settings, const std::vector<std::string>& texts);
  void read_workload(const Node& config, const std::string& sources);
  std::string note_inputs(const Inputs& inputs);

  const Registry& registry_;
  Node base_;
  Node design_base_;  ///< Without the script, which may be long.
  std::string base_hash_;

  // Kept from the last point, for as long as the settings behind them stay the same.
  std::shared_ptr<Workload> workload_;
  std::string workload_text_;   ///< The settings that made its script.
  std::string workload_files_;  ///< A hash of the files that it read.
  std::string sources_text_;    ///< The settings that made its patterns.
  Inputs source_inputs_;

  bool measures_accuracy_ = false;
  Targets targets_;
  std::map<std::string, std::string> inputs_;
  std::set<std::string> warnings_;
};

}  // namespace tapline::sweeps
