#include "tests/aligner/rig.hpp"

#include <algorithm>

namespace tapline::testing {
namespace {

constexpr std::size_t label_pixels = 7;

std::uint8_t nudged(Random& random, int pixel, int most) {
  return static_cast<std::uint8_t>(
      std::clamp(pixel + static_cast<int>(random.below(2 * most + 1)) - most, 0, 255));
}

}  // namespace

AlignerRig::AlignerRig(std::size_t pixels, bool labelled, const Changes& changes, std::size_t networks)
    : cs_(stores_.of_size(pixels)), us_(stores_.of_size(labelled ? label_pixels : pixels)) {
  const Setup setup{Parameters::of(aligner_kind().parameters, {changes}),
                    {{"cs", {&cs_, {pixels, 1}, {}}},
                     {"us", {&us_, {us_.pixels(), 1}, {}}},
                     {"in", {.delays = std::vector<Steps>(networks)}},
                     {"answer", {.ignored = &ignored_}}}};
  aligner_ = std::make_unique<Aligner>(setup);
  Drivers drivers;
  while (networks_.size() < networks)
    drivers["in"].push_back(networks_.emplace_back(std::make_unique<DistanceNetwork>(setup)).get());
  aligner_->connect(drivers);
}

Token AlignerRig::step(const Token& cs, const Token& us) {
  network_cycles_.clear();
  for (const auto& network : networks_) network_cycles_.push_back(network->step(shown_));
  const WholeTracker::Step step = aligner_->step(cs, us);
  shown_ = step.shown;
  last_cycles_ = step.cycles;
  return last_ = step.answer;
}

Token AlignerRig::token_of(Mode mode, const Levels& frame) {
  return frame.empty() ? Token{mode} : Token{mode, Content::frame, cs_.intern(frame)};
}

Levels AlignerRig::frame_of(const Token& answer) const {
  if (!answer.is_frame()) return {};
  return {us_[answer.frame].begin(), us_[answer.frame].end()};
}

void AlignerRig::learn(const Signal& signal, std::optional<std::uint8_t> label) {
  const auto show = [&](const Token& cs) {
    step(cs, label ? Token{Mode::learn, Content::frame, us_.intern(Levels(label_pixels, *label))} : cs);
  };
  step({}, {});
  for (const Levels& frame : signal) show(token_of(Mode::learn, frame));
  show({Mode::learn, Content::end});
}

std::vector<Token> AlignerRig::predict(const Signal& cue) {
  step({}, {});
  step(token_of(Mode::recall, cue.front()), {Mode::recall});
  std::vector<Token> answers;
  for (std::size_t at = 1; at <= cue.size(); ++at)
    answers.push_back(step(token_of(Mode::recall, at < cue.size() ? cue[at] : Levels{}), {Mode::recall}));
  return answers;
}

std::optional<std::uint8_t> AlignerRig::classify(const Signal& cue) {
  const Levels label = frame_of(predict(cue).back());
  return label.empty() ? std::nullopt : std::optional{label.front()};
}

Signal AlignerRig::recall(const Signal& cue, std::size_t steps) {
  step({}, {});
  for (const Levels& frame : cue) step(token_of(Mode::recall, frame), {Mode::recall});
  Signal output;
  while (output.size() < steps && step({Mode::recall, Content::absent}, {Mode::recall}).is_frame())
    output.push_back(frame_of(last_));
  return output;
}

Signal random_walk(Random& random, std::size_t frames, std::size_t pixels, int stride) {
  Levels frame(pixels);
  for (std::uint8_t& pixel : frame) pixel = static_cast<std::uint8_t>(random.below(256));
  Signal signal;
  while (signal.size() < frames) {
    for (std::uint8_t& pixel : frame) pixel = nudged(random, pixel, stride);
    signal.push_back(frame);
  }
  return signal;
}

Signal with_noise(Random& random, Signal signal, int most) {
  for (Levels& frame : signal) {
    for (std::uint8_t& pixel : frame) pixel = nudged(random, pixel, most);
  }
  return signal;
}

Signal played(const Signal& signal, std::size_t first, std::size_t count, std::size_t halves) {
  Signal part;
  for (std::size_t step = 0; step < count; ++step) part.push_back(signal.at(first + step * halves / 2));
  return part;
}

}  // namespace tapline::testing
