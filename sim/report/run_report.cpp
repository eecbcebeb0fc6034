#include "sim/report/run_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "modules/core/text.hpp"
#include "sim/inspect/drawing.hpp"
#include "sim/output/captions.hpp"
#include "sim/output/cost_tables.hpp"
#include "sim/output/pictures.hpp"
#include "sim/output/summary.hpp"
#include "sim/report/chart_group.hpp"
#include "sim/report/entry_charts.hpp"
#include "sim/report/page.hpp"
#include "sim/report/timeline.hpp"
#include "sim/text/columns.hpp"
#include "sim/text/numbers.hpp"

namespace tapline {
namespace {

constexpr std::size_t most_entries = 30;
constexpr std::size_t most_entries_charted = 8;
constexpr std::size_t most_strip_frames = 16;
constexpr std::size_t most_mistakes = 100;
constexpr std::size_t most_steps = 40;
constexpr std::size_t most_step_columns = 20;
constexpr std::size_t most_modules = 40;
constexpr std::size_t most_inputs = 20;
constexpr std::size_t most_notes = 40;
constexpr std::size_t most_groups_drawn = 100;
constexpr std::size_t longest_picture_side = 64;

std::string frame_url(const Patterns& patterns, FrameId frame) {
  const Thumbnail picture = thumbnail_of(patterns.frames()[frame], patterns.shape(), longest_picture_side);
  return png_url(picture.pixels, picture.shape);
}

TemplateData strip_data(const Strip& strip) {
  TemplateData frames = template_list();
  for (const StripFrame& shown : strip.frames) {
    frames.push_back(TemplateObject{
        {"label", shown.left_out > 0 ? with_commas(shown.left_out) + " more" : shown.label},
        {"picture", shown.frame == no_frame ? TemplateData{false} : frame_url(*strip.patterns, shown.frame)},
        {"cut", shown.left_out > 0},
        {"wrong", shown.wrong}});
  }
  return TemplateObject{{"title", strip.title}, {"frames", frames}};
}

/// The first row holds the headings. A table with columns of numbers ends in their totals.
std::string table_html(const TextRows& rows, std::optional<std::size_t> first_number = std::nullopt) {
  const bool with_total = first_number.has_value();
  const auto row_data = [&](const std::vector<std::string>& row) {
    TemplateData cells = template_list();
    for (std::size_t at = 0; at < row.size(); ++at)
      cells.push_back(TemplateObject{{"text", row[at]}, {"number", first_number && at >= *first_number}});
    return TemplateData{"cells", cells};
  };
  TemplateData body = template_list();
  for (std::size_t at = 1; at + (with_total ? 1 : 0) < rows.size(); ++at) body.push_back(row_data(rows[at]));
  return render_template("run_table.html",
                         TemplateObject{{"head", row_data(rows.front())},
                                        {"body", body},
                                        {"total", with_total ? row_data(rows.back()) : TemplateData{false}}});
}

TemplateData sample_data(const FirstSteps& sample, bool open) {
  const std::size_t kept = sample.rows.size() - 1;
  const std::string steps = counted(sample.steps, "step");
  return TemplateObject{
      {"summary", kept < sample.steps ? fmt::format("The first {} of {}", kept, steps) : steps},
      {"open", open},
      {"table", table_html(sample.rows)}};
}

TemplateData entry_data(const Entry& entry, const EntryView& view, const std::string& charts,
                        const TemplateData& sample) {
  TemplateData strips = template_list();
  for (const auto* strip : {&view.input, &view.output, &view.expected}) {
    if (*strip && !(*strip)->frames.empty()) strips.push_back(strip_data(**strip));
  }
  return TemplateObject{{"verb", std::string{verb_of(entry)}},
                        {"location", location_of(entry)},
                        {"subject", view.subject},
                        {"settings", view.settings},
                        {"advice", text_if(!view.advice.empty(), view.advice)},
                        {"charts", charts},
                        {"mistakes", view.mistakes.empty() ? "" : table_html(view.mistakes)},
                        {"outcome", text_if(!view.outcome.empty(), view.outcome)},
                        {"met", view.met == true},
                        {"difference", text_if(view.met == false, view.difference)},
                        {"strips", strips},
                        {"sample", sample}};
}

TemplateData script_data(const Experiment& experiment, const EntryViews& entries,
                         const std::map<std::size_t, FirstSteps>& samples) {
  TemplateData list = template_list();
  bool first_query = true;
  std::size_t charted = 0;
  for (const auto& [entry, left_out] : entries.abridged(most_entries)) {
    if (left_out > 0) {
      list.push_back(TemplateData{"left_out", with_commas(left_out)});
      continue;
    }
    EntryView view = entries.view(entry, most_strip_frames, most_strip_frames);
    if (!view.mistakes.empty()) view.mistakes = entries.view(entry, 1, most_mistakes).mistakes;
    const EntryResult* result = entries.result(entry);
    const std::string charts =
        result && charted < most_entries_charted ? charts_html(experiment, *result, view.confusion) : "";
    charted += charts.empty() ? 0 : 1;
    const bool open =
        result != nullptr && ((std::exchange(first_query, false) && charts.empty()) || view.met == false);
    const auto sample = samples.find(entry);
    const TemplateData steps =
        sample == samples.end() ? TemplateData{false} : sample_data(sample->second, open);
    list.push_back(
        TemplateData{"entry", entry_data(experiment.workload->script[entry], view, charts, steps)});
  }
  return list;
}

TemplateData tiles_of(const Experiment& experiment, const Result& result) {
  const Summary summary = summarise(experiment, result);
  TemplateData tiles = template_list();
  const auto add = [&](const std::string& figure, const std::string& caption, const char* style = "") {
    tiles.push_back(TemplateObject{{"figure", figure}, {"caption", caption}, {"style", style}});
  };
  if (summary.hardware.fits == false)
    add("does not fit", fmt::format("{}: it {}", experiment.target->name, summary.hardware.misfit), "bad");
  if (summary.expectations > 0) {
    add(fmt::format("{} of {}", with_commas(summary.expectations_met), with_commas(summary.expectations)),
        "expectations met", result.unmet_expectations == 0 ? "good" : "bad");
  }
  if (const auto error = summary.evaluated.error.mean(); error && !experiment.workload->us_scales().empty())
    add(with_four_digits(*error),
        fmt::format("mean absolute error on {}", data_words(summary.evaluated.seen)));
  if (const auto& listening = summary.evaluated.listening; listening && listening->counts) {
    const DetectionCounts& counts = *listening->counts;
    const std::uint64_t events = counts.hits + counts.misses;
    if (events > 0)
      add(percent(counts.hits, events),
          fmt::format("hits, of {} on {}", counted(events, "event"), data_words(summary.evaluated.seen)));
    const std::optional<double> rate = counts.false_alarms_per_hour_and_label();
    add(with_commas(counts.false_alarms),
        rate ? fmt::format("false alarms, {} per hour and label", with_three_digits(*rate)) : "false alarms");
  } else if (const std::uint64_t trials = summary.evaluated.trials(); trials > 0) {
    add(percent(summary.evaluated.right, trials),
        fmt::format("right, of {} on {}", counted(trials, "trial"), data_words(summary.evaluated.seen)));
    if (summary.evaluated.answered() < trials) add(percent(summary.evaluated.answered(), trials), "answered");
  }
  const std::string duration = duration_text(summary.hardware, result.cycles);
  add(duration.substr(0, duration.find(' ')), duration.substr(duration.find(' ') + 1));
  if (const auto mean = mean_cycles(result.recalling)) {
    add(with_tenths(*mean), "cycles per recall step");
  }
  const auto& per_frame = summary.stored_bits_per_frame;
  add(with_commas(summary.total.sum.cost.stored.count),
      per_frame ? fmt::format("bits stored, {} per frame", with_tenths(*per_frame)) : "bits stored");
  add(from_pico(summary.total.picojoules, "J"), "energy, an estimate");
  return tiles;
}

TemplateData netlist_data(const Netlist& netlist) {
  if (groups_of(netlist).size() > most_groups_drawn) {
    return {"why_not", "it is too large to read here; tapline draw makes a picture of it"};
  }
  try {
    return {"svg", netlist_svg(netlist)};
  } catch (const std::exception& error) {
    return {"why_not", error.what()};
  }
}

/// The busiest modules that fit on the page, in the netlist's order.
std::vector<std::size_t> busiest_modules(const Result& result) {
  std::vector<std::size_t> modules(result.modules.size());
  std::iota(modules.begin(), modules.end(), 0);
  std::ranges::sort(modules, [&](std::size_t a, std::size_t b) {
    return std::pair{result.modules[b].busy, a} < std::pair{result.modules[a].busy, b};
  });
  modules.resize(std::min(modules.size(), most_modules));
  std::ranges::sort(modules);
  return modules;
}

TextRows statistics_rows(const Netlist& netlist, const Result& result,
                         const std::vector<std::size_t>& shown) {
  TextRows rows{{"module", "statistics"}};
  for (const std::size_t module : shown) {
    std::vector<std::string> figures;
    for (const auto& [name, value] : result.modules[module].statistics)
      figures.push_back(fmt::format("{} {}", name, with_commas(value)));
    if (!figures.empty()) rows.push_back({netlist.modules[module].name, joined(figures, " · ")});
  }
  if (netlist.modules.size() > most_modules) rows.push_back({"…", "--json has those of every module"});
  return rows;
}

TextRows input_rows(const Inputs& inputs) {
  TextRows rows{{"file", "XXH3-128"}};
  for (const auto& [path, hash] : inputs.hashes()) {
    if (rows.size() > most_inputs) {
      rows.push_back({with_commas(inputs.hashes().size() - most_inputs) + " more", ""});
      break;
    }
    rows.push_back({path, hash});
  }
  return rows;
}

TemplateData text_list(const std::vector<std::string>& texts) {
  TemplateData list = template_list();
  for (std::size_t at = 0; at < std::min(texts.size(), most_notes); ++at) list.push_back(texts[at]);
  if (texts.size() > most_notes)
    list.push_back(fmt::format("and {} more", with_commas(texts.size() - most_notes)));
  return list;
}

/// Keeps the first networks, and the last two columns, which hold the vote and the output.
std::vector<std::string> narrowed(std::vector<std::string> row, bool is_heading) {
  if (row.size() <= most_step_columns) return row;
  const std::size_t left_out = row.size() - most_step_columns + 1;
  const auto cut = row.erase(row.end() - 1 - static_cast<std::ptrdiff_t>(left_out), row.end() - 2);
  *(cut - 1) = is_heading ? with_commas(left_out) + " more" : "…";
  return row;
}

std::string page_of(const std::string& title, const TemplateData& data) {
  Page page{title, render_template("run_report.html", data), {"run_report.css"}};
  if (page.body.find("<canvas") != std::string::npos) page.scripts = chart_scripts();
  return render_page(page);
}

}  // namespace

RunReport::RunReport(const Experiment& experiment, FrameNames& names)
    : experiment_(experiment),
      table_(experiment, names),
      recorder_(experiment.netlist, [this](const StepRecord& step) { sample(step); }),
      timeline_(experiment.netlist.modules.size()) {}

void RunReport::sample(const StepRecord& step) {
  if (!samples_.contains(step.entry)) {
    // Doubled, since the page shows up to `most_entries` evaluations as well as that many other entries.
    if (entries_sampled_[step.mode] == 2 * most_entries) return;
    ++entries_sampled_[step.mode];
    samples_[step.entry].rows.push_back(narrowed(table_.headings(step.mode), true));
  }
  FirstSteps& sample = samples_[step.entry];
  if (++sample.steps <= most_steps) sample.rows.push_back(narrowed(table_.row(step), false));
}

std::string RunReport::html(const std::string& title, const Result& result, const EntryViews& entries) const {
  const Netlist& netlist = experiment_.netlist;
  const std::vector<std::size_t> shown = busiest_modules(result);
  const Estimate estimate = estimate_of(experiment_, result);
  const TemplateObject data{
      {"whole", true},
      {"title", title},
      {"topology", netlist.name},
      {"design", design_summary(experiment_)},
      {"scaling", text_list(scaling_notes(*experiment_.workload))},
      {"fitting", text_list(fitting_notes(netlist, result))},
      {"warnings", text_list(warnings_of(experiment_, result))},
      {"tiles", tiles_of(experiment_, result)},
      {"netlist", netlist_data(netlist)},
      {"key", fmt::format("{} {}", step_legend(netlist), frame_legend)},
      {"script", script_data(experiment_, entries, samples_)},
      {"timeline", timeline_html(experiment_, timeline_, result, shown)},
      {"modules", table_html(module_rows(experiment_, result, estimate, most_modules), 2)},
      {"hardware", table_html(hardware_rows(experiment_, estimate, most_modules), 2)},
      {"hardware_notes", text_list(hardware_notes(experiment_, estimate))},
      {"steps", table_html(step_rows(result), 1)},
      {"statistics", table_html(statistics_rows(netlist, result, shown))},
      {"inputs", table_html(input_rows(experiment_.inputs))}};
  return page_of(title + " · tapline run", data);
}

std::string brief_report(const Experiment& experiment, const Result& result, const EntryViews& entries) {
  const TemplateObject data{{"whole", false},
                            {"warnings", text_list(warnings_of(experiment, result))},
                            {"tiles", tiles_of(experiment, result)},
                            {"key", std::string{frame_legend}},
                            {"script", script_data(experiment, entries, {})}};
  return page_of("tapline run", data);
}

}  // namespace tapline
