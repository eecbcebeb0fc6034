#include "sim/rtl/export.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <map>

#include "modules/core/resource.hpp"
#include "sim/io/atomic_file.hpp"
#include "sim/output/summary.hpp"
#include "sim/rtl/bench_level.hpp"
#include "sim/rtl/top_level.hpp"
#include "sim/run/simulate.hpp"
#include "topologies/config/text.hpp"

namespace tapline::rtl {
namespace {

/// Texts by their paths in the folder.
using Files = std::map<std::string, std::string>;

/// Only the modules in use, so that a tool which is given `*.v` finds one top.
Files design_files(const Netlist& netlist, const std::vector<Block>& blocks, Bits pixel_bits) {
  Files files{{"tapline_top.v", top_level(netlist, blocks, pixel_bits)}};
  const auto use = [&files](const std::string& module) {
    const std::string name = fmt::format("tapline_{}.v", module);
    if (!files.contains(name)) files[name] = shipped_asset(name);
  };
  for (const Block& block : blocks) {
    use(block.instance->kind->name);
    for (const std::string& part : block.parts) use(part);
  }
  return files;
}

std::string one_a_line(const Files& files) { return joined(keys_of(files), "\n") + "\n"; }

}  // namespace

Export write_export(const Experiment& experiment, const std::string& folder, bool keep_design) {
  const Netlist& netlist = experiment.netlist;
  const Bits pixel_bits = experiment.pixel_bits();
  Recording recording(netlist, experiment.workload->stores, pixel_bits);
  const Result run = simulate(experiment, {.observers = {&recording}});
  const std::vector<Block> blocks = blocks_of(netlist, pixel_bits, run);

  const Files design = design_files(netlist, blocks, pixel_bits);
  Files others{{"bench/tapline_bench.v", bench_level(netlist, recording, pixel_bits, run.cycles)},
               {"bench/tapline_driver.v", std::string{shipped_asset("tapline_driver.v")}},
               {"bench/tapline_checker.v", std::string{shipped_asset("tapline_checker.v")}}};
  others.insert({{"bench.f", one_a_line(others)},
                 {"design.f", one_a_line(design)},
                 {"bench/main.cpp", std::string{shipped_asset("tapline_bench_main.cpp.in")}},
                 {"synth.ys", fmt::format(fmt::runtime(shipped_asset("tapline_synth.ys.in")),
                                          fmt::arg("files", joined(keys_of(design), " ")))}});

  const auto path = [&folder](const std::string& name) {
    return (std::filesystem::path{folder} / name).string();
  };
  std::error_code error;
  std::filesystem::create_directories(path("bench"), error);
  if (error) throw std::system_error(error, "cannot make " + path("bench"));
  for (const auto& [name, text] : design) {
    if (!keep_design || !std::filesystem::exists(path(name))) write_file(path(name), text);
  }
  for (const auto& [name, text] : others) write_file(path(name), text);
  recording.write_steps(path("bench/steps.hex"));
  recording.write_transfers(path("bench/transfers.hex"));
  recording.write_frames(path("bench/frames.hex"));

  others.insert(design.begin(), design.end());
  return {folder, keys_of(others), blocks, run.cycles, warnings_of(experiment, run)};
}

}  // namespace tapline::rtl
