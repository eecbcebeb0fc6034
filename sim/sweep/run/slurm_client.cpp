#include "sim/sweep/run/slurm_client.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <sstream>

#include "modules/core/error.hpp"
#include "sim/io/process.hpp"
#include "topologies/config/text.hpp"

namespace tapline::sweeps::slurm {
namespace {

ProcessResult call(const std::string& command, const std::vector<std::string>& arguments) {
  return run_process(find_program(command, "slurm-client"), arguments);
}

std::string ask(const std::string& command, const std::vector<std::string>& arguments) {
  const ProcessResult result = call(command, arguments);
  if (result.status != 0)
    throw std::runtime_error(fmt::format("{} failed: {}", command, trimmed(result.err)));
  return result.out;
}

/// The number in `NAME = 5` or `NAME=5`.
std::optional<std::size_t> number_after(const std::string& text, std::string_view name) {
  const std::size_t start = text.find(name);
  if (start == std::string::npos) return std::nullopt;
  return std::stoul(text.substr(text.find('=', start) + 1));
}

}  // namespace

std::size_t largest_array() {
  const std::string config = lower_case(ask("scontrol", {"show", "config"}));
  const std::size_t size = number_after(config, "\nmaxarraysize").value_or(1001);
  return std::min(size, number_after(config, "max_array_tasks").value_or(size));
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
    for (const char* ours : {"-a", "--array", "-W", "--wait", "--wrap"}) {
      if (name == ours)
        throw InputError(
            fmt::format("the sweep cannot pass {} to sbatch; see --tasks, --jobs and --no-wait", name));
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

std::string submit(std::vector<std::string> arguments, const std::string& script) {
  arguments.insert(arguments.end(), {"--parsable", script});
  const ProcessResult result = call("sbatch", arguments);
  const std::string job{trimmed(result.out)};
  if (result.status != 0 || job.empty())
    throw InputError(fmt::format("Slurm did not take the job:\n{}", trimmed(result.err)));
  fmt::print(stderr, "{}", result.err);
  // A site's plug-ins may print lines of their own first.
  return job.substr(job.rfind('\n') + 1);
}

bool is_queued(const std::string& job) {
  const std::size_t semicolon = job.find(';');
  // Asking for the job by its id is an error once Slurm has forgotten it.
  std::vector<std::string> arguments{"--me", "--all", "--noheader", "--format=%F"};
  if (semicolon != std::string::npos) arguments.push_back("--clusters=" + job.substr(semicolon + 1));
  std::istringstream ids{ask("squeue", arguments)};
  for (std::string id; ids >> id;) {
    if (id == job.substr(0, semicolon)) return true;
  }
  return false;
}

}  // namespace tapline::sweeps::slurm
