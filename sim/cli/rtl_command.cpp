#include <fmt/format.h>

#include <fstream>

#include "sim/cli/command.hpp"
#include "sim/io/atomic_file.hpp"
#include "sim/io/scratch_folder.hpp"
#include "sim/output/summary.hpp"
#include "sim/rtl/tools.hpp"
#include "sim/text/columns.hpp"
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

/// What the tools measured, beside what the device has and what a run estimates.
class Comparison {
 public:
  Comparison(const Target& target, const char* how) : rows_{{target.name, how, "of", "estimated", "error"}} {}

  void add(const char* title, double measured, std::uint64_t available, std::optional<double> estimated,
           int decimals = 0) {
    const auto text = [&](double value) { return fmt::format("{:.{}f}", value, decimals); };
    rows_.push_back(
        {title, text(measured), available > 0 ? std::to_string(available) : "-",
         estimated ? text(*estimated) : "-",
         estimated && measured > 0 ? fmt::format("{:+.1f}%", 100 * (*estimated / measured - 1)) : "-"});
  }
  std::string text() const { return aligned(rows_, 0, 1); }

 private:
  TextRows rows_;
};

std::optional<double> estimated(const Estimate& estimate, double Size::* member) {
  return estimate.size ? std::optional{*estimate.size.*member} : std::nullopt;
}

std::string routing_beside(const Estimate& estimate, const rtl::Routing& routing, const Target& target) {
  Comparison table(target, "routed");
  table.add("logic cells", static_cast<double>(routing.logic_cells), target.logic_cells,
            estimated(estimate, &Size::logic_cells));
  table.add("RAM blocks", static_cast<double>(routing.ram_blocks), target.ram_blocks,
            estimated(estimate, &Size::ram_blocks));
  if (routing.clock_mhz) table.add("clock, MHz", *routing.clock_mhz, 0, estimate.reachable_mhz, 1);
  return table.text();
}

/// For a target that has no router.
std::string synthesis_beside(const Estimate& estimate, const std::string& folder, const Target& target,
                             const std::optional<rtl::OpenSta>& opensta) {
  const Size size = rtl::synthesised_size(folder, target);
  Comparison table(target, "synthesised");
  const auto add = [&](const char* title, double Size::* member, std::uint64_t available) {
    table.add(title, size.*member, available, estimated(estimate, member));
  };
  if (!opensta) {
    add("logic cells", &Size::logic_cells, target.logic_cells);
    add("LUTs as memory", &Size::memory_luts, 0);
    add("RAM blocks", &Size::ram_blocks, target.ram_blocks);
    add("DSP blocks", &Size::dsp_blocks, target.dsp_blocks);
    return table.text();
  }
  const rtl::Timing timing = opensta->analyse(folder);
  add("area of logic, µm²", &Size::logic_um2, 0);
  table.add("clock, MHz", 1e3 / timing.period_ns, 0, estimate.reachable_mhz, 1);
  if (!estimate.clock_mhz || !estimate.activity) return table.text();
  table.add("power of logic, mW", timing.power_mw(*estimate.clock_mhz, *estimate.activity), 0,
            estimate.logic_power_mw, 3);
  return table.text() + fmt::format(
                            "\nBoth powers are at {:.4g} MHz, with {:.1f}% of wires switching in a cycle. "
                            "RAMs are left out.\n",
                            *estimate.clock_mhz, 100 * *estimate.activity);
}

/// The tools that the options ask for. Made first, so that a missing one is reported before any long work.
struct RtlTools {
  std::optional<rtl::Verilator> verilator;
  std::optional<rtl::Yosys> yosys;
  std::optional<rtl::OpenSta> opensta;
  std::optional<rtl::Nextpnr> nextpnr;

  RtlTools(const Arguments& arguments, const Target& target) {
    if (arguments.has("--verify")) verilator.emplace();
    if (arguments.has("--synth") || arguments.has("--route")) yosys.emplace();
    if (yosys && !target.is_fpga()) opensta.emplace();
    if (arguments.has("--route")) nextpnr.emplace();
  }
};

ExitStatus export_verilog(const Arguments& arguments, const Registry& registry) {
  check_rtl_options(arguments);
  const std::optional<std::string> folder = arguments.value("--output");
  const bool routes = arguments.has("--route");
  Experiment experiment = experiment_from(arguments, registry);
  rtl::check_exportable(experiment.netlist);
  if (!experiment.config.find("target")) experiment.target = shipped_target("ice40-hx8k");
  const Target& target = *experiment.target;
  if (routes && target.device.empty())
    experiment.config.at("target").fail(
        "--route needs an iCE40, since no router for this one is known; use --synth");

  const auto [verilator, yosys, opensta, nextpnr] = RtlTools{arguments, target};
  std::optional<ScratchFolder> scratch;
  const rtl::Export design = rtl::write_export(
      experiment, target, folder ? *folder : scratch.emplace().path(), arguments.has("--keep-design"));
  print_warnings(warnings_of(experiment, design.run));
  if (folder) {
    fmt::print(stderr, "wrote {}: {}, and a test bench of {}\n", printable(*folder),
               counted(design.run.modules.size(), "module"), counted(design.run.cycles.count, "cycle"));
    fmt::print(stderr, "{}", rtl::capacities_of(experiment.netlist, design.run));
  }

  bool passed = true;
  const auto show = [&passed](const rtl::CheckResult& check) {
    print_result(check.report);
    passed = passed && check.passed;
  };
  if (verilator) {
    fmt::print(stderr, "building the test bench with Verilator, to run {}\n",
               counted(design.run.cycles.count, "cycle"));
    show(verilator->verify(design));
  }
  if (yosys) {
    fmt::print(stderr, "synthesising with Yosys\n");
    const rtl::CheckResult synthesis = yosys->synthesise(experiment.netlist, design, target);
    if (arguments.has("--synth") || !synthesis.passed) show(synthesis);
    if (target.device.empty())
      print_result("\n" +
                   synthesis_beside(estimate_of(experiment, design.run), design.folder, target, opensta));
  }
  if (nextpnr) {
    fmt::print(stderr, "placing and routing with nextpnr\n");
    const rtl::Routing routing = nextpnr->route(design, target, arguments.value("--pins"));
    print_result(routing_beside(estimate_of(experiment, design.run), routing, target));
    show(rtl::report_of(routing, design));
    if (folder && routing.clock_mhz) {
      fmt::print(stderr, "wrote {}/tapline.bin{}\n", printable(*folder),
                 arguments.has("--pins")
                     ? ""
                     : ", on pins that nextpnr chose: give --pins before you load it into a board");
    }
  }
  return passed ? ExitStatus::done : ExitStatus::unmet;
}

}  // namespace

Command rtl_command() {
  constexpr auto flag = Option::Takes::nothing;
  return {
      "rtl", "Write the design as Verilog, with a test bench that checks every cycle",
      with_config_options(
          {{"-o,--output", "The folder to write", Option::Takes::one_value, "DIR"},
           {"--verify", "Run the test bench with Verilator, and report the first difference", flag},
           {"--synth", "Synthesise for the target with Yosys, and compare its size with the estimate", flag},
           {"--route", "Place and route for an iCE40 with nextpnr, and write a bitstream", flag},
           {"--pins", "With --route, a PCF file that gives each port its pin", Option::Takes::one_value,
            "FILE"},
           {"--load", "Start the hardware with a saved memory in it", Option::Takes::one_value, "FILE"},
           {"--keep-design", "Leave the design's Verilog in DIR as it is, to check your edits", flag}}),
      export_verilog};
}

}  // namespace tapline
