#include "sim/sweep/run/slurm.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <unordered_set>

#include "sim/io/atomic_file.hpp"
#include "sim/output/progress.hpp"
#include "sim/sweep/plan/shell_words.hpp"
#include "sim/sweep/run/runner.hpp"
#include "sim/sweep/run/slurm_client.hpp"
#include "sim/sweep/store/journal.hpp"
#include "sim/text/numbers.hpp"
#include "topologies/config/inputs.hpp"
#include "topologies/config/text.hpp"

namespace tapline::sweeps {
namespace {

using PointHashes = std::unordered_set<std::string>;

/// A submission is three files of the store: STEM.plan, the script STEM.sh, and STEM.job with Slurm's id.
void remove_submission(const std::string& stem) {
  for (const char* ending : {".plan", ".sh", ".job"}) std::remove((stem + ending).c_str());
}

/// Takes from `wanted` what queued jobs hold already, and returns those jobs.
std::vector<std::string> adopt_jobs(const std::string& store, PointHashes& wanted) {
  std::vector<std::string> jobs;
  for (const std::string& path : files_ending(store, ".job")) {
    const std::string stem = path.substr(0, path.rfind('.'));
    const std::string job = Inputs{}.read(path, {}, 1000);
    if (!slurm::is_queued(job)) {
      remove_submission(stem);
      continue;
    }
    std::size_t held = 0;
    for (const Point& point : read_plan(stem + ".plan").points) held += wanted.erase(point.hash);
    if (held > 0) jobs.push_back(job);
    fmt::print(stderr, "Slurm job {} is still queued, with {} of this sweep to do\n", job,
               counted(held, "point"));
  }
  return jobs;
}

std::string job_script(const std::string& plan_file, std::size_t tasks) {
  return fmt::format(
      "#!/bin/sh\n"
      "exec {} sweep --task-plan {} --task \"${{SLURM_ARRAY_TASK_ID:-0}}\" --tasks {} "
      "--jobs \"${{SLURM_CPUS_PER_TASK:-1}}\"\n",
      shell_word(std::filesystem::read_symlink("/proc/self/exe").string()), shell_word(plan_file), tasks);
}

std::string submit_points(const Plan& plan, const std::vector<Point>& points, const std::string& store,
                          const SlurmOptions& options) {
  const std::string folder = std::filesystem::absolute(store);
  // Of two options with one name, sbatch takes the later.
  std::vector<std::string> arguments{"--job-name=tapline", "--open-mode=append", slurm::log_option(folder)};
  arguments.insert(arguments.end(), options.sbatch.begin(), options.sbatch.end());
  const std::size_t array = std::min({points.size(), options.tasks, slurm::largest_array()});
  if (array > 0) {
    arguments.push_back(fmt::format("--array=0-{}{}", array - 1,
                                    options.at_once ? fmt::format("%{}", *options.at_once) : ""));
  }
  const std::size_t tasks = std::max<std::size_t>(array, 1);
  const std::string stem = folder + fresh_name();
  std::string job;
  try {
    write_plan(stem + ".plan", plan, points);
    write_file(stem + ".sh", job_script(stem + ".plan", tasks));
    job = slurm::submit(arguments, stem + ".sh");
  } catch (const std::exception&) {
    remove_submission(stem);
    throw;
  }
  fmt::print(stderr, "submitted Slurm job {}: {} in {}\n", job, counted(points.size(), "point"),
             counted(tasks, "task"));
  write_file(stem + ".job", job);
  return job;
}

void drop_ended_jobs(std::vector<std::string>& jobs, ProgressBar& bar) {
  try {
    std::vector<std::string> queued;
    std::ranges::copy_if(jobs, std::back_inserter(queued), slurm::is_queued);
    jobs = queued;
  } catch (const std::runtime_error& error) {
    // Jobs outlive a restart of the controller.
    bar.clear();
    fmt::print(stderr, "warning: {}; still waiting\n", error.what());
  }
}

void await_jobs(std::vector<std::string>& jobs, const Plan& plan, PointHashes awaited,
                JournalReader& journals, StopSignals& stop) {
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
    bar.update(plan.points.size() - awaited.size(), plan.points.size(), "Slurm job " + joined(jobs));
    if (Clock::now() - asked < (awaited.empty() ? pause : 6 * pause)) continue;
    drop_ended_jobs(jobs, bar);
    asked = Clock::now();
  }
  bar.clear();
  // NFS may show a node's last writes some seconds late.
  for (int look = 0; look < 4 && !awaited.empty() && !stop.wait(std::chrono::milliseconds{500}); ++look)
    follow();
  if (!awaited.empty()) {
    fmt::print(stderr, "warning: Slurm left {} undone; its logs are in the results' sweep-store folder\n",
               counted(awaited.size(), "point"));
  }
}

}  // namespace

bool run_on_slurm(const Plan& plan, const std::vector<Point>& points, const std::string& store,
                  const SlurmOptions& options, StopSignals& stop) {
  PointHashes wanted;
  for (const Point& point : points) wanted.insert(point.hash);
  PointHashes awaited = wanted;
  std::vector<std::string> jobs = adopt_jobs(store, wanted);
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
  if (!fresh.empty()) jobs.push_back(submit_points(plan, fresh, store, options));
  if (options.wait) await_jobs(jobs, plan, std::move(awaited), journals, stop);
  for (const std::string& job : jobs) {
    fmt::print(stderr, "Slurm job {0} goes on: the same command collects it, and `scancel {0}` ends it\n",
               job.substr(0, job.find(';')));
  }
  return !jobs.empty();
}

void run_slurm_task(const std::string& plan_file, std::size_t task, std::size_t tasks, std::size_t jobs,
                    const Registry& registry) {
  const Plan plan = read_plan(plan_file);
  if (plan.program_hash != running_program_hash())
    throw InputError("the program has changed since this job was submitted; run the sweep again");
  const std::string store = folder_part(plan_file);
  // Neighbours cost about the same, so dealing them round evens out the tasks.
  std::vector<Point> share;
  for (std::size_t point = task; point < plan.points.size(); point += tasks)
    share.push_back(plan.points[point]);
  if (std::getenv("SLURM_RESTART_COUNT")) share = unfinished_points(store, share);
  StopSignals stop;
  run_points(plan, share, jobs, store, registry, stop);
  stop.pass_on();
}

}  // namespace tapline::sweeps
