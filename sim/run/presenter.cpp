#include "sim/run/presenter.hpp"

namespace tapline {

Presenter::Presenter(const Experiment& experiment)
    : experiment_(experiment),
      cs_noise_(experiment.workload->patterns->frames(), experiment.workload->patterns->shape().width),
      us_noise_(experiment.workload->us_patterns->frames(), experiment.workload->us_patterns->shape().width) {
}

void Presenter::begin_entry(std::size_t script_entry) { entry_key_ = experiment_.random_key(script_entry); }

Random Presenter::random(Draw draw, std::uint64_t trial, std::uint64_t position) const {
  return random_for(entry_key_, draw, trial, position);
}

StoredSequence Presenter::prepare(const Learn& learn, std::uint64_t presentation) {
  StoredSequence shown = learn.sequence;
  shown.cs = prepare(Cue{std::move(shown.cs), learn.noise}, presentation);
  for (std::size_t position = 0; position < shown.us.size(); ++position) {
    shown.us[position] =
        us_noise_.spoil(shown.us[position], learn.noise, random(Draw::us_noise, presentation, position));
  }
  return shown;
}

std::vector<std::size_t> Presenter::positions_shown(const Cue& cue, std::uint64_t trial) const {
  std::vector<std::size_t> positions;
  positions.reserve(cue.frames.size());
  std::size_t last = 0;
  for (std::size_t tick = 0;; ++tick) {
    // The margin keeps a product that is whole in decimals from falling just short.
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

Sequence Presenter::prepare(const Cue& cue, std::uint64_t trial) {
  Sequence shown;
  shown.reserve(cue.frames.size());
  for (const std::size_t position : positions_shown(cue, trial))
    shown.push_back(
        cs_noise_.spoil(cue.frames[position], cue.noise, random(Draw::cs_noise, trial, shown.size())));
  return shown;
}

}  // namespace tapline
