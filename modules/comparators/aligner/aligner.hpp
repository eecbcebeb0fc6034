#pragma once

#include <optional>

#include "modules/comparators/aligner/fitting.hpp"
#include "modules/comparators/aligner/frame_bank.hpp"
#include "modules/comparators/places/track.hpp"
#include "modules/comparators/whole_tracker.hpp"

namespace tapline {

/// A tracker with graded distances, warping and forgetting, by the rules in docs/aligner.md. Like a network
/// behind a delay line, it answers in each step from the frames of the steps before. Cycles are those of
/// tapline_aligner.v.
class Aligner final : public WholeTracker {
 public:
  explicit Aligner(const Setup& setup);
  static std::vector<ParameterSpec> parameters();
  static std::vector<StatisticSpec> statistic_specs();

  Step step(const Token& cs, const Token& us) override;

  Hardware hardware(const Capacity& upstream) const override;
  std::string why_declined() const override {
    return "they fit no stored place well enough. If they should be known, learn more like them, lengthen "
           "the cues, or raise `false_accepts`.";
  }
  Statistics statistics() const override;
  std::uint64_t refusals() const override {
    return track_.refusals() + frames_.refused() + labels_.refused();
  }
  std::vector<std::string> warnings() const override;
  void list_frames(HeldFrames& held) const override;
  State save() const override;
  void load(const State& state) override;
  Preload preload(const State& state, const Capacity& upstream) const override;

 private:
  /// What it knows of the cue so far.
  struct Cue {
    std::optional<FrameId> waiting{};  ///< Shown in the last step, and not yet aligned. `no_frame` is a gap.
    bool aligned = false;
    bool recalling = false;       ///< The track has taken over from the costs.
    std::uint64_t allowance = 0;  ///< What the cue may cost, apart from `share` of another label's cost.
    double frames = 0;            ///< For novelty, in which older ones count less.
  };

  /// The host's arrays for aligning a cue, laid out for one choice of settings.
  struct Workspace {
    Workspace(const LearnedPlaces& places, const AlignerSettings& settings);

    Distances distances;
    Alignment alignment;
    TypicalStep step;
    /// With quick forgetting almost any cue has a match, so novelty then comes from a second alignment that
    /// forgets more slowly. It serves only reports, and is no part of the hardware.
    std::uint64_t novelty_forget;
    std::optional<Alignment> longer;
  };

  /// Returns the answer. This and the others add their work to `cycles`.
  Token respond(const Token& cs, const Token& us, Cycles& cycles);
  void learn(const Token& cs, const Token& us, Cycles& cycles);
  void refit();
  /// What the fitted settings depend on, beside the places and the given settings.
  Reals conditions() const;
  void align(FrameId frame, Cycles& cycles);
  bool accepts();
  Token forecast(Cycles& cycles);
  Token recall(Cycles& cycles);
  Token answer_with(AlignerAnswer reply, Cycles& cycles);
  float novelty() const;

  bool declines_labels() const {
    return labelled_ && settings_.limit < static_cast<std::uint64_t>(places_.ceiling);
  }
  /// The hardware numbers the frames that places reply with, if any do, and then the labels.
  std::uint64_t frame_replies() const;
  Hardware alignment_hardware(std::uint64_t places, Bits reply) const;

  FrameStore& answers_;
  Bits pixel_bits_;
  Bits cost_bits_;
  FitRequest request_;
  FrameBank frames_;
  FrameBank labels_;
  Track track_;
  LearnedPlaces places_;
  Slot last_key_ = no_slot;

  AlignerSettings settings_;
  bool labelled_ = false;
  std::uint64_t fitted_places_ = 0;
  std::unique_ptr<Workspace> workspace_;  ///< Null until it is needed, and after any learning.
  Cue cue_;
  std::vector<std::uint8_t> mean_;

  std::uint64_t frames_aligned_ = 0;
  std::uint64_t places_aligned_ = 0;
  std::uint64_t frames_averaged_ = 0;
  std::uint64_t declined_ = 0;
  bool answered_by_other_settings_ = false;
};

}  // namespace tapline
