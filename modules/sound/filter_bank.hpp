#pragma once

#include <cstdint>
#include <vector>

#include "modules/core/behaviour.hpp"
#include "modules/core/signals.hpp"
#include "modules/frames/frame_store.hpp"
#include "modules/sound/adaptation.hpp"
#include "modules/sound/filter_kernels.hpp"

namespace tapline::sound {

/// Turns each hop into a frame of bands, as tapline_filter_bank.v does.
class FilterBank final : public Behaviour {
 public:
  explicit FilterBank(const Setup& setup);

  /// Takes a step's input, and returns the cycles until its output is on offer.
  Cycles take(const Token& input);
  const Token& output() const { return output_; }

  Hardware hardware(const Capacity& upstream) const override;
  void list_frames(HeldFrames& held) const override { held.add(output_.frame); }

 private:
  void clear();
  Pixels bands_of(const Hop& hop);

  const FrameStore& hops_;
  FrameStore& frames_;
  std::uint64_t bands_;
  std::uint64_t top_frequency_;
  std::vector<Resonators> filters_;
  std::vector<std::uint32_t> amplitudes_;
  Adaptation adaptation_;
  Token output_;
  std::uint64_t hops_filtered_ = 0;
};

}  // namespace tapline::sound
