#include "sim/sweep/run/slurm.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <unordered_set>

#include "modules/core/error.hpp"
#include "sim/output/progress.hpp"
#include "sim/sweep/plan/plan.hpp"
#include "sim/sweep/run/runner.hpp"
#include "sim/sweep/run/submission.hpp"
#include "sim/sweep/store/journal.hpp"
#include "sim/text/messages.hpp"
#include "sim/text/numbers.hpp"

namespace tapline::sweeps {
namespace {

using PointHashes = std::unordered_set<std::string>;

/// Removes from `wanted` the points that queued jobs already cover, and adds those jobs to `jobs`.
void adopt_jobs(const std::string& store, PointHashes& wanted, std::vector<Submission>& jobs,
                StopSignals& stop) {
  for (Submission& submission : Submission::all_in(store)) {
    if (!submission.is_queued(stop)) {
      submission.remove();
      continue;
    }
    std::size_t held = 0;
    for (const Point& point : read_plan(submission.plan_file()).points) held += wanted.erase(point.hash);
    tell::note(fmt::format("Slurm job {} is still queued, with {} of this sweep to do", submission.job().id,
                           counted(held, "point")));
    if (held > 0) jobs.push_back(std::move(submission));
  }
}

std::string job_script(const std::string& plan_file, std::size_t tasks) {
  return fmt::format(
      "#!/bin/sh\n"
      "exec {} sweep --task-plan {} --task \"${{SLURM_ARRAY_TASK_ID:-0}}\" --tasks {} "
      "--jobs \"${{SLURM_CPUS_PER_TASK:-1}}\"\n",
      shell_word(std::filesystem::read_symlink("/proc/self/exe").string()), shell_word(plan_file), tasks);
}

Submission submit_points(const Plan& plan, const std::vector<Point>& points, const std::string& store,
                         const SlurmOptions& options, StopSignals& stop) {
  const std::string folder = std::filesystem::absolute(store);
  const std::string clusters = slurm::clusters_named(options.sbatch);
  std::vector<std::string> arguments{"--open-mode=append", slurm::log_option(folder)};
  arguments.insert(arguments.end(), options.sbatch.begin(), options.sbatch.end());
  const std::size_t array = std::min({points.size(), options.tasks, slurm::largest_array(clusters, stop)});
  if (array > 0) {
    arguments.push_back(fmt::format("--array=0-{}{}", array - 1,
                                    options.at_once ? fmt::format("%{}", *options.at_once) : ""));
  }
  const std::size_t tasks = std::max<std::size_t>(array, 1);
  Submission submission(folder, {.tag = fresh_name(), .clusters = clusters});
  write_plan(submission.plan_file(), plan, points);
  submission.submit(job_script(submission.plan_file(), tasks), arguments, stop);
  tell::note(fmt::format("submitted Slurm job {}: {} in {}", submission.job().id,
                         counted(points.size(), "point"), counted(tasks, "task")));
  return submission;
}

void drop_ended_jobs(std::vector<Submission>& jobs, ProgressBar& bar, StopSignals& stop) {
  std::erase_if(jobs, [&](const Submission& submission) {
    slurm::Job job = submission.job();
    const slurm::JobStatus queued = slurm::look_up(job, stop);
    // The controller may be restarting, which jobs survive.
    if (queued.exists == slurm::JobStatus::Exists::unknown && !stop.wait({})) {
      bar.clear();
      tell::warning(fmt::format("{}; still waiting", queued.reason));
    }
    return queued.exists == slurm::JobStatus::Exists::no;
  });
}

void await_jobs(std::vector<Submission>& jobs, const Plan& plan, PointHashes awaited, JournalReader& journals,
                StopSignals& stop) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point start = Clock::now();
  Clock::time_point asked = start;
  const auto follow = [&] { journals.read_new([&](Record&& record) { awaited.erase(record.hash); }); };
  ProgressBar bar("points");
  while (!jobs.empty()) {
    // The controller and the file server are shared, so a long wait asks them ever less often.
    const auto pause =
        std::clamp(std::chrono::duration_cast<std::chrono::milliseconds>(Clock::now() - start) / 20,
                   std::chrono::milliseconds{250}, std::chrono::milliseconds{5000});
    if (stop.wait(pause)) return;
    follow();
    bar.update(plan.points.size() - awaited.size(), plan.points.size(), "Slurm job " + jobs.back().job().id);
    if (Clock::now() - asked < (awaited.empty() ? pause : 6 * pause)) continue;
    drop_ended_jobs(jobs, bar, stop);
    asked = Clock::now();
  }
  bar.clear();
  // NFS may show a node's last writes some seconds late.
  for (int look = 0; look < 4 && !awaited.empty() && !stop.wait(std::chrono::milliseconds{500}); ++look)
    follow();
  if (!awaited.empty()) {
    tell::warning(fmt::format("Slurm left {} undone; its logs are in the results' sweep-store folder",
                              counted(awaited.size(), "point")));
  }
}

/// `jobs` always lists the jobs known to be queued, even if this throws.
void submit_and_wait(const Plan& plan, const std::vector<Point>& points, const std::string& store,
                     const SlurmOptions& options, std::vector<Submission>& jobs, StopSignals& stop) {
  PointHashes wanted;
  for (const Point& point : points) wanted.insert(point.hash);
  PointHashes awaited = wanted;
  adopt_jobs(store, wanted, jobs, stop);
  // A job may have finished some since they were found missing.
  JournalReader journals(store);
  journals.read_new([&](Record&& record) {
    if (!record.outcome.ok()) return;
    wanted.erase(record.hash);
    awaited.erase(record.hash);
  });
  std::vector<Point> fresh;
  std::ranges::copy_if(points, std::back_inserter(fresh),
                       [&](const Point& point) { return wanted.contains(point.hash); });
  if (!fresh.empty()) jobs.push_back(submit_points(plan, fresh, store, options, stop));
  if (options.wait) await_jobs(jobs, plan, std::move(awaited), journals, stop);
}

}  // namespace

bool run_on_slurm(const Plan& plan, const std::vector<Point>& points, const std::string& store,
                  const SlurmOptions& options, StopSignals& stop) {
  std::vector<Submission> jobs;
  try {
    submit_and_wait(plan, points, store, options, jobs, stop);
  } catch (const std::exception& error) {
    // After Ctrl-C the results so far are still written.
    if (!stop.wait({})) throw;
    tell::note(fmt::format("stopped: {}", error.what()));
  }
  for (const Submission& submission : jobs) {
    tell::note(fmt::format(
        "Slurm job {} is still queued or running: the same command collects it, and `{}` cancels it",
        submission.job().id, submission.job().cancel_command()));
  }
  return !jobs.empty();
}

void run_slurm_task(const std::string& plan_file, std::size_t task, std::size_t tasks, std::size_t jobs,
                    const Registry& registry) {
  const Plan plan = read_plan(plan_file);
  if (plan.program_hash != running_program_hash())
    throw InputError("the program has changed since this job was submitted; run the sweep again");
  const std::string store = folder_part(plan_file);
  // Neighbouring points take about as long, so round-robin balances the tasks.
  std::vector<Point> share;
  for (std::size_t point = task; point < plan.points.size(); point += tasks)
    share.push_back(plan.points[point]);
  if (std::getenv("SLURM_RESTART_COUNT")) share = unfinished_points(store, share);
  StopSignals stop;
  run_points(plan, share, jobs, store, registry, stop);
  stop.pass_on();
}

}  // namespace tapline::sweeps
