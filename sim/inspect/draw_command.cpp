#include "sim/cli/command.hpp"
#include "sim/experiment/experiment.hpp"
#include "sim/inspect/drawing.hpp"
#include "sim/io/atomic_file.hpp"
#include "topologies/config/text.hpp"

namespace tapline {
namespace {

ExitStatus draw(const Arguments& arguments, const Registry& registry) {
  const auto path = arguments.value("--output");
  const std::string name = lower_case(path.value_or(".svg"));
  const auto picture = name.ends_with(".svg")                            ? netlist_svg
                       : name.ends_with(".png")                          ? netlist_png
                       : name.ends_with(".dot") || name.ends_with(".gv") ? netlist_dot
                                                                         : nullptr;
  if (picture == nullptr) throw InputError("-o: " + in_quotes(*path) + " must end in .svg, .png or .dot");
  const Experiment experiment = experiment_from(arguments, registry);
  print_warnings(experiment.netlist.warnings);
  if (path) {
    write_file(*path, picture(experiment.netlist));
  } else {
    print_result(picture(experiment.netlist));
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
