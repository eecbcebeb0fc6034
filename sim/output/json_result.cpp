#include "sim/output/json_result.hpp"

#include <fmt/compile.h>

#include <cmath>
#include <unordered_map>

#include "modules/core/version.hpp"
#include "sim/experiment/data.hpp"
#include "sim/output/confusion.hpp"
#include "sim/output/cost_tables.hpp"
#include "sim/output/summary.hpp"
#include "sim/text/json.hpp"
#include "sim/text/json_tree.hpp"

namespace tapline {
namespace {

/// Rises when a key of the result goes away or changes its meaning.
constexpr int result_format = 1;

using Json = nlohmann::ordered_json;

/// The keys that are particular to each kind of entry.
class EntryKeys {
 public:
  explicit EntryKeys(const Workload& workload)
      : script_(workload.script), patterns_(*workload.us_patterns), scales_(workload.us_scales()) {}

  std::string of(const RecallResult& recall) {
    return fmt::format(FMT_COMPILE(R"("output":[{}],"stop":"{}","values":{})"), names(recall.output),
                       name_of(recall.stop), values(recall.output));
  }

  std::string of(const PredictionResult& prediction) {
    const std::vector<Token>& answers = prediction.answers;
    Sequence frames(answers.size());
    std::ranges::transform(answers, frames.begin(), &Token::frame);
    return fmt::format(
        R"("output":[{}],"answers":{},"place":{},"novelty":{},"values":{})", names(frames),
        json_list(answers, [](const Token& answer) { return json_text(name_of(answer.content)); }),
        json_list(answers, place), json_list(answers, novelty), values(frames));
  }

  std::string of(const ClassificationResult& classification) {
    const Token& answer = classification.answer;
    return fmt::format(R"("label":{},"answer":"{}","place":{},"novelty":{})", name(answer.frame),
                       name_of(answer.content), place(answer), novelty(answer));
  }

  std::string of(const ListResult& list) {
    Sequence frames = list.associations;
    const bool end = std::erase(frames, no_frame) > 0;
    return fmt::format(R"("output":[{}],"end":{})", names(frames), end);
  }

  std::string of(const EvaluationResult& evaluation) {
    const auto trials = static_cast<double>(evaluation.trials());
    const bool has_labels = !evaluation.labels.empty();
    const bool lists_labels = has_labels && std::get<Evaluate>(script_[evaluation.entry].action).shows_whole;
    return fmt::format(
        R"("right":{},"wrong":{},"ambiguous":{},"unknown":{},"trials":{},"accuracy":{},"data":"{}","answer_rate":{},)"
        R"("mean_absolute_error":{},"channel_errors":{},"confusion":{},"unlearned":{},"output":{})",
        evaluation.right, evaluation.wrong, evaluation.ambiguous, evaluation.unknown, evaluation.trials(),
        json_text(accuracy_of(evaluation)), name_of(evaluation.seen),
        trials > 0 ? json_text(static_cast<double>(evaluation.answered()) / trials) : "null",
        json_text(evaluation.error.mean()), channel_errors(evaluation.error),
        has_labels ? confusion(evaluation.labels) : "null",
        has_labels
            ? fmt::format(R"({{"trials":{},"answered":{}}})", evaluation.unlearned, evaluation.false_accepts)
            : "null",
        lists_labels ? json_list(evaluation.labels,
                                 [this](const LabelTrial& trial) { return name(trial.answer.frame); })
                     : "null");
  }

 private:
  static std::string place(const Token& answer) {
    return answer.place == no_place ? "null" : json_text(answer.place);
  }
  static std::string novelty(const Token& answer) { return fmt::format("{:.6g}", novelty_of(answer)); }

  /// Pictures are left to `--values`, as they would make the result huge.
  std::string values(const Sequence& frames) const {
    constexpr std::size_t most_channels = 256;
    if (scales_.empty() || patterns_.shape().height > 1 || patterns_.shape().width > most_channels)
      return "null";
    return json_list(frames, [this](FrameId frame) -> std::string {
      if (frame == no_frame) return "null";
      std::size_t channel = 0;
      return json_list(patterns_.frames()[frame], [&](std::uint8_t pixel) {
        return json_number(scale_of(scales_, channel++).value(pixel));
      });
    });
  }

  std::string channel_errors(const ValueError& error) const {
    if (error.frames == 0 || scales_.size() < 2) return "null";
    return json_list(error.totals,
                     [&](double total) { return json_text(total / static_cast<double>(error.frames)); });
  }

  std::string confusion(const std::vector<LabelTrial>& trials) const {
    const Confusion table = confusion_of(trials, patterns_);
    const auto cell = [&](const auto& item) {
      return fmt::format("{}:{}", json_text(table.names[item.first]), item.second);
    };
    const auto row = [&](const auto& item) {
      return fmt::format("{}:{{{}}}", json_text(table.names[item.first]), json_items(item.second, cell));
    };
    return fmt::format("{{{}}}", json_items(table.counts, row));
  }

  std::string_view name(FrameId frame) {
    std::string& text = names_[frame];
    if (text.empty()) text = json_text(patterns_.name_of(frame));
    return text;
  }

  std::string names(const Sequence& frames) {
    return json_items(frames, [this](FrameId frame) { return name(frame); });
  }

