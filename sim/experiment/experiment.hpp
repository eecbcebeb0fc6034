#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "modules/core/state.hpp"
#include "sim/experiment/energy.hpp"
#include "sim/experiment/script.hpp"
#include "sim/experiment/settings.hpp"
#include "sim/patterns/patterns.hpp"
#include "sim/targets/target.hpp"
#include "topologies/netlist/topology.hpp"

namespace tapline {

/// The frames and the script: all of an experiment that does not depend on the design.
struct Workload {
  std::uint64_t seed = 1;
  FrameStores stores;
  std::shared_ptr<Patterns> patterns;
  std::shared_ptr<Patterns> us_patterns;  ///< The same object, unless the config has `us_patterns` or labels.
  std::shared_ptr<Data> data;             ///< Null unless the config has `data`.
  Script script;
  /// Set if the design is to listen: the data or the memory has streams. A topology's `detect` is then on.
  std::optional<StreamEncoding> stream{};
  std::vector<std::string> script_warnings{};

  /// The warnings of the data and of both sources of patterns.
  std::vector<std::string> warnings() const;
  /// How numbers became the frames of the CS, and of the US.
  Encoding encoding() const;
  Encoding us_encoding() const;
  Scales scales() const { return encoding().scales; }
  Scales us_scales() const { return us_encoding().scales; }
};

/// What is kept of the streams that were learned. Their frames are not.
struct LearnedStreams {
  struct Part {
    std::string source;  ///< The hash of its file, or else its origin.
    Range frames;
  };

  std::vector<Part> parts{};
  std::vector<std::string> labels{};  ///< In the order of the detector's numbers.

  std::uint64_t frames() const;
  void add(const Stream& stream, const Inputs& inputs);
};

/// What a saved memory adds to a run.
struct Past {
  std::uint64_t entries = 0;  ///< Script entries already run. Noise depends on an entry's number.
  std::vector<StoredSequence> sequences;
  std::vector<NoisyLesson> noisy_lessons;
  Encoding encoding;  ///< That of the learned data.
  Encoding us_encoding;
  std::map<std::string, State> modules;
  std::string file;  ///< For messages.
  LearnedStreams streams{};
};

/// A config, checked whole and ready to simulate.
struct Experiment {
  Node config;  ///< With the settings applied.
  Inputs inputs;
  std::shared_ptr<Workload> workload;
  Topology topology;
  Netlist netlist;
  Picoseconds clock{1000};  ///< Unless it was set, this only spaces the edges of a waveform.
  bool clock_is_set = false;
  std::optional<EnergyTable> energy;  ///< The user's, which replaces the target's figures.
  std::shared_ptr<const Target> target;
  Bits word_bits{8};  ///< The width of the exported stream interface.
  std::optional<Bits> chosen_pixel_bits;
  Past past;

  /// How numbers become frames of the CS, and of the US: as in the memory, or else as in the workload.
  Encoding encoding() const;
  Encoding us_encoding() const;
  /// Those of the memory, and of the script's entries before this one.
  LearnedStreams learned_streams(std::size_t entry = SIZE_MAX) const;
  /// Unless it was chosen: 1 if no frame on any channel can be grey, otherwise 8.
  Bits pixel_bits() const;
  /// The seed of all the random numbers of one script entry.
  std::uint64_t random_key(std::size_t entry) const;
};

/// Unless a config has `us_patterns`, each label is a random code of this shape.
constexpr Shape label_shape{32, 1};
std::shared_ptr<Patterns> label_patterns(Workload& workload, Shape shape = label_shape);

// Each of these throws InputError.
std::uint64_t seed_of(const Node& config);
Node load_config(const std::string& path, const std::vector<Setting>& settings, Inputs& inputs);
std::shared_ptr<Workload> load_workload(const Node& config, Inputs& inputs);
/// The same for a run that goes on from `past`, whose frames are already in `workload.stores`.
void fill_workload(Workload& workload, const Node& config, Inputs& inputs, const Past& past);
/// Builds the design and checks that it can run the workload.
Experiment make_experiment(Node config, std::shared_ptr<Workload> workload, Inputs inputs,
                           const Registry& registry);
Experiment load_experiment(const std::string& path, const std::vector<Setting>& settings,
                           const Registry& registry);

}  // namespace tapline
