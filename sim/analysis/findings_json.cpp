#include "sim/analysis/findings_json.hpp"

#include "sim/text/json_tree.hpp"

namespace tapline {
namespace {

using Json = nlohmann::ordered_json;

/// A bound is given as a text, so that no reader can take it for the number, or for null's "never".
Json needed_json(const NetworksNeeded& needed) {
  return needed.settled ? or_null(needed.networks) : Json("at least " + std::to_string(*needed.networks));
}

Json choice_json(const Analysis& analysis) {
  if (!analysis.choice) return {};
  return {{"delays", analysis.choice->delays},
          {"proven_smallest", analysis.choice->proven_smallest},
          {"steps", analysis.choice->steps}};
}

Json ambiguity_json(const Findings& findings) {
  if (!findings.analysis.ambiguity) return {};
  const Ambiguity& ambiguity = *findings.analysis.ambiguity;
  Json first = Json::array();
  for (const AmbiguousStep& step : ambiguity.first) {
    Json rivals = Json::array();
    for (const FrameId rival : step.rivals) rivals.push_back(or_null(findings.target_name(rival)));
    first.push_back({{"sequence", step.sequence},
                     {"position", step.position},
                     {"context", findings.context(step, ambiguity.delays.back())},
                     {"right", or_null(findings.target_name(step.right))},
                     {"rivals", std::move(rivals)}});
  }
  return {{"design", findings.design()},
          {"delays", ambiguity.delays},
          {"steps", ambiguity.steps},
          {"ambiguous", ambiguity.ambiguous},
          {"first", std::move(first)}};
}

Json sequences_json(const Findings& findings) {
  Json sequences = Json::array();
  for (std::size_t number = 0; number < findings.sequences.size(); ++number) {
    const auto& [cue, fragment] = findings.analysis.identities[number];
    Json& sequence = sequences.emplace_back();
    sequence["frames"] = findings.sequences[number]->cs.size();
    sequence["cue"] = cue ? Json(findings.names(number, 0, *cue)) : Json();
    sequence["fragment"] = fragment ? Json{{"start", fragment->start}, {"length", fragment->length}} : Json();
  }
  return sequences;
}

}  // namespace

std::string findings_as_json(const Findings& findings) {
  const Analysis& analysis = findings.analysis;
  Json json{{"degree", or_null(analysis.degree)},
            {"networks_needed", needed_json(analysis.needed)},
            {"frames", findings.frames()},
            {"patterns", analysis.patterns},
            {"steps", analysis.steps},
            {"unfinished", analysis.unfinished},
            {"unfinished_by_mann", analysis.needed.unfinished},
            {"longest_delay", analysis.longest_delay},
            {"fewest_delays", choice_json(analysis)},
            {"ambiguity", ambiguity_json(findings)}};
  json["sequences"] = sequences_json(findings);
  return dumped(json) + "\n";
}

}  // namespace tapline
