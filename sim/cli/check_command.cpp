#include <fmt/format.h>

#include "sim/cli/command.hpp"
#include "sim/experiment/experiment.hpp"
#include "sim/inspect/resolved.hpp"
#include "sim/text/printable.hpp"
#include "topologies/config/yaml.hpp"

namespace tapline {
namespace {

std::string check_summary(const std::string& path, const Experiment& experiment) {
  const Netlist& netlist = experiment.netlist;
  const auto size = [&](std::size_t net) {
    return fmt::format("{}x{}", netlist.nets[net].shape.width, netlist.nets[net].shape.height);
  };
  return fmt::format(
      "{}: ok\n"
      "  topology        {}\n"
      "  modules         {}\n"
      "  channels        {}\n"
      "  longest delay   {}\n"
      "  frames          CS {}, US {}\n"
      "  script entries  {}\n",
      printable(path), printable(netlist.name), netlist.modules.size(), netlist.nets.size(),
      netlist.longest_delay.count, size(netlist.cs), size(netlist.us), experiment.workload->script.size());
}

ExitStatus check_config(const Arguments& arguments, const Registry& registry, Console& console) {
  const Experiment experiment = experiment_or_topology_from(arguments, registry, console);
  console.warn(experiment.workload->warnings());
  console.print(arguments.has("--resolved") ? emit_yaml(resolved_config(experiment))
                                            : check_summary(*arguments.value("CONFIG"), experiment));
  return ExitStatus::done;
}

}  // namespace

Command check_command() {
  return {"check", "Check a config, its data and its netlist, without simulating",
          with_config_options(
              {{"--resolved", "Print one self-contained config that runs the same", Option::Takes::nothing}}),
          check_config};
}

}  // namespace tapline
