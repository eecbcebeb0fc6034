#include "sim/run/work_meter.hpp"

#include "topologies/elaborate/system.hpp"

namespace tapline {
namespace {

// A reading costs as much as a few steps. Past this many, one waits until enough steps have paid for it, and
// the work in between is divided by cycles.
constexpr std::uint64_t free_readings = 8;
constexpr Steps steps_for_a_reading{256};

}  // namespace

Hardware working_parts(Hardware parts, const Cost& totals) {
  if (parts.has_parts()) return parts;
  return {.rams = {{"all", totals.stored.count, Bits{1}, totals.read, totals.written}},
          .lanes = {{"any add", Operation::add, 1, Bits{32}, totals.adds},
                    {"any multiply", Operation::multiply, 1, Bits{8}, totals.multiplies}}};
}

WorkMeter::WorkMeter(Stepper& bench, const System& system, std::size_t modules)
    : bench_(bench), system_(system), done_(modules), recalled_(modules) {}

const Outcome& WorkMeter::step(const Stimulus& stimulus) {
  const bool recalls = stimulus.serves_recall;
  if (recalls != recalling_ && (readings_ < free_readings || recent_steps_ >= steps_for_a_reading))
    take_readings();
  recalling_ = recalls;

  const Outcome& outcome = bench_.step(stimulus);
  recent_steps_ += Steps{1};
  recent_cycles_ += outcome.cycles;
  if (recalls) {
    recent_recall_cycles_ += outcome.cycles;
    recall_cycles_ += outcome.cycles;
  }
  return outcome;
}

void WorkMeter::take_readings() {
  if (recent_cycles_ == Cycles{}) return;
  for (std::size_t number = 0; number < done_.size(); ++number) {
    const Behaviour* behaviour = system_.behaviour(number);
    if (behaviour == nullptr) continue;
    Hardware parts = behaviour->hardware({});
    if (!parts.has_parts()) parts = working_parts({}, behaviour->cost());
    const Module* module = system_.module(number);
    take_reading(number, parts, module ? module->activity().busy : Cycles{});
  }
  ++readings_;
  recent_steps_ = {};
  recent_cycles_ = recent_recall_cycles_ = {};
}

void WorkMeter::take_reading(std::size_t module, const Hardware& parts, Cycles busy) {
  RecallShares now{static_cast<double>(busy.count)};
  // In words, since codes widen as a dictionary grows.
  for (const Ram& ram : parts.rams) {
    if (const Bits accessed = ram.read + ram.written; accessed > Bits{} && ram.width > Bits{})
      now.rams[ram.name] += static_cast<double>(accessed.count) / static_cast<double>(ram.width.count);
  }
  for (const Lanes& lanes : parts.lanes) {
    if (lanes.uses > 0) now.lanes[lanes.name] += static_cast<double>(lanes.uses);
  }
  const double share = static_cast<double>(recent_recall_cycles_.count) /
                       static_cast<double>(std::max<std::uint64_t>(recent_cycles_.count, 1));
  RecallShares& before = done_[module];
  RecallShares& recalled = recalled_[module];
  recalled.busy += share * (now.busy - before.busy);
  for (const auto list : {&RecallShares::rams, &RecallShares::lanes}) {
    for (const auto& [name, work] : now.*list)
      (recalled.*list)[name] += share * (work - (before.*list)[name]);
  }
  before = std::move(now);
}

void WorkMeter::finish(Result& result) {
  result.recall_entry_cycles = recall_cycles_;
  for (std::size_t number = 0; number < done_.size(); ++number) {
    ModuleResult& module = result.modules[number];
    take_reading(number, working_parts(module.hardware, module.cost), module.busy);
    const auto divide = [](double& part, double whole) {
      part = whole > 0 ? std::clamp(part / whole, 0.0, 1.0) : 0;
    };
    RecallShares& shares = module.recall_shares = std::move(recalled_[number]);
    divide(shares.busy, done_[number].busy);
    for (const auto list : {&RecallShares::rams, &RecallShares::lanes}) {
      for (auto& [name, work] : shares.*list) divide(work, (done_[number].*list)[name]);
    }
  }
}

}  // namespace tapline
