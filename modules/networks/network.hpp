#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "modules/core/behaviour.hpp"
#include "modules/core/kind.hpp"
#include "modules/core/signals.hpp"

namespace tapline {

struct Association {
  FrameId frame = no_frame;  ///< `no_frame` is the end marker.
  Cycles fetch{};            ///< The time to read it from RAM, before it can be offered.
  std::span<const Place> places{};
  std::span<const double> field{};
};

/// What a CS recalls. The wrapper empties it before each call.
struct Response {
  std::vector<Association> associations;  ///< Empty for `unknown`.
  float match = 0;
  std::optional<std::uint32_t> winner;
};

struct Lesson {
  Cycles cycles;
  std::optional<std::uint32_t> winner{};
};

/// An associative network. `learn` and `recall` are called only in steps whose CS is a frame. Each call
/// returns the cycles that the hardware takes for it. Its ports in `Setup` are `cs`, `us` and `out`.
class Network : public Behaviour {
 public:
  /// A `us` of `no_frame` is the end marker.
  virtual Lesson learn(FrameId cs, FrameId us, Place place) = 0;
  /// Learning is over, until the next call of `learn`.
  virtual Cycles settle() { return {}; }
  virtual Cycles recall(FrameId cs, Response& response) = 0;
  /// Called for each association of the last response that is read out. The reader may stop early.
  virtual void count_fetch(const Association& /*association*/) {}
  /// A network learns, so by default it refuses, where an empty state would lose that.
  State save() const override {
    throw InputError(
        "a network has no `save()`, so what it learned cannot be saved or exported; override it, "
        "to return an empty `State` if there is nothing to keep");
  }
};

using NetworkFactory = std::function<std::unique_ptr<Network>(const Setup&)>;

/// Completes `kind` with the ports and the SystemC wrapper that all networks share.
Kind network_kind(Kind kind, NetworkFactory make);

}  // namespace tapline
