#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <filesystem>

#include "sim/board/link.hpp"
#include "sim/cli/board_option.hpp"
#include "sim/cli/command.hpp"
#include "sim/sweep/plan/sweep_file.hpp"
#include "sim/sweep/results/digest.hpp"
#include "sim/sweep/results/publish.hpp"
#include "sim/sweep/run/runner.hpp"
#include "sim/sweep/search/search.hpp"
#include "sim/sweep/store/journal.hpp"
#include "sim/text/messages.hpp"
#include "sim/text/numbers.hpp"
#include "topologies/config/yaml.hpp"

namespace tapline::sweeps {
namespace {

/// A design must leave room for the board's link, and keep up with its stream.
Node bounds_on_board(const Board& board, const Experiment& sample) {
  // The estimate may be this far off.
  constexpr double usable_cells = 0.95;
  const Traffic traffic = traffic_of(sample);
  const Size link = plan_link(board, traffic, "", "").size();
  Node require;
  const auto add = [&](const char* name, double bound) {
    require.set(name, Node::scalar(fmt::format("{}", std::max(bound, 0.0)), Location::in("--board")));
  };
  add("logic_cells",
      std::floor(usable_cells * static_cast<double>(board.target->logic_cells)) - link.logic_cells);
  add("ram_blocks", static_cast<double>(board.target->ram_blocks) - link.ram_blocks);
  if (traffic.steps_per_second > 0) add("steps_per_second", traffic.steps_per_second);
  return require;
}

/// The options, as the keys of a sweep file.
Node goal_from(const Arguments& arguments, const Target& target, Node require) {
  Node goal;
  require.set("has_verilog", Node::scalar("true"));
  if (target.is_fpga()) require.set("fits", Node::scalar("true"));
  if (const auto rate = arguments.value("--rate"))
    require.set("steps_per_second", Node::scalar(*rate, Location::in("--rate")));
  bool judges_answers = false;
  for (const std::string& text : arguments.values("--require")) {
    const std::size_t equals = text.find('=');
    if (equals == std::string::npos)
      throw InputError(Location::in("--require"), "expected MEASURE=BOUND, such as false_alarms_per_hour=2");
    const std::string name = text.substr(0, equals);
    require.set(name, Node::scalar(text.substr(equals + 1), Location::in("--require")));
    judges_answers = judges_answers || name == "accuracy" || name == "hit_rate" || name == "f1";
  }
  if (const auto accuracy = arguments.value("--accuracy"); accuracy || !judges_answers)
    goal.set("accuracy", Node::scalar(accuracy.value_or("99%"), Location::in("--accuracy")));
  goal.set("require", require);
  return goal;
}

Plan plan_for(const std::string& config, const SearchSpace& space) {
  Plan plan;
  plan.file = std::filesystem::path{config}.filename();
  plan.folder = std::filesystem::current_path();
  plan.base = config;
  plan.program = program_invocation_short_name;
  plan.fixed = space.fixed();
  plan.warnings = space.warnings();
  return plan;
}

/// Stores the results as a sweep would, so that `tapline sweep --collect` can open them.
void store(const Plan& plan, const SweepResults& results, const SweepFolder& folder) {
  Journal journal(folder.store());
  for (std::size_t point = 0; point < plan.points.size(); ++point)
    journal.append({plan.points[point].hash, results.outcomes[point]});
  journal.sync();
  for (const auto& [point, route] : results.routes)
    store_route(folder.routes(), {plan.points[point].hash, route});
  write_plan(folder.plan(), plan, plan.points);
}

ExitStatus run_search(const Arguments& arguments, const Registry& registry, Console& console) {
  const SearchOptions options{arguments.whole("--jobs", 1, most_jobs).value_or(usable_cores()),
                              arguments.has("--route")};
  const std::string config = arguments.value("CONFIG").value_or("");
  std::vector<std::string> settings = arguments.values("--set");
  if (const auto target = arguments.value("--target")) {
    const Node name = Node::scalar(*target, Location::in("--target"));
    Inputs inputs;
    find_target(name, inputs);  // So that an error names this option.
    settings.push_back("target=" + emit_yaml(name, true));
  }
  const std::optional<Board> board = board_from(arguments);
  if (board) std::ranges::copy(board->settings(), std::back_inserter(settings));
  SearchSpace space(config, settings, registry);
  Plan plan = plan_for(config, space);
  plan.board = arguments.value("--board").value_or("");
  const Node goal = goal_from(
      arguments, space.target(),
      board ? bounds_on_board(*board, space.experiment(space.settings_of(space.first_of(0)))) : Node{});
  read_goal(goal, plan);
  check_goal(plan.goal, space.checker(), goal);
  if (options.routes) check_router(space.checker().targets());
  plan.goal.keeps_margin = !options.routes;
  console.warn(plan.warnings);
  if (arguments.has("--grid")) {
    console.print(space.as_sweep() + emit_yaml(goal));
    return ExitStatus::done;
  }

  std::optional<SweepFolder> folder;
  if (const auto path = arguments.value("--output")) folder.emplace(*path, Maker::search);
  StopSignals stop;
  const auto [results, simulations, whole] = search(space, plan, options, stop);
  stop.release();
  stop.pass_on();
  tell::note(fmt::format("searched {} with {}, {} of them of the whole script",
                         counted(space.size(), "design"), counted(simulations, "simulation"),
                         with_commas(whole)));
  if (folder) {
    store(plan, results, *folder);
    publish(plan, results, *folder);
  }
  console.print(arguments.has("--json") ? results_json(plan, results) : digest(plan, results));
  const bool found = results.choices[area_measure].overall && results.succeeded() == plan.points.size();
  return found ? ExitStatus::done : ExitStatus::unmet;
}

}  // namespace
}  // namespace tapline::sweeps

tapline::Command tapline::search_command() {
  using enum Option::Takes;
  return {
      "search", "Find the smallest design for a target, an accuracy and a rate",
      with_config_options(
          {{"--target", "The part or library, such as ice40-hx8k (default: the config's)", one_value, "NAME"},
           {"--board", "A board, whose part, clock and serial link the design must suit", one_value, "NAME"},
           {"--accuracy", "The share of trials that must be right (default: 99%)", one_value, "SHARE"},
           {"--rate", "The minimum rate, in recall steps per second", one_value, "N"},
           {"--require", "A bound on any measure of a sweep, such as false_alarms_per_hour=2",
            a_value_each_time, "MEASURE=BOUND"},
           {"--route", "Confirm the winner by place and route, and search on if it fails", nothing},
           {"-o,--output", "Write a sweep's results and report, of the designs that were tried", one_value,
            "DIR"},
           {"-j,--jobs", "Simulations at a time (default: all cores)", one_value, "N"},
           {"--json", "Print results.json instead of the summary", nothing},
           {"--grid", "Only print a sweep file of all the designs that it would choose among", nothing}}),
      sweeps::run_search};
}
