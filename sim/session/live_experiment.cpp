#include "sim/session/live_experiment.hpp"

#include <algorithm>

#include "modules/sound/hops.hpp"
#include "sim/memory/memory_file.hpp"

namespace tapline {
namespace {

Experiment with_shapes(Node config, const Registry& registry, std::shared_ptr<Workload> workload,
                       Inputs inputs, Shape cs, std::optional<Shape> us, bool labelled) {
  workload->seed = seed_of(config);
  workload->patterns = workload->us_patterns = std::make_shared<Patterns>(cs, workload->stores);
  if (us && labelled) {
    workload->us_patterns = label_patterns(*workload, *us);
  } else if (us) {
    workload->us_patterns = std::make_shared<Patterns>(*us, workload->stores);
  }
  return make_experiment(std::move(config), std::move(workload), std::move(inputs), registry);
}

Experiment with_memory(Node config, const Registry& registry, std::shared_ptr<Workload> workload,
                       Inputs inputs, Memory memory, const std::string& name) {
  workload->stream = memory.cs.encoding.stream;
  const bool labelled = workload->stream || std::ranges::any_of(memory.sequences, &StoredSequence::has_label);
  const bool has_own_us =
      labelled || memory.us.shape != memory.cs.shape || !memory.us.names.empty() ||
      memory.us.encoding.scales != memory.cs.encoding.scales ||
      std::ranges::any_of(memory.sequences, [](const StoredSequence& stored) { return !stored.us.empty(); });
  Experiment experiment =
      with_shapes(std::move(config), registry, std::move(workload), std::move(inputs), memory.cs.shape,
                  has_own_us ? std::optional{memory.us.shape} : std::nullopt, labelled);
  Past past = take_past(memory, name);
  attach_memory(experiment, std::move(memory), std::move(past));
  return experiment;
}

}  // namespace

std::vector<std::string> check_design(const Node& config, const Registry& registry) {
  constexpr Shape any_shape{4, 4};
  try {
    return experiment_for(config, registry, any_shape).netlist.warnings;
  } catch (const InputError&) {
    // The settings may be meant for a stream.
    for (const Shape shape : {any_shape, sound::hop_shape}) {
      const auto workload = std::make_shared<Workload>();
      workload->stream = StreamEncoding{};
      try {
        return with_shapes(config, registry, workload, {}, shape, label_shape, true).netlist.warnings;
      } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): the first error is the one to give
      }
    }
    throw;
  }
}

Experiment experiment_for(Node config, const Registry& registry, Shape cs, std::optional<Shape> us) {
  return with_shapes(std::move(config), registry, std::make_shared<Workload>(), {}, cs, us, false);
}

Experiment labelled_experiment_for(Node config, const Registry& registry, Shape cs) {
  return with_shapes(std::move(config), registry, std::make_shared<Workload>(), {}, cs, label_shape, true);
}

Experiment experiment_from_memory(Node config, const Registry& registry, const std::string& memory_path) {
  auto workload = std::make_shared<Workload>();
  Inputs inputs;
  Memory memory = read_memory(memory_path, inputs, workload->stores);
  return with_memory(std::move(config), registry, std::move(workload), std::move(inputs), std::move(memory),
                     memory_path);
}

Experiment experiment_from_memory(Node config, const Registry& registry, std::string_view bytes,
                                  const std::string& name) {
  auto workload = std::make_shared<Workload>();
  Memory memory = decode_memory(bytes, workload->stores, Location::in(name));
  return with_memory(std::move(config), registry, std::move(workload), {}, std::move(memory), name);
}

}  // namespace tapline
