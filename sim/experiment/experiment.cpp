#include "sim/experiment/experiment.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include "modules/core/limits.hpp"
#include "modules/core/random.hpp"
#include "modules/core/text.hpp"
#include "modules/sound/hops.hpp"
#include "sim/experiment/data.hpp"
#include "sim/experiment/listening_design.hpp"
#include "sim/experiment/pixel_width.hpp"
#include "sim/experiment/script_checks.hpp"
#include "sim/experiment/script_reader.hpp"
#include "sim/experiment/stream.hpp"
#include "sim/experiment/stream_script.hpp"
#include "topologies/config/yaml.hpp"

namespace tapline {
namespace {

const Node& value_or_null(const Node& config, std::string_view key) {
  static const Node null;
  const Node* value = config.find(key);
  return value ? *value : null;
}

Picoseconds read_period(const Node& node) {
  const std::string& text = node.as_text();
  double number = 0;
  const auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  std::string unit = lower_case(rest);
  std::erase(unit, ' ');
  const std::map<std::string, double> scales{{"ps", 1},   {"ns", 1e3}, {"us", 1e6},
                                             {"µs", 1e6}, {"ms", 1e9}, {"s", 1e12}};
  const std::map<std::string, double> periods{{"ghz", 1e3}, {"mhz", 1e6}, {"khz", 1e9}, {"hz", 1e12}};
  if (error != std::errc{} || (!scales.contains(unit) && !periods.contains(unit))) {
    node.fail(
        fmt::format("expected a period or a frequency, such as 2.5 ns or 12 MHz; found {}", in_quotes(text)));
  }
  const double picoseconds =
      scales.contains(unit) ? number * scales.at(unit) : std::round(periods.at(unit) / number);
  const bool usable =
      picoseconds >= 2 && picoseconds <= 1e12 && std::abs(picoseconds - std::round(picoseconds)) < 1e-3;
  if (!usable)
    node.fail(
        fmt::format("the period must be whole picoseconds, from 2 ps to 1 s; found {}", in_quotes(text)));
  return Picoseconds{static_cast<std::uint64_t>(std::llround(picoseconds))};
}

Bits read_word_bits(const Node& node) {
  const std::uint64_t bits = node.as_whole(8, 1024);
  if (bits % 8 != 0) node.fail("an AXI4-Stream word is whole bytes, so this must be a multiple of 8");
  return Bits{bits};
}

Encoding completed(Encoding kept, const Encoding& own) {
  kept.complete_from(own);
  return kept;
}

void check_config_keys(const Node& config) {
  if (!config.is_map()) config.fail("expected a config, with the keys `topology` and `script`");
  if (config.find("vary")) config.fail("this is a sweep; run it with `tapline sweep`");
  config.allow_keys({"topology", "set", "clock", "seed", "patterns", "us_patterns", "data", "sequences",
                     "script", "energy", "pixel_bits", "word_bits", "target", "hold_out"});
  config.at("topology");
  config.at("script");
}

/// A design with feedback needs a US of the same size as the CS. If nothing else is wrong with it, the error
/// points at the config's US or labels, and not at the topology's wiring.
Netlist build_design(Experiment& experiment, const Registry& registry) {
  const Node& config = experiment.config;
  const Shape cs = experiment.workload->patterns->shape();
  const Shape us = experiment.workload->us_patterns->shape();
  const auto build = [&](Shape us_shape) {
    return build_netlist(experiment.topology, value_or_null(config, "set"), registry, cs, us_shape,
                         &experiment.inputs);
  };
  try {
    return build(us);
  } catch (const InputError& error) {
    refuse_design_for_samples(experiment, registry);
    if (cs == us) throw;
    build(cs);
    const Node* own = config.find("us_patterns");
    if (own != nullptr || experiment.workload->us_patterns->is_listed()) {
      (own ? *own : config.at("topology"))
          .fail(fmt::format("this topology needs a US of the CS's size: {}", error.what()));
    }
    config.at("topology")
        .fail(
            "this one cannot learn labels; `label` and `classify` need one such as `classifier`, and "
            "labelled recordings `tally` or `aligner`");
  }
}

void check_host_memory(const Netlist& netlist) {
  double total = 0;
  for (const Instance& module : netlist.modules) {
    const Kind& kind = *module.kind;
    if (!kind.host_bytes) continue;
    const auto pixels = [&](const PortSpec& port) {
      return netlist.nets[module.ports.at(port.name).front()].shape.pixels();
    };
    total += static_cast<double>(
        kind.host_bytes(module.parameters, pixels(kind.ports.front()), pixels(kind.ports.back())));
    if (total <= limits::data_bytes) continue;
    throw InputError(module.where, fmt::format("with {}, the dense weights need {:.1f} GiB, past the limit "
                                               "of {} GiB; use smaller frames or fewer networks",
                                               module.name, total * 0x1p-30, limits::data_bytes >> 30U));
  }
}

/// Each network counts places by the learning steps at its `us` port. Networks whose places are compared must
/// therefore see those steps at the same time.
void check_places_in_step(const Netlist& netlist) {
  for (const Instance& module : netlist.modules) {
    if (module.kind->needs != Extra::places) continue;
    const Net* first = nullptr;
    for (const std::size_t driver : drivers_of(netlist, module)) {
      const Instance& network = netlist.modules[driver];
      if (!network.ports.contains("us")) continue;
      const Net& us = netlist.nets[network.ports.at("us").front()];
      if (first == nullptr) first = &us;
      if (&us == first || us.delay + first->delay == Steps{0}) continue;
      throw InputError(
          module.where,
          fmt::format("{} compares places, so its networks must learn in step, but one takes its US "
                      "from {} and {} from {}; connect the same to each `us`",
                      module.name, first->name, network.name, us.name));
    }
  }
}

}  // namespace

Bits Experiment::pixel_bits() const {
  if (chosen_pixel_bits) return *chosen_pixel_bits;
  return Bits{cause_of_grey(*this).empty() ? 1U : 8U};
}

std::uint64_t LearnedStreams::frames() const {
  std::uint64_t frames = 0;
  for (const Part& part : parts) frames += part.frames.size();
  return frames;
}

void LearnedStreams::add(const Stream& stream, const Inputs& inputs) {
  const auto add_part = [&](const Excerpt& source) {
    const std::string& origin = recording_of(source).origin;
    const auto hash = inputs.hashes().find(origin);
    parts.push_back({hash == inputs.hashes().end() ? origin : hash->second, frames_in(source)});
  };
  for (const StreamPart& part : stream.parts) add_part(part.source);
  for (const StreamExample& example : stream.examples) add_part(example.source);
  for (const std::string& label : stream.labels()) {
    if (std::ranges::count(labels, label) == 0) labels.push_back(label);
  }
}

LearnedStreams Experiment::learned_streams(std::size_t entry) const {
  LearnedStreams learned = past.streams;
  for (std::size_t before = 0; before < std::min(entry, workload->script.size()); ++before) {
    const auto* learn = std::get_if<Learn>(&workload->script[before].action);
    if (learn != nullptr && learn->stream) learned.add(*learn->stream, inputs);
  }
  return learned;
}

std::uint64_t Experiment::random_key(std::size_t entry) const {
  return Random{workload->seed, past.entries + entry}.next();
}

std::vector<std::string> Workload::warnings() const {
  std::vector<std::string> all = data ? data->warnings() : patterns->warnings();
  if (us_patterns != patterns) std::ranges::move(us_patterns->warnings(), std::back_inserter(all));
  all.insert(all.end(), script_warnings.begin(), script_warnings.end());
  return all;
}

Encoding Workload::encoding() const {
  if (stream && stream->takes_samples) return {.pixels = sound::hop_samples, .stream = stream};
  Encoding own = data ? data->encoding() : patterns->encoding();
  own.stream = stream;
  return own;
}

Encoding Workload::us_encoding() const {
  return us_patterns == patterns ? encoding() : us_patterns->encoding();
}

Encoding Experiment::encoding() const { return completed(past.encoding, workload->encoding()); }

Encoding Experiment::us_encoding() const { return completed(past.us_encoding, workload->us_encoding()); }

std::uint64_t seed_of(const Node& config) {
  const Node* seed = config.find("seed");
  return seed ? seed->as_whole(0, std::numeric_limits<std::uint64_t>::max()) : 1;
}

std::shared_ptr<Patterns> label_patterns(Workload& workload, Shape shape) {
  const std::string source = fmt::format("{{random: {{size: {}x{}}}}}", shape.width, shape.height);
  Inputs none;
  return std::make_shared<Patterns>(parse_yaml(source, "labels"), workload.seed, workload.stores, none);
}

Node load_config(const std::string& path, const std::vector<Setting>& settings, Inputs& inputs) {
  Node config = inputs.read_yaml(path, {});
  for (const Setting& setting : settings) apply_setting(config, setting);
  return config;
}

std::shared_ptr<Workload> load_workload(const Node& config, Inputs& inputs) {
  auto workload = std::make_shared<Workload>();
  fill_workload(*workload, config, inputs, {});
  return workload;
}

void fill_workload(Workload& workload, const Node& config, Inputs& inputs, const Past& past) {
  check_config_keys(config);
  workload.seed = seed_of(config);
  const auto load = [&](const Node& source, const Encoding& kept) {
    return std::make_shared<Patterns>(source, workload.seed, workload.stores, inputs, kept);
  };
  const Node& patterns = value_or_null(config, "patterns");
  if (config.find("data")) {
    if (!patterns.is_null()) patterns.fail("this config's frames come from `data`; remove one of the two");
    workload.data = std::make_shared<Data>(config, past.encoding, inputs);
    workload.stream = workload.data->stream();
    const bool takes_samples = workload.stream && workload.stream->takes_samples;
    workload.patterns = std::make_shared<Patterns>(takes_samples ? sound::hop_shape : workload.data->shape(),
                                                   workload.stores);
  } else if (!workload.patterns) {
    workload.patterns = load(patterns, past.encoding);
  }
  workload.us_patterns = workload.patterns;
  if (const Node* source = config.find("us_patterns")) {
    if (workload.stream) source->fail("a stream's events have labels, which are its US; remove this");
    workload.us_patterns = load(*source, past.us_encoding);
  } else if (workload.stream || uses_labels(config) || (workload.data && workload.data->has_labels()) ||
             std::ranges::any_of(past.sequences, &StoredSequence::has_label)) {
    workload.us_patterns = label_patterns(workload);
  }
  workload.script = read_script(config, workload, inputs);
  if (workload.stream) note_stream_labels(workload, past);
}

Experiment make_experiment(Node config, std::shared_ptr<Workload> workload, Inputs inputs,
                           const Registry& registry) {
  Experiment experiment{std::move(config), std::move(inputs), std::move(workload)};
  const Node& node = experiment.config;
  if (const Node* clock = node.find("clock")) {
    experiment.clock = read_period(*clock);
    experiment.clock_is_set = true;
  }
  if (const Node* energy = node.find("energy")) experiment.energy = read_energy(*energy, experiment.inputs);
  if (const Node* bits = node.find("pixel_bits")) experiment.chosen_pixel_bits = read_pixel_bits(*bits);
  if (const Node* bits = node.find("word_bits")) experiment.word_bits = read_word_bits(*bits);
  const Node* target = node.find("target");
  experiment.target = target ? find_target(*target, experiment.inputs) : shipped_target(default_target);
  experiment.topology = find_topology(node.at("topology"), experiment.inputs);
  experiment.netlist = experiment.workload->stream ? build_listening_design(experiment, registry)
                                                   : build_design(experiment, registry);
  refuse_detector_for_recordings(experiment);
  check_host_memory(experiment.netlist);
  check_places_in_step(experiment.netlist);
  check_script(experiment);
  return experiment;
}

Experiment load_experiment(const std::string& path, const std::vector<Setting>& settings,
                           const Registry& registry) {
  Inputs inputs;
  Node config = load_config(path, settings, inputs);
  std::shared_ptr<Workload> workload = load_workload(config, inputs);
  return make_experiment(std::move(config), std::move(workload), std::move(inputs), registry);
}

}  // namespace tapline
