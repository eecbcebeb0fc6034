#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "modules/tally/competitive_network.hpp"

namespace tapline::tally {

constexpr std::size_t most_classes = 1024;

/// Adds up its networks' votes over a cue, and names the class with the most. The host fits all the networks
/// through it, since it alone sees the labels.
class AddingComparator final : public Behaviour {
 public:
  explicit AddingComparator(const Setup& setup);

  /// Call it on the edge where a network's answer crosses, after which that network may move on.
  void take(std::size_t input, Mode mode);
  /// Call it when all the answers and the US have crossed. Returns the cycles until `answer` is on offer.
  Cycles decide(const Token& us);
  const Token& answer() const { return answer_; }
  /// Its Verilog needs the networks to start on one edge.
  void note_uneven_start() { starts_unevenly_ = true; }
  Cycles network_cycles(std::size_t input) const { return networks_[input]->latest_cycles(); }

  void connect(const Drivers& drivers) override;
  void fit() override;
  std::vector<LabelScore> scores() override;
  std::string why_declined() const override;
  Hardware hardware(const Capacity& upstream) const override;
  Statistics statistics() const override;
  std::vector<std::string> warnings() const override;
  State save() const override;
  void load(const State& state) override;
  Preload preload(const State& state, const Capacity& upstream) const override;
  void list_frames(HeldFrames& held) const override;

 private:
  static constexpr std::size_t bias_bytes = 4;

  /// The classes that it is built for.
  std::size_t classes() const { return totals_.size() - 1; }
  /// No class gains or loses more than this in a step, with its bias.
  std::int64_t most_in_a_step() const { return 3 * most_votes_; }
  std::int64_t bias(std::size_t row) const;
  FrameId label(std::size_t number);
  /// Whether the class has been fitted, and is not a spare.
  bool is_real(std::size_t number) const { return bias(number) > -most_in_a_step(); }
  bool declines() const { return false_accepts_ < 1; }
  bool cannot_decline() const;
  Reals conditions() const { return {false_accepts_, static_cast<double>(capacity_)}; }

  void learn(const Token& us);
  std::vector<Example> examples() const;
  void install(const FittedTally& fitted, std::size_t classes);
  void restart();
  /// Adds the biases of the frames that have come since this was last called.
  void add_biases();
  Token verdict();

  PortSetup out_;
  double false_accepts_;
  std::size_t capacity_;
  std::uint64_t horizon_;
  std::vector<CompetitiveNetwork*> networks_;
  std::int64_t most_votes_ = 0;  ///< From all the networks, in one step.

  /// Each class's label, then each class's bias, then the least margin. That is the bias of one more total,
  /// which gets no votes, so that it grows with the cue as the others do.
  Table table_{"classes", Bits{8}};
  Sequence labels_;  ///< Those in the table, once they have been looked up.
  std::int64_t full_score_ = 1;

  Sequence learned_labels_;
  std::unordered_map<FrameId, std::size_t> class_of_;
  Wholes lesson_classes_;  ///< For each frame learned: 1 more than its class, or 0 if it had no label.
  bool is_fitted_ = true;
  std::uint64_t refused_ = 0;

  Mode mode_ = Mode::clear;
  FrameId frame_ = no_frame;  ///< That of this step, as its first network saw it.
  std::uint8_t first_sample_ = 0;
  std::vector<std::int64_t> totals_;
  std::uint64_t frames_ = 0;  ///< Those that the totals stand for.
  std::uint64_t unbiased_frames_ = 0;
  Token answer_;
  std::uint64_t frames_added_ = 0;
  std::uint64_t answers_ = 0;
  bool starts_unevenly_ = false;
};

}  // namespace tapline::tally
