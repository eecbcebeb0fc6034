#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>

#include "modules/core/text.hpp"
#include "sim/board/checks/verdict.hpp"
#include "sim/cli/board_option.hpp"
#include "sim/cli/command.hpp"
#include "sim/io/scratch_folder.hpp"
#include "sim/output/progress.hpp"
#include "sim/output/summary.hpp"
#include "sim/rtl/tools.hpp"
#include "sim/sweep/plan/plan.hpp"
#include "sim/text/columns.hpp"
#include "sim/text/json.hpp"
#include "sim/text/messages.hpp"
#include "sim/text/numbers.hpp"
#include "sim/text/printable.hpp"

namespace tapline {
namespace {

void check_rtl_options(const Arguments& arguments) {
  const std::optional<std::string> folder = arguments.value("--output");
  if (folder && folder->empty()) throw InputError("-o needs the name of a folder");
  if (!folder && !arguments.has("--board") && arguments.has("--keep-design"))
    throw InputError("--keep-design needs -o DIR, the folder that holds your Verilog");
  if (!folder && std::ranges::none_of(std::array{"--board", "--verify", "--synth", "--route"},
                                      std::bind_front(&Arguments::has, &arguments))) {
    throw InputError(
        "give -o DIR to write the Verilog, --board NAME for a bitstream, or --verify, --synth or --route to "
        "check it; see --help");
  }
  if (arguments.has("--pins") && arguments.has("--board"))
    throw InputError("a board has its own pins; leave out --pins, or write a board file");
  if (arguments.has("--pins") && !arguments.has("--route")) throw InputError("--pins needs --route");
}

Experiment experiment_to_export(Arguments arguments, const std::optional<Board>& board,
                                const Registry& registry) {
  for (const std::string& setting : board ? board->settings() : std::vector<std::string>{})
    arguments.settings.push_back(parse_setting(setting));
  if (const auto name = arguments.value("--target"))
    arguments.settings.push_back({"target", Node::scalar(*name, Location::in("--target"))});
  Experiment experiment = experiment_from(arguments, registry);
  if (board) experiment.target = board->target;
  // The hardware must not depend on which cues the test bench samples.
  experiment.chosen_pixel_bits = experiment.pixel_bits();
  rtl::check_exportable(experiment.netlist);
  if (arguments.has("--route") && experiment.target->device.empty()) {
    throw InputError(
        fmt::format("--route needs an iCE40, since no router for {} is known; give --target "
                    "ice40-hx8k, for example, or use --synth",
                    printable(experiment.target->name)));
  }
  return experiment;
}

/// What a tool measured, beside what the device has and what a run estimates.
struct MeasuredFigure {
  std::string name;
  double measured = 0;
  std::optional<std::uint64_t> available;
  std::optional<double> estimated;
  int decimals = 0;
};

/// Prints each finding as it comes or, with `--json`, all of them at the end.
class RtlOutput {
 public:
  RtlOutput(Console& console, bool as_json) : console_(console), as_json_(as_json) {}

  bool passed() const {
    return std::ranges::all_of(checks_, [](const auto& check) { return check.second.passed; });
  }

  void add_text(const std::string& text) {
    if (!as_json_) console_.print(text);
  }

  void add_check(const std::string& name, const rtl::CheckResult& check) {
    checks_[name] = check;
    add_text(check.report);
  }

  void add_figures(const Target& target, const char* how, std::vector<MeasuredFigure> figures) {
    TextRows rows{{target.name, how, "of", "estimated", "error"}};
    for (const auto& [name, measured, available, estimated, decimals] : figures) {
      rows.push_back(
          {name, fmt::format("{:.{}f}", measured, decimals), available ? std::to_string(*available) : "-",
           estimated ? fmt::format("{:.{}f}", *estimated, decimals) : "-",
           estimated && measured > 0 ? fmt::format("{:+.1f}%", 100 * (*estimated / measured - 1)) : "-"});
    }
    add_text(aligned(rows, 0, 1));
    figures_ = std::move(figures);
  }

  void add_flash_command(const std::string& command) {
    add_text(fmt::format("\nTo flash the board:\n  {}\n", printable(command)));
    flash_command_ = command;
  }

