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
  FrameStore* frames = nullptr;
  Shape shape;
  /// For each channel of the port: by how many steps its frames lag behind the system's input.
  std::vector<Steps> delays;
  Codebook* codes = nullptr;  ///< Set if the port carries a dictionary's codes.
};

/// Everything that a behaviour is told about the system around it.
struct Setup {
  Parameters parameters;
  std::map<std::string, PortSetup> ports;
  Bits pixel_bits{8};      ///< 1 when every frame of the simulation is black and white.
  std::uint64_t seed = 1;  ///< Derived from the experiment's seed and the module's name.
};

/// What a module computes, without any SystemC. Network, Comparator and Delay each add their own methods.
class Behaviour : public FrameHolder {
 public:
  Behaviour() = default;
  Behaviour(const Behaviour&) = delete;
  Behaviour& operator=(const Behaviour&) = delete;
  ~Behaviour() override = default;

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
