#include "sim/report/timeline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <set>
#include <utility>

#include "sim/output/entry_view.hpp"
#include "sim/report/page.hpp"
#include "sim/text/numbers.hpp"

namespace tapline {
namespace {

constexpr std::size_t most_bins = 1024;
constexpr std::size_t fewest_bins = 16;
constexpr std::size_t bins_in_all = 1 << 20;
constexpr std::size_t changes_per_module = 16;
constexpr std::size_t spare_changes = 2000;

/// An SVG outline of the row, one unit wide per bin and 100 high.
std::string area_of(const Timeline::Row& row, Cycles bin_cycles, Cycles cycles, bool with_upper) {
  std::string path = "M0 100";
  std::uint64_t height = 0;
  for (std::size_t bin = 0; bin < row.size(); ++bin) {
    const std::uint64_t width = std::min(bin_cycles, cycles - bin * bin_cycles).count;
    const std::uint64_t next = ceil_div(100 * (row[bin].lower + (with_upper ? row[bin].upper : 0)), width);
    if (next != height) path += fmt::format("H{}V{}", bin, 100 - next);
    height = next;
  }
  return path + fmt::format("H{}V100Z", row.size());
}

TemplateData ticks_of(Cycles start, Cycles cycles) {
  constexpr std::uint64_t parts = 4;
  TemplateData ticks = template_list();
  for (std::uint64_t part = 0; part <= parts; ++part)
    ticks.push_back(with_commas(start.count + cycles.count * part / parts));
  return ticks;
}

TemplateData overview_rows(const Netlist& netlist, const Timeline& timeline, Cycles cycles,
                           const std::vector<std::size_t>& shown) {
  const auto row_data = [&](const std::string& name, const char* style, const Timeline::Row& row) {
    return TemplateData{TemplateObject{{"name", name},
                                       {"style", style},
                                       {"both", area_of(row, timeline.bin_cycles(), cycles, true)},
                                       {"lower", area_of(row, timeline.bin_cycles(), cycles, false)}}};
  };
  const std::vector<Timeline::Row>& rows = timeline.rows();
  TemplateData list = template_list();
  list.push_back(row_data("script", "script", rows.back()));
  for (const std::size_t module : shown) {
    list.push_back(row_data(netlist.modules[module].name, "module", rows[module]));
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
  TemplateData rows = template_list();
  for (const std::size_t module : shown) {
    rows.push_back(
        TemplateObject{{"name", experiment.netlist.modules[module].name}, {"bars", bars_of(module, step)}});
  }
  std::set<Phase> seen;
  for (const Timeline::Change& change : step.changes) seen.insert(change.phase);
  TemplateData phases = template_list();
  for (const Phase phase : seen) phases.push_back(std::string{name_of(phase)});
  return TemplateObject{{"mode", std::string{name_of(step.mode)}},
                        {"location", location_of(experiment.workload->script[step.entry])},
                        {"cycles", counted(step.cycles.count, "cycle")},
                        {"window", fmt::format("{}..{}", step.start.count, (step.start + step.cycles).count)},
                        {"cut", !step.whole},
                        {"phases", phases},
                        {"rows", rows},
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

Timeline::Timeline(std::size_t modules)
    : bins_(std::clamp(std::bit_floor(bins_in_all / (modules + 1)), fewest_bins, most_bins)),
      rows_(modules + 1, Row(bins_)),
      intervals_(modules + 1),
      phases_(modules, Phase::idle) {}

void Timeline::module_state(Cycles edge, std::size_t module, Phase phase,
                            std::optional<std::uint32_t> /*winner*/) {
  if (std::exchange(phases_[module], phase) == phase) return;
  const Counter if_not_idle = phase == Phase::stalled ? &Bin::upper : &Bin::lower;
  switch_to(module, edge, phase == Phase::idle ? nullptr : if_not_idle);
  current_.whole = current_.changes.size() < changes_per_module * phases_.size() + spare_changes;
  if (current_.whole) current_.changes.push_back({module, edge, phase});
}

void Timeline::step(Cycles edge, std::size_t script_entry, const Token& /*cs*/, const Token& us) {
  end_step(edge);
  const Counter if_not_recalling = us.mode == Mode::clear ? nullptr : &Bin::upper;
  switch_to(phases_.size(), edge, us.mode == Mode::recall ? &Bin::lower : if_not_recalling);
  current_.entry = script_entry;
  current_.mode = us.mode;
  current_.start = edge;
  current_.whole = true;
  current_.changes.clear();
  for (std::size_t module = 0; module < phases_.size(); ++module)
    current_.changes.push_back({module, edge, phases_[module]});
}

void Timeline::finish(Cycles edge) {
  end_step(edge);
  for (std::size_t row = 0; row < rows_.size(); ++row) switch_to(row, edge, nullptr);
  for (Row& row : rows_) row.resize(ceil_div(edge.count, bin_cycles_.count));
}

void Timeline::switch_to(std::size_t row, Cycles edge, Counter share) {
  while (edge > bins_ * bin_cycles_) widen_bins();
  const auto [start, ended] = std::exchange(intervals_[row], {edge, share});
  if (ended == nullptr) return;
  for (std::uint64_t from = start.count; from < edge.count;) {
    const std::uint64_t bin = from / bin_cycles_.count;
    const std::uint64_t to = std::min(edge.count, (bin + 1) * bin_cycles_.count);
    rows_[row][bin].*ended += to - std::exchange(from, to);
  }
}

void Timeline::widen_bins() {
  for (Row& row : rows_) {
    Row wider(bins_);
    for (std::size_t bin = 0; bin < bins_; ++bin) {
      wider[bin / 2].lower += row[bin].lower;
      wider[bin / 2].upper += row[bin].upper;
    }
    row = std::move(wider);
  }
  bin_cycles_ = 2 * bin_cycles_;
}

void Timeline::end_step(Cycles edge) {
  current_.cycles = edge - current_.start;
  const auto rank = [](const CloseUp& step) { return std::pair{step.mode == Mode::recall, step.cycles}; };
  if (rank(current_) > rank(slowest_)) std::swap(current_, slowest_);
}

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
                     {"lanes", overview_rows(experiment.netlist, timeline, cycles, shown)},
                     {"bottleneck", bottleneck_of(experiment.netlist, result)},
                     {"ticks", ticks_of(Cycles{0}, cycles)},
                     {"left_out", text_if(left_out > 0, counted(left_out, "less busy module"))},
                     {"slowest", close_up(experiment, timeline.slowest(), shown)}});
}

}  // namespace tapline
