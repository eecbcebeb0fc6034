#pragma once

#include <memory>
#include <string>

#include "modules/kernel/module.hpp"

namespace tapline {

/// A module that takes one token, works on it with a behaviour of the type `Own`, and gives one value on
/// `out`.
template <typename Own, typename Data>
class Stage : public Module, public FrameHolder {
 public:
  explicit Stage(const Wiring& wiring, const std::string& input = "in")
      : Module(wiring), own_(std::make_unique<Own>(wiring.setup)), in_(wiring, input), out_(wiring, "out") {}

  Behaviour* behaviour() final { return own_.get(); }
  void forget(const Setup& setup) final { own_ = std::make_unique<Own>(setup); }
  void list_frames(HeldFrames& held) const final { own_->list_frames(held); }

 private:
  /// It must call `work`.
  virtual void take(Own& own, const Token& input) = 0;
  /// Called when that work is done.
  virtual Data output(Own& own, const Token& input) = 0;

  void start() final {
    in_.accept();
    enter(Phase::idle);
  }

  void on_edge() final {
    if (phase() == Phase::stalled) {
      if (out_.taken()) start();
    } else if (phase() != Phase::idle) {
      out_.offer(output(*own_, in_.value()));
      enter(Phase::stalled);
    } else if (in_.received()) {
      take(*own_, in_.value());
    }
  }

  std::unique_ptr<Own> own_;
  Input<Token> in_;
  Output<Data> out_;
};

}  // namespace tapline
