#include "sim/run/driver.hpp"

#include <algorithm>
#include <functional>
#include <unordered_set>
#include <utility>

namespace tapline {
namespace {

constexpr Token no_us{Mode::recall, Content::blank};

Token token_of(Mode mode, FrameId frame, Content otherwise) {
  return {mode, frame == no_frame ? otherwise : Content::frame, frame};
}

/// A module that is taught a delayed US gives each answer that many steps later.
Steps us_delay_of(const Netlist& netlist) {
  const auto answering = answering_module(netlist);
  if (!answering) return {};
  const auto& ports = netlist.modules[*answering].ports;
  const auto us = ports.find("us");
  return us == ports.end() ? Steps{} : netlist.nets[us->second.front()].delay;
}

/// Holds the frames that `list` adds, until the end of its scope.
template <typename List>
class ScopedHold {
 public:
  ScopedHold(std::vector<const FrameHolder*>& holders, List list)
      : holders_(holders), lister_(std::move(list)) {
    holders_.push_back(&lister_);
  }
  ScopedHold(const ScopedHold&) = delete;
  ScopedHold& operator=(const ScopedHold&) = delete;
  ~ScopedHold() { holders_.pop_back(); }

 private:
  std::vector<const FrameHolder*>& holders_;
  FrameLister<List> lister_;
};

/// Lists each frame of a growing list of outputs once. Listing every output each time would make freeing
/// slow, and so rare, in a long run.
class DistinctOutputs {
 public:
  template <typename Outputs, typename FrameOf = std::identity>
  void list(HeldFrames& held, const Outputs& outputs, FrameOf frame_of = {}) {
    for (; read_ < outputs.size(); ++read_) distinct_.insert(std::invoke(frame_of, outputs[read_]));
    for (const FrameId frame : distinct_) held.add(frame);
  }

