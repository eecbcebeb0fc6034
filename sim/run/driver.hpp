#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "sim/experiment/script.hpp"
#include "sim/run/stepper.hpp"
#include "topologies/netlist/netlist.hpp"

namespace tapline {

/// The answer that follows a frame is made in the next step, from what the delay lines then hold. A design
/// without delays answers in the frame's own step.
inline std::size_t lag_of(const Netlist& netlist) { return netlist.longest_delay > Steps{0} ? 1 : 0; }

/// Teaches a system, recalls from it or takes it through single steps, and counts the cycles. It needs no
/// config or script. In a cue, `no_frame` is a gap.
class Driver {
 public:
  /// The netlist and the system must outlive the driver.
  Driver(const Netlist& netlist, Stepper& system) : netlist_(netlist), system_(system) {}

  // Each of these clears the recent frames first.
  void learn(const StoredSequence& sequence);
  /// Appends to `output` the frames generated after the cue.
  Stop recall(const Sequence& cue, Steps steps, Sequence& output);
  /// The comparator's answer after each frame.
  std::vector<Token> predict(const Sequence& cue);
  /// The association set offered in the cue's last step.
  Sequence list(const Sequence& cue, std::optional<std::uint64_t> first);

  /// Tells the networks that learning is over. Call it between learning and recall.
  void settle();
  /// Makes the system forget its recent frames, but not what it has learned.
  void clear();
  /// One step of a cue. The outcome of this and the next two holds until the next step.
  const Outcome& show(FrameId frame, std::optional<std::uint64_t> fixate_on = {});
  /// One step on the system's own output.
  const Outcome& next();
  /// One step of any mode.
  const Outcome& step(const Token& cs, const Token& us, std::optional<std::uint64_t> fixate_on = {});

  const CycleCounts& counts() const { return counts_; }
  /// Observers get this number with each step from now on.
  void begin_entry(std::size_t script_entry) { entry_ = script_entry; }
  /// `report` is called now and then with the number of steps so far. It may throw to stop the work.
  void on_progress(std::function<void(Steps done)> report) { report_ = std::move(report); }

 private:
  const Netlist& netlist_;
  Stepper& system_;
  CycleCounts counts_;
  std::size_t entry_ = 0;
  bool clears_to_learn_ = false;
  Steps done_;
  std::function<void(Steps)> report_;
};

}  // namespace tapline
