#pragma once

#include "modules/core/behaviour.hpp"
#include "modules/core/codebook.hpp"
#include "modules/core/signals.hpp"
#include "modules/frames/frame_index.hpp"
#include "modules/parts/running_mean.hpp"
#include "modules/parts/search_engines.hpp"

namespace tapline {

/// Stores each frame once, and gives it a code. It does the MCPN's search once, on behalf of all the
/// networks.
class Dictionary final : public Behaviour {
 public:
  explicit Dictionary(const Setup& setup);
  static std::vector<ParameterSpec> parameters();

  /// Replaces each frame by its code, and returns the cycles. Only learning and priming make new codes.
  Cycles encode(Token& cs, Token& us);
  /// Replaces each code by its frame, and returns the cycles.
  Cycles decode(Token& out, Token& answer);
  /// The code of the last CS, if it had one.
  std::optional<std::uint32_t> winner() const { return winner_; }

  Hardware hardware(const Capacity& upstream) const override;
  Statistics statistics() const override;
  std::uint64_t refusals() const override { return refused_; }
  std::vector<std::string> warnings() const override;
  void list_frames(HeldFrames& held) const override { frames_.list_frames(held); }
  State save() const override;
  void load(const State& state) override;
  Preload preload(const State& state, const Capacity& upstream) const override;

 private:
  /// Gives `no_frame` if it should learn the frame and is full.
  FrameId look_up(FrameId frame, bool learns, Cycles& cycles);
  void add(FrameId frame);

  Precision precision_;
  Metric metric_;
  Score vigilance_;
  Score recall_threshold_;
  std::uint64_t capacity_;  ///< 0: no limit.
  Bits pixel_bits_;
  FramePort port_;
  SearchEngines engines_;
  FrameIndex frames_;  ///< A frame's slot is its code.
  Codebook& codes_;
  std::optional<std::uint32_t> winner_;
  std::uint64_t written_ = 0;
  std::uint64_t fetched_ = 0;
  std::uint64_t unknowns_ = 0;
  std::uint64_t refused_ = 0;
};

}  // namespace tapline
