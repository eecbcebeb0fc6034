#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "modules/tally/competitive_network.hpp"

namespace tapline::tally {

constexpr std::size_t most_classes = 1024;
constexpr std::size_t bias_bytes = 4;

/// What the comparators of competitive networks share: their networks, and the labels that were learned. The
/// host fits all the networks through their comparator, since it alone sees the labels. In Verilog this is
/// tapline_vote_collector.v.
class TallyComparator : public Behaviour {
 public:
  /// Call it on the edge `now` where a network's answer crosses, after which that network may move on.
  void take(std::size_t input, Mode mode, Cycles now);
  /// Call it when all the answers and the US have crossed. Returns the cycles until `answer` is on offer.
  Cycles decide(const Token& us);
  const Token& answer() const { return answer_; }

  void connect(const Drivers& drivers) override;
  std::vector<std::string> warnings() const override;
  Preload preload(const State& state, const Capacity& upstream) const override;
  void list_frames(HeldFrames& held) const override;

 protected:
  explicit TallyComparator(const Setup& setup);

  /// In a step of recall with a frame.
  virtual void take_votes(CompetitiveNetwork& network) = 0;
  /// Does its own work of the step, fills in `answer_`, and returns the cycles that this takes.
  virtual Cycles respond() = 0;

  /// Whether anything has been learned since this was last called. Throws unless each network has `columns`.
  bool needs_fit(std::size_t columns);
  std::vector<Example> examples() const;
  FitRequest request(std::span<const Example> examples) const;
  void install_networks(const FittedTally& fitted, std::size_t columns);
  std::size_t classes_to_build() const {
    return std::max({capacity_, learned_labels_.size(), std::size_t{1}});
  }

  /// How often a column gets votes in a step: once for each group of the largest network.
  std::uint64_t rounds() const;
  /// The parts of tapline_vote_collector.v, which has added `sums` times.
  Hardware collector_hardware(std::uint64_t sums) const;
  /// The memory is fitted again on loading if its `conditions` differ.
  State saved_lessons(const Reals& conditions) const;
  void load_lessons(const State& state, const Reals& conditions);

  FrameStore& label_frames_;
  std::size_t capacity_;
  std::vector<CompetitiveNetwork*> networks_;
  std::int64_t most_votes_ = 0;  ///< From all the networks, in one step.
  Sequence learned_labels_;
  Table table_{"classes", Bits{8}};

  // Of this step.
  FrameId frame_ = no_frame;       ///< As its first network saw it.
  std::uint8_t first_sample_ = 0;  ///< In `prime`.
  Token answer_;

 private:
  std::uint64_t tree_levels() const {
    return static_cast<std::uint64_t>(std::bit_width(networks_.size() - 1));
  }
  void learn(const Token& us);

  std::unordered_map<FrameId, std::size_t> class_of_;
  Wholes lesson_classes_;  ///< For each frame learned: 1 more than its class, or 0 if it had no label.
  bool is_fitted_ = true;
  std::uint64_t refused_ = 0;
  Mode mode_ = Mode::clear;
  std::size_t answers_taken_ = 0;  ///< In this step.
  Cycles networks_start_;
  bool starts_unevenly_ = false;  ///< The Verilog needs the networks to start on one edge.
};

}  // namespace tapline::tally
