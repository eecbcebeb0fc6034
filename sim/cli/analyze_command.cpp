#include <algorithm>
#include <set>

#include "sim/analysis/report.hpp"
#include "sim/cli/command.hpp"
#include "sim/output/summary.hpp"

namespace tapline {
namespace {

/// Finds the delays of the networks whose answers reach a comparator. Those of a tracker do not count, since
/// its context is the whole cue. Returns a module whose rule the analysis does not know, if there is one.
const Instance* describe_design(const Netlist& netlist, AnalysisRequest& request) {
  std::set<Distance> delays;
  for (const Net& net : netlist.nets) {
    if (net.type != ChannelType::answer || net.sinks.empty() || !net.sinks.front().module) continue;
    const Instance& network = netlist.modules[*net.driver.module];
    const Instance& comparator = netlist.modules[*net.sinks.front().module];
    const VotingRule rule = comparator.kind->voting;
    if (rule == VotingRule::tracking || net.delay == Steps{0}) continue;
    if (rule == VotingRule::other) return &comparator;
    if (!network.kind->stores_exactly) return &network;
    if (rule == VotingRule::on_places) request.voting = Voting::on_places;
    delays.insert(static_cast<Distance>(std::min<std::uint64_t>(net.delay.count, endless / 2)));
  }
  request.delays.assign(delays.begin(), delays.end());
  return nullptr;
}

bool learns_inexactly(const Instance& module) {
  const Kind& kind = *module.kind;
  return kind.stores_exactly ? !kind.stores_exactly(module.parameters) : is_network(kind);
}

ExitStatus analyze_config(const Arguments& arguments, const Registry& registry, Console& console) {
  AnalysisRequest request;
  request.longest_delay = arguments.whole("--longest-delay", 1, longest_chosen_delay);
  request.effort = arguments.whole("--effort", 1, 1'000'000).value_or(request.effort);
  request.examples = arguments.whole("--examples", 0, 1000).value_or(request.examples);
  const Experiment experiment = experiment_from(arguments, registry);
  if (experiment.workload->stream)
    experiment.config.at("data").fail(
        "streams have no sequences to analyze; `evaluate` them with `tapline run`");
  AnalysisReport report{*experiment.workload, describe_design(experiment.netlist, request)};
  bool inexact = std::ranges::any_of(experiment.netlist.modules, learns_inexactly);
  for (const Entry& entry : experiment.workload->script) {
    const auto* learn = std::get_if<Learn>(&entry.action);
    if (learn == nullptr) continue;
    report.sequences.push_back(&learn->sequence);
    inexact = inexact || !learn->noise.is_none();
  }
  if (report.sequences.empty()) {
    experiment.config.at("script").fail("there is nothing to analyze, since the script has no `learn` entry");
  }
  console.warn(warnings_of(experiment, {}));
  if (inexact) {
    console.warn(
        {"this config learns with noise, merges or rounds frames, or limits capacity; the analysis is of "
         "the clean sequences, stored whole"});
  }
  report.analysis = analyze(report.sequences, request);
  console.print(arguments.has("--json") ? report.json() : report.text());
  console.offer_preview([&] { return report.text(); });
  return ExitStatus::done;
}

}  // namespace

Command analyze_command() {
  constexpr auto one = Option::Takes::one_value;
  return {"analyze", "Find the networks and delays that the sequences need, without simulating",
          with_config_options(
              {{"--json", "Print the result as JSON", Option::Takes::nothing},
               {"--longest-delay", "Choose delays up to this one; default: the networks needed, at most 64",
                one, "N"},
               {"--examples", "Show this many ambiguous steps; default: 5", one, "N"},
               {"--effort", "Search N times as long before giving a bound instead of the exact answer", one,
                "N"}}),
          analyze_config};
}

}  // namespace tapline
