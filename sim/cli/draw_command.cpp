#include "modules/core/text.hpp"
#include "sim/cli/command.hpp"
#include "sim/experiment/experiment.hpp"
#include "sim/inspect/drawing.hpp"
#include "sim/io/atomic_file.hpp"

namespace tapline {
namespace {

auto picture_for(const std::string& path) {
  const std::string name = lower_case(path);
  if (name.ends_with(".svg")) return netlist_svg;
  if (name.ends_with(".png")) return netlist_png;
  if (name.ends_with(".dot") || name.ends_with(".gv")) return netlist_dot;
  throw InputError("-o: " + in_quotes(path) + " must end in .svg, .png or .dot");
}

ExitStatus draw(const Arguments& arguments, const Registry& registry, Console& console) {
  const auto path = arguments.value("--output");
  const auto picture = picture_for(path.value_or(".svg"));
  const Experiment experiment = experiment_or_topology_from(arguments, registry, console);
  if (path) {
    write_file(*path, picture(experiment.netlist));
  } else {
    console.print(picture(experiment.netlist));
  }
  return ExitStatus::done;
}

}  // namespace

Command draw_command() {
  return {"draw", "Draw the netlist",
          with_config_options({{.names = "-o,--output",
                                .help = "An .svg, .png or .dot file; without it, SVG goes to standard output",
                                .value_name = "FILE"}}),
          draw};
}

}  // namespace tapline
