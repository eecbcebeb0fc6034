#include "sim/output/cost_tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "sim/output/summary.hpp"
#include "sim/text/numbers.hpp"
#include "sim/text/printable.hpp"

namespace tapline {
namespace {

std::vector<std::string> step_row(std::string title, const StepTimes& times) {
  const auto mean = mean_cycles(times);
  return {std::move(title), with_commas(times.steps.count), with_commas(times.total.count),
          mean ? with_tenths(*mean) : "-", mean ? with_commas(times.worst.count) : "-"};
}

std::vector<std::string> module_row(std::string title, std::string kind, const TotalCost& total) {
  const ModuleResult& sum = total.sum;
  const std::uint64_t cycles = (sum.busy + sum.stalled + sum.idle).count;
  return {std::move(title),
          std::move(kind),
          percent(sum.busy.count, cycles),
          percent(sum.stalled.count, cycles),
          with_commas(sum.cost.stored.count),
          in_brief((sum.cost.read + sum.cost.written).count),
          in_brief(sum.cost.adds + sum.cost.multiplies),
          from_pico(total.picojoules, "J")};
}

/// Modules that share a row.
struct RowSpan {
  std::string title;
  std::string kind;
  std::size_t first = 0;
  std::size_t count = 1;
};

std::vector<RowSpan> row_spans(const std::vector<Instance>& modules, std::size_t most) {
  std::vector<RowSpan> spans;
  for (std::size_t first = 0, count = 1; first < modules.size(); first += count) {
    const Instance& module = modules[first];
    if (spans.size() >= most) {
      count = modules.size() - first;
      spans.push_back({with_commas(count) + " more", "", first, count});
      break;
    }
    count = 1;
    while (modules.size() > most && first + count < modules.size() &&
           modules[first + count].group == module.group)
      ++count;
    spans.push_back({count == 1 ? module.name : fmt::format("{} x {}", module.group, with_commas(count)),
                     printable(module.kind->name), first, count});
  }
  return spans;
}

std::string rounded(double number) { return with_commas(static_cast<std::uint64_t>(std::llround(number))); }

/// The sum of their sizes, and the clock period of the slowest.
ModuleEstimate combined(std::span<const ModuleEstimate> modules) {
  ModuleEstimate all{Size{}, 0, {}, true};
  for (const ModuleEstimate& module : modules) {
    if (!module.size || !all.size) return {};
    *all.size += *module.size;
    all.period_ns = std::max(all.period_ns, module.period_ns);
    all.checked = all.checked && module.checked;
  }
  return all;
}

std::vector<std::string> hardware_row(std::string title, const ModuleEstimate& module) {
  if (!module.size || !module.period_ns) return {std::move(title), "no parts", "-", "-", "-"};
  const Size& size = *module.size;
  return {std::move(title), module.checked ? "checked" : "estimated",
          rounded(size.logic_cells + size.memory_luts + size.logic_um2),
          rounded(size.ram_blocks + size.ram_um2), with_three_digits(1e3 / *module.period_ns)};
}

std::string fit_note(const Experiment& experiment, const Estimate& estimate) {
  const std::string name = printable(experiment.target->name);
  if (!estimate.size) return "A kind lists no parts, so the design has no area and no highest clock.";
  if (!estimate.fits)
    return fmt::format("On {} it takes about {} mm².", name, with_three_digits(estimate.size->area / 1e6));
  return *estimate.fits ? fmt::format("It should fit {}.", name)
                        : fmt::format("It does not fit {}: it {}.", name, estimate.misfit);
}

}  // namespace

TextRows step_rows(const Result& result) {
  const StepTimes all{result.learning.steps + result.recalling.steps + result.overhead.steps, result.cycles,
                      std::max({result.learning.worst, result.recalling.worst, result.overhead.worst})};
  return {{"", "steps", "cycles", "mean", "worst"},
          step_row("learning", result.learning),
          step_row("recalling", result.recalling),
          step_row("overhead", result.overhead),
          step_row("total", all)};
}

TextRows module_rows(const Experiment& experiment, const Result& result, const Estimate& estimate,
                     std::size_t most) {
  TextRows rows{{"module", "kind", "busy", "stalled", "stored bits", "accessed", "ops", "est. energy"}};
  for (const auto& [title, kind, first, count] : row_spans(experiment.netlist.modules, most)) {
    rows.push_back(module_row(title, kind,
                              total_cost_of(std::span{result.modules}.subspan(first, count),
                                            std::span{estimate.modules}.subspan(first, count))));
  }
  rows.push_back(module_row("total", "", total_cost_of(result.modules, estimate.modules)));
  return rows;
}

TextRows hardware_rows(const Experiment& experiment, const Estimate& estimate, std::size_t most) {
  const bool is_fpga = experiment.target->is_fpga();
  TextRows rows{{"on " + printable(experiment.target->name), "cost model",
                 is_fpga ? "logic cells" : "logic, µm²", is_fpga ? "RAM blocks" : "RAM, µm²", "MHz"}};
  for (const RowSpan& span : row_spans(experiment.netlist.modules, most))
    rows.push_back(
        hardware_row(span.title, combined(std::span{estimate.modules}.subspan(span.first, span.count))));
  rows.push_back(hardware_row("(stream)", estimate.stream));
  rows.push_back(
      hardware_row("total", {estimate.size, 1e3 / estimate.reachable_mhz.value_or(1), {}, estimate.checked}));
  return rows;
}

std::string duration_text(const Estimate& estimate, Cycles cycles) {
  const std::optional<double> seconds = estimate.seconds(cycles);
  if (!seconds || !estimate.clock_mhz) return counted(cycles.count, "cycle");
  return fmt::format("{}, or {} at {}", counted(cycles.count, "cycle"), from_pico(*seconds * 1e12, "s"),
                     from_pico(*estimate.clock_mhz * 1e18, "Hz"));
}

std::vector<std::string> hardware_notes(const Experiment& experiment, const Estimate& estimate) {
  std::string speed = fit_note(experiment, estimate);
  if (estimate.steps_per_second)
    speed += fmt::format(" It recalls {} steps per second.", with_three_digits(*estimate.steps_per_second));
  std::string energy = "Learning takes " + from_pico(estimate.energy.learning, "J");
  if (estimate.recall_step_pj) {
    energy += fmt::format(", and recall {} ({} per step)", from_pico(estimate.energy.recalling, "J"),
                          from_pico(*estimate.recall_step_pj, "J"));
  }
  if (estimate.power_mw) energy += fmt::format(", at {}", from_pico(*estimate.power_mw * 1e9, "W"));
  std::vector<std::string> notes{speed, energy + "."};
  if (experiment.clock_is_set) {
    notes.emplace_back(estimate.is_overclocked()
                           ? "The clock is the one that you set, which the design cannot reach."
                           : "The clock is the one that you set.");
  }
  return notes;
}

}  // namespace tapline
