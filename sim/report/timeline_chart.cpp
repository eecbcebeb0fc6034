#include "sim/report/timeline_chart.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "sim/output/entry_view.hpp"
#include "sim/report/page.hpp"
#include "sim/text/numbers.hpp"

namespace tapline {
namespace {

/// An SVG outline of the lane, one unit a bin and 100 high.
std::string area_of(const Timeline::Lane& lane, Cycles bin_cycles, Cycles cycles, bool with_upper) {
  std::string path = "M0 100";
  std::uint64_t height = 0;
  for (std::size_t bin = 0; bin < lane.size(); ++bin) {
    const std::uint64_t width = std::min(bin_cycles, cycles - bin * bin_cycles).count;
    const std::uint64_t next = ceil_div(100 * (lane[bin].lower + (with_upper ? lane[bin].upper : 0)), width);
    if (next != height) path += fmt::format("H{}V{}", bin, 100 - next);
    height = next;
  }
  return path + fmt::format("H{}V100Z", lane.size());
}

TemplateData ticks_of(Cycles start, Cycles cycles) {
  constexpr std::uint64_t parts = 4;
  TemplateData ticks = template_list();
  for (std::uint64_t part = 0; part <= parts; ++part)
    ticks.push_back(with_commas(start.count + cycles.count * part / parts));
  return ticks;
}

TemplateData overview_lanes(const Netlist& netlist, const Timeline& timeline, Cycles cycles,
                            const std::vector<std::size_t>& shown) {
  const auto lane_data = [&](const std::string& name, const char* style, const Timeline::Lane& lane) {
    return TemplateData{TemplateObject{{"name", name},
                                       {"style", style},
                                       {"both", area_of(lane, timeline.bin_cycles(), cycles, true)},
                                       {"lower", area_of(lane, timeline.bin_cycles(), cycles, false)}}};
  };
  const std::vector<Timeline::Lane>& lanes = timeline.lanes();
  TemplateData list = template_list();
  list.push_back(lane_data("script", "script", lanes.back()));
  for (const std::size_t module : shown) {
    list.push_back(lane_data(netlist.modules[module].name, "module", lanes[module]));
  }
  return list;
}

TemplateData bars_of(std::size_t module, const Timeline::CloseUp& step) {
  std::vector<Timeline::Change> changes;
  std::ranges::copy_if(step.changes, std::back_inserter(changes),
                       [&](const auto& change) { return change.module == module; });
  changes.push_back({module, step.whole ? step.start + step.cycles : step.changes.back().edge});
  const auto share = [&](Cycles part) {
    return fmt::format("{:.3f}%",
                       100 * static_cast<double>(part.count) / static_cast<double>(step.cycles.count));
  };
  TemplateData bars = template_list();
  for (std::size_t at = 0; at + 1 < changes.size(); ++at) {
    const Cycles length = changes[at + 1].edge - changes[at].edge;
    if (changes[at].phase == Phase::idle || length == Cycles{0}) continue;
    bars.push_back(TemplateObject{{"phase", std::string{name_of(changes[at].phase)}},
                                  {"x", share(changes[at].edge - step.start)},
                                  {"width", share(length)},
                                  {"cycles", counted(length.count, "cycle")}});
  }
  return bars;
}

TemplateData close_up(const Experiment& experiment, Timeline::CloseUp step,
                      const std::vector<std::size_t>& shown) {
  constexpr std::size_t most_changes_drawn = 2000;
  std::erase_if(step.changes,
                [&](const auto& change) { return !std::ranges::binary_search(shown, change.module); });
  step.whole = step.whole && step.changes.size() <= most_changes_drawn;
  step.changes.resize(std::min(step.changes.size(), most_changes_drawn));
  TemplateData lanes = template_list();
  for (const std::size_t module : shown) {
    lanes.push_back(
        TemplateObject{{"name", experiment.netlist.modules[module].name}, {"bars", bars_of(module, step)}});
  }
  std::set<Phase> seen;
  for (const Timeline::Change& change : step.changes) seen.insert(change.phase);
  TemplateData phases = template_list();
  for (const Phase phase : seen) phases.push_back(std::string{name_of(phase)});
  return TemplateObject{{"mode", std::string{name_of(step.mode)}},
                        {"place", place_of(experiment.workload->script[step.entry])},
                        {"cycles", counted(step.cycles.count, "cycle")},
                        {"window", fmt::format("{}..{}", step.start.count, (step.start + step.cycles).count)},
                        {"cut", !step.whole},
                        {"phases", phases},
                        {"rows", lanes},
                        {"ticks", ticks_of(step.start, step.cycles)}};
}

TemplateData bottleneck_of(const Netlist& netlist, const Result& result) {
  const auto busiest = std::ranges::max_element(result.modules, {}, &ModuleResult::busy);
  if (busiest == result.modules.end() || busiest->busy == Cycles{0}) return {false};
  const auto equals = std::ranges::count(result.modules, busiest->busy, &ModuleResult::busy) - 1;
  return TemplateObject{{"name", netlist.modules[busiest - result.modules.begin()].name},
                        {"share", percent(busiest->busy.count, result.cycles.count)},
                        {"equals", text_if(equals > 0, counted(equals, "other module"))}};
}

}  // namespace

std::string timeline_html(const Experiment& experiment, const Timeline& timeline, const Result& result,
                          const std::vector<std::size_t>& shown) {
  const Cycles cycles = result.cycles;
  if (cycles == Cycles{0}) return "";
  const std::size_t left_out = experiment.netlist.modules.size() - shown.size();
  const double bins = static_cast<double>(cycles.count) / static_cast<double>(timeline.bin_cycles().count);
  return render_template(
      "run_timeline.html",
      TemplateObject{{"bins", fmt::format("{:.2f}", bins)},
                     {"bin", counted(timeline.bin_cycles().count, "cycle")},
                     {"lanes", overview_lanes(experiment.netlist, timeline, cycles, shown)},
                     {"bottleneck", bottleneck_of(experiment.netlist, result)},
                     {"ticks", ticks_of(Cycles{0}, cycles)},
                     {"left_out", text_if(left_out > 0, counted(left_out, "less busy module"))},
                     {"slowest", close_up(experiment, timeline.slowest(), shown)}});
}

}  // namespace tapline
