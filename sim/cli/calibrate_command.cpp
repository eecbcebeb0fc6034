#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <iterator>

#include "modules/core/text.hpp"
#include "sim/cli/command.hpp"
#include "sim/cost/calibration/designs.hpp"
#include "sim/cost/calibration/fit.hpp"
#include "sim/io/atomic_file.hpp"
#include "sim/io/scratch_folder.hpp"
#include "sim/output/destinations.hpp"
#include "sim/text/messages.hpp"
#include "sim/text/printable.hpp"

namespace tapline {
namespace {

Target target_to_calibrate(const Arguments& arguments, Inputs& inputs) {
  const std::optional<std::string> name = arguments.value("--target");
  const std::optional<std::string> liberty = arguments.value("--liberty");
  if (name.has_value() == liberty.has_value())
    throw InputError("give either --liberty FILE for standard cells, or --target NAME; see --help");
  if (arguments.has("--speed") && arguments.has("--kind")) throw InputError("--speed cannot go with --kind");
  const bool keeps_prices = arguments.has("--kind") || arguments.has("--speed");
  Target target;
  if (name) {
    const Node choice = Node::scalar(*name, Location::in("--target"));
    target = keeps_prices ? *find_target(choice, inputs) : find_device(choice, inputs);
  } else if (liberty) {
    if (keeps_prices)
      throw InputError("--kind and --speed change a target that exists, so they need --target");
    target.description = "Standard cells from " + stem_of(*liberty);
    target.liberty = std::filesystem::absolute(*liberty);
  }
  if (!target.is_fpga()) inputs.note(target.liberty, {}, UINT32_MAX);
  return target;
}

ExitStatus calibrate(const Arguments& arguments, const Registry& registry, Console& console) {
  Inputs inputs;
  const ScratchFolder scratch;
  Target target = target_to_calibrate(arguments, inputs);
  SamplingOptions options{.cache = arguments.value("--cache").value_or(scratch.path()),
                          .kinds = arguments.values("--kind"),
                          .jobs = arguments.whole("--jobs", 1, 1024).value_or(1)};
  std::vector<Node> configs =
      arguments.has("--only") ? std::vector<Node>{} : calibration_designs(scratch.path());
  configs.resize(
      std::min<std::size_t>(configs.size(), arguments.whole("--first", 1, 1000).value_or(configs.size())));
  for (const std::string& path : arguments.values("--design")) configs.push_back(inputs.read_yaml(path, {}));
  if (configs.empty()) throw InputError("--only needs at least one --design");
  std::vector<std::string> read = keys_of(inputs.hashes());
  std::vector<Experiment> designs;
  for (const Node& config : configs) {
    designs.push_back(design_to_sample(config, registry));
    std::ranges::move(keys_of(designs.back().inputs.hashes()), std::back_inserter(read));
  }
  const std::string path = arguments.value("--output").value_or("");
  // A target file may be calibrated again in place.
  check_destinations(
      {{.option = "-o", .path = path, .may_replace = arguments.value("--target").value_or("")}}, read);
  target.tools = tools_for(target);
  AtomicFile output(path);

  tell::note(fmt::format("measuring with {}", printable(target.tools)));
  const std::vector<Sample> samples = take_samples(designs, target, options);
  if (arguments.has("--speed")) {
    fit_speed(target, samples);
  } else {
    fit_target(target, samples, options.kinds);
  }
  output.write(target_text(target));
  output.commit();
  console.print(aligned(residuals(target, samples), 0, 1));
  tell::note(fmt::format("wrote {}", printable(path)));
  return ExitStatus::done;
}

}  // namespace

Command calibrate_command() {
  constexpr auto one = Option::Takes::one_value;
  constexpr auto several = Option::Takes::a_value_each_time;
  return {
      "calibrate",
      "Make a target file, by measuring small designs with Yosys, nextpnr and OpenSTA",
      {{"-o,--output", "The target file to write", one, "FILE", true},
       {"--liberty", "A library of standard cells", one, "FILE"},
       {"--target",
        "Instead of --liberty, a target to measure again: a shipped name, or a file that describes a device",
        one, "NAME"},
       {"--design", "A config to measure beside the shipped designs", several, "CONFIG"},
       {"--only", "Leave out the shipped designs", Option::Takes::nothing},
       {"--first", "Measure only this many of the shipped designs, which is quicker and rougher", one, "N"},
       {"--kind", "Add or redo this kind, and keep the target's other figures", several, "KIND"},
       {"--speed", "Fit only how fast this part is, and keep the target's prices", Option::Takes::nothing},
       {"--cache", "Keep the tools' results here, so that none is computed twice", one, "DIR"},
       {"-j,--jobs", "Designs to measure at once (default 1)", one, "N"}},
      calibrate};
}

}  // namespace tapline
