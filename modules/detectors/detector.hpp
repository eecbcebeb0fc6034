#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "modules/core/behaviour.hpp"
#include "modules/detectors/thresholds.hpp"
#include "modules/parts/table.hpp"

namespace tapline {

/// Turns its comparator's scores into one event for each occurrence.
class Detector final : public Behaviour, public Detecting {
 public:
  explicit Detector(const Setup& setup);

  /// Returns the cycles until `answer` is on offer.
  Cycles take(const Token& scores);
  const Token& answer() const { return answer_; }

  const Sequence& labels() const override { return labels_; }
  std::int32_t full_score() const override { return full_score_; }
  const DetectorSettings& settings() const override { return settings_; }
  std::vector<std::uint8_t> upload(const DetectorSettings& settings) const override;

  void connect(const Drivers& drivers) override;
  void fit() override;
  Hardware hardware(const Capacity& upstream) const override;
  Statistics statistics() const override;
  std::vector<std::string> warnings() const override;
  State save() const override;
  void load(const State& state) override;
  Preload preload(const State& state, const Capacity& upstream) const override;
  void list_frames(HeldFrames& held) const override { held.add(labels_); }

 private:
  std::size_t capacity() const { return settings_.thresholds.size(); }
  /// Fills the table for as many labels as the comparator is built for.
  void install(DetectorSettings settings);
  void read_settings(std::size_t capacity);
  FrameId frame_of(LabelNumber label) const;

  FrameStore& frames_;
  DetectorGoal goal_;
  Scorer* scorer_ = nullptr;
  std::uint64_t lessons_fitted_ = 0;
  Sequence labels_;
  std::int32_t full_score_ = 1;
  std::size_t mostly_missed_ = 0;

  /// The patience and the rest, then each label's threshold, then each label's frame.
  Table table_{"settings", Bits{8}};
  DetectorSettings settings_;  ///< Those in the table.
  PeakPicker picker_;
  Token answer_;
  std::uint64_t steps_ = 0;
  std::uint64_t events_ = 0;
};

}  // namespace tapline