  /// `folder` is none if the Verilog was not kept.
  void finish(const Experiment& experiment, const rtl::Export& design,
              const std::optional<std::string>& folder) {
    if (!as_json_) return;
    JsonWriter json(std::bind_front(&Console::print, &console_));
    json.begin_object(JsonWriter::Layout::line_per_item);
    json.add("format", 1);
    json.add("folder", folder);
    json.add("target", experiment.target->name);
    json.add("trained", design.is_trained);
    json.key("files").list(folder ? design.sources : std::vector<std::string>{});
    json.add("modules", design.run.modules.size());
    json.add("cycles", design.run.cycles.count);
    json.add("sampled", design.is_sample);
    for (const char* name : {"verification", "synthesis", "routing"}) write_check(json.key(name), name);
    json.key("figures").list(figures_, [&](const MeasuredFigure& figure) {
      json.object([&] {
        json.add("name", figure.name);
        json.key("measured").shortest(figure.measured);
        json.add("available", figure.available);
        json.add("estimated", figure.estimated);
      });
    });
    json.add_or_null("flash", flash_command_);
    json.key("warnings").list(warnings_of(experiment, design.run));
    json.end_object();
    json.finish();
  }

 private:
  void write_check(JsonWriter& json, const std::string& name) const {
    const auto check = checks_.find(name);
    if (check == checks_.end()) {
      json.null();
      return;
    }
    json.object([&] {
      json.add("passed", check->second.passed);
      json.add("report", check->second.report);
    });
  }

  Console& console_;
  bool as_json_;
  std::map<std::string, rtl::CheckResult> checks_;
  std::vector<MeasuredFigure> figures_;
  std::string flash_command_;
};

/// `available` is 0 where the target sets no limit.
MeasuredFigure size_figure(const char* name, double measured, std::uint64_t available,
                           const Estimate& estimate, double Size::* member) {
  return {name, measured, available > 0 ? std::optional{available} : std::nullopt,
          estimate.size ? std::optional{*estimate.size.*member} : std::nullopt};
}

std::vector<MeasuredFigure> routed_figures(const Estimate& estimate, const rtl::Routing& routing,
                                           const Target& target) {
  std::vector figures{size_figure("logic cells", static_cast<double>(routing.logic_cells), target.logic_cells,
                                  estimate, &Size::logic_cells),
                      size_figure("RAM blocks", static_cast<double>(routing.ram_blocks), target.ram_blocks,
                                  estimate, &Size::ram_blocks)};
  if (target.dsp_blocks > 0) {
    figures.push_back(size_figure("DSP blocks", static_cast<double>(routing.dsp_blocks), target.dsp_blocks,
                                  estimate, &Size::dsp_blocks));
  }
  if (routing.clock_mhz) figures.push_back({"clock, MHz", *routing.clock_mhz, {}, estimate.reachable_mhz, 1});
  return figures;
}

/// For a target that has no router.
void add_synthesised_figures(const Estimate& estimate, const std::string& folder, const Target& target,
                             const std::optional<rtl::OpenSta>& opensta, RtlOutput& output) {
  const Size size = rtl::synthesised_size(folder, target);
  std::vector<MeasuredFigure> figures;
  const auto add = [&](const char* name, double Size::* member, std::uint64_t available) {
    figures.push_back(size_figure(name, size.*member, available, estimate, member));
  };
  std::string note;
  if (opensta) {
    const rtl::Timing timing = opensta->analyse(folder);
    add("area of logic, µm²", &Size::logic_um2, 0);
    figures.push_back({"clock, MHz", 1e3 / timing.period_ns, {}, estimate.reachable_mhz, 1});
    if (estimate.clock_mhz && estimate.activity) {
      const double power = timing.power_mw(*estimate.clock_mhz, *estimate.activity);
      figures.push_back({"power of logic, mW", power, {}, estimate.logic_power_mw, 3});
      note = fmt::format(
          "\nBoth powers are at {:.4g} MHz, with {:.1f}% of wires switching in a cycle. RAMs are left out.\n",
          *estimate.clock_mhz, 100 * *estimate.activity);
    }
  } else {
    add("logic cells", &Size::logic_cells, target.logic_cells);
    add("LUTs as memory", &Size::memory_luts, 0);
    add("RAM blocks", &Size::ram_blocks, target.ram_blocks);
    add("DSP blocks", &Size::dsp_blocks, target.dsp_blocks);
    figures.push_back(
        {"clock, MHz", 1e3 / rtl::synthesised_period_ns(folder, target), {}, estimate.reachable_mhz, 1});
    note =
        fmt::format("\nThe clock period is taken as {} times the delay of the logic, to allow for wires.\n",
                    target.family->wire_factor);
  }
  output.add_text("\n");
  output.add_figures(target, "synthesised", figures);
  output.add_text(note);
}

/// The tools that the options ask for. Made first, so that a missing one is reported before any long work.
struct RtlTools {
  std::optional<rtl::Verilator> verilator;
  std::optional<rtl::Yosys> yosys;
  std::optional<rtl::OpenSta> opensta;
  std::optional<rtl::Nextpnr> nextpnr;

