#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "modules/tally/tally_comparator.hpp"

namespace tapline::tally {

/// Adds up its networks' votes over a cue, and names the class with the most. Its table has each class's
/// label, then each class's bias, then the least margin. That is the bias of one more total, which gets no
/// votes, so that it grows with the cue as the others do.
class AddingComparator final : public TallyComparator {
 public:
  explicit AddingComparator(const Setup& setup);

  void connect(const Drivers& drivers) override;
  void fit() override;
  std::vector<LabelScore> scores() override;
  std::string why_declined() const override;
  Hardware hardware(const Capacity& upstream) const override;
  Statistics statistics() const override;
  std::vector<std::string> warnings() const override;
  State save() const override;
  void load(const State& state) override;

 private:
  void take_votes(CompetitiveNetwork& network) override;
  Cycles respond() override;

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

  void install(const FittedTally& fitted);
  void restart();
  void move_all_votes();
  /// Adds the biases of the frames that have come since this was last called.
  void add_biases();
  Token verdict();

  PortSetup out_;
  double false_accepts_;
  std::uint64_t horizon_;
  Sequence labels_;  ///< Those in the table, once they have been looked up.
  std::int64_t full_score_ = 1;

  std::vector<std::int64_t> totals_;
  std::uint64_t frames_ = 0;  ///< Those that the totals stand for.
  std::uint64_t unbiased_frames_ = 0;
  std::uint64_t frames_added_ = 0;
  std::uint64_t answers_ = 0;
};

}  // namespace tapline::tally
