#pragma once

#include <deque>
#include <functional>
#include <vector>

#include "modules/core/observer.hpp"
#include "topologies/netlist/netlist.hpp"

namespace tapline {

/// One answer of a network, with its own copy of what the channel only lends.
struct Offer {
  Content content = Content::blank;
  FrameId frame = no_frame;
  float match = 0;
  std::size_t place_count = 0;
  std::vector<Place> first_places{};  ///< A common frame of a long text has too many to copy in every step.
};

/// What crossed one channel in one step: a token, or a set of offers.
struct Crossing {
  Token token;
  std::vector<Offer> offers;
  std::optional<std::uint32_t> winner;  ///< Of the module that drives the channel.
};

struct StepRecord {
  std::size_t entry = 0;
  std::uint64_t position = 0;  ///< From 1, since the delay lines were last cleared.
  Mode mode = Mode::learn;
  Cycles start;
  Cycles cycles;
  std::vector<Crossing> nets{};
};

/// Sorts what crosses the channels into steps, and hands over each step of learning or recall once it is
/// whole.
class StepRecorder final : public Observer {
 public:
  using Sink = std::function<void(const StepRecord&)>;

  StepRecorder(const Netlist& netlist, Sink sink);

  void wires(Cycles edge, std::size_t channel, Handshake control, const Answer& data) override;
  void transfer(Cycles edge, std::size_t channel, const Token& token) override;
  void transfer(Cycles edge, std::size_t channel, const Answer& answer) override;
  void module_state(Cycles edge, std::size_t module, Phase phase,
                    std::optional<std::uint32_t> winner) override;
  void step(Cycles edge, std::size_t script_entry, const Token& cs, const Token& us) override;
  void finish(Cycles edge) override;

  using Observer::wires;

 private:
  StepRecord& record_of(std::uint64_t step);
  Crossing& crossing_on(std::size_t channel);
  void end_step(Cycles edge);
  void hand_over_until(std::uint64_t step);

  const Netlist& netlist_;
  Sink sink_;
  /// A delay line runs a step ahead of the driver, and a module that feeds no output may lag behind it.
  std::deque<StepRecord> open_;
  std::uint64_t first_open_ = 0;
  std::uint64_t begun_ = 0;
  std::uint64_t position_ = 0;
  std::vector<std::uint64_t> step_on_;  ///< By channel: the step that its next value belongs to.
  std::vector<bool> fixating_;
  std::vector<std::optional<std::uint32_t>> winners_;
};

}  // namespace tapline
