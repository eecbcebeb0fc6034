#pragma once

#include "modules/comparators/aligner/aligning_comparator.hpp"
#include "modules/comparators/aligner/spotted_streams.hpp"

namespace tapline {

/// The aligner's comparator for an endless stream. It stores the first takes of each label, and scores each
/// frame by the take that ends best in it. Cycles are those of tapline_spotter.v.
class Spotter final : public AligningComparator, public Scorer {
 public:
  explicit Spotter(const Setup& setup);

  Step step(const Token& cs, const Token& us) override;

  std::uint64_t lessons_learned() const override { return streams_.steps(); }
  std::size_t label_capacity() const override { return std::max<std::size_t>(label_bank_.built(), 1); }
  Rehearsal rehearse() override;

  void fit() override;
  Hardware hardware(const Capacity& upstream) const override;
  Statistics statistics() const override;
  std::vector<std::string> warnings() const override;
  State save() const override;
  void load(const State& state) override;
  Preload preload(const State& state, const Capacity& upstream) const override;

 private:
  /// Scores the frame that the networks have just measured, if there is one.
  Scored score_shown();
  /// Returns the label of a step inside an event.
  LabelNumber learn_label(const Token& cs, const Token& us, Cycles& cycles);
  /// Stores what belongs to a take, and returns the token for the networks.
  Token show(const Token& cs, Mode mode, LabelNumber label);
  /// For each label, the takes that end in the first `places`.
  std::vector<std::uint64_t> count_takes(std::size_t places) const;

  std::uint64_t most_takes_;
  std::vector<std::uint64_t> takes_;  ///< By label.
  LabelNumber open_take_ = no_label;  ///< The label of the take that is being stored.
  SpottedStreams streams_{places_};
  std::optional<TakeMatcher> matcher_;
  bool matcher_lacks_places_ = false;

  std::size_t fitted_steps_ = 0;
  /// The takes came from a saved memory, whose thresholds hold only for its settings.
  bool keeps_settings_ = false;
  PathCost full_score_ = 1;
};

Kind spotter_kind();

}  // namespace tapline
