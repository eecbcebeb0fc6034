#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "modules/core/state.hpp"
#include "sim/experiment/energy.hpp"
#include "sim/experiment/script.hpp"
#include "sim/experiment/settings.hpp"
#include "sim/patterns/patterns.hpp"
#include "topologies/netlist/topology.hpp"

namespace tapline {

/// What a design is asked to do.
struct Workload {
  std::uint64_t seed = 1;
  FrameStores stores;
  std::shared_ptr<Patterns> patterns;
  std::shared_ptr<Patterns> us_patterns;  ///< The same object, unless the config has `us_patterns` or labels.
  Script script;

  /// Of both sources of patterns.
  std::vector<std::string> warnings() const;
};

/// What a saved memory adds to a run.
struct Past {
  std::uint64_t entries = 0;  ///< Script entries already run. Noise depends on an entry's number.
  std::vector<StoredSequence> sequences;
  std::map<std::string, State> modules;
  std::string file;  ///< For messages.
};

/// A config, checked whole and ready to simulate.
struct Experiment {
  Node config;  ///< With the settings applied.
  Inputs inputs;
  std::shared_ptr<Workload> workload;
  Topology topology;
  Netlist netlist;
  Picoseconds clock{1000};
  EnergyTable energy;
  Past past;

  /// 1 if no frame on any channel can be grey, otherwise 8.
  Bits pixel_bits() const;
};

/// Each of these throws InputError.
std::shared_ptr<Workload> load_workload(const Node& config, Inputs& inputs);
/// Builds the design and checks that it can run the workload.
Experiment make_experiment(Node config, std::shared_ptr<Workload> workload, Inputs inputs,
                           const Registry& registry);
Experiment load_experiment(const std::string& path, const std::vector<Setting>& settings,
                           const Registry& registry);

}  // namespace tapline
