#include "sim/run/presenter.hpp"

#include <algorithm>

#include "sim/experiment/script_checks.hpp"

namespace tapline {
namespace {

constexpr Token no_us{Mode::recall, Content::blank};

Token token_of(Mode mode, FrameId frame, Content otherwise) {
  return {mode, frame == no_frame ? otherwise : Content::frame, frame};
}

}  // namespace

Presenter::Presenter(const Experiment& experiment, const RunOptions& options, Stepper& system, Result& result)
    : experiment_(experiment),
      options_(options),
      system_(system),
      result_(result),
      cs_noise_(experiment.workload->patterns->frames(), experiment.workload->patterns->shape().width),
      us_noise_(experiment.workload->us_patterns->frames(), experiment.workload->us_patterns->shape().width),
      most_(most_script_steps(experiment)) {}

void Presenter::begin_entry(std::size_t script_entry) {
  entry_ = script_entry;
  entry_key_ = experiment_.random_key(script_entry);
}

Random Presenter::random(Draw draw, std::uint64_t trial, std::uint64_t position) const {
  return random_for(entry_key_, draw, trial, position);
}

void Presenter::learn(const Learn& learn) {
  for (std::uint64_t presentation = 0; presentation < learn.presentations; ++presentation) {
    present(learn, presentation);
  }
}

void Presenter::present(const Learn& learn, std::uint64_t presentation) {
  const StoredSequence& stored = learn.sequence;
  const Sequence cs = prepare({stored.cs, learn.noise}, presentation);
  const auto us_at = [&](std::size_t position) {
    if (stored.has_label() || position == cs.size()) return stored.label;
    if (stored.us.empty()) return cs[position];
    return us_noise_.spoil(stored.us[position], learn.noise, random(Draw::us_noise, presentation, position));
  };

  clear();
  if (stored.ending == Ending::cyclic) {
    for (std::size_t back = experiment_.netlist.longest_delay.count; back > 0; --back) {
      step({Mode::prime, Content::frame, cs[(cs.size() - back % cs.size()) % cs.size()]}, {Mode::prime});
    }
  }
  const std::size_t steps = cs.size() + (stored.ending == Ending::marker ? 1 : 0);
  for (std::size_t position = 0; position < steps; ++position) {
    step(token_of(Mode::learn, position < cs.size() ? cs[position] : no_frame, Content::end),
         token_of(Mode::learn, us_at(position), Content::end));
  }
}

void Presenter::settle() { step({Mode::settle}, {Mode::settle}); }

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

Stop Presenter::recall(const Sequence& cue, Steps steps, Sequence& output) {
  clear();
  for (const FrameId frame : cue) show(frame);
  for (Steps generated; generated < steps; generated += Steps{1}) {
    const Token& out = step({Mode::recall, Content::absent}, no_us).out;
    if (out.content == Content::end) return Stop::end;
    if (out.content == Content::ambiguous) return Stop::ambiguous;
    if (!out.is_frame()) return Stop::unknown;
    output.push_back(out.frame);
  }
  return Stop::steps;
}

std::vector<Token> Presenter::predict(const Sequence& cue) {
  clear();
  std::vector<Token> answers;
  const std::size_t lag = lag_of(experiment_.netlist);
  for (std::size_t position = 0; position < cue.size() + lag; ++position) {
    const Outcome& outcome = show(position < cue.size() ? cue[position] : no_frame);
    if (position >= lag) answers.push_back(outcome.answer);
  }
  return answers;
}

Sequence Presenter::list(const Sequence& cue, std::optional<std::uint64_t> first) {
  clear();
  Sequence set;
  for (const FrameId frame : cue) set = show(frame, first).set;
  return set;
}

void Presenter::clear() {
  // A clear takes a step to pass each line of a chain.
  for (std::size_t line = 0; line < std::max<std::size_t>(experiment_.netlist.delays_in_line, 1); ++line) {
    step({Mode::clear}, {Mode::clear});
  }
}

const Outcome& Presenter::show(FrameId frame, std::optional<std::uint64_t> fixate_on) {
  return step(token_of(Mode::recall, frame, Content::blank), no_us, fixate_on);
}

const Outcome& Presenter::step(const Token& cs, const Token& us, std::optional<std::uint64_t> fixate_on) {
  const Outcome& outcome = system_.step({entry_, cs, us, fixate_on});
  StepTimes* times = &result_.overhead;
  if (us.mode == Mode::learn) times = &result_.learning;
  if (us.mode == Mode::recall) times = &result_.recalling;
  times->steps += Steps{1};
  times->total += outcome.cycles;
  times->worst = std::max(times->worst, outcome.cycles);
  result_.cycles += outcome.cycles;

  constexpr std::uint64_t steps_a_report = 64;
  done_ += Steps{1};
  if (done_.count % steps_a_report == 0 && options_.progress) options_.progress(done_, most_);
  return outcome;
}

}  // namespace tapline
