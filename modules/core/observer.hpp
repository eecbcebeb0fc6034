#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "modules/core/signals.hpp"
#include "modules/core/units.hpp"

namespace tapline {

class Codebook;

/// A channel's control wires. `ready` is the AND of all its sinks.
struct Handshake {
  bool valid = false;
  bool ready = false;
  bool fixate = false;
};

/// Watches a simulation without changing it. Calls come in the order of their edges. Channels and modules are
/// numbered as in the netlist. Before edge 0 every wire is low and every module idle.
class Observer : public FrameHolder {
 public:
  Observer() = default;
  Observer(const Observer&) = delete;
  Observer& operator=(const Observer&) = delete;
  ~Observer() override = default;

  /// Called before edge 0 for each channel that carries a dictionary's codes. `codes` is valid until
  /// `finish`.
  virtual void carries_codes(std::size_t /*channel*/, const Codebook& /*codes*/) {}

  /// The wires hold these values from this edge on. They need not have changed.
  virtual void wires(Cycles /*edge*/, std::size_t /*channel*/, Handshake /*control*/, const Token& /*data*/) {
  }
  virtual void wires(Cycles /*edge*/, std::size_t /*channel*/, Handshake /*control*/,
                     const Answer& /*data*/) {}

  /// The sinks take this value on this edge.
  virtual void transfer(Cycles /*edge*/, std::size_t /*channel*/, const Token& /*token*/) {}
  virtual void transfer(Cycles /*edge*/, std::size_t /*channel*/, const Answer& /*answer*/) {}

  /// The winner is a network's best neuron, or a comparator's best candidate.
  virtual void module_state(Cycles /*edge*/, std::size_t /*module*/, Phase /*phase*/,
                            std::optional<std::uint32_t> /*winner*/) {}

  /// A step begins on this edge, with these inputs. On every channel, the nth token or set of answers belongs
  /// to the nth step, although a delay line may send its token before the step begins.
  virtual void step(Cycles /*edge*/, std::size_t /*script_entry*/, const Token& /*cs*/, const Token& /*us*/) {
  }

  /// The last step ended on this edge.
  virtual void finish(Cycles /*edge*/) {}
};

}  // namespace tapline
