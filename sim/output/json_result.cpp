#include "sim/output/json_result.hpp"

#include <cmath>
#include <unordered_map>

#include "modules/core/version.hpp"
#include "sim/experiment/data.hpp"
#include "sim/output/confusion.hpp"
#include "sim/output/detections.hpp"
#include "sim/output/place_origins.hpp"
#include "sim/output/scores.hpp"
#include "sim/output/summary.hpp"

namespace tapline {
namespace {

/// Goes up when a key of the result is removed or changes its meaning.
constexpr int result_format = 1;
constexpr auto line_per_item = JsonWriter::Layout::line_per_item;

/// Writes the lists of results, one for each kind of script entry.
class EntryLists {
 public:
  EntryLists(JsonWriter& json, const Experiment& experiment)
      : json_(json),
        netlist_(experiment.netlist),
        script_(experiment.workload->script),
        patterns_(*experiment.workload->us_patterns),
        scales_(experiment.workload->us_scales()),
        origins_(experiment) {}

  template <typename Entry>
  void add(std::string_view key, const std::vector<Entry>& entries) {
    json_.key(key).begin_list(line_per_item);
    for (const Entry& entry : entries) {
      json_.begin_object();
      add_own_keys(entry);
      add_common_keys(entry);
      json_.end_object();
    }
    json_.end_list();
  }

 private:
  void add_common_keys(const EntryResult& entry) {
    json_.add("cycles", entry.cycles.count);
    json_.add("entry", entry.entry + 1);
    json_.add("expect_met", entry.expectation_met);
    const PixelError& error = entry.pixel_error;
    add_object_if(error.frames > 0, "pixel_error", [&] {
      json_.add("frames", error.frames);
      json_.key("changed").shortest(error.changed_share());
      json_.key("mean").shortest(error.mean());
      json_.add("worst", error.worst);
    });
    json_.add_or_null("advice", entry.advice);
  }

  void add_own_keys(const RecallResult& recall) {
    add_output(recall.output);
    json_.add("stop", name_of(recall.stop));
    add_values(recall.output);
  }

  void add_own_keys(const PredictionResult& prediction) {
    const std::vector<Token>& answers = prediction.answers;
    const auto frames = answers | std::views::transform(&Token::frame);
    add_output(frames);
    json_.key("answers").list(answers, [&](const Token& answer) { json_.value(name_of(answer.content)); });
    json_.key("place").list(answers, [&](const Token& answer) { write_place(answer); });
    json_.key("origin").list(answers, [&](const Token& answer) { origins_.write(json_, answer.place); });
    json_.key("novelty").list(answers, [&](const Token& answer) { write_novelty(answer); });
    add_values(frames);
  }

  void add_own_keys(const ClassificationResult& classification) { add_label(classification.answer); }

  void add_label(const Token& answer) {
    json_.add("label", name_for(answer.frame));
    json_.add("answer", name_of(answer.content));
    json_.key("place");
    write_place(answer);
    origins_.write(json_.key("origin"), answer.place);
    json_.key("novelty");
    write_novelty(answer);
    add_scores(json_, score_on(netlist_, netlist_.answer.value()), answer);
  }

  void write_mistake(const Mistake& mistake) {
    json_.object([&] {
      Moment{mistake.sequence, mistake.test, mistake.start}.add_to(json_);
      json_.add("expected", name_for(mistake.sequence->label));
      add_label(mistake.answer);
    });
  }

  void add_own_keys(const ListResult& list) {
    Sequence frames = list.associations;
    const bool has_end = std::erase(frames, no_frame) > 0;
    add_output(frames);
    json_.add("end", has_end);
  }

  void add_own_keys(const EvaluationResult& evaluation) {
    json_.add("right", evaluation.right);
    json_.add("wrong", evaluation.wrong);
    json_.add("ambiguous", evaluation.ambiguous);
    json_.add("unknown", evaluation.unknown);
    json_.add("trials", evaluation.trials());
    json_.add("accuracy", accuracy_of(evaluation));
    json_.add("data", name_of(evaluation.seen));
    json_.add("answer_rate", answer_rate_of(evaluation));
    json_.add("mean_absolute_error", evaluation.error.mean());
    add_channel_errors(evaluation.error);
    const bool has_labels = !evaluation.labels.empty();
    add_object_if(has_labels, "confusion", [&] { add_confusion_rows(evaluation.labels); });
    add_object_if(has_labels, "unlearned", [&] {
      json_.add("trials", evaluation.unlearned);
      json_.add("answered", evaluation.false_accepts);
    });
    json_.key("mistakes").list(evaluation.mistakes, [&](const Mistake& mistake) { write_mistake(mistake); });
    if (has_labels && std::get<Evaluate>(script_[evaluation.entry].action).shows_whole) {
      add_output(evaluation.labels |
                 std::views::transform([](const LabelTrial& trial) { return trial.answer.frame; }));
    } else {
      json_.key("output").null();
    }
    if (evaluation.listening) add_listening(json_, *evaluation.listening);
  }

