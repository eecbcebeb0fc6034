#pragma once

#include "modules/comparators/aligner/frame_bank.hpp"
#include "modules/comparators/places/track.hpp"

namespace tapline {

/// What an aligner's comparator shows its networks. The host keeps one copy of what they all have learned,
/// and measures only when an answer is read. So a network works out just its cycles and its parts.
struct AlignerView {
  const LearnedPlaces& places;
  const FrameSlots& frames;
  const Track& track;
  const AlignerSettings& settings;
  Token shown{};        ///< In the last step.
  Slot slot = no_slot;  ///< Of the frame that the last step of learning stored.
};

/// For a module that sends or takes distances, which have wires of their own.
Verilog verilog_with_distances(std::string module);

/// Holds every Nth place of an aligner with N networks, and measures the distance of a frame from each of
/// their keys. Cycles are those of tapline_distance_network.v.
class DistanceNetwork final : public Behaviour {
 public:
  explicit DistanceNetwork(const Setup& setup);

  /// Makes it network `index`, from 0, of this aligner.
  void join(const AlignerView& aligner, std::size_t index);
  /// Takes its share of the memory that the aligner has loaded.
  void load_share();
  bool keeps_step_with(const DistanceNetwork& other) const {
    return driver_ == other.driver_ && lanes_ == other.lanes_;
  }

  Cycles step(const Token& cs);

  void connect(const Drivers& drivers) override { driver_ = drivers.at("cs").front(); }
  Hardware hardware(const Capacity& upstream) const override;
  Statistics statistics() const override;
  std::uint64_t refusals() const override { return frames_ ? frames_->refused() : 0; }
  void list_frames(HeldFrames& /*held*/) const override {}
  /// Only a count, which tells an export that there is something to preload.
  State save() const override;
  Preload preload(const State& state, const Capacity& upstream) const override;

 private:
  std::uint64_t networks() const { return aligner_->track.lanes(); }
  std::uint64_t own_places() const {
    return (aligner_->places.size() + networks() - 1 - index_) / networks();
  }
  /// A frame that stands in for another, or that finds no room, must do so in every network alike.
  bool holds_all_frames() const { return networks() == 1 || !aligner_->frames.is_exact(); }
  Hardware meter_hardware() const;
  std::uint64_t mean_of(FrameId frame) const;
  void write_values(RamImage& image, FrameId frame) const;

  PortSetup cs_;
  std::uint64_t lanes_;
  Bits pixel_bits_;
  const Behaviour* driver_ = nullptr;
  const AlignerView* aligner_ = nullptr;
  std::size_t index_ = 0;
  std::optional<FrameBank> frames_;
  std::uint64_t sweeps_ = 0;
  std::uint64_t rows_swept_ = 0;
};

}  // namespace tapline
