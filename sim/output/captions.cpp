#include "sim/output/captions.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "modules/core/text.hpp"
#include "sim/text/numbers.hpp"

namespace tapline {

std::string design_summary(const Experiment& experiment) {
  const Shape shape = experiment.workload->patterns->shape();
  return fmt::format(
      "{}, frames of {}x{} at {} per pixel, seed {}", counted(experiment.netlist.modules.size(), "module"),
      shape.width, shape.height,
      counted(shape.sample_bits > 8 ? shape.sample_bits : experiment.pixel_bits().count, "bit"),
      experiment.workload->seed);
}

std::string_view data_words(Seen seen) {
  if (seen == Seen::mixed) return "partly stored data";
  return seen == Seen::stored ? "stored data" : "unseen data";
}

std::vector<std::string> fitting_notes(const Netlist& netlist, const Result& result) {
  std::vector<std::string> notes;
  for (std::size_t number = 0; number < netlist.modules.size(); ++number) {
    const Instance& module = netlist.modules[number];
    const Statistics& statistics = result.modules[number].statistics;
    std::vector<std::string> settings;
    for (const ParameterSpec& parameter : module.kind->parameters) {
      const auto* word = std::get_if<std::string>(&module.parameters.at(parameter.name));
      if (word && *word == "fit" && statistics.contains(parameter.name))
        settings.push_back(fmt::format("{}={}", parameter.name, statistics.at(parameter.name)));
    }
    if (!settings.empty()) notes.push_back(fmt::format("{} fitted {}.", module.name, joined(settings, " ")));
  }
  return notes;
}

std::vector<std::string> scaling_notes(const Workload& workload) {
  std::vector<std::string> notes;
  const auto add = [&](std::string_view key, const Scales& scales) {
    const char* curve = std::ranges::all_of(scales, &Scale::is_straight)
                            ? ""
                            : ", along a curve that gives more levels to the commonest values";
    if (scales.size() > 1) {
      notes.push_back(fmt::format("Each of the {} channels of {} was scaled from its own range to 0..255{}.",
                                  scales.size(), key, curve));
    } else if (const Scale scale = scale_of(scales, 0); !scale.is_identity()) {
      notes.push_back(fmt::format("The values of {} were scaled from {}..{} to 0..255{}.", key,
                                  scale.lowest(), scale.highest(), curve));
    }
  };
  add(workload.data ? "data" : "patterns", workload.scales());
  if (workload.us_patterns != workload.patterns) add("us_patterns", workload.us_scales());
  return notes;
}

}  // namespace tapline
