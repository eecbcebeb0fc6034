#pragma once

#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "sim/run/score_observer.hpp"
#include "topologies/netlist/netlist.hpp"

namespace tapline {

/// A copy of one answer of a network. The channel's own list of places is valid only during the transfer.
struct RecordedAnswer {
  Content content = Content::blank;
  FrameId frame = no_frame;
  float match = 0;
  std::size_t place_count = 0;
  std::vector<Place> first_places{};  ///< Only a few: a common letter of a long text has very many.
};

/// What one net carried in one step: a token, or a network's answers.
struct NetRecord {
  Token token;
  std::vector<RecordedAnswer> answers;
  std::optional<std::uint32_t> winner;  ///< Of the module that drives the channel.
};

struct StepRecord {
  std::size_t entry = 0;
  std::uint64_t position = 0;  ///< From 1, since the delay lines were last cleared.
  Mode mode = Mode::learn;
  Cycles start;
  Cycles cycles;
  std::vector<NetRecord> nets{};
  std::int32_t full_score = 0;  ///< In a design that listens, users see scores divided by this. Otherwise 0.
};

/// Groups the transfers on all channels by step, and passes each learning or recall step to the sink once it
/// is complete.
class StepRecorder final : public ScoreObserver {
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
  /// The sink must not keep the handles that it is given.
  void list_frames(HeldFrames& held) const override;

  using Observer::wires;

 private:
  StepRecord& record_of(std::uint64_t step);
  NetRecord& net_record(std::size_t channel);
  void end_step(Cycles edge);
  void hand_over_until(std::uint64_t step);

  const Netlist& netlist_;
  Sink sink_;
  /// Steps that are not complete. A delay line runs a step ahead of the driver, and a module that feeds no
  /// output may lag behind it.
  std::deque<StepRecord> open_;
  std::uint64_t first_open_ = 0;
  std::uint64_t begun_ = 0;
  std::uint64_t position_ = 0;
  std::vector<std::uint64_t> step_on_;  ///< By channel: the step that its next value belongs to.
  std::vector<bool> fixating_;
  std::vector<std::optional<std::uint32_t>> winners_;
};

/// The networks and comparators of a netlist, which `--explain` shows. They are found by their port types.
/// A network whose answers carry no frames has nothing to show, and is left out.
struct VotingModules {
  struct Network {
    std::string name;
    std::vector<std::size_t> inputs;  ///< Its input nets, other than the US.
    std::size_t out = 0;
  };
  struct Comparator {
    std::string name;
    std::size_t out = 0;
    bool votes_on_places = false;  ///< Then its winner is a place.
  };

  std::vector<Network> networks;
  std::vector<Comparator> comparators;

  static VotingModules of(const Netlist& netlist);
};

}  // namespace tapline
