#include "sim/experiment/listening_design.hpp"

#include <algorithm>

#include "modules/sound/hops.hpp"
#include "sim/experiment/data.hpp"
#include "sim/experiment/stream.hpp"

namespace tapline {
namespace {

constexpr const char* cannot_listen =
    "streams need a design that ends in a detector, such as `tally`, `aligner` or, for sound, `listener`";

bool has_detector(const Netlist& netlist) {
  return std::ranges::any_of(netlist.modules, [](const Instance& module) { return module.kind->detects; });
}

Netlist build_detecting(Experiment& experiment, const Registry& registry, Shape cs) {
  const Node* given = experiment.config.find("set");
  Node settings = given ? *given : Node{};
  const Node* parameters = experiment.topology.text.find("parameters");
  if (parameters && parameters->find("detect") && !settings.find("detect"))
    settings.set("detect", Node::scalar("1", experiment.config.at("topology").where));
  return build_netlist(experiment.topology, settings, registry, cs, label_shape, &experiment.inputs);
}

std::optional<Netlist> build_if_possible(Experiment& experiment, const Registry& registry, Shape cs) {
  try {
    return build_detecting(experiment, registry, cs);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

/// A script of streams holds no frames, so it serves any shape.
std::shared_ptr<Workload> with_shape(const Workload& old, Shape shape) {
  auto workload = std::make_shared<Workload>();
  workload->seed = old.seed;
  workload->data = old.data;
  workload->script = old.script;
  workload->script_warnings = old.script_warnings;
  workload->stream = StreamEncoding{sound::hops_per_second, shape == sound::hop_shape};
  workload->patterns = std::make_shared<Patterns>(shape, workload->stores);
  workload->us_patterns = label_patterns(*workload);
  for (const auto& [label, code] : old.us_patterns->all()) workload->us_patterns->frame_of(label, {});
  return workload;
}

Netlist build_for_either_shape(Experiment& experiment, const Registry& registry) {
  const std::shared_ptr<Workload> workload = experiment.workload;
  const Shape shape = workload->patterns->shape();
  try {
    return build_detecting(experiment, registry, shape);
  } catch (const InputError&) {
    if (!workload->data) throw;
    const Shape other = shape == sound::hop_shape ? workload->data->shape() : sound::hop_shape;
    std::optional<Netlist> netlist = build_if_possible(experiment, registry, other);
    if (!netlist || !has_detector(*netlist)) {
      // A design with feedback fails at the size of a label, which would mislead.
      if (const auto own = build_if_possible(experiment, registry, label_shape); own && !has_detector(*own))
        experiment.config.at("topology").fail(cannot_listen);
      throw;
    }
    if (!workload->data->is_sound_stream())
      experiment.config.at("topology")
          .fail("this one takes sound; for other streams use `tally` or `aligner`");
    experiment.workload = with_shape(*workload, other);
    return std::move(*netlist);
  }
}

}  // namespace

Netlist build_listening_design(Experiment& experiment, const Registry& registry) {
  Netlist netlist = build_for_either_shape(experiment, registry);
  if (!has_detector(netlist)) experiment.config.at("topology").fail(cannot_listen);
  const Node* data = experiment.config.find("data");
  if (data == nullptr || experiment.workload->patterns->shape() != sound::hop_shape) return netlist;
  for (const Node& options : data->children) {
    for (const char* key : {"bands", "top_frequency"}) {
      if (const Node* value = options.find(key))
        netlist.warnings.push_back(value->where.text() + ": `" + key +
                                   "` has no effect, since this design makes its own bands");
    }
  }
  return netlist;
}

void refuse_design_for_samples(Experiment& experiment, const Registry& registry) {
  if (!experiment.workload->data ||
      build_if_possible(experiment, registry, experiment.workload->patterns->shape()))
    return;
  const std::optional<Netlist> netlist = build_if_possible(experiment, registry, sound::hop_shape);
  if (!netlist || !has_detector(*netlist)) return;
  experiment.config.at("topology")
      .fail(
          "this one listens to a stream of sound; give the data `events`, or add an item with `background: "
          "true`");
}

void refuse_detector_for_recordings(const Experiment& experiment) {
  const Workload& workload = *experiment.workload;
  if (workload.stream || !workload.data || !has_detector(experiment.netlist)) return;
  experiment.config.at("data").fail(
      "the design has a detector, so it needs streams; give the data `events`, or add an item with "
      "`background: true`");
}

}  // namespace tapline
