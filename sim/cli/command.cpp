#include "sim/cli/command.hpp"

#include <fmt/format.h>

#include <cstdio>
#include <sstream>

#include "sim/memory/memory_file.hpp"
#include "sim/text/printable.hpp"

namespace tapline {

std::optional<std::string> Arguments::value(const std::string& name) const {
  const std::vector<std::string> all = values(name);
  return all.empty() ? std::nullopt : std::optional{all.back()};
}

std::vector<std::string> Arguments::values(const std::string& name) const {
  return has(name) ? given.at(name) : std::vector<std::string>{};
}

std::optional<std::uint64_t> Arguments::whole(const std::string& name, std::uint64_t least,
                                              std::uint64_t most) const {
  const std::optional<std::string> text = value(name);
  return text ? std::optional{Node::scalar(*text, Location::in(name)).as_whole(least, most)} : std::nullopt;
}

std::vector<Option> with_config_options(std::vector<Option> others) {
  others.insert(others.begin(),
                {{.names = "CONFIG", .help = "The experiment, in YAML", .required = true},
                 {"--set", "Change a parameter: networks=5, delays=[1,2,5], net.lanes=32, seed=2",
                  Option::Takes::a_value_each_time, "KEY=VALUE"}});
  return others;
}

Experiment experiment_from(const Arguments& arguments, const Registry& registry) {
  std::vector<Setting> settings;
  for (const std::string& text : arguments.values("--set")) settings.push_back(parse_setting(text));
  const std::string config = arguments.value("CONFIG").value_or("");
  const auto memory = arguments.value("--load");
  if (!memory) return load_experiment(config, settings, registry);
  Inputs inputs;
  Node tree = load_config(config, settings, inputs);
  return load_with_memory(std::move(tree), std::move(inputs), registry, *memory);
}

void print_warnings(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings)
    std::fputs(fmt::format("warning: {}\n", printable(warning)).c_str(), stderr);
}

std::string printable_lines(const std::string& message) {
  std::string text;
  std::istringstream lines(message);
  for (std::string line; std::getline(lines, line);) text += (text.empty() ? "" : "\n") + printable(line);
  return text;
}

void print_error(const std::string& message) {
  // Unlike fmt::print, this cannot throw if the stream is closed.
  std::fputs(fmt::format("error: {}\n", printable_lines(message)).c_str(), stderr);
}

}  // namespace tapline
