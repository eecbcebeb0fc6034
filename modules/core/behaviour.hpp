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

/// By the names that the kind declares.
using Statistics = std::map<std::string, std::uint64_t>;

/// What one port of a module is wired to.
struct PortSetup {
  FrameStore* frames = nullptr;
  Shape shape;
  /// For each channel of the port, the steps by which its frames trail the system's input.
  std::vector<Steps> delays;
  Codebook* codes = nullptr;  ///< Set if the port carries a dictionary's codes.
};

/// All that a behaviour may know of the system around it.
struct Setup {
  Parameters parameters;
  std::map<std::string, PortSetup> ports;
  Bits pixel_bits{8};      ///< 1 when every frame of the simulation is black and white.
  std::uint64_t seed = 1;  ///< Derived from the experiment's seed and the module's name.
};

/// The work of a module, free of SystemC. Each family adds its own calls.
class Behaviour {
 public:
  Behaviour() = default;
  Behaviour(const Behaviour&) = delete;
  Behaviour& operator=(const Behaviour&) = delete;
  virtual ~Behaviour() = default;

  /// Its parts, as large as its settings ask or else as the run needed. `upstream` is the most that any
  /// module which drives it holds.
  virtual Hardware hardware(const Capacity& /*upstream*/) const { return {}; }
  /// Only a kind that lists no parts needs to give these totals itself.
  virtual Cost cost() const { return hardware({}).cost(); }
  virtual Statistics statistics() const { return {}; }
  /// What the user must hear of, such as refused patterns.
  virtual std::vector<std::string> warnings() const { return {}; }
  virtual State save() const { return {}; }
  /// Called at most once, before any step. Throws InputError if the state does not fit.
  virtual void load(const State& /*state*/) {}
  /// For a kind that learns and has Verilog: what `save` gave before the run, laid out in the RAMs of
  /// `hardware(upstream)`.
  virtual Preload preload(const State& /*state*/, const Capacity& /*upstream*/) const { return {}; }
};

}  // namespace tapline
