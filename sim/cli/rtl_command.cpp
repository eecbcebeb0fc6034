#include <fmt/core.h>

#include "sim/cli/command.hpp"
#include "sim/io/atomic_file.hpp"
#include "sim/io/scratch_folder.hpp"
#include "sim/rtl/verilator.hpp"
#include "sim/rtl/yosys.hpp"
#include "sim/text/numbers.hpp"
#include "sim/text/printable.hpp"

namespace tapline {
namespace {

ExitStatus export_verilog(const Arguments& arguments, const Registry& registry) {
  const std::optional<std::string> folder = arguments.value("--output");
  const bool keeps = arguments.has("--keep-design");
  if (folder && folder->empty()) throw InputError("-o needs the name of a folder");
  if (!folder && keeps) throw InputError("--keep-design needs -o DIR, the folder that holds your Verilog");
  if (!folder && !arguments.has("--verify") && !arguments.has("--synth")) {
    throw InputError("give -o DIR to write the Verilog, or --verify or --synth to check it; see --help");
  }
  const Experiment experiment = experiment_from(arguments, registry);
  rtl::check_exportable(experiment.netlist);

  // A missing tool is reported before any long work.
  const auto verilator = arguments.has("--verify") ? std::optional{rtl::Verilator{}} : std::nullopt;
  const auto yosys = arguments.has("--synth") ? std::optional{rtl::Yosys{}} : std::nullopt;
  std::optional<ScratchFolder> scratch;
  const rtl::Export design =
      rtl::write_export(experiment, folder ? *folder : scratch.emplace().path(), keeps);
  print_warnings(design.warnings);
  if (folder) {
    fmt::print(stderr, "wrote {}: {}, and a test bench of {}\n", printable(*folder),
               counted(design.blocks.size(), "module"), counted(design.cycles.count, "cycle"));
  }

  bool agrees = true;
  const auto show = [&agrees](const rtl::Finding& finding) {
    print_result(finding.report);
    agrees = agrees && finding.agrees;
  };
  if (verilator) {
    fmt::print(stderr, "building the test bench with Verilator, to run {}\n",
               counted(design.cycles.count, "cycle"));
    show(verilator->verify(design));
  }
  if (yosys) {
    fmt::print(stderr, "synthesising with Yosys\n");
    show(yosys->synthesise(design));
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
               {"--synth", "Synthesise for iCE40 with Yosys, and report cells and RAM bits", flag},
               {"--keep-design", "Leave the design's Verilog in DIR as it is, to check your edits", flag}}),
          export_verilog};
}

}  // namespace tapline
