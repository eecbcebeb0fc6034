#include "sim/rtl/export.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <sstream>
#include <system_error>

#include "modules/core/resource.hpp"
#include "modules/core/text.hpp"
#include "sim/io/atomic_file.hpp"
#include "sim/rtl/stream_level.hpp"
#include "sim/rtl/test_bench.hpp"
#include "sim/rtl/tools.hpp"
#include "sim/run/simulate.hpp"
#include "sim/text/columns.hpp"

namespace tapline::rtl {
namespace {

/// Adds the shipped modules that a text instantiates, and those that they do. No others are added, so a tool
/// that is given `*.v` finds one top.
void add_modules_used(const std::string& text, Files& files) {
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    std::string name;
    std::istringstream{line} >> name;
    name += ".v";
    if (!name.starts_with("tapline_") || files.contains(name)) continue;
    for (const std::span<const Resource> library : {shipped_verilog(), shipped_assets()}) {
      const auto found = std::ranges::find(library, name, &Resource::name);
      if (found != library.end()) add_modules_used(files[name] = found->text, files);
    }
  }
}

Files design_files(const Design& design, const Hierarchy& hierarchy, Bits word_bits) {
  Files written = hierarchy.files;
  written["tapline_stream.v"] = stream_level(design, word_bits);
  for (const Instance& module : design.netlist.modules) {
    for (const Resource& file : module.kind->verilog->files) written.emplace(file.name, file.text);
  }
  Files all = written;
  for (const auto& [name, text] : written) add_modules_used(text, all);
  return all;
}

Files preload_files(const Netlist& netlist, Result& run) {
  Files files;
  for (std::size_t number = 0; number < netlist.modules.size(); ++number) {
    ModuleResult& module = run.modules[number];
    for (const Ram& ram : module.preload.parameters.empty() ? std::vector<Ram>{} : module.hardware.rams) {
      for (std::uint64_t copy = 0; copy < ram.copies; ++copy) {
        files[fmt::format("{}{}_{:04}.hex", preload_prefix(netlist.modules[number]), ram.name, copy)] =
            std::move(module.preload.image(ram.name, copy)).text(ram);
      }
    }
  }
  return files;
}

void check_sizes(const Experiment& experiment, const Result& run) {
  // Verilog works out sizes and addresses in signed 32-bit integers.
  constexpr Bits most_stored{(1ULL << 31U) - 1};
  for (std::size_t number = 0; number < run.modules.size(); ++number) {
    const Instance& module = experiment.netlist.modules[number];
    const ModuleResult& result = run.modules[number];
    if (result.cost.stored > most_stored) {
      throw InputError(module.where,
                       fmt::format("module '{}' has no Verilog for {} stored bits; the limit is {}",
                                   module.name, result.cost.stored.count, most_stored.count));
    }
    if (result.has_learned && result.preload.parameters.empty())
      throw InputError(
          module.where,
          fmt::format("the Verilog of module '{}' cannot start with a memory in it", module.name));
  }
}

std::string one_per_line(const Files& files) { return joined(keys_of(files), "\n") + "\n"; }

}  // namespace

Export write_export(const Experiment& experiment, const Target& target, const std::string& folder,
                    bool keep_design) {
  const Netlist& netlist = experiment.netlist;
  BenchRecorder recorder(netlist, experiment.workload->stores, experiment.pixel_bits());
  Export result{folder, {}, simulate(experiment, {.observers = {&recorder}, .preload = true})};
  check_exportable(netlist, result.run);
  check_sizes(experiment, result.run);
  const Design design{netlist, result.run, experiment.pixel_bits()};
  const Hierarchy hierarchy = hierarchy_of(design);
  result.stream_recall =
      recorder.recall_times(replying_terminal(netlist).net, [&](bool frame_in, bool frame_out) {
        return stream_overhead(design, experiment.word_bits, frame_in, frame_out);
      });

  const Files sources = design_files(design, hierarchy, experiment.word_bits);
  Files others{{"bench/tapline_bench.v", bench_level(design, hierarchy, recorder)},
               {"bench/tapline_driver.v", std::string{shipped_asset("tapline_driver.v")}},
               {"bench/tapline_checker.v", std::string{shipped_asset("tapline_checker.v")}}};
  others.insert({{"bench.f", one_per_line(others)},
                 {"design.f", one_per_line(sources)},
                 {"bench/main.cpp", std::string{shipped_asset("tapline_bench_main.cpp.in")}},
                 {"synth.ys", synthesis_script(target, keys_of(sources))}});
  const Files preloads = preload_files(netlist, result.run);

  const auto path = [&folder](const std::string& name) {
    return (std::filesystem::path{folder} / name).string();
  };
  for (const std::string& part : {path("bench"), path(preloads.empty() ? "" : "preload")}) {
    std::error_code error;
    std::filesystem::create_directories(part, error);
    if (error) throw std::system_error(error, "cannot make " + part);
  }
  for (const auto& [name, text] : sources) {
    if (!keep_design || !std::filesystem::exists(path(name))) write_file(path(name), text);
  }
  for (const auto& [name, text] : others) write_file(path(name), text);
  for (const auto& [name, text] : preloads) write_file(path(name), text);
  recorder.write_steps(path("bench/steps.hex"));
  recorder.write_transfers(path("bench/transfers.hex"));
  recorder.write_frames(path("bench/frames.hex"));

  others.insert(sources.begin(), sources.end());
  result.sources = keys_of(others);
  return result;
}

std::string capacities_of(const Netlist& netlist, const Result& run) {
  TextRows rows{{"capacity", "frames", "associations", "places"}};
  const auto cell = [](std::uint64_t count) { return count == 0 ? "-" : std::to_string(count); };
  for (std::size_t number = 0; number < run.modules.size(); ++number) {
    const auto& [frames, associations, places, labels] = run.modules[number].hardware.capacity;
    if (frames + associations + places > 0)
      rows.push_back({netlist.modules[number].name, cell(frames), cell(associations), cell(places)});
  }
  return rows.size() == 1 ? "" : in_columns(rows);
}

}  // namespace tapline::rtl
