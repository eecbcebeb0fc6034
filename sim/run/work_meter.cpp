#include "sim/run/work_meter.hpp"

#include "topologies/elaborate/system.hpp"

namespace tapline {
namespace {

// The modules' counters are read where learning turns to recall or back, which costs as much as a few steps.
// After the first few readings, they are therefore kept some steps apart, and the work between two of them is
// shared out in proportion to the cycles.
constexpr std::uint64_t free_readings = 8;
constexpr Steps steps_between_readings{256};

}  // namespace

Hardware working_parts(Hardware parts, const Cost& totals) {
  if (parts.has_parts()) return parts;
  return {.rams = {{"all", totals.stored.count, Bits{1}, totals.read, totals.written}},
          .lanes = {{"any add", Operation::add, 1, Bits{32}, totals.adds},
                    {"any multiply", Operation::multiply, 1, Bits{8}, totals.multiplies}}};
}

WorkMeter::WorkMeter(Stepper& bench, const System& system, std::size_t modules)
    : bench_(bench), system_(system), modules_(modules) {}

const Outcome& WorkMeter::step(const Stimulus& stimulus) {
  const bool recalls = stimulus.serves_recall;
  if (recalls != recalling_ && (readings_ < free_readings || recent_steps_ >= steps_between_readings))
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
  for (std::size_t number = 0; number < modules_.size(); ++number) {
    const Behaviour* behaviour = system_.behaviour(number);
    if (behaviour == nullptr) continue;
    Hardware parts = behaviour->hardware({});
    if (!parts.has_parts()) parts = working_parts({}, behaviour->cost());
    const Module* module = system_.module(number);
    take_reading(modules_[number], parts, module ? module->activity().busy : Cycles{});
  }
  ++readings_;
  recent_steps_ = {};
  recent_cycles_ = recent_recall_cycles_ = {};
}

void WorkMeter::take_reading(Work& work, const Hardware& parts, Cycles busy) const {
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
  auto& [before, recalled] = work;
  recalled.busy += share * (now.busy - before.busy);
  for (const auto list : {&RecallShares::rams, &RecallShares::lanes}) {
    for (const auto& [name, amount] : now.*list)
      (recalled.*list)[name] += share * (amount - (before.*list)[name]);
  }
  before = std::move(now);
}

void WorkMeter::add_shares(Result& result) const {
  result.recall_entry_cycles = recall_cycles_;
  for (std::size_t number = 0; number < modules_.size(); ++number) {
    ModuleResult& module = result.modules[number];
    Work work = modules_[number];
    take_reading(work, working_parts(module.hardware, module.cost), module.busy);
    const auto divide = [](double& part, double whole) {
      part = whole > 0 ? std::clamp(part / whole, 0.0, 1.0) : 0;
    };
    RecallShares& shares = module.recall_shares = std::move(work.recalled);
    divide(shares.busy, work.done.busy);
    for (const auto list : {&RecallShares::rams, &RecallShares::lanes}) {
      for (auto& [name, amount] : shares.*list) divide(amount, (work.done.*list)[name]);
    }
  }
}

}  // namespace tapline
