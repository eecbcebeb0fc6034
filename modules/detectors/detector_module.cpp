#include <memory>

#include "modules/core/kind.hpp"
#include "modules/detectors/detector.hpp"
#include "modules/kernel/module.hpp"

namespace tapline {
namespace {

class DetectorModule final : public Module, public FrameHolder {
 public:
  explicit DetectorModule(const Wiring& wiring)
      : Module(wiring),
        detector_(std::make_unique<Detector>(wiring.setup)),
        in_(wiring, "in"),
        out_(wiring, "out") {}

  Behaviour* behaviour() override { return detector_.get(); }
  void forget(const Setup& setup) override { detector_ = std::make_unique<Detector>(setup); }
  void list_frames(HeldFrames& held) const override { detector_->list_frames(held); }

 private:
  void start() override {
    in_.accept();
    enter(Phase::idle);
  }

  void on_edge() override {
    if (phase() == Phase::stalled) {
      if (out_.taken()) start();
    } else if (phase() != Phase::idle) {
      out_.offer(detector_->answer());
      enter(Phase::stalled);
    } else if (in_.received()) {
      work(Phase::comparing, detector_->take(in_.value()));
    }
  }

  std::unique_ptr<Detector> detector_;
  Input<Token> in_;
  Output<Token> out_;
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
