#pragma once

#include <deque>
#include <memory>
#include <systemc>
#include <vector>

#include "modules/core/codebook.hpp"
#include "modules/frames/frame_store.hpp"
#include "modules/kernel/module.hpp"
#include "topologies/netlist/netlist.hpp"

namespace tapline {

class Detecting;

struct SystemOptions {
  ClockOptions clock{};
  Bits pixel_bits{8};  ///< 1 only if every frame will be black and white.
  std::uint64_t seed = 1;
  double steps_per_second = 0;  ///< The rate of the data, if it has one.
};

/// A netlist as SystemC modules and channels under one clock. Build it in `sc_main`, before the simulation
/// starts.
class System final : public sc_core::sc_module, public FrameHolder {
 public:
  /// The netlist and the stores must outlive the system.
  System(const sc_core::sc_module_name& name, const Netlist& netlist, FrameStores& stores,
         SystemOptions options = {});

  Clock& clock() { return clock_; }
  /// For the one module that drives the system: outputs `cs` and `us`, and those of the inputs `out`,
  /// `answer` and `sets` that the netlist connects.
  Wiring terminals();
  /// By its number in the netlist. Null for a plain `sc_module`.
  Module* module(std::size_t number) const;
  /// Null if the module has none. A plain `sc_module` has one if it derives from `Behaviour` too.
  Behaviour* behaviour(std::size_t number) const;
  /// For each module, the largest capacity among the modules that drive it.
  std::vector<Capacity> upstream_capacities() const;

  /// Gives modules their saved states, by name, before the first step. Throws an InputError that names
  /// `file`.
  void load(const std::map<std::string, State>& states, const std::string& file);
  /// The host's pass over the netlist, which fits each module after its drivers. `TestBench` calls it when a
  /// `settle` step has ended, and so must any other module that drives the terminals.
  void fit();
  /// Those of the module that drives `answer`.
  std::vector<LabelScore> scores();
  Forecasts forecasts() const;
  /// The module that drives `answer`, if its kind `detects`.
  const Detecting* detector() const;
  /// The first cause that a module gives.
  std::string why_declined() const;
  /// Drops all that the modules have learned. Call it between steps, after a clear.
  void forget();
  /// Those of its channels, modules and observers.
  void list_frames(HeldFrames& held) const override;
  /// A module that is no FrameHolder holds everything.
  void list_frames_of(std::size_t number, HeldFrames& held) const;

 private:
  void connect();
  Wiring module_wiring(std::size_t number);
  Wiring wiring_for(std::size_t number, const std::map<std::string, std::vector<std::size_t>>& ports);

  const Netlist& netlist_;
  FrameStores& stores_;
  std::shared_ptr<const void> attachment_ = stores_.attach_system();
  Bits pixel_bits_;
  std::uint64_t seed_;
  double steps_per_second_;
  std::map<std::size_t, Codebook> codebooks_;  ///< By the number of the dictionary.
  HostControl host_{[this] { fit(); }};
  Clock clock_;
  std::deque<Sleeper> sleepers_;
  std::vector<std::unique_ptr<ChannelBase>> channels_;
  std::vector<std::shared_ptr<sc_core::sc_module>> modules_;
};

}  // namespace tapline
