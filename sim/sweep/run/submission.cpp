#include "sim/sweep/run/submission.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <filesystem>
#include <sstream>

#include "modules/core/error.hpp"
#include "modules/core/text.hpp"
#include "sim/io/atomic_file.hpp"
#include "sim/sweep/store/folder.hpp"
#include "sim/text/messages.hpp"
#include "topologies/config/inputs.hpp"

namespace tapline::sweeps {
namespace {

using Exists = slurm::JobStatus::Exists;

/// How long a busy controller is given to answer, or to act on a request that sbatch has given up on. It is
/// three times Slurm's default MessageTimeout.
constexpr std::chrono::seconds controller_timeout{30};

/// Each slurm.conf names its own controller, which knows nothing of the others' jobs.
std::string controller_setting() {
  const char* path = std::getenv("SLURM_CONF");
  return fmt::format("SLURM_CONF={}", path ? path : "");
}

}  // namespace

std::vector<Submission> Submission::all_in(const std::string& store) {
  std::vector<Submission> all;
  for (const std::string& path : files_ending(store, ".job")) {
    slurm::Job job{.tag = stem_of(path)};
    std::istringstream lines{Inputs{}.read(path, {}, 10'000)};
    std::string address;
    std::string controller;
    std::getline(std::getline(lines, address), controller);
    if (!controller.empty() && controller != controller_setting()) {
      throw InputError(
          Location::in(path),
          fmt::format("this job was submitted with {}, so this Slurm cannot tell whether it has ended; "
                      "run the sweep with that setting, or delete this file if it has",
                      in_quotes(controller)));
    }
    job.read_address(trimmed(address));
    all.emplace_back(store, std::move(job));
  }
  return all;
}

void Submission::submit(const std::string& script, const std::vector<std::string>& arguments,
                        StopSignals& stop) {
  write_file(stem_ + ".sh", script);
  save();
  const slurm::JobStatus taken = slurm::submit(job_, arguments, stem_ + ".sh", stop);
  save();
  if (taken.exists == Exists::yes) return;
  if (taken.exists == Exists::no && slurm::look_up(job_, stop).exists == Exists::no) {
    for (const char* ending : {".job", ".plan", ".sh"}) std::remove((stem_ + ending).c_str());
  } else if (is_known_to_slurm(stop)) {
    return;
  } else {
    remove();
  }
  throw InputError("Slurm did not take the job:\n" + taken.reason);
}

bool Submission::is_queued(StopSignals& stop) {
  // Without an id, the first lookup finds even a job that has ended, so a second is needed.
  if (job_.id.empty() && !is_known_to_slurm(stop)) return false;
  return is_known_to_slurm(stop);
}

void Submission::remove() const {
  std::remove((stem_ + ".job").c_str());
  // A job that Slurm never showed may yet turn up, and would need its plan.
  if (job_.id.empty()) return;
  for (const char* ending : {".plan", ".sh"}) std::remove((stem_ + ending).c_str());
}

void Submission::save() const { write_file(stem_ + ".job", job_.address() + "\n" + controller_setting()); }

bool Submission::is_known_to_slurm(StopSignals& stop) {
  using Clock = std::chrono::file_clock;
  const Clock::time_point start = Clock::now();
  const Clock::time_point sent = std::min(start, std::filesystem::last_write_time(stem_ + ".job"));
  const bool had_id = !job_.id.empty();
  std::string reason;
  for (std::chrono::milliseconds pause{0}; !stop.wait({}) && Clock::now() < start + 2 * controller_timeout;) {
    const bool could_be_on_its_way = !had_id && Clock::now() < sent + controller_timeout;
    const slurm::JobStatus known = slurm::look_up(job_, stop);
    if (known.exists == Exists::yes && !had_id) save();
    if (known.exists == Exists::yes || (known.exists == Exists::no && !could_be_on_its_way))
      return known.exists == Exists::yes;
    reason = known.reason.empty() ? "" : " (" + known.reason + ")";
    if (pause.count() == 0)
      tell::note(fmt::format("asking Slurm again whether it has {}{}", job_.name(), reason));
    pause = std::min(pause + std::chrono::milliseconds{250}, std::chrono::milliseconds{3000});
    // The first wait consumes the signal that squeue has exited, which would cut the pause short.
    stop.wait({});
    stop.wait(pause);
  }
  throw std::runtime_error(fmt::format(
      "cannot tell whether Slurm has {}{}; the same command asks again before it submits anything",
      job_.name(), reason));
}

}  // namespace tapline::sweeps
