#pragma once

#include "modules/comparators/comparator.hpp"
#include "modules/frames/match_list.hpp"
#include "modules/parts/frame_port.hpp"
#include "modules/parts/palette.hpp"

namespace tapline {

/// A comparator that holds a vote in each step of recall. Every network that carries a signal is a voter,
/// even if it answers `unknown`. Each answer takes one cycle to decode, plus the cycles that these calls
/// return.
class VotingComparator : public Comparator {
 public:
  Cycles take(std::size_t input, const Answer& answer) override {
    constexpr Cycles decode{1};
    if (answer.mode == Mode::learn) return decode + learn(input, answer);
    if (answer.mode != Mode::recall || answer.content == Content::blank) return decode;
    if (answer.last) ++voters_;
    return answer.content == Content::unknown ? decode : decode + count(input, answer);
  }

  Verdict decide(Mode mode) final {
    const Verdict verdict = mode == Mode::recall ? elect(voters_) : Verdict{.cycles = Cycles{1} + rest(mode)};
    // Even outside recall there may be votes to clear, if one network's `us` arrives later than another's.
    clear_votes();
    voters_ = 0;
    return verdict;
  }

 protected:
  /// In a step of learning, each network repeats the US.
  virtual Cycles learn(std::size_t /*input*/, const Answer& /*us*/) { return {}; }
  /// An association, which is a frame or the end marker.
  virtual Cycles count(std::size_t input, const Answer& answer) = 0;
  /// Ends a step of recall.
  virtual Verdict elect(std::uint32_t voters) = 0;
  /// Ends a step in any other mode.
  virtual Cycles rest(Mode /*mode*/) { return {}; }
  virtual void clear_votes() = 0;

 private:
  std::uint32_t voters_ = 0;
};

/// A comparator that computes its output from the pixels of the answers. To round that output, it notes the
/// shades of the learned frames.
class BlendingComparator : public VotingComparator {
 public:
  State save() const override;
  void load(const State& state) override { palette_.load(state); }

 protected:
  explicit BlendingComparator(const Setup& setup) : frames_(*setup.ports.at("in").frames) {}

  Cycles learn(std::size_t input, const Answer& us) override;
  FrameStore& frames() const { return frames_; }
  const Palette& palette() const { return palette_; }

 private:
  FrameStore& frames_;
  Palette palette_;
};

/// The settings and circuits of a comparator that outputs one of the answers' frames, and so must tell
/// whether two of them are the same pattern.
struct FrameChoice {
  explicit FrameChoice(const Setup& setup);

  /// Completes the descriptor of such a kind. Its parameters come before any that `kind` has.
  static Kind describe(Kind kind, ComparatorFactory make);

  /// The circuit that has compared this many pairs of frames.
  Hardware comparing(std::uint64_t pairs) const;
  /// tapline_answers.v, which selects one input, and the register that takes its frame.
  Hardware input_stage() const;
  /// 1 if there are so many inputs that their votes need more pipeline registers, and otherwise 0.
  std::uint64_t wide_stages() const { return link_bits(inputs) > Bits{3} ? 1 : 0; }

  Fraction confidence;
  Likeness agreement;
  FramePort ram;
  Cycles pipeline;  ///< 0 if frames are only tested for equality.
  std::size_t inputs;
};

/// The parameters of tapline_quorum.v, which tests votes against a confidence.
Hardware quorum_parameters(Fraction confidence);

}  // namespace tapline
