#include "modules/core/kind.hpp"
#include "modules/kernel/module.hpp"
#include "modules/parts/frame_port.hpp"

namespace tapline {
namespace {

/// Passes the outside frame or gap. The comparator's answer passes only if the outside token is `absent`.
Token choose(const Token& external, const Token& feedback) {
  const bool fed_back = external.content == Content::absent;
  const Token& chosen = fed_back ? feedback : external;
  return {.mode = external.mode, .content = chosen.content, .frame = chosen.frame, .fed_back = fed_back};
}

class GateRegister final : public Behaviour {
 public:
  explicit GateRegister(const Setup& setup)
      : port_(setup.ports.at("out"), limits::frame_pixels, setup.pixel_bits) {}

  Hardware hardware(const Capacity& /*upstream*/) const override {
    return {.registers = {port_.buffer("gate", port_.pixel_bits())},
            .parameters = {{"PIXELS", port_.pixels()}, {"PIXEL_BITS", port_.pixel_bits().count}}};
  }

 private:
  FramePort port_;
};

class InputGate final : public Module, public FrameHolder {
 public:
  explicit InputGate(const Wiring& wiring)
      : Module(wiring),
        external_(wiring, "external"),
        feedback_(wiring, "feedback"),
        out_(wiring, "out"),
        register_(wiring.setup) {}

  Behaviour* behaviour() override { return &register_; }
  void list_frames(HeldFrames& /*held*/) const override {}

 private:
  void start() override {
    external_.accept();
    feedback_.accept();
    enter(Phase::idle);
  }

  void on_edge() override {
    if (phase() == Phase::stalled) {
      if (out_.taken()) start();
    } else if (all_of(external_.received(), feedback_.received())) {
      out_.offer(choose(external_.value(), feedback_.value()));
      enter(Phase::stalled);
    }
  }

  Input<Token> external_;
  Input<Token> feedback_;
  Output<Token> out_;
  GateRegister register_;
};

}  // namespace

Kind input_gate_kind() {
  return {
      .name = "input_gate",
      .description = "Passes the outside frame while there is one, and otherwise the comparator's answer.",
      .ports = {{"external", Direction::input, ChannelType::token, "The outside frame."},
                {"feedback", Direction::input, ChannelType::token, "The comparator's answer."},
                {"out", Direction::output, ChannelType::token, "The system's output."}},
      .make = [](const Wiring& wiring) { return std::make_shared<InputGate>(wiring); },
      .keeps_binary = always_binary,
      .codes = Codes::taken,
      .verilog = Verilog{"tapline_input_gate"}};
}

}  // namespace tapline
