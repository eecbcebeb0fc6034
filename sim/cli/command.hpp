#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "modules/core/kind.hpp"
#include "sim/cli/console.hpp"
#include "sim/experiment/settings.hpp"
#include "topologies/config/inputs.hpp"

namespace tapline {

struct Experiment;

enum class ExitStatus : int { done = 0, unmet = 1, bad_input = 2, failure = 3 };

struct Option {
  enum class Takes : std::uint8_t { nothing, one_value, a_value_each_time };

  /// `--json`, `-o,--output`, or `CONFIG` for a positional. The last name is its key in `Arguments`.
  std::string names;
  std::string help;
  Takes takes = Takes::one_value;
  std::string value_name{};  ///< For the help text: `FILE`.
  bool required = false;
  bool hidden = false;
};

/// What the user asked of a command.
struct Arguments {
  std::map<std::string, std::vector<std::string>> given;  ///< The values of each option.
  // What Python passes in memory.
  std::vector<Setting> settings{};  ///< These follow those of `--set`.
  Inputs inputs{};

  bool has(const std::string& name) const { return given.contains(name); }
  std::optional<std::string> value(const std::string& name) const;
  std::vector<std::string> values(const std::string& name) const;
  /// Throws an InputError if the value is outside the range.
  std::optional<std::uint64_t> whole(const std::string& name, std::uint64_t least, std::uint64_t most) const;
};

/// A subcommand, described without CLI11, which is slow to compile.
struct Command {
  std::string name;
  std::string help;
  std::vector<Option> options;
  std::function<ExitStatus(const Arguments&, const Registry&, Console&)> run;
};

/// `CONFIG` and `--set`, followed by `others`.
std::vector<Option> with_config_options(std::vector<Option> others);
/// The experiment that those two options name.
Experiment experiment_from(const Arguments& arguments, const Registry& registry);
/// The same, but `CONFIG` may also be a topology, which gets an empty script. Shows the netlist's warnings.
Experiment experiment_or_topology_from(const Arguments& arguments, const Registry& registry,
                                       Console& console);

// Each is defined in a file of its own.
Command run_command();
Command check_command();
Command draw_command();
Command kinds_command();
Command schema_command();
Command examples_command();
Command analyze_command();
Command sweep_command();
Command search_command();
Command rtl_command();
Command emulate_command();
Command calibrate_command();

}  // namespace tapline
