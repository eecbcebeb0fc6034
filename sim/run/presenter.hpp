#pragma once

#include <memory>

#include "sim/experiment/experiment.hpp"
#include "sim/run/frame_source.hpp"
#include "sim/run/noise.hpp"

namespace tapline {

/// Makes the frames that a script entry shows to the system, with the entry's noise and pace. Each noisy
/// frame is made when it is asked for, from its position and the entry's key.
class Presenter {
 public:
  explicit Presenter(const Experiment& experiment);

  void begin_entry(std::size_t script_entry);

  /// The CS and the US of one presentation of a sequence.
  FrameSource cs_of(const Learn& learn, std::uint64_t presentation) const;
  FrameSource us_of(const Learn& learn, std::uint64_t presentation) const;
  /// For each step of a cue, which of its frames is shown. There is at least one.
  std::vector<std::size_t> positions_shown(const Cue& cue, std::uint64_t trial = 0) const;
  /// The frames that a cue shows, with its pace, holds and noise. Each `trial` of an entry has noise of its
  /// own. The result may outlive the presenter, but not the cue.
  FrameSource frames_shown(const Cue& cue, std::uint64_t trial = 0) const;

  /// Depends on the seed, the entry and the arguments, never on earlier draws.
  Random random(Draw draw, std::uint64_t trial, std::uint64_t position) const;

 private:
  struct NoiseMakers {
    std::shared_ptr<Workload> workload;  ///< It owns the stores and the script's cues.
    NoiseMaker cs;
    NoiseMaker us;
  };

  /// `clean(step)` is the frame of each step, before the noise.
  template <typename Clean>
  FrameSource with_noise(std::size_t steps, Clean clean, const Noise& noise, Draw draw,
                         std::uint64_t trial) const;

  const Experiment& experiment_;
  std::shared_ptr<NoiseMakers> makers_;
  std::uint64_t entry_key_ = 0;
};

}  // namespace tapline
