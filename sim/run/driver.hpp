#pragma once

#include <optional>
#include <vector>

#include "modules/core/behaviour.hpp"
#include "modules/frames/frame_store.hpp"
#include "sim/experiment/script.hpp"
#include "sim/run/frame_source.hpp"
#include "sim/run/stepper.hpp"
#include "topologies/netlist/netlist.hpp"

namespace tapline {

/// By how many steps an answer lags behind its frame. A frame reaches the networks through a delay line, so
/// it is answered in the next step. A design without delays answers in the same step.
inline std::size_t lag_of(const Netlist& netlist) { return netlist.longest_delay > Steps{0} ? 1 : 0; }

/// The same, with any delay of the US that the answering module is taught.
std::size_t answer_lag(const Netlist& netlist);

enum class Reads : std::uint8_t { all, last };

/// Teaches a system, recalls from it or takes it through single steps, and counts the cycles. It needs no
/// config or script. In a cue, `no_frame` is a gap.
class Driver {
 public:
  /// The netlist and the system must outlive the driver.
  Driver(const Netlist& netlist, Stepper& system) : netlist_(netlist), system_(system) {}

  /// From now on, temporary frames that none of `holders` lists are freed at the ends of steps. The System
  /// must be among them. The driver itself holds a call's arguments until the call returns, and its results
  /// until the next step ends.
  void free_unheld_frames(FrameStores& stores, std::vector<const FrameHolder*> holders);
  /// Frees them now, if that is worthwhile: for a caller that makes many frames between two steps.
  void tidy_frames();

  // Each of these clears the recent frames first.
  void learn(const StoredSequence& sequence) { learn(sequence, sequence.cs, sequence.us); }
  /// Shows `cs` and `us` in place of the sequence's own, whose sizes they have.
  void learn(const StoredSequence& sequence, const FrameSource& cs, const FrameSource& us);
  /// Appends to `output` the frames generated after the cue.
  Stop recall(const FrameSource& cue, Steps steps, Sequence& output);
  /// The same for a caller that wants all of these steps. A design that `forecasts` gives them however badly
  /// the cue fits, unless the cue is exactly a part of a learned sequence whose rest is shorter.
  Stop forecast(const FrameSource& cue, Steps steps, Sequence& output, Forecasts forecasts);
  /// The comparator's answer after each frame. With `Reads::last`, the steps are the same, but the host may
  /// skip the work of the other answers, unless an observer looks at them.
  std::vector<Token> predict(const FrameSource& cue, Reads reads = Reads::all);
  /// The associations offered in the cue's last step, each once.
  Sequence list(const FrameSource& cue, std::optional<std::uint64_t> first);

  /// Learns one more frame of an open sequence, or the first. Between the frames, a design that
  /// `learns_during_cues` may be shown others.
  void learn_reading(FrameId frame, bool is_first);
  /// One step of a stream, after `clear_to_learn`. In background, the label is `no_frame`.
  void learn_step(FrameId frame, FrameId label);
  /// Clears, and gives the design one byte in each step of `prime`, as the first of a frame of `cs`.
  void upload(std::span<const std::uint8_t> bytes, FrameStore& cs);
  /// Tells the networks that learning is over. Call it between learning and recall.
  void settle();
  /// Makes the system forget its recent frames, but not what it has learned.
  void clear();
  /// The same, but its cycles do not count as serving recall.
  void clear_to_learn();
  /// One step of a cue. The outcome of this and the next three is valid until the next step.
  const Outcome& show(FrameId frame, std::optional<std::uint64_t> fixate_on = {});
  /// One step on the system's own output.
  const Outcome& next();
  /// For a design that `forecasts`: one step whose answer is the next frame, and which adds nothing to the
  /// cue.
  const Outcome& peek();
  /// One step of any mode.
  const Outcome& step(const Token& cs, const Token& us, std::optional<std::uint64_t> fixate_on = {});

  const CycleCounts& counts() const { return counts_; }
  /// Observers get this number with each step from now on.
  void begin_entry(std::size_t script_entry) { entry_ = script_entry; }

 private:
  /// Shows the cue, and then takes each frame from `generate`, which gives a token.
  template <typename Generate>
  Stop run_on(const FrameSource& cue, Steps steps, Sequence& output, Generate generate);

  const Netlist& netlist_;
  Stepper& system_;
  FrameStores* stores_ = nullptr;  ///< Null if no frames are to be freed.
  std::vector<const FrameHolder*> holders_;
  CycleCounts counts_;
  std::size_t entry_ = 0;
  bool clears_to_learn_ = false;
  bool ignores_outputs_ = false;
};

}  // namespace tapline
