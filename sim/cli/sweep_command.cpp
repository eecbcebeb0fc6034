#include <fmt/core.h>

#include "modules/core/limits.hpp"
#include "sim/cli/command.hpp"
#include "sim/io/atomic_file.hpp"
#include "sim/sweep/plan/sweep_file.hpp"
#include "sim/sweep/results/csv_tables.hpp"
#include "sim/sweep/results/digest.hpp"
#include "sim/sweep/results/report.hpp"
#include "sim/sweep/results/results_json.hpp"
#include "sim/sweep/run/runner.hpp"
#include "sim/sweep/run/slurm.hpp"
#include "sim/sweep/run/slurm_client.hpp"
#include "sim/sweep/store/folder.hpp"
#include "sim/sweep/store/journal.hpp"
#include "sim/text/numbers.hpp"
#include "sim/text/printable.hpp"

namespace tapline::sweeps {
namespace {

constexpr std::size_t most_jobs = 10'000;
constexpr std::size_t most_warnings = 10;

/// The options that stand for keys of the sweep file.
Node aims_from(const Arguments& arguments) {
  Node aims;
  for (const auto& [option, key] :
       {std::pair{"--accuracy", "accuracy"}, {"--cost", "cost"}, {"--time-limit", "time_limit"}}) {
    if (const auto text = arguments.value(option)) aims.set(key, Node::scalar(*text, Location::in(option)));
  }
  return aims;
}

void check_usage(const Arguments& arguments) {
  if (!arguments.has("SWEEP") && !arguments.has("--collect"))
    throw InputError("SWEEP is required; see --help");
  if (!arguments.has("--output") && !(arguments.has("--dry-run") && arguments.has("SWEEP")))
    throw InputError("-o DIR is required; see --help");
  for (const std::string option : {"--sbatch", "--tasks", "--no-wait"}) {
    if (arguments.has(option) && !arguments.has("--slurm")) throw InputError(option + " needs --slurm");
  }
}

Sweep sweep_from(const Arguments& arguments, const Registry& registry) {
  if (const auto path = arguments.value("SWEEP")) return load_sweep(*path, aims_from(arguments), registry);
  Sweep sweep{read_plan(SweepFolder::plan_in(*arguments.value("--output")))};
  read_aims(aims_from(arguments), sweep.plan);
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

void print_some_warnings(std::vector<std::string> warnings) {
  if (warnings.size() > most_warnings) {
    warnings[most_warnings - 1] =
        fmt::format("and {} more", with_commas(warnings.size() - most_warnings + 1));
    warnings.resize(most_warnings);
  }
  print_warnings(warnings);
}

/// Returns whether every point has succeeded.
bool publish(const Plan& plan, const SweepFolder& folder, bool as_json) {
  const Findings findings = find_choices(plan, stored_outcomes(folder.store(), plan.points));
  const auto& [results, means, json, report] = result_files;
  write_file(folder.file(results), results_csv(plan, findings));
  write_file(folder.file(means), means_csv(plan, findings));
  const std::string json_results = results_json(plan, findings);
  write_file(folder.file(json), json_results);
  write_file(folder.file(report), sweep_report(plan, findings));
  fmt::print(stderr, "wrote {}, {}, {} and {}\n", printable(folder.file(results)), means, json, report);
  print_result(as_json ? json_results : sweep_digest(plan, findings));
  return findings.succeeded() == plan.points.size();
}

ExitStatus run_sweep(const Arguments& arguments, const Registry& registry) {
  const std::optional<std::size_t> jobs = arguments.whole("--jobs", 1, most_jobs);
  if (const auto plan_file = arguments.value("--task-plan")) {
    run_slurm_task(*plan_file, arguments.whole("--task", 0, limits::sweep_points).value_or(0),
                   arguments.whole("--tasks", 1, limits::sweep_points).value_or(1), jobs.value_or(1),
                   registry);
    return ExitStatus::done;
  }
  check_usage(arguments);
  const Sweep sweep = sweep_from(arguments, registry);
  const Plan& plan = sweep.plan;
  const SlurmOptions slurm = slurm_options_from(arguments, sweep.sbatch, jobs);
  print_some_warnings(plan.warnings);
  if (arguments.has("--dry-run")) {
    print_result(fmt::format("{}: ok, {}\n", printable(plan.file), counted(plan.points.size(), "point")));
    return ExitStatus::done;
  }

  const SweepFolder folder(*arguments.value("--output"));
  const std::vector<Point> missing = unfinished_points(folder.store(), plan.points);
  if (arguments.has("SWEEP")) write_plan(folder.plan(), plan, plan.points);
  fmt::print(stderr, "{}: {} done already, {} to run\n", counted(plan.points.size(), "point"),
             with_commas(plan.points.size() - missing.size()), with_commas(missing.size()));
  StopSignals stop;
  bool left_to_slurm = false;
  if (!missing.empty() && !arguments.has("--collect")) {
    if (arguments.has("--slurm")) {
      left_to_slurm = run_on_slurm(plan, missing, folder.store(), slurm, stop);
    } else {
      run_points(plan, missing, jobs.value_or(usable_cores()), folder.store(), registry, stop);
    }
  }
  // A second Ctrl-C need not wait for the files.
  stop.release();
  const bool all_ok = publish(plan, folder, arguments.has("--json"));
  stop.pass_on();
  return all_ok || left_to_slurm ? ExitStatus::done : ExitStatus::unmet;
}

}  // namespace
}  // namespace tapline::sweeps

tapline::Command tapline::sweep_command() {
  using enum Option::Takes;
  return {
      "sweep",
      "Run many designs, and find the cheapest that is accurate enough",
      {{"SWEEP", "A YAML file with a `base` experiment and keys to `vary`"},
       {"-o,--output", "The folder for the results. Points that it holds are not run again", one_value,
        "DIR"},
       {"-j,--jobs", "Points at a time (default: all cores); with --slurm, tasks at a time", one_value, "N"},
       {"--accuracy", "Find the cheapest design that reaches this: 0.99 or 99%", one_value, "SHARE"},
       {"--cost", "What to keep low: stored_bits (default), cycles, energy, cycles_per_step...", one_value,
        "MEASURE"},
       {"--time-limit", "The most that a point may take: 30s, 5min, 2h", one_value, "TIME"},
       {"--json", "Print results.json instead of the digest", nothing},
       {"--dry-run", "Check and count the points, and run none", nothing},
       {"--collect", "Write the results from what DIR holds, and run nothing. SWEEP may be left out",
        nothing},
       {"--slurm", "Run the points as a Slurm job array; DIR must be shared with the nodes", nothing},
       {"--sbatch", "Pass an option on: --sbatch=--partition=short", a_value_each_time, "OPTION"},
       {"--tasks", "The most tasks to pack the points into (default: 64)", one_value, "N"},
       {"--no-wait", "Submit and return; the same command collects later", nothing},
       {.names = "--task-plan", .hidden = true},
       {.names = "--task", .hidden = true}},
      sweeps::run_sweep};
}
