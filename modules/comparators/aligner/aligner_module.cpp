#include "modules/comparators/aligner/aligner.hpp"
#include "modules/kernel/module.hpp"

namespace tapline {
namespace {

class AlignerModule final : public Module {
 public:
  explicit AlignerModule(const Wiring& wiring)
      : Module(wiring),
        aligner_(wiring.setup),
        cs_(wiring, "cs"),
        us_(wiring, "us"),
        out_(wiring, "out"),
        answer_(wiring, "answer") {}

  Behaviour* behaviour() override { return &aligner_; }

 private:
  void start() override {
    cs_.accept();
    us_.accept();
    enter(Phase::idle);
  }

  void on_edge() override {
    if (phase() == Phase::stalled) {
      if (all_of(out_.taken(), answer_.taken())) start();
    } else if (phase() != Phase::idle) {
      set_winner(token_.place == no_place ? std::nullopt : std::optional{token_.place});
      out_.offer(cs_.value().content == Content::absent ? token_ : Token{token_.mode});
      answer_.offer(token_);
      enter(Phase::stalled);
    } else if (all_of(cs_.received(), us_.received())) {
      Cycles cycles;
      token_ = aligner_.step(cs_.value(), us_.value(), cycles);
      work(token_.mode == Mode::recall ? Phase::searching : Phase::learning, cycles);
    }
  }

  Aligner aligner_;
  Input<Token> cs_;
  Input<Token> us_;
  Output<Token> out_;
  Output<Token> answer_;
  Token token_;
};

}  // namespace

Kind aligner_kind() {
  constexpr ChannelType token = ChannelType::token;
  return {
      .name = "aligner",
      .description = "A whole tracker for recorded signals, with graded distances, warping and forgetting.",
      .ports = {{"cs", Direction::input, token, "The outside frame; in its absence, it recalls.", "cs"},
                {"us", Direction::input, token, "The step's mode, and the frame or label to learn.", "us"},
                {"out", Direction::output, token, "The answer while it recalls, and otherwise blank.", "us"},
                {"answer", Direction::output, token, "What follows the frames of earlier steps.", "us"}},
      .parameters = Aligner::parameters(),
      .statistics = Aligner::statistic_specs(),
      .make = [](const Wiring& wiring) { return std::make_shared<AlignerModule>(wiring); },
      .delay = [](const Parameters&) { return Steps{1}; },
      .keeps_binary = always_binary,
      .conflict = GivenSettings::conflict,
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
                  .word_pixels = [](const Parameters& values) { return values.whole("lanes"); }}};
}

}  // namespace tapline
