#include "sim/rtl/export.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <sstream>

#include "modules/core/resource.hpp"
#include "modules/core/text.hpp"
#include "sim/io/atomic_file.hpp"
#include "sim/rtl/c_driver.hpp"
#include "sim/rtl/folder.hpp"
#include "sim/rtl/sample.hpp"
#include "sim/rtl/stream_level.hpp"
#include "sim/rtl/test_bench.hpp"
#include "sim/rtl/tools.hpp"
#include "sim/rtl/upload.hpp"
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

Files design_files(const Design& design, const Hierarchy& hierarchy, Bits word_bits, const Target& target) {
  Files written = hierarchy.files;
  written["tapline_stream.v"] = stream_level(design, word_bits, target.family->start);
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
  }
}

bool has_lessons(const Script& script) {
  return std::ranges::any_of(script,
                             [](const Entry& entry) { return std::holds_alternative<Learn>(entry.action); });
}

/// `has_memory` says that the design as a whole starts with something in it.
void check_preloads(const Netlist& netlist, const Result& run, bool has_memory) {
  for (std::size_t number = 0; has_memory && number < run.modules.size(); ++number) {
    const Instance& module = netlist.modules[number];
    const ModuleResult& result = run.modules[number];
    const bool learns = result.has_learned || (is_network(*module.kind) && !module.kind->free_on_load);
    if (!learns || !result.preload.parameters.empty()) continue;
    throw CannotPreload(module.where,
                        fmt::format("the Verilog of module '{}' cannot start with a memory in it; "
                                    "--untrained without --load exports an empty design",
                                    module.name));
  }
}

void check_learner(const Experiment& experiment, bool untrained) {
  const Instance* module = taught_by_host(experiment.netlist);
  if (module == nullptr) return;
  const bool learns = has_lessons(experiment.workload->script);
  if (learns ? !untrained : !experiment.past.modules.empty()) return;
  throw InputError(
      module->where,
      fmt::format("the Verilog of module '{}' cannot learn, so it must be exported trained; {}", module->name,
                  learns ? "leave out --untrained" : "add a `learn`, or give --load"));
}

/// The experiment with a memory of all its script's lessons. Gives the warnings of learning them.
Experiment with_lessons_learned(const Experiment& experiment, const ExportOptions& options,
                                std::vector<std::string>& warnings) {
  Result lessons =
      simulate(experiment, {.keep_memory = true, .progress = options.progress, .part = ScriptPart::lessons});
  Experiment trained = experiment;
  trained.chosen_pixel_bits = experiment.pixel_bits();
  for (std::size_t number = 0; number < lessons.states.size(); ++number) {
    if (!lessons.states[number].arrays.empty())
      trained.past.modules[experiment.netlist.modules[number].name] = std::move(lessons.states[number]);
  }
  warnings = std::move(lessons.warnings);
  return trained;
}

/// Runs the test bench's part of the script into `design.run`, and records it.
std::unique_ptr<BenchRecorder> record_bench(const Experiment& experiment, ScriptPart part,
                                            const ExportOptions& options, Export& design) {
  // Verilator takes some seconds for these cycles. What a step takes is known only after a first run.
  constexpr Steps sample_steps{4096};
  constexpr Cycles sample_cycles{20'000'000};
  Script& script = experiment.workload->script;
  std::unique_ptr<BenchRecorder> recorder;
  const auto record = [&] {
    recorder = std::make_unique<BenchRecorder>(experiment.netlist, experiment.workload->stores,
                                               experiment.pixel_bits());
    design.run = simulate(
        experiment,
        {.observers = {recorder.get()}, .preload = true, .progress = options.progress, .part = part});
  };
  design.is_sample = options.samples && keep_sample(script, experiment.past.sequences, sample_steps);
  record();
  if (options.board != nullptr && experiment.encoding().stream && design.run.recalling.steps == Steps{}) {
    // Only a step of recall shows whether the design keeps up.
    FrameStore& frames = experiment.workload->patterns->frames();
    const FrameId zeros = frames.intern(std::vector<std::uint8_t>(frames.pixels()));
    script.push_back({experiment.config.where, Predict{Cue{Sequence(2, zeros)}}});
    record();
  }
  const StepTimes recall = design.run.recalling;
  if (!options.samples || recall.total <= sample_cycles) return recorder;
  ask_about_first_lesson(script);
  if (keep_sample(script, experiment.past.sequences,
                  Steps{recall.steps.count * sample_cycles.count / recall.total.count})) {
    design.is_sample = true;
    record();
  }
  return recorder;
}

Traffic traffic_of(const Experiment& experiment, const Export& design) {
  const Netlist& netlist = experiment.netlist;
  Traffic traffic = tapline::traffic_of(experiment);
  std::uint64_t associations = 1;
  for (const ModuleResult& module : design.run.modules) {
    traffic.labels = std::max(traffic.labels, module.hardware.capacity.labels);
    associations = std::max(associations, module.hardware.capacity.associations);
  }
  if (replying_terminal(netlist).net == netlist.sets) traffic.reply_bytes *= associations;
  // A design that learns on the chip may take longer as it does.
  if (taught_by_host(netlist) != nullptr && design.stream_recall.steps > Steps{})
    traffic.step = design.stream_recall.worst;
  return traffic;
}

