#include "modules/comparators/comparator.hpp"
#include "modules/kernel/module.hpp"

namespace tapline {
namespace {

class ComparatorModule final : public Module {
 public:
  ComparatorModule(const Wiring& wiring, std::unique_ptr<Comparator> comparator)
      : Module(wiring), comparator_(std::move(comparator)), out_(wiring, "out") {
    for (std::size_t input = 0; input < wiring.channels.at("in").size(); ++input) {
      in_.push_back(std::make_unique<Input<Answer>>(wiring, "in", input));
    }
  }

  Behaviour* behaviour() override { return comparator_.get(); }

 private:
  void start() override { listen_to(0); }

  void listen_to(std::size_t input) {
    input_ = input;
    in_[input]->accept();
    enter(Phase::idle);
  }

  void on_edge() override {
    if (phase() == Phase::idle) {
      if (in_[input_]->received()) take(in_[input_]->value());
    } else if (phase() == Phase::stalled) {
      if (out_.taken()) start();
    } else if (input_ < in_.size()) {
      listen_to(input_);
    } else {
      set_winner(verdict_.winner);
      out_.offer(verdict_.token(mode_));
      enter(Phase::stalled);
    }
  }

  void take(const Answer& answer) {
    Cycles cycles = comparator_->take(input_, answer);
    if (answer.last && ++input_ == in_.size()) {
      mode_ = answer.mode;
      verdict_ = comparator_->decide(mode_);
      cycles += verdict_.cycles;
    }
    work(Phase::comparing, cycles);
  }

  std::unique_ptr<Comparator> comparator_;
  std::vector<std::unique_ptr<Input<Answer>>> in_;
  Output<Token> out_;
  std::size_t input_ = 0;  ///< The one to hear next; past the last once the verdict is in.
  Mode mode_ = Mode::clear;
  Verdict verdict_;
};

}  // namespace

Kind comparator_kind(Kind kind, ComparatorFactory make) {
  kind.ports = {{"in", Direction::input, ChannelType::answer, "The networks' answers.", "frame", true},
                {"out", Direction::output, ChannelType::token, "The next frame, or why there is none."}};
  kind.make = [make = std::move(make)](const Wiring& wiring) {
    return std::make_shared<ComparatorModule>(wiring, make(wiring.setup));
  };
  return kind;
}

}  // namespace tapline
