#include "sim/cost/power.hpp"

#include <cmath>

#include "sim/cost/model.hpp"
#include "sim/run/work_meter.hpp"

namespace tapline {
namespace {

// The chance that a wire changes in a cycle: in arithmetic that takes new data, and elsewhere in a busy
// module.
constexpr double data_activity = 0.5;
constexpr double control_activity = 0.1;

Energy divided(double picojoules, double recall_share) {
  return {picojoules * (1 - recall_share), picojoules * recall_share};
}

double share_of(const std::map<std::string, double>& shares, const std::string& part) {
  const auto found = shares.find(part);
  return found == shares.end() ? 0 : found->second;
}

double bits_accessed(const Ram& ram) { return static_cast<double>((ram.read + ram.written).count); }

}  // namespace

Consumption consumption_of(const Target& target, const Result& run, const ModuleResult& module,
                           const std::optional<Size>& size, std::optional<double> seconds) {
  const auto figure = [&](std::string_view name) { return coefficient_of(target.technology, name); };
  const RecallShares& shares = module.recall_shares;
  const Hardware parts = working_parts(module.hardware, module.cost);
  Consumption use;
  const auto add_switching = [&](double picojoules, double recall_share) {
    use.switched += picojoules;
    use.logic += divided(picojoules, recall_share);
  };

  for (const Ram& ram : parts.rams) {
    // Bit lines lengthen with the side of the array.
    const double side = std::sqrt(static_cast<double>(ram.words) * static_cast<double>(ram.width.count));
    use.rams += divided(bits_accessed(ram) * figure("ram_access_pj") * std::max(1.0, side / 16),
                        share_of(shares.rams, ram.name));
  }
  const double gate = figure("gate_switching_pj");
  double counted_logic = 0;
  for (const Lanes& lanes : parts.lanes) {
    if (lanes.uses == 0 || lanes.count == 0) continue;
    const Term term = term_of(lanes);
    const double logic = priced({&term, 1}, target.logic);
    counted_logic += logic;
    add_switching(
        gate * data_activity * logic * static_cast<double>(lanes.uses) / static_cast<double>(lanes.count),
        share_of(shares.lanes, lanes.name));
  }
  if (!size) return use;

  const double logic = size->logic_cells + size->logic_um2;
  const double gates = std::max(0.0, logic - size->flip_flops * figure("flip_flop_um2"));
  use.switched_per_cycle = gate * gates + figure("flip_flop_switching_pj") * size->flip_flops;
  add_switching(std::max(0.0, use.switched_per_cycle - gate * counted_logic) * control_activity *
                    static_cast<double>(module.busy.count),
                shares.busy);
  const auto cycles = static_cast<double>(run.cycles.count);
  const double leaked = figure("leakage_pw") * seconds.value_or(0);
  const double recall_share = cycles > 0 ? static_cast<double>(run.recall_entry_cycles.count) / cycles : 0;
  use.logic += divided(figure("clock_pj") * size->flip_flops * cycles + leaked * logic, recall_share);
  use.rams += divided(leaked * size->ram_um2, recall_share);
  return use;
}

Energy energy_by(const EnergyTable& table, const ModuleResult& module) {
  const Hardware parts = working_parts(module.hardware, module.cost);
  Energy energy;
  for (const Ram& ram : parts.rams) {
    energy += divided(bits_accessed(ram) / 64 * table.access((ram.words - ram.spare_words) * ram.width),
                      share_of(module.recall_shares.rams, ram.name));
  }
  for (const Lanes& lanes : parts.lanes) {
    const Cost cost = Hardware{.lanes = {lanes}}.cost();
    energy += divided(
        static_cast<double>(cost.adds) * table.add + static_cast<double>(cost.multiplies) * table.multiply,
        share_of(module.recall_shares.lanes, lanes.name));
  }
  return energy;
}

}  // namespace tapline