 private:
  std::size_t read_ = 0;
  std::unordered_set<FrameId> distinct_;
};

}  // namespace

std::size_t answer_lag(const Netlist& netlist) { return lag_of(netlist) + us_delay_of(netlist).count; }

void Driver::free_unheld_frames(FrameStores& stores, std::vector<const FrameHolder*> holders) {
  stores_ = &stores;
  holders_ = std::move(holders);
}

void Driver::tidy_frames() {
  if (stores_ != nullptr && stores_->worth_freeing()) stores_->free_unheld(holders_);
}

void Driver::learn(const StoredSequence& sequence, const FrameSource& cs, const FrameSource& us) {
  const ScopedHold hold(holders_, [&](HeldFrames& held) {
    cs.list_frames(held);
    us.list_frames(held);
    held.add(sequence.label);
  });
  clear_to_learn();
  if (sequence.ending == Ending::cyclic) {
    for (std::size_t back = netlist_.longest_delay.count; back > 0; --back) {
      step({Mode::prime, Content::frame, cs[(cs.size() - back % cs.size()) % cs.size()]}, {Mode::prime});
    }
  }
  const auto teach = [this](FrameId shown, FrameId wanted) {
    step(token_of(Mode::learn, shown, Content::end), token_of(Mode::learn, wanted, Content::end));
  };
  for (std::size_t position = 0; position < cs.size(); ++position) {
    const FrameId shown = cs[position];
    if (sequence.has_label()) {
      teach(shown, sequence.label);
    } else {
      teach(shown, us.size() == 0 ? shown : us[position]);
    }
  }
  if (sequence.ending == Ending::marker) teach(no_frame, sequence.label);
}

template <typename Generate>
Stop Driver::run_on(const FrameSource& cue, Steps steps, Sequence& output, Generate generate) {
  DistinctOutputs outputs;
  const ScopedHold hold(holders_, [&](HeldFrames& held) {
    cue.list_frames(held);
    outputs.list(held, output);
  });
  clear();
  for (std::size_t position = 0; position < cue.size(); ++position) {
    ignores_outputs_ = true;
    show(cue[position]);
  }
  for (Steps generated; generated < steps; generated += Steps{1}) {
    const Token& out = generate();
    if (out.content == Content::end) return Stop::end;
    if (out.content == Content::ambiguous) return Stop::ambiguous;
    if (!out.is_frame()) return Stop::unknown;
    output.push_back(out.frame);
  }
  return Stop::steps;
}

Stop Driver::recall(const FrameSource& cue, Steps steps, Sequence& output) {
  return run_on(cue, steps, output, [this]() -> const Token& { return next().out; });
}

Stop Driver::forecast(const FrameSource& cue, Steps steps, Sequence& output, Forecasts forecasts) {
  const std::size_t start = output.size();
  if (forecasts != Forecasts::always) {
    bool fits_exactly = false;
    const Stop stop = run_on(cue, steps, output, [&]() -> const Token& {
      const Token& out = next().out;
      if (out.is_frame()) fits_exactly = out.novelty == 0;
      return out;
    });
    if (forecasts == Forecasts::never || stop == Stop::steps || (stop == Stop::end && fits_exactly))
      return stop;
    output.resize(start);
  }
  return run_on(cue, steps, output, [&]() -> const Token& {
    if (output.size() > start) {
      ignores_outputs_ = true;
      show(output.back());
    }
    return peek().answer;
  });
}

std::vector<Token> Driver::predict(const FrameSource& cue, Reads reads) {
  std::vector<Token> answers;
  answers.reserve(cue.size());
  DistinctOutputs outputs;
  const ScopedHold hold(holders_, [&](HeldFrames& held) {
    cue.list_frames(held);
    outputs.list(held, answers, &Token::frame);
  });
  clear();
  const std::size_t lag = answer_lag(netlist_);
  for (std::size_t position = 0; position < cue.size() + lag; ++position) {
    ignores_outputs_ = reads == Reads::last && position + 1 < cue.size() + lag;
    const Outcome& outcome = show(position < cue.size() ? cue[position] : no_frame);
    if (position >= lag) answers.push_back(outcome.answer);
  }
  return answers;
}

Sequence Driver::list(const FrameSource& cue, std::optional<std::uint64_t> first) {
  const ScopedHold hold(holders_, [&](HeldFrames& held) { cue.list_frames(held); });
  clear();
  Sequence set;
  for (std::size_t position = 0; position < cue.size(); ++position) set = show(cue[position], first).set;
  std::unordered_set<FrameId> seen;
  std::erase_if(set, [&](FrameId frame) { return !seen.insert(frame).second; });
  return set;
}

void Driver::learn_reading(FrameId frame, bool is_first) {
  if (is_first) {
    learn({.cs = {frame}, .ending = Ending::open});
  } else {
    const Token reading{Mode::learn, Content::frame, frame};
    step(reading, reading);
  }
}

void Driver::learn_step(FrameId frame, FrameId label) {
  step({Mode::learn, Content::frame, frame}, token_of(Mode::learn, label, Content::blank));
}

void Driver::upload(std::span<const std::uint8_t> bytes, FrameStore& cs) {
  clear_to_learn();
  std::vector<std::uint8_t> frame(cs.pixels());
  for (const std::uint8_t byte : bytes) {
    frame.front() = byte;
    step({Mode::prime, Content::frame, cs.intern_temporary(frame)}, {Mode::prime});
  }
}

void Driver::clear_to_learn() {
  clears_to_learn_ = true;
  clear();
  clears_to_learn_ = false;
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

const Outcome& Driver::peek() { return step({Mode::recall, Content::end}, no_us); }

const Outcome& Driver::step(const Token& cs, const Token& us, std::optional<std::uint64_t> fixate_on) {
  const bool serves_recall = us.mode == Mode::recall || (us.mode == Mode::clear && !clears_to_learn_);
  const Outcome& outcome =
      system_.step({entry_, cs, us, fixate_on, serves_recall, std::exchange(ignores_outputs_, false)});
  StepTimes* times = &counts_.overhead;
  if (us.mode == Mode::learn) times = &counts_.learning;
  if (us.mode == Mode::recall) times = &counts_.recalling;
  times->steps += Steps{1};
  times->total += outcome.cycles;
  times->worst = std::max(times->worst, outcome.cycles);
  counts_.cycles += outcome.cycles;

  const ScopedHold hold(holders_, [&](HeldFrames& held) {
    held.add(outcome.out.frame);
    held.add(outcome.answer.frame);
    held.add(outcome.set);
  });
  tidy_frames();
  return outcome;
}

}  // namespace tapline
