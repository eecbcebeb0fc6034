#pragma once

#include "modules/comparators/aligner/distance_network.hpp"
#include "modules/comparators/whole_tracker.hpp"

namespace tapline {

/// What the aligner and the spotter share: the learned places, their settings, and the networks that measure
/// a frame against them. Those are behind a delay line, so each answer is about the frames of earlier steps.
class AligningComparator : public WholeTracker {
 public:
  void connect(const Drivers& drivers) override;
  Statistics statistics() const override;
  std::uint64_t refusals() const override { return track_.refusals() + label_bank_.refused(); }
  std::vector<std::string> warnings() const override;
  void list_frames(HeldFrames& held) const override;
  State save() const override;
  void load(const State& state) override;

 protected:
  AligningComparator(const Setup& setup, SettingSpecs specs);

  /// A step of learning. The place's key is the frame of the step before.
  void learn_place(Mode mode, Slot frame, AlignerAnswer reply);
  /// The bank of labels, and the parts of tapline_alignment.v that every design has.
  Hardware shared_hardware() const;
  /// One tapline_edge_costs.v.
  Hardware edge_hardware(std::uint64_t uses) const;
  /// Adds the labels that came from a saved memory.
  void preload_labels(Preload& preload) const;

  SettingSpecs specs_;
  GivenSettings given_;
  Bits pixel_bits_;
  Bits cost_bits_;
  FrameSlots frames_;
  FrameSlots labels_;
  FramePort frame_port_;
  FrameBank label_bank_;
  Track track_;
  LearnedPlaces places_;
  AlignerSettings settings_;
  AlignerView view_;
  std::uint64_t reply_changes_ = 0;  ///< Between neighbours in one row.
  std::uint64_t places_renewed_ = 0;
  bool answered_by_other_settings_ = false;

 private:
  void add_place(Slot key, AlignerAnswer reply);

  std::vector<DistanceNetwork*> networks_;
};

/// Completes `kind`, which lists its own outputs, parameters and statistics.
Kind aligning_kind(Kind kind, SettingSpecs settings, WholeTrackerFactory make);

}  // namespace tapline
