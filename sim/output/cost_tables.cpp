#include "sim/output/cost_tables.hpp"

#include <fmt/core.h>

#include <algorithm>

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

std::vector<std::string> module_row(std::string title, std::string kind, const Bill& bill) {
  const ModuleResult& sum = bill.sum;
  const std::uint64_t cycles = (sum.busy + sum.stalled + sum.idle).count;
  return {std::move(title),
          std::move(kind),
          percent(sum.busy.count, cycles),
          percent(sum.stalled.count, cycles),
          with_commas(sum.cost.stored.count),
          in_brief((sum.cost.read + sum.cost.written).count),
          in_brief(sum.cost.adds + sum.cost.multiplies),
          from_pico(bill.picojoules, "J")};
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

TextRows module_rows(const Experiment& experiment, const Result& result, std::size_t most) {
  const std::vector<Instance>& modules = experiment.netlist.modules;
  const auto bill = [&](std::size_t first, std::size_t count) {
    return bill_of(std::span{result.modules}.subspan(first, count), experiment.energy);
  };
  TextRows rows{{"module", "kind", "busy", "stalled", "stored bits", "accessed", "ops", "est. energy"}};
  for (std::size_t first = 0, count = 1; first < modules.size(); first += count) {
    const Instance& module = modules[first];
    if (rows.size() > most) {
      count = modules.size() - first;
      rows.push_back(module_row(with_commas(count) + " more", "", bill(first, count)));
      break;
    }
    count = 1;
    while (modules.size() > most && first + count < modules.size() &&
           modules[first + count].group == module.group)
      ++count;
    const std::string title =
        count == 1 ? module.name : fmt::format("{} x {}", module.group, with_commas(count));
    rows.push_back(module_row(title, printable(module.kind->name), bill(first, count)));
  }
  rows.push_back(module_row("total", "", bill(0, modules.size())));
  return rows;
}

}  // namespace tapline
