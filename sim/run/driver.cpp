#include "sim/run/driver.hpp"

#include <algorithm>

namespace tapline {
namespace {

constexpr Token no_us{Mode::recall, Content::blank};

Token token_of(Mode mode, FrameId frame, Content otherwise) {
  return {mode, frame == no_frame ? otherwise : Content::frame, frame};
}

}  // namespace

void Driver::learn(const StoredSequence& sequence) {
  const Sequence& cs = sequence.cs;
  clears_to_learn_ = true;
  clear();
  clears_to_learn_ = false;
  if (sequence.ending == Ending::cyclic) {
    for (std::size_t back = netlist_.longest_delay.count; back > 0; --back) {
      step({Mode::prime, Content::frame, cs[(cs.size() - back % cs.size()) % cs.size()]}, {Mode::prime});
    }
  }
  const std::size_t steps = cs.size() + (sequence.ending == Ending::marker ? 1 : 0);
  for (std::size_t position = 0; position < steps; ++position) {
    step(token_of(Mode::learn, position < cs.size() ? cs[position] : no_frame, Content::end),
         token_of(Mode::learn, sequence.us_at(position), Content::end));
  }
}

Stop Driver::recall(const Sequence& cue, Steps steps, Sequence& output) {
  clear();
  for (const FrameId frame : cue) show(frame);
  for (Steps generated; generated < steps; generated += Steps{1}) {
    const Token& out = next().out;
    if (out.content == Content::end) return Stop::end;
    if (out.content == Content::ambiguous) return Stop::ambiguous;
    if (!out.is_frame()) return Stop::unknown;
    output.push_back(out.frame);
  }
  return Stop::steps;
}

std::vector<Token> Driver::predict(const Sequence& cue) {
  clear();
  std::vector<Token> answers;
  const std::size_t lag = lag_of(netlist_);
  for (std::size_t position = 0; position < cue.size() + lag; ++position) {
    const Outcome& outcome = show(position < cue.size() ? cue[position] : no_frame);
    if (position >= lag) answers.push_back(outcome.answer);
  }
  return answers;
}

Sequence Driver::list(const Sequence& cue, std::optional<std::uint64_t> first) {
  clear();
  Sequence set;
  for (const FrameId frame : cue) set = show(frame, first).set;
  return set;
}

void Driver::settle() { step({Mode::settle}, {Mode::settle}); }

void Driver::clear() {
  // Where delay lines are chained, a clear takes one step to pass each of them.
  for (std::size_t line = 0; line < std::max<std::size_t>(netlist_.delays_in_line, 1); ++line) {
    step({Mode::clear}, {Mode::clear});
  }
}

const Outcome& Driver::show(FrameId frame, std::optional<std::uint64_t> fixate_on) {
  return step(token_of(Mode::recall, frame, Content::blank), no_us, fixate_on);
}

const Outcome& Driver::next() { return step({Mode::recall, Content::absent}, no_us); }

const Outcome& Driver::step(const Token& cs, const Token& us, std::optional<std::uint64_t> fixate_on) {
  const bool serves_recall = us.mode == Mode::recall || (us.mode == Mode::clear && !clears_to_learn_);
  const Outcome& outcome = system_.step({entry_, cs, us, fixate_on, serves_recall});
  StepTimes* times = &counts_.overhead;
  if (us.mode == Mode::learn) times = &counts_.learning;
  if (us.mode == Mode::recall) times = &counts_.recalling;
  times->steps += Steps{1};
  times->total += outcome.cycles;
  times->worst = std::max(times->worst, outcome.cycles);
  counts_.cycles += outcome.cycles;

  constexpr std::uint64_t steps_per_report = 64;
  done_ += Steps{1};
  if (done_.count % steps_per_report == 0 && report_) report_(done_);
  return outcome;
}

}  // namespace tapline