  void add_object_if(bool condition, std::string_view key, const auto& add_members) {
    condition ? json_.key(key).object(add_members) : json_.key(key).null();
  }

  void write_place(const Token& answer) {
    answer.place == no_place ? json_.null() : json_.value(answer.place);
  }
  void write_novelty(const Token& answer) { json_.rounded(novelty_of(answer), 6); }

  void add_output(const auto& frames) {
    json_.key("output").list(frames, [&](FrameId frame) { json_.value(name_for(frame)); });
  }

  /// Pictures would make the result huge, so only `--values` writes them.
  void add_values(const auto& frames) {
    constexpr std::size_t most_channels = 256;
    if (scales_.empty() || patterns_.shape().height > 1 || patterns_.shape().width > most_channels) {
      json_.key("values").null();
      return;
    }
    json_.key("values").list(frames,
                             [&](FrameId frame) { frame == no_frame ? json_.null() : write_values(frame); });
  }

  void write_values(FrameId frame) {
    std::size_t channel = 0;
    json_.list(patterns_.frames()[frame],
               [&](std::uint8_t pixel) { json_.shortest(scale_of(scales_, channel++).value(pixel)); });
  }

  void add_channel_errors(const ValueError& error) {
    json_.key("channel_errors");
    if (error.frames == 0 || scales_.size() < 2) {
      json_.null();
      return;
    }
    json_.list(error.totals, [&](double total) { json_.value(total / static_cast<double>(error.frames)); });
  }

  void add_confusion_rows(const std::vector<LabelTrial>& trials) {
    const Confusion table = confusion_of(trials, patterns_);
    for (const auto& [truth, answers] : table.counts) {
      json_.key(table.names[truth]).begin_object();
      for (const auto& [answer, count] : answers) json_.add(table.names[answer], count);
      json_.end_object();
    }
  }

  /// Remembers each name, since finding one may take a search.
  const std::optional<std::string>& name_for(FrameId frame) {
    const auto [entry, is_new] = names_.try_emplace(frame);
    if (is_new) entry->second = patterns_.name_of(frame);
    return entry->second;
  }

