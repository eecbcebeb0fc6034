#include "sim/output/json_result.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <unordered_map>

#include "modules/core/version.hpp"
#include "sim/output/summary.hpp"

namespace tapline {
namespace {

using Json = nlohmann::ordered_json;

/// A file's name need not be UTF-8.
std::string dumped(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

template <typename Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

/// The keys that are particular to each kind of entry. They are spelt directly, since a tree of a million
/// frames would take longer than their simulation.
class EntryKeys {
 public:
  explicit EntryKeys(const Patterns& patterns) : patterns_(patterns) {}

  std::string of(const RecallResult& recall) {
    return fmt::format(R"("output":[{}],"stop":"{}")", names_of(recall.output), name_of(recall.stop));
  }

  std::string of(const PredictionResult& prediction) {
    Sequence frames;
    std::string contents;
    for (const Token& answer : prediction.answers) {
      frames.push_back(answer.frame);
      contents.append(contents.empty() ? "\"" : ",\"").append(name_of(answer.content)).push_back('"');
    }
    return fmt::format(R"("output":[{}],"answers":[{}])", names_of(frames), contents);
  }

  std::string of(const ClassificationResult& classification) {
    const Token& answer = classification.answer;
    return fmt::format(R"("label":{},"answer":"{}")", names_of({answer.frame}), name_of(answer.content));
  }

  std::string of(const ListResult& list) {
    Sequence frames = list.associations;
    const bool end = std::erase(frames, no_frame) > 0;
    return fmt::format(R"("output":[{}],"end":{})", names_of(frames), end);
  }

  static std::string of(const EvaluationResult& evaluation) {
    return fmt::format(R"("right":{},"wrong":{},"ambiguous":{},"unknown":{},"trials":{},"accuracy":{})",
                       evaluation.right, evaluation.wrong, evaluation.ambiguous, evaluation.unknown,
                       evaluation.trials(), dumped(or_null(accuracy_of(evaluation))));
  }

 private:
  std::string names_of(const Sequence& frames) {
    std::string text;
    for (const FrameId frame : frames) {
      std::string& name = names_[frame];
      if (name.empty()) name = dumped(or_null(patterns_.name_of(frame)));
      text.append(text.empty() ? "" : ",").append(name);
    }
    return text;
  }

  const Patterns& patterns_;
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
  Json total = cost_json({summary.busy, summary.stalled, summary.idle, summary.cost}, summary.picojoules);
  total["frames_learned"] = summary.frames_learned.count;
  total["stored_bits_per_frame"] = or_null(summary.stored_bits_per_frame);
  return total;
}

Json scaling_json(const Patterns& patterns) {
  const auto scaling = patterns.scaling();
  return scaling ? Json{{"low", scaling->low}, {"high", scaling->high}} : Json();
}

Json value_json(FrameNames& names, std::size_t net, Content content, FrameId frame) {
  Json value{{"content", name_of(content)}};
  if (content != Content::frame) return value;
  const FrameNames::Identity identity = names.identify(net, frame);
  value["name"] = or_null(identity.name);
  if (!identity.name) value["nearest"] = or_null(identity.nearest);
  return value;
}

Json token_json(FrameNames& names, const StepRecord& step, std::size_t net) {
  return value_json(names, net, step.nets[net].token.content, step.nets[net].token.frame);
}

Json network_json(FrameNames& names, const StepRecord& step, const Voters::Network& network) {
  Json::array_t inputs;
  for (const std::size_t net : network.inputs) inputs.push_back(token_json(names, step, net));
  const Crossing& out = step.nets[network.out];
  Json::array_t answers;
  for (const Offer& offer : out.offers) {
    Json& answer = answers.emplace_back(value_json(names, network.out, offer.content, offer.frame));
    if (offer.place_count == 0) continue;
    answer["places"] = offer.first_places;
    answer["place_count"] = offer.place_count;
  }
  Json keys;
  keys["inputs"] = std::move(inputs);
  keys["answers"] = std::move(answers);
  keys["winner"] = or_null(out.winner);
  if (step.mode == Mode::recall && !out.offers.empty()) keys["match"] = out.offers.front().match;
  return keys;
}

/// One line a key, entry or module: easy to read and to compare, and never the whole tree in memory.
class ResultLines {
 public:
  explicit ResultLines(const Experiment& experiment)
      : experiment_(experiment), entry_keys_(*experiment.workload->us_patterns) {}

  void add(std::string_view key, const Json& value) { start(key).append(dumped(value)); }

  template <typename Report>
  void add_entries(std::string_view key, const std::vector<Report>& reports) {
    add_lines(key, "[]", reports.size(), [&](std::size_t number) {
      const Report& report = reports[number];
      return fmt::format(R"({{{},"cycles":{},"entry":{},"expect_met":{}}})", entry_keys_.of(report),
                         report.cycles.count, report.entry + 1, dumped(or_null(report.expectation_met)));
    });
  }

  void add_modules(const std::vector<ModuleResult>& modules) {
    add_lines("modules", "{}", modules.size(), [&](std::size_t number) {
      const Instance& instance = experiment_.netlist.modules[number];
      const ModuleResult& module = modules[number];
      Json keys{{"kind", instance.kind->name}};
      keys.update(cost_json(module, experiment_.energy.picojoules(module.cost)));
      keys["statistics"] = module.statistics;
      return dumped(instance.name) + ": " + dumped(keys);
    });
  }

  void add_explanation(const std::vector<std::string>& steps) {
    // Growing by doubling would triple the memory that a long explanation takes.
    constexpr std::size_t punctuation = 32;
    std::size_t size = text_.size() + punctuation;
    for (const std::string& step : steps) size += step.size() + punctuation;
    text_.reserve(size);
    add_lines("explanation", "[]", steps.size(), [&](std::size_t number) { return steps[number]; });
  }

  std::string close() { return std::move(text_.append("\n}\n")); }

 private:
  std::string& start(std::string_view key) {
    return text_.append(text_.empty() ? "{\n  \"" : ",\n  \"").append(key).append("\": ");
  }

  template <typename Line>
  void add_lines(std::string_view key, std::string_view brackets, std::size_t count, const Line& line) {
    start(key).push_back(brackets.front());
    for (std::size_t number = 0; number < count; ++number) {
      text_.append(number == 0 ? "\n    " : ",\n    ").append(line(number));
    }
    text_.append(count == 0 ? "" : "\n  ").push_back(brackets.back());
  }

  const Experiment& experiment_;
  EntryKeys entry_keys_;
  std::string text_;
};

}  // namespace

JsonExplanation::JsonExplanation(const Netlist& netlist, FrameNames& names)
    : netlist_(netlist), names_(names), voters_(Voters::of(netlist)) {}

void JsonExplanation::add(const StepRecord& step) {
  Json keys{{"entry", step.entry + 1},
            {"step", step.position},
            {"mode", name_of(step.mode)},
            {"start", step.start.count},
            {"cycles", step.cycles.count}};
  keys["cs"] = token_json(names_, step, netlist_.cs);
  keys["us"] = token_json(names_, step, netlist_.us);
  keys["out"] = netlist_.out ? token_json(names_, step, *netlist_.out) : Json();
  // Appended, since an ordered object would search all its keys for each new one.
  auto& networks = (keys["networks"] = Json::object()).get_ref<Json::object_t&>();
  networks.reserve(voters_.networks.size());
  for (const Voters::Network& network : voters_.networks) {
    networks.emplace_back(network.name, network_json(names_, step, network));
  }
  Json& comparators = keys["comparators"] = Json::object();
  for (const Voters::Comparator& comparator : voters_.comparators) {
    Json& verdict = comparators[comparator.name] = token_json(names_, step, comparator.out);
    verdict["votes"] = step.nets[comparator.out].token.votes;
    verdict["voters"] = step.nets[comparator.out].token.voters;
    verdict["winner"] = or_null(step.nets[comparator.out].winner);
  }
  lines_.push_back(dumped(keys));
}

std::string json_result(const Experiment& experiment, const Result& result,
                        const JsonExplanation* explanation) {
  const Summary summary = summarise(experiment, result);
  const Workload& workload = *experiment.workload;
  ResultLines lines(experiment);
  lines.add("format", result_format);
  lines.add("version", version());
  lines.add("topology", experiment.netlist.name);
  lines.add("seed", workload.seed);
  lines.add("clock_ps", experiment.clock.count);
  lines.add("pixel_bits", experiment.pixel_bits().count);
  lines.add("cycles", result.cycles.count);
  lines.add_entries("recalls", result.recalls);
  lines.add_entries("predictions", result.predictions);
  lines.add_entries("classifications", result.classifications);
  lines.add_entries("lists", result.lists);
  lines.add_entries("evaluations", result.evaluations);
  lines.add("expectations", {{"met", summary.expectations - summary.unmet_expectations},
                             {"unmet", summary.unmet_expectations}});
  lines.add("learning", times_json(result.learning));
  lines.add("recalling", times_json(result.recalling));
  lines.add("overhead", times_json(result.overhead));
  lines.add_modules(result.modules);
  lines.add("total", total_json(summary));
  lines.add("warnings", warnings_of(experiment, result));
  lines.add("scaling", scaling_json(*workload.patterns));
  lines.add("us_scaling", scaling_json(*workload.us_patterns));
  lines.add("inputs", experiment.inputs.hashes());
  if (explanation) lines.add_explanation(explanation->lines());
  return lines.close();
}

}  // namespace tapline
