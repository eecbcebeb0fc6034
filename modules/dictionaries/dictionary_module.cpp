#include "modules/core/kind.hpp"
#include "modules/dictionaries/dictionary.hpp"
#include "modules/kernel/module.hpp"

namespace tapline {
namespace {

/// In each step it encodes, exchanges codes with the core, and decodes.
class DictionaryModule final : public Module, public FrameHolder {
 public:
  explicit DictionaryModule(const Wiring& wiring)
      : Module(wiring),
        dictionary_(std::make_unique<Dictionary>(wiring.setup)),
        cs_(wiring, "cs"),
        us_(wiring, "us"),
        cs_code_(wiring, "cs_code"),
        us_code_(wiring, "us_code"),
        out_code_(wiring, "out_code"),
        answer_code_(wiring, "answer_code"),
        out_(wiring, "out"),
        answer_(wiring, "answer") {}

  Behaviour* behaviour() override { return dictionary_.get(); }
  void forget(const Setup& setup) override { dictionary_ = std::make_unique<Dictionary>(setup); }

  void list_frames(HeldFrames& held) const override {
    dictionary_->list_frames(held);
    held.add(first_.frame);
    held.add(second_.frame);
  }

 private:
  void start() override {
    cs_.accept();
    us_.accept();
    exchanging_ = false;
    enter(Phase::idle);
  }

  void on_edge() override {
    if (phase() == Phase::searching) {
      exchange();
    } else if (phase() == Phase::fetching) {
      out_.offer(first_);
      answer_.offer(second_);
      enter(Phase::stalled);
    } else if (phase() == Phase::stalled) {
      if (all_of(out_.taken(), answer_.taken())) start();
    } else if (exchanging_) {
      if (all_of(cs_code_.taken(), us_code_.taken(), out_code_.received(), answer_code_.received())) decode();
    } else if (all_of(cs_.received(), us_.received())) {
      first_ = cs_.value();
      second_ = us_.value();
      work(Phase::searching, dictionary_->encode(first_, second_));
    }
  }

  void exchange() {
    cs_code_.offer(first_);
    us_code_.offer(second_);
    out_code_.accept();
    answer_code_.accept();
    exchanging_ = true;
    set_winner(dictionary_->winner());
    enter(Phase::idle);
  }

  void decode() {
    first_ = out_code_.value();
    second_ = answer_code_.value();
    first_.mode = second_.mode = us_.value().mode;
    work(Phase::fetching, dictionary_->decode(first_, second_));
  }

  std::unique_ptr<Dictionary> dictionary_;
  Input<Token> cs_;
  Input<Token> us_;
  Output<Token> cs_code_;
  Output<Token> us_code_;
  Input<Token> out_code_;
  Input<Token> answer_code_;
  Output<Token> out_;
  Output<Token> answer_;
  bool exchanging_ = false;
  /// What the work under way will offer: the two codes, or else `out` and `answer`.
  Token first_;
  Token second_;
};

PortSpec dictionary_port(std::string name, Direction direction, std::string half, std::string description) {
  const bool code = name.ends_with("_code");
  return {.name = std::move(name),
          .direction = direction,
          .description = std::move(description),
          .half = std::move(half),
          .code = code};
}

}  // namespace

Kind dictionary_kind() {
  constexpr Direction input = Direction::input;
  constexpr Direction output = Direction::output;
  return {.name = "dictionary",
          .description = "Holds each frame once, and gives the rest of the design a short code in its place.",
          .ports = {dictionary_port("cs", input, "encoder", "The outside frame."),
                    dictionary_port("us", input, "encoder", "The step's mode, and the frame to learn."),
                    dictionary_port("cs_code", output, "encoder", "The code of `cs`."),
                    dictionary_port("us_code", output, "encoder", "The code of `us`."),
                    dictionary_port("out_code", input, "decoder", "The code of the system's output."),
                    dictionary_port("answer_code", input, "decoder", "The code of the comparator's answer."),
                    dictionary_port("out", output, "decoder", "The frame of `out_code`."),
                    dictionary_port("answer", output, "decoder", "The frame of `answer_code`.")},
          .parameters = Dictionary::parameters(),
          .statistics = {{"frames", "frames", "Distinct frames held."},
                         {"searches", "searches", "For outside frames, in learning and recall."},
                         {"unknowns", "frames", "Frames of cues that matched nothing."},
                         {"refused", "frames", "Not learned, for lack of room."}},
          .make = [](const Wiring& wiring) { return std::make_shared<DictionaryModule>(wiring); },
          .keeps_binary = always_binary,
          .stores_exactly =
              [](const Parameters& parameters) {
                return parameters.real("vigilance") == 1 && parameters.whole("weight_bits") == 8 &&
                       parameters.whole("capacity") == 0;
              },
          .verilog =
              Verilog{.module = "tapline_dictionary",
                      .lacks = [](const Parameters& parameters,
                                  bool) { return beyond_verilog(parameters, "engines"); },
                      .reports_full = true,
                      .word_pixels = [](const Parameters& parameters) { return parameters.whole("lanes"); }}};
}

}  // namespace tapline
