#include "modules/comparators/comparator.hpp"
#include "modules/comparators/whole_tracker.hpp"
#include "modules/kernel/module.hpp"

namespace tapline {
namespace {

class ComparatorModule final : public Module, public FrameHolder {
 public:
  ComparatorModule(const Wiring& wiring, ComparatorFactory make)
      : Module(wiring), make_(std::move(make)), comparator_(make_(wiring.setup)), out_(wiring, "out") {
    for (std::size_t input = 0; input < wiring.channels.at("in").size(); ++input) {
      in_.push_back(std::make_unique<Input<Answer>>(wiring, "in", input));
    }
  }

  void list_frames(HeldFrames& held) const override {
    comparator_->list_frames(held);
    held.add(verdict_.frame);
  }

  Behaviour* behaviour() override { return comparator_.get(); }
  void forget(const Setup& setup) override { comparator_ = make_(setup); }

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

  ComparatorFactory make_;
  std::unique_ptr<Comparator> comparator_;
  std::vector<std::unique_ptr<Input<Answer>>> in_;
  Output<Token> out_;
  std::size_t input_ = 0;  ///< The one to hear next; past the last once the verdict is in.
  Mode mode_ = Mode::clear;
  Verdict verdict_;
};

class WholeTrackerModule final : public Module, public FrameHolder {
 public:
  WholeTrackerModule(const Wiring& wiring, WholeTrackerFactory make)
      : Module(wiring),
        make_(std::move(make)),
        tracker_(make_(wiring.setup)),
        cs_(wiring, "cs"),
        us_(wiring, "us"),
        out_(wiring, "out") {
    if (wiring.channels.contains("answer")) answer_.emplace(wiring, "answer");
    if (!wiring.channels.contains("shown")) return;
    shown_.emplace(wiring, "shown");
    for (std::size_t input = 0; input < wiring.channels.at("in").size(); ++input)
      in_.push_back(std::make_unique<Input<Answer>>(wiring, "in", input));
  }

  void list_frames(HeldFrames& held) const override {
    tracker_->list_frames(held);
    held.add(step_.out.frame);
    held.add(step_.answer.frame);
  }

  Behaviour* behaviour() override { return tracker_.get(); }
  void forget(const Setup& setup) override { tracker_ = make_(setup); }

 private:
  void start() override {
    cs_.accept();
    us_.accept();
    for (const auto& input : in_) input->accept();
    enter(Phase::idle);
  }

  bool has_inputs() {
    bool received = all_of(cs_.received(), us_.received());
    for (const auto& input : in_) received = all_of(received, input->received());
    return received;
  }

  void on_edge() override {
    if (phase() == Phase::stalled) {
      if (all_of(out_.taken(), !answer_ || answer_->taken(), !shown_ || shown_->taken())) start();
    } else if (phase() != Phase::idle) {
      set_winner(step_.winner);
      out_.offer(step_.out);
      if (answer_) answer_->offer(step_.answer);
      if (shown_) shown_->offer(step_.shown);
      enter(Phase::stalled);
    } else if (has_inputs()) {
      step_ = tracker_->step(cs_.value(), us_.value());
      work(step_.phase, step_.cycles);
    }
  }

  WholeTrackerFactory make_;
  std::unique_ptr<WholeTracker> tracker_;
  Input<Token> cs_;
  Input<Token> us_;
  Output<Token> out_;
  std::optional<Output<Token>> answer_;
  std::optional<Output<Token>> shown_;
  std::vector<std::unique_ptr<Input<Answer>>> in_;
  WholeTracker::Step step_{};
};

}  // namespace

Kind comparator_kind(Kind kind, ComparatorFactory make) {
  kind.ports = {{"in", Direction::input, ChannelType::answer, "The networks' answers.", "frame", true},
                {"out", Direction::output, ChannelType::token, "The next frame, or why there is none."}};
  kind.make = [make = std::move(make)](const Wiring& wiring) {
    return std::make_shared<ComparatorModule>(wiring, make);
  };
  return kind;
}

Kind whole_tracker_kind(Kind kind, WholeTrackerFactory make) {
  kind.make = [make = std::move(make)](const Wiring& wiring) {
    return std::make_shared<WholeTrackerModule>(wiring, make);
  };
  return kind;
}

}  // namespace tapline
