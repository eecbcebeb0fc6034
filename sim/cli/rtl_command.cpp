#include <fmt/core.h>

#include <fstream>

#include "sim/cli/command.hpp"
#include "sim/io/atomic_file.hpp"
#include "sim/io/scratch_folder.hpp"
#include "sim/output/summary.hpp"
#include "sim/rtl/nextpnr.hpp"
#include "sim/rtl/verilator.hpp"
#include "sim/rtl/yosys.hpp"
#include "sim/text/numbers.hpp"
#include "sim/text/printable.hpp"

namespace tapline {
namespace {

void check_rtl_options(const Arguments& arguments) {
  const std::optional<std::string> folder = arguments.value("--output");
  if (folder && folder->empty()) throw InputError("-o needs the name of a folder");
  if (!folder && arguments.has("--keep-design"))
    throw InputError("--keep-design needs -o DIR, the folder that holds your Verilog");
  if (!folder && !arguments.has("--verify") && !arguments.has("--synth") && !arguments.has("--route"))
    throw InputError(
        "give -o DIR to write the Verilog, or --verify, --synth or --route to check it; see --help");
  if (const auto pins = arguments.value("--pins")) {
    if (!arguments.has("--route")) throw InputError("--pins needs --route");
    if (!std::ifstream{*pins}) throw InputError(Location::in(*pins), "cannot read this file of pins");
  }
}

ExitStatus export_verilog(const Arguments& arguments, const Registry& registry) {
  check_rtl_options(arguments);
  const std::optional<std::string> folder = arguments.value("--output");
  const bool routes = arguments.has("--route");
  Experiment experiment = experiment_from(arguments, registry);
  rtl::check_exportable(experiment.netlist);
  const Target target =
      experiment.target ? *experiment.target : find_target(Node::scalar("ice40-hx8k"), experiment.inputs);
  if (routes && target.device.empty())
    experiment.config.at("target").fail(
        "--route needs an iCE40, since no router for this one is known; use --synth");

  // A missing tool is reported before any long work.
  const auto verilator = arguments.has("--verify") ? std::optional{rtl::Verilator{}} : std::nullopt;
  const auto yosys = arguments.has("--synth") || routes ? std::optional{rtl::Yosys{}} : std::nullopt;
  const auto nextpnr = routes ? std::optional{rtl::Nextpnr{}} : std::nullopt;

  std::optional<ScratchFolder> scratch;
  const rtl::Export design = rtl::write_export(
      experiment, target, folder ? *folder : scratch.emplace().path(), arguments.has("--keep-design"));
  print_warnings(warnings_of(experiment, design.run));
  if (folder) {
    fmt::print(stderr, "wrote {}: {}, and a test bench of {}\n", printable(*folder),
               counted(design.run.modules.size(), "module"), counted(design.run.cycles.count, "cycle"));
    fmt::print(stderr, "{}", rtl::capacities_of(experiment.netlist, design.run));
  }

  bool agrees = true;
  const auto show = [&agrees](const rtl::Finding& finding) {
    print_result(finding.report);
    agrees = agrees && finding.agrees;
  };
  if (verilator) {
    fmt::print(stderr, "building the test bench with Verilator, to run {}\n",
               counted(design.run.cycles.count, "cycle"));
    show(verilator->verify(design));
  }
  if (yosys) {
    fmt::print(stderr, "synthesising with Yosys\n");
    const rtl::Finding synthesis = yosys->synthesise(experiment.netlist, design, target);
    if (arguments.has("--synth") || !synthesis.agrees) show(synthesis);
  }
  if (nextpnr) {
    fmt::print(stderr, "placing and routing with nextpnr\n");
    const rtl::Routing routing = nextpnr->route(design, target, arguments.value("--pins"));
    show(rtl::report_of(routing, design, target));
    if (folder && routing.clock_mhz) {
      fmt::print(stderr, "wrote {}/tapline.bin{}\n", printable(*folder),
                 arguments.has("--pins")
                     ? ""
                     : ", on pins that nextpnr chose: give --pins before you load it into a board");
    }
  }
  return agrees ? ExitStatus::done : ExitStatus::unmet;
}

}  // namespace

Command rtl_command() {
  constexpr auto flag = Option::Takes::nothing;
  return {"rtl", "Write the design as Verilog, with a test bench that checks every cycle",
          with_config_options(
              {{"-o,--output", "The folder to write", Option::Takes::one_value, "DIR"},
               {"--verify", "Run the test bench with Verilator, and report the first difference", flag},
               {"--synth", "Synthesise for the target with Yosys, and report cells and RAM bits", flag},
               {"--route", "Place and route for an iCE40 with nextpnr, and write a bitstream", flag},
               {"--pins", "With --route, a PCF file that gives each port its pin", Option::Takes::one_value,
                "FILE"},
               {"--load", "Start the hardware with a saved memory in it", Option::Takes::one_value, "FILE"},
               {"--keep-design", "Leave the design's Verilog in DIR as it is, to check your edits", flag}}),
          export_verilog};
}

}  // namespace tapline
