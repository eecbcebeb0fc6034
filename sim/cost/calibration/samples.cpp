#include "sim/cost/calibration/samples.hpp"

#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <sstream>

#include "modules/core/text.hpp"
#include "sim/cost/calibration/attribution.hpp"
#include "sim/cost/model.hpp"
#include "sim/io/atomic_file.hpp"
#include "sim/io/process.hpp"
#include "sim/io/scratch_folder.hpp"
#include "sim/io/system_call.hpp"
#include "sim/rtl/tools.hpp"
#include "sim/rtl/top_level.hpp"
#include "sim/text/json.hpp"
#include "sim/text/json_reader.hpp"
#include "sim/text/messages.hpp"
#include "topologies/config/yaml.hpp"

namespace tapline {

namespace {

namespace fs = std::filesystem;

/// Returns the cache folder for these inputs. If it is missing, `work` fills it, and it appears atomically.
std::string cached(const std::string& cache, const std::string& inputs,
                   const std::function<void(const std::string&)>& work) {
  const fs::path folder = fs::absolute(cache) / content_hash(inputs);
  if (fs::exists(folder)) return folder;
  const fs::path partial = fmt::format("{}.{}.partial", folder.string(), ::getpid());
  fs::create_directories(partial);
  work(partial);
  std::error_code error;
  fs::rename(partial, folder, error);
  // Another process may have had the same inputs.
  if (error && !fs::exists(folder)) throw std::system_error(error, "cannot make " + folder.string());
  fs::remove_all(partial);
  return folder;
}

std::string synthesised(const rtl::Export& design, const Target& target, const std::string& cache) {
  rtl::Files files;
  std::istringstream list(rtl::read_text(design.folder, "design.f"));
  for (std::string name; list >> name;) files[name] = rtl::read_text(design.folder, name);
  const std::string script = rtl::synthesis_script(target, keys_of(files));
  files["synth.ys"] = script;
  std::error_code none;
  for (const fs::path& image : fs::directory_iterator(design.folder + "/preload", none)) {
    const std::string name = "preload" / image.filename();
    files[name] = rtl::read_text(design.folder, name);
  }
  files["tapline_codes.vh"] = rtl::read_text(design.folder, "tapline_codes.vh");
  const rtl::Yosys yosys;
  std::string inputs = yosys.version();
  for (const auto& [name, text] : files) inputs += text;
  if (!target.is_fpga()) inputs += Inputs{}.read(target.liberty, {}, UINT32_MAX);
  return cached(cache, inputs, [&](const std::string& folder) {
    fs::create_directory(folder + "/preload");
    for (const auto& [name, text] : files) write_file(fs::path{folder} / name, text);
    yosys.run(folder, target);
  });
}

rtl::Routing routed(const std::string& synthesis, const Target& target, const std::string& cache) {
  const rtl::Nextpnr nextpnr(target);
  const std::string inputs =
      joined({nextpnr.version(), target.device, target.package, fs::path{synthesis}.filename()});
  return rtl::read_routing(cached(cache, inputs,
                                  [&](const std::string& folder) {
                                    fs::create_symlink(".." / fs::path{synthesis}.filename() / "synth.json",
                                                       fs::path{folder} / "synth.json");
                                    nextpnr.run(folder, target, {});
                                  }),
                           target);
}

/// Makes the shares add up to what the tool reports for the whole.
void scale_to(std::vector<Size>& sizes, double Size::* member, double whole) {
  double sum = 0;
  for (const Size& size : sizes) sum += size.*member;
  for (Size& size : sizes) size.*member *= whole / sum;
}

void measure(const rtl::Export& design, const Netlist& netlist, const Target& target,
             const std::string& cache, Sample& sample) {
  const std::string synthesis = synthesised(design, target, cache);
  sample.sizes = sizes_by_module(synthesis, target, netlist);
  if (!target.is_fpga()) {
    scale_to(sample.sizes, &Size::logic_um2, rtl::synthesised_size(synthesis, target).logic_um2);
    write_file(synthesis + "/timing.tcl", rtl::timing_script());
    sample.timing = rtl::OpenSta{}.analyse(synthesis);
    sample.flip_flop_um2 = flip_flop_um2(synthesis);
    return;
  }
  if (!target.family->router) {
    sample.timing.period_ns = rtl::synthesised_period_ns(synthesis, target);
    return;
  }
  const rtl::Routing routing =
      routed(synthesis, target.timed_as.empty() ? target : *shipped_target(target.timed_as), cache);
  scale_to(sample.sizes, &Size::logic_cells, static_cast<double>(routing.logic_cells));
  if (routing.clock_mhz) sample.timing.period_ns = 1e3 / *routing.clock_mhz;
}

Sample sample_of(const Experiment& experiment, const Target& target, const SamplingOptions& options,
                 const std::string& scratch_prefix) {
  const Netlist& netlist = experiment.netlist;
  const ScratchFolder scratch(scratch_prefix);
  const rtl::Export design = rtl::write_export(experiment, target, scratch.path(),
                                               {.untrained = rtl::taught_by_host(netlist) == nullptr});
  Sample sample{
      model_inputs_of({netlist, design.run, experiment.pixel_bits()}, experiment.word_bits, target)};
  // Without multipliers, a part that has DSP blocks can share the synthesis of one that has none.
  Target part = target;
  const auto uses_dsp = [](const ModelInputs& inputs) { return inputs.blocks.dsp_blocks > 0; };
  if (std::ranges::none_of(sample.model_inputs, uses_dsp)) part.dsp_blocks = 0;
  const auto is_wanted = [&](const ModelInputs& inputs) {
    return std::ranges::count(options.kinds, inputs.kind) > 0;
  };
  if (options.kinds.empty() || std::ranges::any_of(sample.model_inputs, is_wanted))
    measure(design, netlist, part, options.cache, sample);
  return sample;
}

// A sample comes back from its process as JSON, in which a term, a path and a size are short lists.

constexpr std::array timing_figures{&rtl::Timing::period_ns, &rtl::Timing::leakage_pw, &rtl::Timing::clock_pj,
                                    &rtl::Timing::flip_flop_switching_pj, &rtl::Timing::gate_switching_pj};

void write_sample(JsonWriter& json, const Sample& sample) {
  json.begin_object();
  json.key("modules").list(sample.model_inputs, [&](const ModelInputs& module) {
    json.begin_object();
    json.add("kind", module.kind);
    json.key("terms").list(module.terms, [&](const Term& term) { json.tuple(term.name, term.amount); });
    json.key("paths").list(module.paths,
                           [&](const Path& path) { json.tuple(path.name, path.gates, path.carries); });
    json.add("rough_gates", module.rough_gates);
    json.end_object();
  });
  json.key("sizes").list(
      sample.sizes, [&](const Size& size) { json.tuple(size.logic_cells, size.flip_flops, size.logic_um2); });
  json.key("timing").list(timing_figures, [&](auto figure) { json.value(sample.timing.*figure); });
  json.add("flip_flop_um2", sample.flip_flop_um2);
  json.end_object();
}

Sample read_sample(const Node& json) {
  const auto number = [](const Node& list, std::size_t at) { return any_real(list.children.at(at)); };
  Sample sample{.flip_flop_um2 = any_real(json.at("flip_flop_um2"))};
  for (const Node& module : json.at("modules").children) {
    ModelInputs inputs{.kind = module.at("kind").text, .rough_gates = any_real(module.at("rough_gates"))};
    for (const Node& term : module.at("terms").children)
      inputs.terms.push_back({term.children.at(0).text, number(term, 1)});
    for (const Node& path : module.at("paths").children)
      inputs.paths.push_back({path.children.at(0).text, number(path, 1), number(path, 2)});
    sample.model_inputs.push_back(std::move(inputs));
  }
  for (const Node& size : json.at("sizes").children)
    sample.sizes.push_back(
        {.logic_cells = number(size, 0), .flip_flops = number(size, 1), .logic_um2 = number(size, 2)});
  for (std::size_t at = 0; const auto figure : timing_figures)
    sample.timing.*figure = number(json.at("timing"), at++);
  return sample;
}

/// In a new process, writes what `work` gives to a file, or else the message of what it throws.
pid_t start_job(const std::string& path, const std::function<Sample()>& work) {
  const pid_t parent = ::getpid();
  const pid_t child = ::fork();
  check_call(child >= 0, "cannot start a process");
  if (child > 0) return child;
  start_as_child_of(parent);
  try {
    write_file(path, json_text([&](JsonWriter& json) {
                 try {
                   write_sample(json, work());
                 } catch (const std::exception& error) {
                   json.value(error.what());
                 }
               }));
  } catch (...) {
    ::_exit(1);
  }
  ::_exit(0);
}

}  // namespace

std::string tools_for(const Target& target) {
  std::vector tools{rtl::Yosys{}.version()};
  if (target.family->router) tools.push_back(rtl::Nextpnr{target}.version());
  if (!target.is_fpga()) tools.push_back(rtl::OpenSta{}.version());
  return joined(tools);
}

Experiment design_to_sample(const Node& config, const Registry& registry) {
  Inputs inputs;
  std::shared_ptr<Workload> workload = load_workload(config, inputs);
  Experiment experiment = make_experiment(config, std::move(workload), std::move(inputs), registry);
  rtl::check_exportable(experiment.netlist);
  return experiment;
}

std::vector<Sample> take_samples(const std::vector<Experiment>& designs, const Target& target,
                                 const SamplingOptions& options) {
  // The parent owns the folder, so that it is removed even if a child is killed.
  const ScratchFolder replies;
  std::vector<Sample> samples(designs.size());
  std::map<pid_t, std::size_t> running;
  for (std::size_t started = 0; started < designs.size() || !running.empty();) {
    if (started < designs.size() && running.size() < options.jobs) {
      const std::string path = fmt::format("{}/{}", replies.path(), started);
      running[start_job(path, [&] { return sample_of(designs[started], target, options, path); })] = started;
      ++started;
      continue;
    }
    int status = 0;
    const pid_t child = ::wait(&status);
    check_call(child > 0, "cannot wait for a process");
    const auto job = running.extract(child);
    if (!job) continue;
    const std::size_t number = job.mapped();
    const Node reply = status == 0 ? rtl::read_report(replies.path(), std::to_string(number))
                                   : Node::scalar("its process failed");
    if (reply.is_scalar()) {
      throw std::runtime_error(fmt::format("cannot measure the design {}\n{}",
                                           trimmed(emit_yaml(designs[number].config, true)), reply.text));
    }
    samples[number] = read_sample(reply);
    if (const std::size_t done = started - running.size(); done % 10 == 0)
      tell::note(fmt::format("{} of {} designs", done, designs.size()));
  }
  return samples;
}

}  // namespace tapline
