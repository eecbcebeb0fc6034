#include "modules/delays/delay.hpp"
#include "modules/parts/frame_port.hpp"

namespace tapline {
namespace {

class WordDelay final : public Delay {
 public:
  explicit WordDelay(const Setup& setup)
      : port_(setup.ports.at("in"), setup.parameters.whole("lanes"), setup.pixel_bits) {}

  Shift shift(const Token& input) override {
    return {input.mode == Mode::clear ? no_frame : input.frame, port_.pass() + Cycles{1}};
  }

  Hardware hardware(const Capacity& /*upstream*/) const override {
    return {.registers = {{"word", 2 * counter_bits(port_.pass().count)}},
            .parameters = {{"WORDS", port_.pass().count}, {"WIDTH", port_.word_bits().count}}};
  }

  void list_frames(HeldFrames& /*held*/) const override {}

 private:
  FramePort port_;
};

}  // namespace

Kind word_delay_kind() {
  return delay_kind(
      {.name = "word_delay",
       .description = "Outputs the frame of the step before, between modules that move frames word by word.",
       .parameters = {following_lanes_parameter()},
       .delay = [](const Parameters&) { return Steps{1}; },
       .keeps_binary = always_binary,
       .verilog = Verilog{.module = "tapline_word_delay",
                          .word_pixels = [](const Parameters& values) { return values.whole("lanes"); }},
       .free_on_load = true},
      [](const Setup& setup) { return std::make_unique<WordDelay>(setup); });
}

}  // namespace tapline
