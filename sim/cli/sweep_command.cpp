#include <fmt/format.h>

#include "modules/core/limits.hpp"
#include "sim/cli/command.hpp"
#include "sim/sweep/plan/sweep_file.hpp"
#include "sim/sweep/results/digest.hpp"
#include "sim/sweep/results/publish.hpp"
#include "sim/sweep/run/runner.hpp"
#include "sim/sweep/run/slurm.hpp"
#include "sim/sweep/run/slurm_client.hpp"
#include "sim/sweep/store/folder.hpp"
#include "sim/sweep/store/journal.hpp"
#include "sim/text/messages.hpp"
#include "sim/text/numbers.hpp"
#include "sim/text/printable.hpp"
#include "topologies/config/yaml.hpp"

namespace tapline::sweeps {
namespace {

constexpr std::size_t most_warnings_printed = 10;

/// The options that stand for keys of the sweep file.
Node overrides_from(const Arguments& arguments) {
  Node overrides;
  for (const auto& [option, key] :
       {std::pair{"--accuracy", "accuracy"}, {"--cost", "cost"}, {"--time-limit", "time_limit"}}) {
    if (const auto text = arguments.value(option))
      overrides.set(key, Node::scalar(*text, Location::in(option)));
  }
  Node require;
  for (const std::string& text : arguments.values("--require")) {
    const std::size_t equals = text.find('=');
    if (equals == std::string::npos)
      throw InputError(fmt::format("--require {}: expected COLUMN=BOUND, such as fits=true", text));
    Node bound = parse_yaml(text.substr(equals + 1), "--require");
    bound.key_where = bound.where;
    require.set(text.substr(0, equals), bound);
  }
  if (require.is_map()) overrides.set("require", require);
  Node set;
  for (const std::string& text : arguments.values("--set")) {
    const std::string key = parse_setting(text).key;
    // As in the file, a relative path starts from the sweep's folder, where the points will run.
    set.set(key, parse_yaml(text.substr(key.size() + 1),
                            folder_part(arguments.value("SWEEP").value_or("")) + "--set"));
  }
  if (set.is_map()) overrides.set("set", set);
  return overrides;
}

void check_usage(const Arguments& arguments) {
  if (!arguments.has("SWEEP") && !arguments.has("--collect"))
    throw InputError("SWEEP is required; see --help");
  if (!arguments.has("--output") && !(arguments.has("--dry-run") && arguments.has("SWEEP")))
    throw InputError("-o DIR is required; see --help");
  if (arguments.has("--set") && !arguments.has("SWEEP")) throw InputError("--set needs SWEEP");
  for (const std::string option : {"--sbatch", "--tasks", "--no-wait"}) {
    if (arguments.has(option) && !arguments.has("--slurm")) throw InputError(option + " needs --slurm");
  }
  for (const std::string option : {"--collect", "--no-wait"}) {
    if (arguments.has(option) && arguments.has("--route"))
      throw InputError("--route cannot go with " + option);
  }
}

Sweep sweep_from(const Arguments& arguments, const Registry& registry) {
  if (const auto path = arguments.value("SWEEP"))
    return load_sweep(*path, overrides_from(arguments), registry);
  Sweep sweep{read_plan(SweepFolder::plan_in(*arguments.value("--output")))};
  const Node overrides = overrides_from(arguments);
  if (sweep.plan.is_search() && !overrides.children.empty()) {
    throw InputError(
        fmt::format("{} holds a search, which measured only what its own goal needed; for another goal, "
                    "search again or sweep its --grid",
                    *arguments.value("--output")));
  }
  read_goal(overrides, sweep.plan);
  return sweep;
}

SlurmOptions slurm_options_from(const Arguments& arguments, std::vector<std::string> sbatch,
                                std::optional<std::size_t> jobs) {
  for (const std::string& option : arguments.values("--sbatch")) sbatch.push_back(option);
  SlurmOptions options{
      .sbatch = slurm::sbatch_arguments(sbatch), .at_once = jobs, .wait = !arguments.has("--no-wait")};
  options.tasks = arguments.whole("--tasks", 1, limits::sweep_points).value_or(options.tasks);
  return options;
}

std::vector<std::string> first_warnings(std::vector<std::string> warnings) {
  if (warnings.size() > most_warnings_printed) {
    warnings[most_warnings_printed - 1] =
        fmt::format("and {} more", with_commas(warnings.size() - most_warnings_printed + 1));
    warnings.resize(most_warnings_printed);
  }
  return warnings;
}

void prepare_to_route(Sweep& sweep) {
  if (!sweep.plan.goal.chooses()) throw InputError("--route needs a winner, so give `accuracy` or `require`");
  check_router(sweep.targets);
  sweep.plan.goal.keeps_margin = false;
  sweep.plan.goal.bounds[fits_measure] = 1;
  sweep.plan.goal.bounds[verilog_measure] = 1;
}

/// Routes the winner and chooses again with the measured figures, until the winner is a routed design.
void confirm_winner(const Plan& plan, SweepResults& results, const SweepFolder& folder,
                    const Registry& registry, StopSignals& stop) {
  while (const std::optional<std::size_t> winner = results.choices[plan.goal.cost].overall) {
    const std::size_t number = point_to_route(plan, results, results.means[*winner]);
    if (results.routes.contains(number) || stop.received()) return;
    const Point& point = plan.points[number];
    const PointOutcome route = route_point(
        plan, point, [&](const Measurer& measure) { return measure_point(plan, point, registry, measure); },
        stop);
    if (route.pending()) return;
    store_route(folder.routes(), {point.hash, route});
    results.routes[number] = route;
    results = find_choices(plan, std::move(results.outcomes), std::move(results.routes));
  }
}

ExitStatus run_sweep(const Arguments& arguments, const Registry& registry, Console& console) {
  const std::optional<std::size_t> jobs = arguments.whole("--jobs", 1, most_jobs);
  if (const auto plan_file = arguments.value("--task-plan")) {
    run_slurm_task(*plan_file, arguments.whole("--task", 0, limits::sweep_points).value_or(0),
                   arguments.whole("--tasks", 1, limits::sweep_points).value_or(1), jobs.value_or(1),
                   registry);
    return ExitStatus::done;
  }
  check_usage(arguments);
  Sweep sweep = sweep_from(arguments, registry);
  if (arguments.has("--route")) prepare_to_route(sweep);
  const Plan& plan = sweep.plan;
  const SlurmOptions slurm = slurm_options_from(arguments, sweep.sbatch, jobs);
  console.warn(first_warnings(plan.warnings));
  if (arguments.has("--dry-run")) {
    console.print(fmt::format("{}: ok, {}\n", printable(plan.file), counted(plan.points.size(), "point")));
    return ExitStatus::done;
  }

  const SweepFolder folder(*arguments.value("--output"), plan.is_search() ? Maker::search : Maker::sweep);
  const std::vector<Point> missing = unfinished_points(folder.store(), plan.points);
  if (arguments.has("SWEEP")) write_plan(folder.plan(), plan, plan.points);
  tell::note(fmt::format("{}: {} done already, {} to run", counted(plan.points.size(), "point"),
                         with_commas(plan.points.size() - missing.size()), with_commas(missing.size())));
  StopSignals stop;
  bool left_to_slurm = false;
  if (!missing.empty() && !arguments.has("--collect")) {
    if (arguments.has("--slurm")) {
      left_to_slurm = run_on_slurm(plan, missing, folder.store(), slurm, stop);
    } else {
      run_points(plan, missing, jobs.value_or(usable_cores()), folder.store(), registry, stop);
    }
  }
  SweepResults results = find_choices(plan, stored_outcomes(folder.store(), plan.points),
                                      stored_routes(folder.routes(), plan.points));
  if (arguments.has("--route")) confirm_winner(plan, results, folder, registry, stop);
  // A second Ctrl-C need not wait for the files.
  stop.release();
  const std::string json = publish(plan, results, folder);
  console.print(arguments.has("--json") ? json : digest(plan, results));
  stop.pass_on();
  return results.succeeded() == plan.points.size() || left_to_slurm ? ExitStatus::done : ExitStatus::unmet;
}

}  // namespace
}  // namespace tapline::sweeps