  RtlTools(const Arguments& arguments, const Target& target) {
    if (arguments.has("--verify")) verilator.emplace();
    const bool routes = arguments.has("--route") || arguments.has("--board");
    if (arguments.has("--synth") || routes) yosys.emplace();
    if (yosys && !target.is_fpga()) opensta.emplace();
    if (routes) nextpnr.emplace(target);
  }
};

void describe(const rtl::Export& design, const Experiment& experiment) {
  const Target& target = *experiment.target;
  tell::note(fmt::format("wrote {}: {} for {}, {}, and a test bench of {}\n{}", printable(design.folder),
                         counted(design.run.modules.size(), "module"), printable(target.name),
                         design.is_trained ? "trained" : "empty", counted(design.run.cycles.count, "cycle"),
                         rtl::capacities_of(experiment.netlist, design.run)));
  if (!design.kept.empty()) {
    tell::note(fmt::format("kept, although this export's would differ: {}",
                           printable(joined(at_most(8, design.kept)))));
  }
  if (design.is_trained && !target.is_fpga() && rtl::taught_by_host(experiment.netlist) == nullptr) {
    tell::note(
        "only a simulator or an FPGA starts with what was learned. Name an FPGA with --target, or "
        "give --untrained for a chip that you will teach");
  }
}

rtl::Export write_design(const Arguments& arguments, const Experiment& experiment,
                         const std::optional<Board>& board, const std::string& folder) {
  ProgressBar bar("steps");
  return rtl::write_export(experiment, *experiment.target, folder,
                           {.untrained = arguments.has("--untrained"),
                            .keep_design = arguments.has("--keep-design"),
                            .board = board ? &*board : nullptr,
                            .samples = !arguments.has("--all"),
                            .progress = [&](Steps done, Steps most) { bar.update(done.count, most.count); }});
}

/// Learns and exports again with lower defaults, while that helps the design to fit its board.
void shrink_to_fit(Arguments arguments, const Registry& registry, const Board& board, Experiment& experiment,
                   rtl::Export& design) {
  const Node users_config = experiment.config;
  std::map<std::string, std::string> lowered;
  for (std::string setting;
       !(setting = BoardVerdict(board, experiment, design, "").smaller_setting(users_config)).empty();) {
    lowered[arguments.settings.emplace_back(parse_setting(setting)).key] = setting;
    experiment = experiment_to_export(arguments, board, registry);
    design = write_design(arguments, experiment, board, design.folder);
  }
  for (const auto& [key, setting] : lowered) {
    design.run.warnings.push_back(fmt::format(
        "the default design needs more RAM than the board has, so this one has {0}; to see how accurate it "
        "is, give `tapline run`{1}",
        setting, sweeps::set_option(setting)));
  }
}

rtl::CheckResult verify(const rtl::Export& design, const rtl::Verilator& verilator) {
  tell::note(fmt::format("building the test bench with Verilator, to run {}{}",
                         counted(design.run.cycles.count, "cycle"),
                         design.is_sample ? " of a sample of the script; --all runs all of it" : ""));
  ProgressBar bar("cycles");
  return verilator.verify(design, [&](Cycles done) { bar.update(done.count, design.run.cycles.count); });
}

/// The command that looks for a design for the same config and board.
std::string search_for_board(const Arguments& arguments, const Node& config) {
  std::string command = fmt::format("{} search {} --board {}", program_invocation_short_name,
                                    sweeps::shell_path(arguments.value("CONFIG").value_or("")),
                                    sweeps::shell_word(arguments.value("--board").value_or("")));
  // Settings of the design are the search's to choose, but those of the data still hold.
  for (const std::string& setting : arguments.values("--set")) {
    const std::string key = setting.substr(0, setting.find_first_of(".="));
    if (key != "topology" && config.find(key) != nullptr) command += sweeps::set_option(setting);
  }
  return printable(command);
}

void synthesise(const Experiment& experiment, const rtl::Export& design, const RtlTools& tools, bool reports,
                RtlOutput& output) {
  const Target& target = *experiment.target;
  tell::note("synthesising with Yosys");
  const rtl::CheckResult synthesis = tools.yosys.value().synthesise(experiment.netlist, design, target);
  if (reports || !synthesis.passed) output.add_check("synthesis", synthesis);
  if (target.device.empty())
    add_synthesised_figures(estimate_of(experiment, design.run), design.folder, target, tools.opensta,
                            output);
}

rtl::Routing route(const Target& target, const rtl::Export& design, const rtl::Nextpnr& nextpnr,
                   const std::optional<rtl::Pins>& pins, const Estimate& estimate, RtlOutput& output) {
  tell::note("placing and routing with nextpnr");
  const rtl::Routing routing = nextpnr.route(design, target, pins);
  output.add_figures(target, "routed", routed_figures(estimate, routing, target));
  return routing;
}

void build_for_board(const Arguments& arguments, const Board& board, const Experiment& experiment,
                     const rtl::Export& design, const RtlTools& tools, RtlOutput& output) {
  if (!output.passed()) {
    output.add_check("routing", {false, "\nIt differs from the simulator, so there is no bitstream.\n"});
    return;
  }
  const BoardVerdict verdict(board, experiment, design, search_for_board(arguments, experiment.config));
  // The user's edits may have changed what the estimates describe.
  if (const rtl::CheckResult early = verdict.before_synthesis(); !early.passed && design.kept.empty()) {
    output.add_check("routing", early);
    return;
  }
  synthesise(experiment, design, tools, arguments.has("--synth"), output);
  const rtl::Routing routing = route(*experiment.target, design, tools.nextpnr.value(),
                                     rtl::Pins{design.folder + "/board.pcf"}, verdict.estimate(), output);
  output.add_check("routing", verdict.after(routing));
  if (routing.is_usable())
    output.add_flash_command(board.flash + " " +
                             sweeps::shell_path(std::filesystem::path{design.folder} / "tapline.bin"));
}

ExitStatus export_verilog(const Arguments& arguments, const Registry& registry, Console& console) {
  check_rtl_options(arguments);
  const std::optional<Board> board = board_from(arguments);
  std::optional<std::string> folder = arguments.value("--output");
  if (board && !folder) folder = stem_of(arguments.value("CONFIG").value_or("")) + "-" + board->name;
  Experiment experiment = experiment_to_export(arguments, board, registry);
  const Target target = *experiment.target;
  std::optional<rtl::Pins> pins;
  if (const auto path = arguments.value("--pins")) pins = rtl::read_pins(*path, experiment.word_bits);
  const RtlTools tools{arguments, target};
  if (tools.nextpnr && pins) tools.nextpnr->check(*pins, target, experiment.word_bits);
  if (tools.nextpnr && board) check_pins_exist(*board, *tools.nextpnr);

  std::optional<ScratchFolder> scratch;
  rtl::Export design =
      write_design(arguments, experiment, board, folder ? *folder : scratch.emplace().path());
  if (board && !arguments.has("--keep-design"))
    shrink_to_fit(arguments, registry, *board, experiment, design);
  console.warn(warnings_of(experiment, design.run));
  if (folder) describe(design, experiment);

  RtlOutput output(console, arguments.has("--json"));
  if (tools.verilator) output.add_check("verification", verify(design, *tools.verilator));
  if (board) {
    build_for_board(arguments, *board, experiment, design, tools, output);
  } else if (tools.yosys) {
    synthesise(experiment, design, tools, arguments.has("--synth"), output);
  }
  if (tools.nextpnr && !board) {
    const rtl::Routing routing =
        route(target, design, *tools.nextpnr, pins, estimate_of(experiment, design.run), output);
    output.add_check("routing", rtl::report_of(routing, design));
    if (folder && routing.is_usable()) {
      tell::note(pins ? fmt::format("wrote {}/tapline.bin", printable(*folder))
                      : "for a bitstream, give --pins FILE or --board NAME");
    }
  }
  output.finish(experiment, design, folder);
  return output.passed() ? ExitStatus::done : ExitStatus::unmet;
}

}  // namespace

Command rtl_command() {
  constexpr auto flag = Option::Takes::nothing;
  return {
      "rtl", "Write the trained design as Verilog, with a test bench that checks every cycle",
      with_config_options(
          {{"-o,--output", "The folder to write", Option::Takes::one_value, "DIR"},
           {"--target", "The part or library to build for, in place of the config's",
            Option::Takes::one_value, "NAME"},
           {"--board", "Write a bitstream for " + joined(shipped_board_names()) + " or a board file",
            Option::Takes::one_value, "NAME"},
           {"--untrained", "Leave out what the script learns; the test bench then teaches it", flag},
           {"--verify", "Run the test bench with Verilator, and report the first difference", flag},
           {"--all", "Put every cue and whole streams into the test bench, in place of a sample", flag},
           {"--synth", "Synthesise for the target with Yosys, and compare its size with the estimate", flag},
           {"--route", "Place and route for an iCE40 with nextpnr", flag},
           {"--pins", "With --route, write a bitstream with the pins of this PCF file",
            Option::Takes::one_value, "FILE"},
           {"--load", "Start from a saved memory", Option::Takes::one_value, "FILE"},
           {"--json", "Print the result as JSON", flag},
           {"--keep-design", "Leave the design and your edits in DIR as they are, to check them", flag}}),
      export_verilog};
}

}  // namespace tapline