  const Script& script_;
  const Patterns& patterns_;
  Scales scales_;
  std::unordered_map<FrameId, std::string> names_;
};

Json times_json(const StepTimes& times) {
  return {{"steps", times.steps.count},
          {"cycles", times.total.count},
          {"mean_cycles", or_null(mean_cycles(times))},
          {"worst_cycles", times.steps == Steps{0} ? Json() : Json(times.worst.count)}};
}

Json cost_json(const ModuleResult& module, double picojoules) {
  return {{"busy_cycles", module.busy.count},
          {"stalled_cycles", module.stalled.count},
          {"idle_cycles", module.idle.count},
          {"stored_bits", module.cost.stored.count},
          {"bits_read", module.cost.read.count},
          {"bits_written", module.cost.written.count},
          {"adds", module.cost.adds},
          {"multiplies", module.cost.multiplies},
          {"energy_estimate_pj", picojoules}};
}

Json total_json(const Summary& summary) {
  Json total = cost_json(summary.bill.sum, summary.bill.picojoules);
  total["frames_learned"] = summary.frames_learned.count;
  total["stored_bits_per_frame"] = or_null(summary.stored_bits_per_frame);
  return total;
}

Json scale_json(const Scale& scale) {
  Json keys{{"low", scale.low}, {"high", scale.high}};
  if (scale.is_curved()) keys.update({{"middle", scale.middle}, {"knee", scale.knee}});
  return keys;
}

Json scaling_json(const Scales& scales) {
  return scales.size() != 1 || scales.front().is_identity() ? Json() : scale_json(scales.front());
}

Json data_json(const Data& data) {
  Json sets;
  for (const auto& [name, set] : data.sets()) {
    Json scales = Json::array();
    for (const Scale& scale : set.scales) scales.push_back(scale_json(scale));
    sets[name] = {{"recordings", set.recordings.items.size()},
                  {"frames", set.recordings.frames()},
                  {"clipped", set.clipped},
                  {"scales", scales}};
  }
  return sets;
}

std::string error_json(const PixelError& error) {
  if (error.frames == 0) return "null";
  return fmt::format(FMT_COMPILE(R"({{"frames":{},"changed":{},"mean":{},"worst":{}}})"), error.frames,
                     error.changed_share(), error.mean(), error.worst);
}

template <typename Report>
void add_entries(JsonLines& lines, std::string_view key, const std::vector<Report>& reports,
                 EntryKeys& keys) {
  lines.open_group(key, '[');
  for (const Report& report : reports) {
    const std::string met = report.expectation_met ? fmt::to_string(*report.expectation_met) : "null";
    lines.add_item(fmt::format(
        FMT_COMPILE(R"({{{},"cycles":{},"entry":{},"expect_met":{},"pixel_error":{},"advice":{}}})"),
        keys.of(report), report.cycles.count, report.entry + 1, met, error_json(report.pixel_error),
        report.advice.empty() ? "null" : json_text(report.advice)));
  }
  lines.close_group();
}

void add_modules(JsonLines& lines, const Experiment& experiment, const std::vector<ModuleResult>& modules,
                 const Estimate& estimate) {
  lines.open_group("modules", '{');
  for (std::size_t number = 0; number < modules.size(); ++number) {
    const Instance& instance = experiment.netlist.modules[number];
    const ModuleResult& module = modules[number];
    Json keys{{"kind", instance.kind->name}};
    keys.update(cost_json(module, estimate.modules[number].energy.total()));
    keys["hardware"] = hardware_json(*experiment.target, estimate.modules[number]);
    keys["statistics"] = module.statistics;
    lines.add_item(json_text(instance.name) + ": " + dumped(keys));
  }
  lines.close_group();
}

}  // namespace

JsonResult::JsonResult(const Experiment& experiment, FrameNames& names, bool with_explanation)
    : experiment_(experiment) {
  lines_.add("format", std::to_string(result_format));
  lines_.add("version", json_text(version()));
  lines_.add("topology", json_text(experiment.netlist.name));
  lines_.add("seed", json_text(experiment.workload->seed));
  if (!with_explanation) return;
  steps_.emplace(experiment.netlist, names);
  lines_.open_group("explanation", '[');
}

void JsonResult::explain(const StepRecord& step) { lines_.add_item(steps_->item(step)); }

void JsonResult::finish(const Result& result) {
  if (steps_) lines_.close_group();
  const Summary summary = summarise(experiment_, result);
  const Workload& workload = *experiment_.workload;
  const auto add = [this](std::string_view key, const Json& value) { lines_.add(key, dumped(value)); };
  const std::optional<double> period = summary.hardware.seconds(Cycles{1});
  add("clock_ps", period ? Json(std::llround(*period * 1e12)) : Json());
  add("pixel_bits", experiment_.pixel_bits().count);
  add("cycles", result.cycles.count);
  EntryKeys keys(workload);
  add_entries(lines_, "recalls", result.recalls, keys);
  add_entries(lines_, "predictions", result.predictions, keys);
  add_entries(lines_, "classifications", result.classifications, keys);
  add_entries(lines_, "lists", result.lists, keys);
  add_entries(lines_, "evaluations", result.evaluations, keys);
  add("expectations", {{"met", summary.expectations_met}, {"unmet", result.unmet_expectations}});
  add("learning", times_json(result.learning));
  add("recalling", times_json(result.recalling));
  add("overhead", times_json(result.overhead));
  add_modules(lines_, experiment_, result.modules, summary.hardware);
  add("total", total_json(summary));
  add("hardware", hardware_json(*experiment_.target, summary.hardware));
  add("warnings", warnings_of(experiment_, result));
  add("scaling", scaling_json(workload.scales()));
  add("us_scaling", scaling_json(workload.us_scales()));
  add("data", workload.data ? data_json(*workload.data) : Json());
  add("inputs", experiment_.inputs.hashes());
  lines_.finish();
}

}  // namespace tapline