tapline::Command tapline::sweep_command() {
  using enum Option::Takes;
  return {
      "sweep",
      "Run many designs, and find the cheapest that meets your requirements",
      {{"SWEEP", "A YAML file with a `base` experiment and keys to `vary`"},
       {"-o,--output", "The folder for the results. Points that it holds are not run again", one_value,
        "DIR"},
       {"--set", "Change a parameter for all points, as under the file's `set`", a_value_each_time,
        "KEY=VALUE"},
       {"-j,--jobs", "Points at a time (default: all cores); with --slurm, tasks at a time", one_value, "N"},
       {"--accuracy", "Find the cheapest design that reaches this: 0.99 or 99%", one_value, "SHARE"},
       {"--cost", "What to keep low: area (default), stored_bits, power_mw, worst_step_ns...", one_value,
        "MEASURE"},
       {"--require", "Allow only designs within a bound: fits=true, steps_per_second=1000, power_mw=5",
        a_value_each_time, "COLUMN=BOUND"},
       {"--route", "Confirm the winner by place and route, and move on to the next if it fails", nothing},
       {"--time-limit", "The longest that a point may take: 30s, 5min, 2h", one_value, "TIME"},
       {"--json", "Print results.json instead of the summary", nothing},
       {"--dry-run", "Check and count the points, and run none", nothing},
       {"--collect", "Write the results from what DIR holds, and run nothing. SWEEP may be left out",
        nothing},
       {"--slurm", "Run the points as a Slurm job array; DIR must be shared with the nodes", nothing},
       {"--sbatch", "Pass an option to sbatch: --sbatch=--partition=short", a_value_each_time, "OPTION"},
       {"--tasks", "The most tasks to pack the points into (default: 64)", one_value, "N"},
       {"--no-wait", "Submit the job and return; run the same command later to collect", nothing},
       {.names = "--task-plan", .hidden = true},
       {.names = "--task", .hidden = true}},
      sweeps::run_sweep};
}
