#include "modules/comparators/aligner/aligner.hpp"

namespace tapline {

Kind aligner_kind() {
  std::vector<ParameterSpec> parameters = GivenSettings::parameters(aligner_settings);
  parameters.insert(
      parameters.begin(),
      {real_parameter("false_accepts", 1, 0, 1,
                      "The share of recordings of no known class that may get a label."),
       real_parameter("false_recalls", 0.01, 0, 1, "The share of unseen cues that may be recalled from.")});
  for (ParameterSpec& parameter : parameters) parameter.free_on_load = true;
  return aligning_kind(
      {.name = "aligner",
       .description = "Finds the learned place nearest to a cue, at any speed, for recordings that never "
                      "repeat exactly.",
       .ports = {{.name = "out",
                  .direction = Direction::output,
                  .description = "The answer while it recalls, without a CS. Otherwise it is blank.",
                  .size = "us",
                  .half = "answers"},
                 {.name = "answer",
                  .direction = Direction::output,
                  .description = "What follows the frames of earlier steps. A label's score is its cost.",
                  .size = "us",
                  .half = "answers",
                  .scored = true}},
       .parameters = std::move(parameters),
       .statistics = {{"declined", "steps", "Answers withheld, since the cue cost too much."}},
       .keeps_binary = always_binary,
       .voting = VotingRule::tracking,
       .stores_exactly =
           [](const Parameters& values) {
             return values.real("vigilance") == 1 && values.whole("weight_bits") == 8 &&
                    values.whole("capacity") + values.whole("label_capacity") +
                            values.whole("place_capacity") ==
                        0;
           },
       .score = "cost",
       .learns_during_cues = true},
      aligner_settings, [](const Setup& setup) { return std::make_unique<Aligner>(setup); });
}

}  // namespace tapline
