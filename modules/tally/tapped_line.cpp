#include "modules/tally/tapped_line.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include "modules/core/kind.hpp"
#include "modules/kernel/stage.hpp"
#include "modules/parts/frame_port.hpp"
#include "modules/tally/fitting.hpp"

namespace tapline {
namespace tally {

TappedLine::TappedLine(const Setup& setup)
    : frames_(*setup.ports.at("in").frames), windows_(*setup.ports.at("out").frames) {
  if (const auto* steps = std::get_if<std::uint64_t>(&setup.parameters.at("delay")))
    given_delay_ = Steps{*steps};
  set_delay(given_delay_.value_or(Steps{1}));
}

void TappedLine::set_delay(Steps delay) {
  delay_ = delay;
  ring_.assign((taps - 1) * delay.count + 2, no_frame);
  head_ = 0;
  is_empty_ = true;
}

Cycles TappedLine::shift(const Token& input) {
  if (input.mode == Mode::clear) is_empty_ = true;
  if (input.mode == Mode::clear || !input.is_frame()) return Cycles{2};
  if (std::exchange(is_empty_, false)) std::ranges::fill(ring_, input.frame);
  head_ = (head_ == 0 ? ring_.size() : head_) - 1;
  ring_[head_] = input.frame;
  ++shifts_;
  return Cycles{3 + (1 + window_rows) * frames_.pixels()};
}

FrameId TappedLine::window() {
  window_.clear();
  for (std::size_t row = 0; row < window_rows; ++row) {
    const Pixels frame = frames_[ring_[(head_ + row / 2 * delay_.count + row % 2) % ring_.size()]];
    window_.insert(window_.end(), frame.begin(), frame.end());
  }
  return windows_.intern_temporary(window_);
}

Hardware TappedLine::hardware(const Capacity& /*upstream*/) const {
  constexpr Bits sample{8};
  const std::uint64_t channels = frames_.pixels();
  const Bits address = address_bits(ring_.size() * channels);
  return {.rams = {{"frames", ring_.size() * channels, sample, shifts_ * window_rows * channels * sample,
                    shifts_ * channels * sample}},
          .registers = {{"ring pointers", 3 * address + counter_bits(channels) + counter_bits(window_rows)},
                        {"mode", Bits{4}}},
          .lanes = {{"ring pointers", Operation::add, 4, address, shifts_ * window_rows * channels}},
          .parameters = {{"CHANNELS", channels}, {"DELAY", delay_.count}},
          .paths = {{"ring", 4, static_cast<double>(address.count)}}};
}

void TappedLine::list_frames(HeldFrames& held) const { held.add(ring_); }

namespace {

class TappedLineModule final : public Stage<TappedLine, Token> {
 public:
  explicit TappedLineModule(const Wiring& wiring)
      : Stage(wiring),
        windows_(wiring.channel<Token>("out", 0)),
        is_observed_(!wiring.clock.observers().empty()) {}

 private:
  void take(TappedLine& line, const Token& input) override { work(Phase::moving, line.shift(input)); }

  Token output(TappedLine& line, const Token& input) override {
    if (input.mode == Mode::clear || !input.is_frame()) return {input.mode};
    const bool is_read = is_observed_ || windows_.ends().size() > 1 + line.networks();
    return {input.mode, Content::frame, is_read ? line.window() : no_frame};
  }

  const ChannelBase& windows_;
  bool is_observed_;
};

}  // namespace
}  // namespace tally

Kind tapped_line_kind() {
  ParameterSpec delay =
      whole_parameter("delay", 1, 1, tally::longest_delay.count, "steps",
                      "The steps between two taps. `fit` suits it to the recordings' length.");
  delay.choices = {"fit"};
  delay.fallback = delay.choices.front();
  PortSpec out{"out", Direction::output, ChannelType::token,
               "The window: for each tap, a row with its frame and a row with the frame before.", "window"};
  out.shape = [](const Parameters&, Shape frame) { return Shape{frame.pixels(), tally::window_rows}; };
  return {
      .name = "tapped_line",
      .description = "Gives a window of nine taps into the recent frames, from this step's frame backwards.",
      .ports = {{"in", Direction::input, ChannelType::token, "This step's frame."}, out},
      .parameters = {delay},
      .statistics = {{"delay", "steps", "The steps between two taps, as given or fitted."}},
      .make = [](const Wiring& wiring) { return std::make_shared<tally::TappedLineModule>(wiring); },
      .verilog = Verilog{.module = "tapline_tapped_line",
                         .word_pixels = [](const Parameters&) { return std::uint64_t{1}; }}};
}

}  // namespace tapline
