#pragma once

#include <deque>
#include <vector>

#include "modules/frames/frame_index.hpp"
#include "modules/frames/match_list.hpp"
#include "modules/networks/mcpn/mcpn_hardware.hpp"
#include "modules/networks/network.hpp"
#include "modules/parts/running_mean.hpp"

namespace tapline {

/// Wang's multi-associative, dynamically generated counterpropagation network (1999, section II): a
/// competitive neuron for each new CS, and under it an association for each new US.
class Mcpn final : public Network {
 public:
  explicit Mcpn(const Setup& setup);

  /// Whether it merges unequal frames, whose means are grey.
  static bool averages(const Parameters& parameters) {
    return parameters.real("vigilance") < 1 || parameters.real("us_vigilance") < 1;
  }

  Lesson learn(FrameId cs, FrameId us, Place place) override;
  Cycles recall(FrameId cs, Response& response) override;
  void count_fetch(const Association& association) override {
    hardware_.count_fetch(association.places.size());
  }

  Hardware hardware(const Capacity& /*upstream*/) const override { return hardware_.hardware(built()); }
  Statistics statistics() const override;
  std::uint64_t refusals() const override { return refused_ + evicted_; }
  std::vector<std::string> warnings() const override;
  void list_frames(HeldFrames& held) const override;
  State save() const override;
  void load(const State& state) override;
  Preload preload(const State& state, const Capacity& /*upstream*/) const override {
    return hardware_.preload(state, built());
  }

 private:
  struct Outgoing {
    RunningMean us;
    std::vector<Place> places{};

    FrameId frame() const { return us.frame(); }
  };

  struct Neuron {
    RunningMean cs;
    MatchList<Outgoing> associations{};  ///< Empty once the neuron is evicted.
  };

  Lesson grow_neuron(FrameId cs, FrameId us, Place place, Cycles so_far);
  Cycles grow_association(Neuron& neuron, FrameId us, Place place);
  Cycles tag(Outgoing& association, Place place);
  /// Evicts, if allowed, until there is room for an association and `neurons` more neurons. Adds the cycles
  /// taken.
  bool make_room(std::uint64_t neurons, Cycles& cycles);

  /// With eviction, slots are reused in order, as a ring of this size. 0: no limit.
  std::uint64_t ring() const { return capacity_.frames > 0 ? capacity_.frames : capacity_.associations; }
  Capacity built() const;
  void restore_slots(std::vector<Neuron> saved, const Wholes& order);

  const Codebook* cs_codes_;
  Precision cs_precision_;
  Precision us_precision_;
  Likeness cs_vigilance_;
  Likeness us_vigilance_;
  Score recall_threshold_;
  bool tags_places_;
  bool evicts_;
  Capacity capacity_;  ///< Its `frames` is the number of neurons. 0: no limit.
  McpnHardware hardware_;

  std::deque<Neuron> neurons_;
  FrameIndex competition_;  ///< The neurons' rounded means, in the same order.
  std::deque<Slot> by_age_;
  std::deque<Slot> vacant_;
  Capacity size_;
  std::uint64_t most_associations_ = 0;

  std::uint64_t unknowns_ = 0;
  std::uint64_t refused_ = 0;
  std::uint64_t evicted_ = 0;
};

}  // namespace tapline
