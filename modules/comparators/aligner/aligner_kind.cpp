#include <algorithm>
#include <iterator>

#include "modules/comparators/aligner/aligner.hpp"

namespace tapline {

std::vector<ParameterSpec> Aligner::parameters() {
  std::vector<ParameterSpec> parameters{
      free_on_load(real_parameter("false_accepts", 1, 0, 1,
                                  "The share of recordings of no known class that may get a label.")),
      free_on_load(
          real_parameter("false_recalls", 0.01, 0, 1, "The share of unseen cues that may be recalled from.")),
      searched(
          free_on_load(threshold_parameter(
              "vigilance", 1, "The `manhattan` similarity at which a stored frame stands in for a new one.")),
          Searched::accuracy, {"0.6", "0.7", "0.8", "0.85", "0.9", "0.95", "1"}),
      weight_bits_parameter(),
      searched(free_on_load(
                   whole_parameter("cost_bits", most_cost_bits, 8, most_cost_bits, "bits",
                                   "The width of a cost. A place whose cost does not fit cannot answer.")),
               Searched::accuracy, {"8", "10", "12", "14", "16", "20", "24", "28"}),
      lanes_parameter(),
      capacity_parameter("capacity", "frames", "The most distinct frames"),
      capacity_parameter("label_capacity", "labels", "The most labels, or other USs that are not their CS"),
      capacity_parameter("place_capacity", "places", "The most steps learned")};
  std::ranges::move(GivenSettings::parameters(), std::back_inserter(parameters));
  return parameters;
}

std::vector<StatisticSpec> Aligner::statistic_specs() {
  std::vector<StatisticSpec> specs{{"places", "places", "Steps learned."},
                                   {"frames", "frames", "Distinct frames held."},
                                   {"labels", "labels", "Distinct labels held."},
                                   {"declined", "steps", "Answers withheld, since the cue cost too much."}};
  for (const SettingSpec& setting : aligner_settings)
    specs.push_back(
        {std::string{setting.name}, std::string{setting.unit}, "The setting, as given or fitted."});
  return specs;
}

Kind aligner_kind() {
  constexpr ChannelType token = ChannelType::token;
  constexpr Direction input = Direction::input;
  constexpr Direction output = Direction::output;
  return whole_tracker_kind(
      {.name = "aligner",
       .description = "Finds the learned place nearest to a cue, at any speed, for recordings that never "
                      "repeat exactly.",
       .ports = {{"cs", input, token, "The outside frame; in its absence, it recalls.", "cs", false, "shows"},
                 {"us", input, token, "The step's mode, and the frame or label to learn.", "us", false,
                  "shows"},
                 {"shown", output, token, "The frame for its networks' delay line.", "cs", false, "shows"},
                 {"in", input, ChannelType::answer,
                  "The networks' distances. If it is left open, one delay line and one network are added.",
                  "", true, "answers"},
                 {"out", output, token, "The answer while it recalls, and otherwise blank.", "us", false,
                  "answers"},
                 {.name = "answer",
                  .direction = output,
                  .description = "What follows the frames of earlier steps. A label's score is its cost.",
                  .size = "us",
                  .half = "answers",
                  .scored = true}},
       .parameters = Aligner::parameters(),
       .statistics = Aligner::statistic_specs(),
       .keeps_binary = always_binary,
       .conflict = GivenSettings::conflict,
       .needs = Extra::distances,
       .voting = VotingRule::tracking,
       .stores_exactly =
           [](const Parameters& values) {
             return values.real("vigilance") == 1 && values.whole("weight_bits") == 8 &&
                    values.whole("capacity") + values.whole("label_capacity") +
                            values.whole("place_capacity") ==
                        0;
           },
       .verilog =
           Verilog{.module = "tapline_aligner",
                   .lacks = [](const Parameters& values, bool) { return beyond_verilog(values, "lanes"); },
                   .reports_full = true,
                   .extra_wires = distance_wires(),
                   .word_pixels = [](const Parameters& values) { return values.whole("lanes"); }},
       .score = "cost",
       .learns_during_cues = true,
       .default_loop = DefaultLoop{"shown", {{"line", "word_delay"}, {"net", "distance_network"}}, "in"}},
      [](const Setup& setup) { return std::make_unique<Aligner>(setup); });
}

}  // namespace tapline
