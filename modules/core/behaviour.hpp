#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "modules/core/frame.hpp"
#include "modules/core/hardware.hpp"
#include "modules/core/parameters.hpp"
#include "modules/core/state.hpp"
#include "modules/core/units.hpp"

namespace tapline {

class Codebook;
class FrameStore;

/// A module's counters, under the names that its kind declares.
using Statistics = std::map<std::string, std::uint64_t>;

/// What one port of a module is wired to.
struct PortSetup {
  FrameStore* frames = nullptr;  ///< Null if the port carries no frames.
  Shape shape;
  /// For each channel of the port: by how many steps its frames lag behind the system's input.
  std::vector<Steps> delays;
  Codebook* codes = nullptr;  ///< Set if the port carries a dictionary's codes.
  const bool* ignored = nullptr;

  /// For an output: whether anything will look at what it gives in this step. If not, the host need not work
  /// that out, and may give `unknown`. The cycles and the statistics must be the same either way.
  bool is_read() const { return ignored == nullptr || !*ignored; }
};

/// Everything that a behaviour is told about the system around it.
struct Setup {
  Parameters parameters;
  std::map<std::string, PortSetup> ports;
  Bits pixel_bits{8};           ///< 1 when every frame of the simulation is black and white.
  std::uint64_t seed = 1;       ///< Derived from the experiment's seed and the module's name.
  double steps_per_second = 0;  ///< The rate of the data, or 0 if it has none.
};

class Behaviour;

/// For each input port, the behaviour behind each of its channels. Null for a terminal, or a module without
/// one.
using Drivers = std::map<std::string, std::vector<Behaviour*>>;

struct LabelScore {
  FrameId label = no_frame;
  double score = 0;  ///< Higher is better.
};

/// Whether a question for a number of steps is answered by forecasts, where the design recalls nothing.
enum class Forecasts : std::uint8_t { never, where_recall_stops, always };

/// What a module computes, without any SystemC. Network, Comparator and Delay each add their own methods.
class Behaviour : public FrameHolder {
 public:
  Behaviour() = default;
  Behaviour(const Behaviour&) = delete;
  Behaviour& operator=(const Behaviour&) = delete;
  ~Behaviour() override = default;

  /// For modules that share the host's work or are fitted together. It is called, drivers first, when all
  /// have been built or reset, and before any is loaded. Throws InputError if the module cannot work with
  /// these drivers.
  virtual void connect(const Drivers& /*drivers*/) {}
  /// Fits settings or weights to what reached the module in learning. The host calls it for each module,
  /// drivers first, after each `settle` step and after loading. It takes no cycles.
  virtual void fit() {}
  /// For a kind that names classes: how well each label fits the cue so far.
  virtual std::vector<LabelScore> scores() { return {}; }
  /// For a comparator. Unless it is `never`, a CS of `end` in recall asks for the next frame, and adds
  /// nothing to the cue.
  virtual Forecasts forecasts() const { return Forecasts::never; }
  /// If it has declined many answers: the cause and a remedy, to follow the word "since".
  virtual std::string why_declined() const { return {}; }

  /// The parts that it is built from. They are sized by its capacity parameters if those are set, and
  /// otherwise by what the run needed. `upstream` is the largest capacity among the modules that drive its
  /// inputs.
  virtual Hardware hardware(const Capacity& /*upstream*/) const { return {}; }
  /// Override this only if `hardware` lists no parts.
  virtual Cost cost() const { return hardware({}).cost(); }
  virtual Statistics statistics() const { return {}; }
  /// How often it has refused to learn something, or dropped something older, for lack of room.
  virtual std::uint64_t refusals() const { return 0; }
  /// Messages for the user, such as that it was full and refused some frames.
  virtual std::vector<std::string> warnings() const { return {}; }
  virtual State save() const { return {}; }
  /// Called at most once, before any step. Throws InputError if the state does not fit.
  virtual void load(const State& /*state*/) {}
  /// For a kind that learns and has Verilog: turns a saved state into the initial contents of the RAMs of
  /// `hardware(upstream)`.
  virtual Preload preload(const State& /*state*/, const Capacity& /*upstream*/) const { return {}; }
};

}  // namespace tapline
