#pragma once

#include <optional>
#include <vector>

#include "modules/comparators/aligner/aligner.hpp"
#include "modules/core/random.hpp"

namespace tapline::testing {

using Levels = std::vector<std::uint8_t>;
/// An empty frame is a gap.
using Signal = std::vector<Levels>;
using Changes = std::map<std::string, ParameterValue, std::less<>>;

constexpr std::uint64_t operator""_n(unsigned long long number) { return number; }

/// An aligner and its networks, without SystemC, driven as a script would drive them.
class AlignerRig {
 public:
  /// With `labelled`, the US is a label's number, as a frame of 7 like pixels.
  AlignerRig(std::size_t pixels, bool labelled, const Changes& changes = {}, std::size_t networks = 1);

  void learn(const Signal& signal, std::optional<std::uint8_t> label = {});
  void settle() { step({Mode::settle}, {Mode::settle}); }
  /// The answer that follows each frame.
  std::vector<Token> predict(const Signal& cue);
  std::optional<std::uint8_t> classify(const Signal& cue);
  /// Up to `steps` frames. `last()` then says why it stopped.
  Signal recall(const Signal& cue, std::size_t steps);

  Token step(const Token& cs, const Token& us);
  Token token_of(Mode mode, const Levels& frame);
  Levels frame_of(const Token& answer) const;
  const Token& last() const { return last_; }
  /// The comparator's work in the last step, and that of a network on the frame of the step before.
  Cycles last_cycles() const { return last_cycles_; }
  Cycles network_cycles(std::size_t network) const { return network_cycles_.at(network); }
  /// Whether the aligner is told that nothing looks at its answers.
  void ignore_answers(bool ignored) { ignored_ = ignored; }
  std::uint64_t statistic(const std::string& name) const { return aligner_->statistics().at(name); }
  Aligner& aligner() { return *aligner_; }
  DistanceNetwork& network(std::size_t number) { return *networks_.at(number); }

 private:
  FrameStores stores_;
  FrameStore& cs_;
  FrameStore& us_;
  std::unique_ptr<Aligner> aligner_;
  std::vector<std::unique_ptr<DistanceNetwork>> networks_;
  std::vector<Cycles> network_cycles_;
  bool ignored_ = false;
  Token shown_;
  Token last_;
  Cycles last_cycles_;
};

/// Each pixel wanders by up to `stride` in a step.
Signal random_walk(Random& random, std::size_t frames, std::size_t pixels, int stride);
/// Adds up to `most` to each pixel, or takes it away.
Signal with_noise(Random& random, Signal signal, int most);
/// `count` frames from `first` on, at `halves` half frames in a step.
Signal played(const Signal& signal, std::size_t first, std::size_t count, std::size_t halves = 2);

}  // namespace tapline::testing
