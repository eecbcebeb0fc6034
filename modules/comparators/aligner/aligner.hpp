#pragma once

#include "modules/comparators/aligner/aligned_cue.hpp"
#include "modules/comparators/aligner/aligning_comparator.hpp"
#include "modules/comparators/aligner/fitting.hpp"

namespace tapline {

/// The comparator that aligns a cue with the learned places and votes, by the rules in docs/aligner.md.
/// Cycles are those of tapline_aligner.v.
class Aligner final : public AligningComparator {
 public:
  explicit Aligner(const Setup& setup);

  Step step(const Token& cs, const Token& us) override;

  std::vector<LabelScore> scores() override;
  Forecasts forecasts() const override;
  std::string why_declined() const override;
  Hardware hardware(const Capacity& upstream) const override;
  Statistics statistics() const override;
  std::uint64_t refusals() const override { return AligningComparator::refusals() + reply_bank_.refused(); }
  std::vector<std::string> warnings() const override;
  void list_frames(HeldFrames& held) const override;
  State save() const override;
  void load(const State& state) override;
  Preload preload(const State& state, const Capacity& upstream) const override;

 private:
  /// Returns the answer. This and the others add their work to `cycles`.
  Token respond(const Token& cs, const Token& us, Cycles& cycles);
  void learn(const Token& cs, const Token& us, Cycles& cycles);
  void refit();
  /// What the fitted settings depend on, beside the places and the given settings.
  Reals conditions() const;
  bool has_cue() const { return cue_ && !cue_->empty(); }
  void end_cue();
  /// Updates `finding_`.
  void rank();
  Cycles ranking_cycles();
  bool accepts();
  Token forecast(bool peeks, Cycles& cycles);
  /// Whether the answer comes from the nearest places, and not from the vote.
  bool asks_neighbours(bool peeks) const;
  Token recall(Cycles& cycles);
  Token answer_with(AlignerAnswer reply) const;
  /// Adds what only reports need.
  Token with_finding(Token answer, Place place) const;

  bool declines_labels() const {
    return labelled_ && settings_.limit < static_cast<std::uint64_t>(places_.ceiling);
  }
  /// Whether the vote visits each run of places with one reply, rather than each voter.
  bool votes_by_runs() const { return labelled_ || track_.lanes() == 1; }
  /// The hardware numbers the frames that places reply with, if any do, and then the labels.
  std::uint64_t frame_replies() const;
  /// What an aligner adds to the shared parts of tapline_alignment.v.
  Hardware renewal_hardware() const;
  Hardware ranking_hardware(std::uint64_t replies) const;
  Hardware vote_hardware(std::uint64_t replies) const;
  Hardware mean_hardware(Bits reply) const;

  FrameStore& answers_;
  PortSetup answer_port_;
  FitRequest request_;
  FrameBank reply_bank_;  ///< The keys are in the networks' banks.
  bool labelled_ = false;
  std::uint64_t fitted_places_ = 0;

  std::unique_ptr<AlignedCue> cue_;  ///< Null until it is needed, and after any learning.
  CueFinding finding_;
  bool recalled_ = false;  ///< The last step had no CS, so the track has taken over from the costs.
  std::vector<std::uint8_t> mean_;
  std::vector<std::uint8_t> last_frame_;  ///< Of the cue, for a forecast by changes. Empty before the first.

  std::uint64_t places_ranked_ = 0;
  std::uint64_t frames_averaged_ = 0;
  std::uint64_t declined_ = 0;
  std::uint64_t saturated_ = 0;
  bool bank_missed_frames_ = false;  ///< Some were learned with another reply than themselves.
};

Kind aligner_kind();

}  // namespace tapline
