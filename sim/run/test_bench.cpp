#include "sim/run/test_bench.hpp"

#include <fmt/format.h>

namespace tapline {

TestBench::TestBench(const sc_core::sc_module_name& /*name*/, const Wiring& terminals)
    : Module(terminals),
      clock_(terminals.clock),
      host_(*terminals.host),
      cs_(terminals, "cs"),
      us_(terminals, "us") {
  if (terminals.channels.contains("out")) out_.emplace(terminals, "out");
  if (terminals.channels.contains("answer")) answer_.emplace(terminals, "answer");
  if (terminals.channels.contains("sets")) sets_.emplace(terminals, "sets");
  clock_.gate([this] { on_hold(); });
}

const Outcome& TestBench::step(const Stimulus& stimulus) {
  stimulus_ = stimulus;
  host_.ignores_outputs = stimulus.ignores_outputs;
  const Cycles begin = clock_.now();
  // The clock is held on the edge that ended the last step, so these writes belong to that edge.
  if (started_) offer();
  clock_.resume();
  runs_kernel_ = sc_core::sc_get_status() != sc_core::SC_RUNNING;
  while (!clock_.is_held()) runs_kernel_ ? sc_core::sc_start() : sc_core::wait(held_);
  clock_.rethrow();
  if (!step_ended_) {
    throw std::runtime_error(
        fmt::format("the design is stuck in the step that began at cycle {}: every module must take and give "
                    "one value a step",
                    begin.count));
  }
  outcome_.cycles = clock_.now() - begin;
  if (stimulus.us.mode == Mode::settle) host_.fit();
  return outcome_;
}

void TestBench::on_hold() { runs_kernel_ ? sc_core::sc_pause() : held_.notify(sc_core::SC_ZERO_TIME); }

void TestBench::start() {
  started_ = true;
  offer();
}

void TestBench::offer() {
  for (Observer* observer : clock_.observers()) {
    observer->step(clock_.now(), stimulus_.script_entry, stimulus_.cs, stimulus_.us);
  }
  step_ended_ = false;
  set_ended_ = !sets_;
  outcome_.set.clear();
  cs_.offer(stimulus_.cs);
  us_.offer(stimulus_.us);
  if (out_) out_->accept();
  if (answer_) answer_->accept();
  if (sets_) sets_->accept(fixating());
}

void TestBench::on_edge() {
  if (!all_of(cs_.taken(), us_.taken(), !out_ || out_->received(), !answer_ || answer_->received(),
              set_is_complete())) {
    return;
  }
  if (out_) outcome_.out = out_->value();
  if (answer_) outcome_.answer = answer_->value();
  step_ended_ = true;
  clock_.hold();
}

bool TestBench::set_is_complete() {
  if (set_ended_ || !sets_->received()) return set_ended_;
  const Answer& answer = sets_->value();
  set_ended_ = answer.last || fixating();
  if (answer.content == Content::frame || answer.content == Content::end) {
    outcome_.set.push_back(answer.frame);
  } else {
    outcome_.why_no_set = answer.content;
  }
  if (!set_ended_) sets_->accept(fixating());
  return set_ended_;
}

}  // namespace tapline
