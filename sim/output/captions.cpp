#include "sim/output/captions.hpp"

#include <fmt/core.h>

#include "sim/text/numbers.hpp"

namespace tapline {

std::string simulated_time(const Experiment& experiment, Cycles cycles) {
  return from_pico(static_cast<double>(cycles.count) * static_cast<double>(experiment.clock.count), "s");
}

std::string design_in_brief(const Experiment& experiment) {
  const Shape shape = experiment.workload->patterns->shape();
  return fmt::format("{}, frames of {}x{} at {} a pixel, a clock of {}, seed {}",
                     counted(experiment.netlist.modules.size(), "module"), shape.width, shape.height,
                     counted(experiment.pixel_bits().count, "bit"), simulated_time(experiment, Cycles{1}),
                     experiment.workload->seed);
}

std::vector<std::string> scaling_notes(const Workload& workload) {
  std::vector<std::string> notes;
  const auto add = [&](std::string_view key, const Patterns& patterns) {
    if (const Scale scale = patterns.scale().value_or(Scale{}); !scale.is_identity()) {
      notes.push_back(
          fmt::format("The values of {} were scaled from {}..{} to 0..255.", key, scale.low, scale.high));
    }
  };
  add("patterns", *workload.patterns);
  if (workload.us_patterns != workload.patterns) add("us_patterns", *workload.us_patterns);
  return notes;
}

}  // namespace tapline
