#include "sim/run/presenter.hpp"

namespace tapline {
namespace {

NoiseMaker noise_maker_for(const Patterns& patterns) {
  return NoiseMaker(patterns.frames(), patterns.shape().width);
}

}  // namespace

Presenter::Presenter(const Experiment& experiment)
    : experiment_(experiment),
      makers_(std::make_shared<NoiseMakers>(
          NoiseMakers{experiment.workload, noise_maker_for(*experiment.workload->patterns),
                      noise_maker_for(*experiment.workload->us_patterns)})) {}

void Presenter::begin_entry(std::size_t script_entry) { entry_key_ = experiment_.random_key(script_entry); }

Random Presenter::random(Draw draw, std::uint64_t trial, std::uint64_t position) const {
  return random_for(entry_key_, draw, trial, position);
}

template <typename Clean>
FrameSource Presenter::with_noise(std::size_t steps, Clean clean, const Noise& noise, Draw draw,
                                  std::uint64_t trial) const {
  return {steps, [makers = makers_, clean = std::move(clean), noise, key = entry_key_, draw,
                  trial](std::size_t step) {
            if (noise.is_none()) return clean(step);
            NoiseMaker& maker = draw == Draw::us_noise ? makers->us : makers->cs;
            return maker.add_noise(clean(step), noise, random_for(key, draw, trial, step));
          }};
}

FrameSource Presenter::cs_of(const Learn& learn, std::uint64_t presentation) const {
  const Sequence& cs = learn.sequence.cs;
  return with_noise(
      cs.size(), [&cs](std::size_t step) { return cs[step]; }, learn.noise, Draw::cs_noise, presentation);
}

FrameSource Presenter::us_of(const Learn& learn, std::uint64_t presentation) const {
  const Sequence& us = learn.sequence.us;
  return with_noise(
      us.size(), [&us](std::size_t step) { return us[step]; }, learn.noise, Draw::us_noise, presentation);
}

std::vector<std::size_t> Presenter::positions_shown(const Cue& cue, std::uint64_t trial) const {
  std::vector<std::size_t> positions;
  positions.reserve(cue.frames.size());
  std::size_t last = 0;
  for (std::size_t tick = 0;; ++tick) {
    // The margin stops rounding from turning a whole number, such as 100 x 0.29, into the one below.
    const auto position = static_cast<std::size_t>(static_cast<double>(tick) * cue.pace.speed + 1e-9);
    if (position >= cue.frames.size()) break;
    last = position;
    if (cue.pace.drop > 0 && random(Draw::drop, trial, tick).unit() < cue.pace.drop) continue;
    const std::uint64_t extra =
        cue.hold.size() > 1 ? random(Draw::hold, trial, tick).below(cue.hold.size()) : 0;
    positions.insert(positions.end(), cue.hold.first + extra, position);
  }
  if (positions.empty()) positions.push_back(last);
  return positions;
}

FrameSource Presenter::frames_shown(const Cue& cue, std::uint64_t trial) const {
  if (cue.pace == Pace{} && cue.hold.size() == 1) {
    const auto evenly_held = [&cue](std::size_t step) { return cue.frames[step / cue.hold.first]; };
    return with_noise(cue.frames.size() * cue.hold.first, evenly_held, cue.noise, Draw::cs_noise, trial);
  }
  Sequence paced;
  for (const std::size_t position : positions_shown(cue, trial)) paced.push_back(cue.frames[position]);
  const std::size_t steps = paced.size();
  return with_noise(
      steps, [paced = std::move(paced)](std::size_t step) { return paced[step]; }, cue.noise, Draw::cs_noise,
      trial);
}

}  // namespace tapline
