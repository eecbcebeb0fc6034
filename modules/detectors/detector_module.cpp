#include <memory>

#include "modules/core/kind.hpp"
#include "modules/detectors/detector.hpp"
#include "modules/kernel/stage.hpp"

namespace tapline {
namespace {

class DetectorModule final : public Stage<Detector, Token> {
 public:
  using Stage::Stage;

 private:
  void take(Detector& detector, const Token& input) override { work(Phase::comparing, detector.take(input)); }
  Token output(Detector& detector, const Token& /*input*/) override { return detector.answer(); }
};

}  // namespace

Kind detector_kind() {
  return {
      .name = "detector",
      .description = "Turns the scores of an endless stream into one event for each occurrence of a label.",
      .ports = {{.name = "in", .description = "The best label of each step.", .size = "", .scored = true},
                {.name = "out",
                 .direction = Direction::output,
                 .description = "The label, in the step of an event. Otherwise it is blank.",
                 .size = "label",
                 .scored = true}},
      .parameters = {real_parameter("false_alarms_per_hour", 1, 1e-6, 1e6,
                                    "The rate to which each label's threshold is fitted."),
                     whole_parameter("patience", 0, 0, UINT16_MAX, "steps",
                                     "How long it waits for a higher score after a peak; 0 to fit that."),
                     whole_parameter("rest", 0, 0, UINT16_MAX, "steps",
                                     "How long scores must stay low between two events; 0 to fit that.")},
      .statistics = {{"events", "events", "Events given."},
                     {"patience", "steps", "The patience in use."},
                     {"rest", "steps", "The rest in use."}},
      .make = [](const Wiring& wiring) { return std::make_shared<DetectorModule>(wiring); },
      .verilog = Verilog{.module = "tapline_detector",
                         .learns = false,
                         .word_pixels = [](const Parameters&) { return std::uint64_t{1}; }},
      .score = "score",
      .detects = true};
}

}  // namespace tapline
