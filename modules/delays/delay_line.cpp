#include <deque>

#include "modules/delays/delay.hpp"
#include "modules/parts/frame_port.hpp"

namespace tapline {
namespace {

class DelayLine final : public Delay {
 public:
  explicit DelayLine(const Setup& setup)
      : steps_(setup.parameters.whole("steps")),
        ram_(setup.ports.at("in"), setup.parameters.whole("bus"), setup.pixel_bits) {}

  Shift shift(const Token& input) override {
    ++shifts_;
    Shift shift{no_frame, ram_.pass() + Cycles{1}};
    if (input.mode == Mode::clear) {
      frames_.clear();
      return shift;
    }
    frames_.push_back(input.frame);
    if (frames_.size() == steps_.count) {
      shift.next = frames_.front();
      frames_.pop_front();
    }
    return shift;
  }

  Hardware hardware(const Capacity& /*upstream*/) const override {
    // Each frame has one more bit, which says whether it is a blank.
    const Bits slot = ram_.frame_bits() + Bits{1};
    const bool in_registers = ram_.pass() == Cycles{1} && steps_.count * slot <= too_small_for_ram;
    // The output register holds the oldest frame.
    const std::uint64_t slots = in_registers ? 0 : steps_.count - 1;
    Hardware parts{.registers = {{"delayed", (steps_.count - slots) * slot, true}},
                   .parameters = {{"PIXELS", ram_.pixels()},
                                  {"PIXEL_BITS", ram_.pixel_bits().count},
                                  {"STEPS", steps_.count},
                                  {"BUS", ram_.word_pixels()},
                                  {"IN_REGISTERS", in_registers ? 1 : 0}}};
    parts += ram_.frame_register();
    if (slots == 0) return parts;
    parts += ram_.addressing(slots);
    parts += {.rams = {ram_.ram("frames", slots, shifts_, shifts_),
                       {"flags", slots, Bits{1}, Bits{shifts_}, Bits{shifts_}}},
              .registers = {{"slot", counter_bits(slots) + counter_bits(ram_.pass().count) + Bits{1}}}};
    return parts;
  }

  void list_frames(HeldFrames& held) const override {
    for (const FrameId frame : frames_) held.add(frame);
  }

 private:
  static constexpr Bits too_small_for_ram{64};

  Steps steps_;
  FramePort ram_;
  std::deque<FrameId> frames_;  ///< Received since the last clear, and not yet output.
  std::uint64_t shifts_ = 0;
};

}  // namespace

Kind delay_line_kind() {
  return delay_kind(
      {.name = "delay_line",
       .description = "Outputs the frame of a fixed number of steps ago.",
       .parameters = {whole_parameter("steps", 1, 1, limits::delay_steps, "steps", "The delay."),
                      bus_parameter()},
       .delay = [](const Parameters& parameters) { return Steps{parameters.whole("steps")}; },
       .keeps_binary = always_binary,
       .codes = Codes::taken,
       .verilog = Verilog{"tapline_delay_line"}},
      [](const Setup& setup) { return std::make_unique<DelayLine>(setup); });
}

}  // namespace tapline
