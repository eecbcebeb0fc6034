#include "modules/delays/delay.hpp"
#include "modules/kernel/module.hpp"

namespace tapline {
namespace {

class DelayModule final : public Module, public FrameHolder {
 public:
  DelayModule(const Wiring& wiring, DelayFactory make)
      : Module(wiring),
        make_(std::move(make)),
        delay_(make_(wiring.setup)),
        in_(wiring, "in"),
        out_(wiring, "out") {}

  Behaviour* behaviour() override { return delay_.get(); }
  void forget(const Setup& setup) override { delay_ = make_(setup); }

  void list_frames(HeldFrames& held) const override {
    delay_->list_frames(held);
    held.add(next_.frame);
  }

 private:
  void start() override {
    out_.offer(next_);
    in_.accept();
    enter(Phase::stalled);
  }

  void on_edge() override {
    if (phase() == Phase::moving) {
      start();
      return;
    }
    const bool received = in_.received();
    if (!out_.taken()) return;
    if (received) {
      const Shift shift = delay_->shift(in_.value());
      // The mode is passed on one step later, so a clear takes one step per line in a chain.
      next_ = {in_.value().mode, shift.next == no_frame ? Content::blank : Content::frame, shift.next};
      work(Phase::moving, shift.cycles);
    } else if (phase() == Phase::stalled) {
      enter(Phase::idle);
    }
  }

  DelayFactory make_;
  std::unique_ptr<Delay> delay_;
  Input<Token> in_;
  Output<Token> out_;
  Token next_;
};

}  // namespace

Kind delay_kind(Kind kind, DelayFactory make) {
  kind.ports = {{"in", Direction::input, ChannelType::token, "This step's frame."},
                {"out", Direction::output, ChannelType::token, "An earlier frame, or a blank."}};
  kind.ports.front().wide = kind.codes == Codes::taken;  // It only moves frames.
  kind.make = [make = std::move(make)](const Wiring& wiring) {
    return std::make_shared<DelayModule>(wiring, make);
  };
  return kind;
}

}  // namespace tapline