std::string all_text_of(const Files& files) {
  std::string all;
  for (const auto& [name, text] : files) all.append(name).append(text);
  return all;
}

/// Adds the board's Verilog to `sources`, and its other files to `data`.
SerialLink add_board(const Board& board, const Traffic& traffic, Files& sources, Files& data) {
  const SerialLink link = plan_link(board, traffic, all_text_of(sources), all_text_of(data));
  add_modules_used(sources["tapline_board.v"] = board_level(board, link, traffic), sources);
  data["board.pcf"] = pin_file(pins_in_use(board, link.has_microphone));
  data["board.json"] = link_file(board, link);
  return link;
}

std::string one_per_line(const Files& files) { return joined(keys_of(files), "\n") + "\n"; }

}  // namespace

const Instance* taught_by_host(const Netlist& netlist) {
  const auto module =
      std::ranges::find_if(netlist.modules, [](const Instance& each) { return !each.kind->verilog->learns; });
  return module == netlist.modules.end() ? nullptr : &*module;
}

Export write_export(const Experiment& experiment, const Target& target, const std::string& folder,
                    const ExportOptions& options) {
  const Netlist& netlist = experiment.netlist;
  check_learner(experiment, options.untrained);
  ExportFolder destination(folder, options.keep_design);
  const bool trains = !options.untrained && has_lessons(experiment.workload->script);
  Export result{.folder = folder, .is_trained = trains || !experiment.past.modules.empty()};
  std::vector<std::string> of_lessons;
  const Experiment tested = trains ? with_lessons_learned(experiment, options, of_lessons) : experiment;
  const HostView host = host_view(tested, trains);
  const std::unique_ptr<BenchRecorder> recorder =
      record_bench(tested, trains ? ScriptPart::questions : ScriptPart::all, options, result);
  std::vector<std::string>& warnings = result.run.warnings;
  std::erase_if(of_lessons, [&](const auto& text) { return std::ranges::count(warnings, text) > 0; });
  warnings.insert(warnings.begin(), of_lessons.begin(), of_lessons.end());
  if (experiment.clock_is_set) result.clock_mhz = 1e6 / static_cast<double>(experiment.clock.count);
  check_exportable(netlist, result.run);
  check_sizes(experiment, result.run);
  check_preloads(netlist, result.run, result.is_trained);
  const Design design{netlist, result.run, experiment.pixel_bits()};
  const Hierarchy hierarchy = hierarchy_of(design);
  result.stream_recall =
      recorder->recall_times(replying_terminal(netlist).net, [&](bool frame_in, bool frame_out) {
        return stream_overhead(design, experiment.word_bits, frame_in, frame_out);
      });

  Files sources = design_files(design, hierarchy, experiment.word_bits, target);
  Files data = preload_files(netlist, result.run);
  data["encoding.json"] = encoding_file(host);
  if (options.board != nullptr) {
    result.link = add_board(*options.board, traffic_of(experiment, result), sources, data);
    data.merge(c_driver(host, *result.link));
  }
  Files others{{"bench/tapline_bench.v", bench_level(design, hierarchy, *recorder)},
               {"bench/tapline_driver.v", std::string{shipped_asset("tapline_driver.v")}},
               {"bench/tapline_checker.v", std::string{shipped_asset("tapline_checker.v")}}};
  others.insert({{"bench.f", one_per_line(others)},
                 {"design.f", one_per_line(sources)},
                 {"bench/main.cpp", std::string{shipped_asset("tapline_bench_main.cpp.in")}},
                 {"synth.ys", synthesis_script(target, keys_of(sources),
                                               result.link ? "tapline_board" : "tapline_stream")}});
  if (!target.is_fpga()) others["timing.tcl"] = timing_script();
  others.insert(sources.begin(), sources.end());
  // The sources include this file, so no list names it.
  others["tapline_codes.vh"] =
      std::ranges::find(shipped_verilog(), "tapline_codes.vh", &Resource::name)->text;
  result.sources = keys_of(others);

  const Bits cs_bits = design.frame_bits(netlist.nets[netlist.cs]);
  std::string upload = upload_commands(result.run.modules, cs_bits, experiment.word_bits);
  if (!upload.empty()) others["weights.bin"] = std::move(upload);
  others.merge(data);
  for (const auto& [name, text] : others) write_file(destination.add(name), text);
  recorder->write_steps(destination.add("bench/steps.hex"));
  recorder->write_transfers(destination.add("bench/transfers.hex"));
  recorder->write_frames(destination.add("bench/frames.hex"));
  result.kept = destination.commit();
  return result;
}

std::string capacities_of(const Netlist& netlist, const Result& run) {
  TextRows rows{{"capacity", "frames", "associations", "places", "labels"}};
  const auto cell = [](std::uint64_t count) { return count == 0 ? "-" : std::to_string(count); };
  for (std::size_t number = 0; number < run.modules.size(); ++number) {
    const auto& [frames, associations, places, labels] = run.modules[number].hardware.capacity;
    if (frames + associations + places + labels > 0)
      rows.push_back(
          {netlist.modules[number].name, cell(frames), cell(associations), cell(places), cell(labels)});
  }
  return rows.size() == 1 ? "" : in_columns(rows);
}

}  // namespace tapline::rtl
