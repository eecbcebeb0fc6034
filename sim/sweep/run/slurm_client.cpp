#include "sim/sweep/run/slurm_client.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <limits>
#include <optional>
#include <sstream>

#include "modules/core/error.hpp"
#include "modules/core/text.hpp"
#include "sim/io/process.hpp"
#include "sim/text/messages.hpp"

namespace tapline::sweeps::slurm {
namespace {

/// Environment variables to hide from Slurm's commands. The others are kept: sites set SLURM_CONF and
/// defaults such as SBATCH_ACCOUNT, and the job needs the user's paths.
std::vector<std::string> misleading_variables() {
  return {// These filter or reshape the answers to our questions.
          "SQUEUE_", "SCONTROL_", "SLURM_DEBUG_FLAGS=", "SLURM_EXIT_ERROR=",
          // The sweep decides these, and passes them as options.
          "SBATCH_WAIT=", "SBATCH_ARRAY_INX=", "SBATCH_CLUSTERS=", "SLURM_CLUSTERS=",
          // If the sweep itself runs in a job, its tasks would take that job's values for their own.
          "SLURM_ARRAY_", "SLURM_CPUS_PER_TASK=", "SLURM_RESTART_COUNT="};
}

ProcessResult call(const std::string& command, std::vector<std::string> arguments,
                   const std::string& clusters, StopSignals& stop) {
  using namespace std::chrono_literals;
  if (!clusters.empty()) arguments.insert(arguments.begin(), "--clusters=" + clusters);
  std::optional slow_after = std::chrono::steady_clock::now() + 3s;
  const auto keep_waiting = [&](const std::string& err) {
    if (slow_after && std::chrono::steady_clock::now() > *slow_after) {
      tell::note(fmt::format("waiting for {}; Ctrl-C stops it\n{}", command, err));
      slow_after.reset();
    }
    return !stop.wait(200ms);
  };
  return run_process(find_program(command, "slurm-client"), arguments,
                     {.hidden_variables = misleading_variables(), .keep_waiting = keep_waiting});
}

/// Whether the connection to the controller failed. The exit status does not always show it. Nor does the
/// word "error", which Slurm also prints on every command for an outdated line of slurm.conf.
bool lost_contact(const ProcessResult& result) {
  const std::string said = lower_case(result.err);
  constexpr int killed = 128;
  return result.status > killed ||
         std::ranges::any_of(std::array{"timed out", "unable to contact", "zero bytes", "communication",
                                        "message send failure", "message receive failure", "unexpected m",
                                        "insane message", "connection re", "slurm_load_"},
                             [&](const char* sign) { return said.find(sign) != std::string::npos; });
}

std::string failure_of(const std::string& command, const ProcessResult& result) {
  const std::string_view said = trimmed(result.err.empty() ? result.out : result.err);
  return fmt::format("{} failed: {}", command,
                     said.empty() ? fmt::format("exit status {}", result.status) : std::string{said});
}

/// The number in `NAME = 5` or `NAME=5`.
std::optional<std::size_t> number_after(const std::string& text, std::string_view name) {
  const std::size_t start = text.find(name);
  if (start == std::string::npos) return std::nullopt;
  return std::stoul(text.substr(text.find('=', start) + 1));
}

/// Empty for the local cluster.
std::size_t largest_array_on(const std::string& cluster, StopSignals& stop) {
  const ProcessResult result = call("scontrol", {"show", "config"}, cluster, stop);
  const std::string config = lower_case(result.out);
  const std::optional<std::size_t> size = number_after(config, "maxarraysize");
  if (!size && (result.status != 0 || lost_contact(result)))
    throw std::runtime_error(failure_of("scontrol", result));
  constexpr std::size_t slurms_default = 1001;
  return std::min(size.value_or(slurms_default),
                  number_after(config, "max_array_tasks").value_or(std::numeric_limits<std::size_t>::max()));
}

bool is_id(std::string_view text) { return number_from<std::uint64_t>(text).has_value(); }

}  // namespace

void Job::read_address(std::string_view text) {
  const std::size_t semicolon = text.find(';');
  id = text.substr(0, semicolon);
  if (semicolon != std::string_view::npos) clusters = text.substr(semicolon + 1);
}

std::string Job::cancel_command() const {
  return fmt::format("scancel {}{}", clusters.empty() ? "" : "--clusters=" + clusters + " ", id);
}

std::string clusters_named(const std::vector<std::string>& arguments) {
  std::string clusters;
  for (const char* variable : {"SBATCH_CLUSTERS", "SLURM_CLUSTERS"}) {
    if (const char* value = std::getenv(variable); value != nullptr && *value != '\0') clusters = value;
  }
  for (std::size_t at = 0; at < arguments.size(); ++at) {
    const std::string& option = arguments[at];
    const bool is_short = option.starts_with("-M");
    const std::string name = option.substr(0, is_short ? 2 : option.find('='));
    if (!is_short && name != "--clusters" && name != "--cluster") continue;
    if (name != option) {
      clusters = option.substr(name.size() + (is_short ? 0 : 1));
    } else if (at + 1 < arguments.size()) {
      clusters = arguments[at + 1];
    }
  }
  return clusters;
}

std::size_t largest_array(const std::string& clusters, StopSignals& stop) {
  // scontrol asks one cluster at a time, and cannot list them all.
  if (clusters.empty() || clusters == "all") return largest_array_on("", stop);
  std::size_t largest = std::numeric_limits<std::size_t>::max();
  std::istringstream names{clusters};
  for (std::string name; std::getline(names, name, ',');)
    largest = std::min(largest, largest_array_on(name, stop));
  return largest;
}

std::vector<std::string> sbatch_arguments(const std::vector<std::string>& options) {
  std::vector<std::string> arguments;
  for (const std::string& typed : options) {
    const std::string option{trimmed(typed)};
    const std::size_t name_end = option.find_first_of(" =");
    const std::string name = option.substr(0, option.starts_with("--") ? name_end : 2);
    if (!option.starts_with('-') || name.size() < 2 || name == "--")
      throw InputError(
          fmt::format("expected an sbatch option such as --time=10, found {}", in_quotes(typed)));
    for (const char* ours : {"-a", "--array", "-W", "--wait", "--wrap", "--test-only"}) {
      if (name == ours)
        throw InputError(fmt::format(
            "the sweep cannot pass {} to sbatch; see --tasks, --jobs, --no-wait and --dry-run", name));
    }
    if (name_end != std::string::npos && option[name_end] == ' ') {
      arguments.insert(arguments.end(),
                       {option.substr(0, name_end), std::string{trimmed(option.substr(name_end))}});
    } else {
      arguments.push_back(option);
    }
  }
  return arguments;
}

std::string log_option(const std::string& folder) {
  // Slurm expands `%` in a path, unless the path has a backslash; either is escaped by doubling it.
  const char special = folder.find('\\') == std::string::npos ? '%' : '\\';
  std::string option = "--output=";
  for (const char letter : folder) option.append(letter == special ? 2 : 1, letter);
  return option + (special == '%' ? "slurm-%A_%a.log" : "slurm.log");
}

JobStatus submit(Job& job, std::vector<std::string> arguments, const std::string& script, StopSignals& stop) {
  // Of two options with one name sbatch takes the later, so a user's own name for the job wins.
  arguments.insert(arguments.begin(), "--job-name=" + job.name());
  arguments.insert(arguments.end(), {"--parsable", script});
  const ProcessResult result = call("sbatch", arguments, job.clusters, stop);
  // A site's plug-ins may print lines of their own.
  std::istringstream lines{result.out};
  for (std::string line; std::getline(lines, line);) {
    if (is_id(line.substr(0, line.find(';')))) job.read_address(trimmed(line));
  }
  if (result.status != 0 && job.id.empty())
    return {lost_contact(result) ? JobStatus::Exists::unknown : JobStatus::Exists::no,
            std::string{trimmed(result.err)}};
  tell::note(result.err);
  return {job.id.empty() ? JobStatus::Exists::unknown : JobStatus::Exists::yes, "sbatch printed no id"};
}

JobStatus look_up(Job& job, StopSignals& stop) {
  // Asking for the job by its id is an error once Slurm has forgotten it. The script's path has the tag even
  // if the job has another name.
  std::vector<std::string> arguments{"--me", "--all", "--format=%F %j %o"};
  // Only with headings does squeue say which cluster it is listing.
  if (job.clusters.empty()) arguments.emplace_back("--noheader");
  if (job.id.empty()) arguments.emplace_back("--states=all");
  const ProcessResult result = call("squeue", arguments, job.clusters, stop);
  constexpr std::string_view heading = "CLUSTER: ";
  std::string cluster = job.clusters;
  std::istringstream lines{result.out};
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(heading)) cluster = line.substr(heading.size());
    const std::string id = line.substr(0, line.find(' '));
    if (!is_id(id) || (id != job.id && line.find(job.tag) == std::string::npos)) continue;
    job.id = id;
    job.clusters = cluster;
    return {JobStatus::Exists::yes};
  }
  if (result.status != 0 || lost_contact(result))
    return {JobStatus::Exists::unknown, failure_of("squeue", result)};
  return {JobStatus::Exists::no};
}

}  // namespace tapline::sweeps::slurm