  JsonWriter& json_;
  const Netlist& netlist_;
  const Script& script_;
  const Patterns& patterns_;
  Scales scales_;
  PlaceOrigins origins_;
  std::unordered_map<FrameId, std::optional<std::string>> names_;
};

void write_times(JsonWriter& json, const StepTimes& times) {
  json.object([&] {
    json.add("steps", times.steps.count);
    json.add("cycles", times.total.count);
    json.add("mean_cycles", mean_cycles(times));
    json.add("worst_cycles", times.steps == Steps{0} ? std::nullopt : std::optional{times.worst.count});
  });
}

void add_cost(JsonWriter& json, const ModuleResult& module, double picojoules) {
  json.add("busy_cycles", module.busy.count);
  json.add("stalled_cycles", module.stalled.count);
  json.add("idle_cycles", module.idle.count);
  json.add("stored_bits", module.cost.stored.count);
  json.add("bits_read", module.cost.read.count);
  json.add("bits_written", module.cost.written.count);
  json.add("adds", module.cost.adds);
  json.add("multiplies", module.cost.multiplies);
  json.add("energy_estimate_pj", picojoules);
}

void add_figures(JsonWriter& json, std::span<const Figure> list, const Estimate& estimate) {
  for (const Figure& figure : list) {
    const std::optional<double> value = figure.of(estimate);
    if (value && figure.form == Figure::Form::whole && *value < 0x1p63) {
      json.add(figure.name, std::llround(*value));
    } else if (value && figure.form == Figure::Form::yes_or_no) {
      json.add(figure.name, *value != 0);
    } else {
      json.add(figure.name, value);
    }
  }
}

void write_module_hardware(JsonWriter& json, const Target& target, const ModuleEstimate& module) {
  json.object([&] {
    add_figures(json, size_figures(), {.family = target.family, .size = module.size});
    json.add("reachable_mhz", module.period_ns ? std::optional{1e3 / *module.period_ns} : std::nullopt);
    json.add("learning_energy_pj", module.energy.learning);
    json.add("recall_energy_pj", module.energy.recalling);
    json.add("checked", module.checked);
  });
}

void write_hardware(JsonWriter& json, const Target& target, const Estimate& estimate) {
  json.object([&] {
    json.add("target", target.name);
    json.add("checked", estimate.checked);
    add_figures(json, figures(), estimate);
    json.add("logic_power_mw", estimate.logic_power_mw);
    json.add("activity", estimate.activity);
    write_module_hardware(json.key("stream"), target, estimate.stream);
  });
}

void write_modules(JsonWriter& json, const Experiment& experiment, const Result& result,
                   const Estimate& estimate) {
  json.begin_object(line_per_item);
  for (std::size_t number = 0; number < result.modules.size(); ++number) {
    const Instance& instance = experiment.netlist.modules[number];
    json.key(instance.name).object([&] {
      json.add("kind", instance.kind->name);
      add_cost(json, result.modules[number], estimate.modules[number].energy.total());
      write_module_hardware(json.key("hardware"), *experiment.target, estimate.modules[number]);
      json.add("statistics", result.modules[number].statistics);
    });
  }
  json.end_object();
}

void write_scaling(JsonWriter& json, const Scales& scales) {
  scales.size() != 1 || scales.front().is_identity() ? json.null() : write_scale(json, scales.front());
}

void write_data(JsonWriter& json, const Data& data) {
  json.begin_object();
  for (const auto& [name, set] : data.sets()) {
    json.key(name).begin_object();
    json.add("recordings", set.recordings.items.size());
    json.add("frames", set.recordings.frames());
    json.add("clipped", set.clipping.count);
    Encoding encoding = set.recordings.encoding;
    encoding.scales = set.scales;
    add_encoding(json, encoding);
    json.end_object();
  }
  json.end_object();
}

}  // namespace

JsonResult::JsonResult(const Experiment& experiment, FrameNames& names, bool with_explanation,
                       JsonWriter::Sink sink)
    : experiment_(experiment), json_(std::move(sink)) {
  json_.begin_object(line_per_item);
  json_.add("format", result_format);
  json_.add("version", version());
  json_.add("topology", experiment.netlist.name);
  json_.add("seed", experiment.workload->seed);
  if (!with_explanation) return;
  steps_.emplace(json_, experiment, names);
  json_.key("explanation").begin_list(line_per_item);
}

void JsonResult::finish(const Result& result) {
  if (steps_) json_.end_list();
  const Summary summary = summarise(experiment_, result);
  const Workload& workload = *experiment_.workload;
  const std::optional<double> period = summary.hardware.seconds(Cycles{1});
  json_.add("clock_ps", period ? std::optional{std::llround(*period * 1e12)} : std::nullopt);
  json_.add("pixel_bits", experiment_.pixel_bits().count);
  json_.add("cycles", result.cycles.count);
  EntryLists lists(json_, experiment_);
  lists.add("recalls", result.recalls);
  lists.add("predictions", result.predictions);
  lists.add("classifications", result.classifications);
  lists.add("lists", result.lists);
  lists.add("evaluations", result.evaluations);
  json_.key("expectations").object([&] {
    json_.add("met", summary.expectations_met);
    json_.add("unmet", result.unmet_expectations);
  });
  write_times(json_.key("learning"), result.learning);
  write_times(json_.key("recalling"), result.recalling);
  write_times(json_.key("overhead"), result.overhead);
  write_modules(json_.key("modules"), experiment_, result, summary.hardware);
  json_.key("total").object([&] {
    add_cost(json_, summary.total.sum, summary.total.picojoules);
    json_.add("frames_learned", summary.frames_learned.count);
    json_.add("stored_bits_per_frame", summary.stored_bits_per_frame);
  });
  write_hardware(json_.key("hardware"), *experiment_.target, summary.hardware);
  json_.key("warnings").list(warnings_of(experiment_, result));
  write_scaling(json_.key("scaling"), workload.scales());
  write_scaling(json_.key("us_scaling"), workload.us_scales());
  json_.key("data");
  workload.data ? write_data(json_, *workload.data) : json_.null();
  json_.add("inputs", experiment_.inputs.hashes());
  json_.end_object();
  json_.finish();
}

}  // namespace tapline
