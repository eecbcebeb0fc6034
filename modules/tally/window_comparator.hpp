#pragma once

#include <cstdint>
#include <vector>

#include "modules/core/detection.hpp"
#include "modules/tally/tally_comparator.hpp"
#include "modules/tally/vote_window.hpp"

namespace tapline::tally {

/// Scores an endless stream. A class's score is its bias and its votes over a window of the last frames.
class WindowComparator final : public TallyComparator, public Scorer {
 public:
  explicit WindowComparator(const Setup& setup);

  std::uint64_t lessons_learned() const override { return fits_; }
  std::size_t label_capacity() const override { return table_.words().size() / bias_bytes; }
  Rehearsal rehearse() override;

  void connect(const Drivers& drivers) override;
  void fit() override;
  Hardware hardware(const Capacity& upstream) const override;
  Statistics statistics() const override;
  State save() const override;
  void load(const State& state) override;

 private:
  void take_votes(CompetitiveNetwork& network) override { network.add_latest_votes(votes_.data()); }
  Cycles respond() override;

  std::size_t columns() const { return label_capacity() * window_.parts; }
  Reals conditions() const;
  bool can_hold(Window window) const;
  void install(std::span<const std::int64_t> biases);
  void restart();
  Scored best_class();

  std::size_t given_steps_;  ///< These two are 0 if they are to be fitted.
  std::size_t given_parts_;
  Window window_;
  std::uint64_t fits_ = 0;
  Rehearsal rehearsal_;

  std::vector<std::int32_t> votes_;  ///< Of this step: by class, then part.
  std::vector<VoteWindow> totals_;   ///< By class.
  std::vector<std::int64_t> biases_;
  std::uint64_t frames_scored_ = 0;
};

}  // namespace tapline::tally
