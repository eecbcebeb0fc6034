#include <deque>
#include <map>

#include "modules/delays/delay.hpp"
#include "modules/parts/pattern_table.hpp"
#include "modules/parts/search_engines.hpp"

namespace tapline {
namespace {

/// A delay that counts patterns, not steps: while a cue holds one pattern, the line stands still and its
/// output persists. Two noisy copies of one letter can be less alike than two letters, so it does not compare
/// successive frames. It detects a change by recognising each frame among the patterns that it has learned.
class VariableDelay final : public Delay {
 public:
  explicit VariableDelay(const Setup& setup)
      : steps_(setup.parameters.whole("steps")),
        frames_(*setup.ports.at("in").frames),
        metric_(metric_of(setup.parameters)),
        hysteresis_(setup.parameters.real("hysteresis")),
        vigilance_(threshold_of(setup.parameters, "vigilance")),
        recall_threshold_(threshold_of(setup.parameters, "recall_threshold")),
        patterns_(frames_, metric_),
        line_ram_(frames_.pixels(), setup.parameters.whole("bus"), setup.pixel_bits),
        pattern_ram_(frames_.pixels(), setup.parameters.whole("lanes"),
                     vigilance_ == Score::identical ? setup.pixel_bits : Bits{8}),
        engines_(setup.parameters) {}

  Shift shift(const Token& input) override {
    cycles_ = Cycles{1};
    if (input.mode == Mode::clear || input.mode == Mode::settle) {
      line_.clear();
      run_ = {};
    } else if (input.mode != Mode::recall) {
      learn(input);
    } else if (input.fed_back) {
      push(input.frame);
    } else {
      follow_cue(input.frame);
    }
    return {line_.size() == steps_.count ? line_.front() : no_frame, cycles_};
  }

  Hardware hardware(const Capacity& /*upstream*/) const override {
    const Bits repeat = 2 * address_bits(patterns_.size()) + address_bits(steps_.count + 1);
    const auto repeats =
        std::ranges::count_if(shortest_runs_, [](const auto& run) { return run.second > 1; });
    Hardware parts = engines_.scorers(pattern_ram_, metric_);
    return parts +=
           {.rams = {line_ram_.ram("line", steps_.count, pushes_, pushes_),
                     {"flags", steps_.count, Bits{1}, Bits{pushes_}, Bits{pushes_}},
                     pattern_ram_.ram("patterns", patterns_.size(), engines_.compared(), patterns_written_),
                     {"repeats", static_cast<std::uint64_t>(repeats), repeat}}};
  }

  Statistics statistics() const override { return {{"patterns", patterns_.size()}, {"holds", holds_}}; }

  void list_frames(HeldFrames& held) const override {
    patterns_.list_frames(held);
    for (const FrameId frame : line_) held.add(frame);
  }

  State save() const override {
    Wholes runs;
    for (const auto& [pair, length] : shortest_runs_)
      runs.insert(runs.end(), {pair.first, pair.second, length});
    State state{{{"runs", std::move(runs)}}};
    patterns_.save(state);
    return state;
  }

  void load(const State& state) override {
    patterns_.load(state);
    const auto& runs = state.get<Wholes>("runs");
    State::require(runs.size() % 3 == 0);
    for (std::size_t at = 0; at < runs.size(); at += 3) {
      State::require(runs[at] < patterns_.size() && runs[at + 1] < patterns_.size() &&
                     runs[at + 2] <= steps_.count);
      shortest_runs_[{static_cast<Slot>(runs[at]), static_cast<Slot>(runs[at + 1])}] = runs[at + 2];
    }
  }

 private:
  static constexpr Slot gap = 0xffffffffU;
  static constexpr Slot unrecognised = gap - 1;

  /// The latest pattern, and how often in a row it has entered the line.
  struct Run {
    Slot pattern = gap;
    std::uint64_t length = 0;
  };

  /// In learning no frame is held, so every frame enters the line, even if it repeats.
  void learn(const Token& input) {
    const Slot pattern = input.is_frame() ? store(input.frame) : gap;
    if (pattern != run_.pattern) {
      if (input.mode == Mode::learn && pattern != gap && run_.pattern != gap) {
        std::uint64_t& shortest =
            shortest_runs_.try_emplace({run_.pattern, pattern}, steps_.count).first->second;
        shortest = std::min(shortest, run_.length);
      }
      run_ = {pattern};
    }
    push(input.frame);
  }

  void follow_cue(FrameId frame) {
    const Slot pattern = frame == no_frame ? gap : pattern_of(frame, recognise(frame, recall_threshold_));
    if (pattern == run_.pattern && (pattern != unrecognised || frame == line_.back())) {
      ++holds_;
      return;
    }
    const auto learned = shortest_runs_.find({run_.pattern, pattern});
    const bool expected = learned != shortest_runs_.end();
    // In a cue, a repeated frame looks like a held one. If it was learned as repeated before this pattern,
    // repeat it.
    while (expected && run_.length < learned->second) push(line_.back());
    // After a jump, or two unrecognised frames, the ages of the older frames are unknown. They are dropped,
    // so that their answers cannot outvote the newest frame's.
    const bool jumped = !expected && pattern < unrecognised && run_.pattern < unrecognised;
    if (jumped || pattern == run_.pattern) line_.erase(line_.begin(), line_.end() - 1);
    run_ = {pattern};
    push(frame);
  }

  /// Decides which pattern a cue's frame is. That is the search's winner, unless an expected pattern is
  /// nearly as good: the one that is being held, or one that was learned to follow it.
  Slot pattern_of(FrameId frame, Slot winner) {
    const Slot held = run_.pattern;
    if (held >= unrecognised || winner == held || shortest_runs_.contains({held, winner})) return winner;
    if (winner == unrecognised) return barely_unrecognised(frame, held) ? held : unrecognised;
    if (barely_tipped(frame, patterns_[held], patterns_[winner])) return held;
    for (auto next = shortest_runs_.lower_bound({held, 0});
         next != shortest_runs_.end() && next->first.first == held; ++next) {
      const Slot due = next->first.second;
      // If the two are very alike, as in a slow video, a skipped frame is as likely as noise.
      const bool neighbours = similarity(metric_, patterns_[due], patterns_[winner]) + hysteresis_ > 1;
      if (!neighbours && barely_tipped(frame, patterns_[due], patterns_[winner])) return due;
    }
    return winner;
  }

  /// Whether the pattern is the frame's best match, and noise has taken it only just below the threshold.
  bool barely_unrecognised(FrameId frame, Slot pattern) {
    const Score score = frames_.score(metric_, frame, patterns_[pattern]);
    return similarity_of(metric_, score) + hysteresis_ > similarity_of(metric_, recall_threshold_) &&
           patterns_.find(frame, score) == pattern;
  }

  /// Whether the winner leads by so little that noise may be the cause, as when a noisy O is slightly nearer
  /// to Q. In a slow video every lead is small, so it must also be under half of the lead that a noisy copy
  /// of the winner would have. That can be estimated, since noise scales all correlations equally.
  bool barely_tipped(FrameId frame, FrameId loser, FrameId winner) const {
    if (similarity(metric_, frame, winner) - similarity(metric_, frame, loser) >= hysteresis_) return false;
    const double to_winner = similarity(Metric::pearson, frame, winner);
    const double true_lead = to_winner * (1 - similarity(Metric::pearson, loser, winner));
    return to_winner - similarity(Metric::pearson, frame, loser) < true_lead / 2;
  }

  double similarity(Metric metric, FrameId a, FrameId b) const {
    return similarity_of(metric, frames_.score(metric, a, b));
  }

  Slot recognise(FrameId frame, Score threshold) {
    cycles_ += engines_.search(patterns_.size(), pattern_ram_.pass());
    return patterns_.find(frame, threshold).value_or(unrecognised);
  }

  Slot store(FrameId frame) {
    const Slot known = recognise(frame, vigilance_);
    if (known != unrecognised && vigilance_ == Score::identical) return known;
    cycles_ += pattern_ram_.pass();
    ++patterns_written_;
    if (known == unrecognised) return patterns_.add(frame);
    patterns_.merge(known, frame);
    return known;
  }

  void push(FrameId frame) {
    line_.push_back(frame);
    if (line_.size() > steps_.count) line_.pop_front();
    cycles_ += line_ram_.pass();
    ++run_.length;
    ++pushes_;
  }

  Steps steps_;
  FrameStore& frames_;
  Metric metric_;
  double hysteresis_;
  Score vigilance_;
  Score recall_threshold_;
  PatternTable patterns_;
  /// For each pair of successive patterns: the shortest learned run of the first, up to the line's length.
  std::map<std::pair<Slot, Slot>, std::uint64_t> shortest_runs_;
  std::deque<FrameId> line_;
  Run run_;

  FramePort line_ram_;
  FramePort pattern_ram_;
  SearchEngines engines_;
  Cycles cycles_;  ///< Of this step.
  std::uint64_t pushes_ = 0;
  std::uint64_t holds_ = 0;
  std::uint64_t patterns_written_ = 0;
};

}  // namespace

Kind variable_delay_kind() {
  return delay_kind(
      {.name = "variable_delay",
       .description = "Outputs the frame of a fixed number of patterns ago, however long a cue holds each.",
       .parameters = {whole_parameter("steps", 1, 1, limits::delay_steps, "steps",
                                      "The delay, in steps of the sequence as it was learned."),
                      metric_parameter(),
                      threshold_parameter("vigilance", 1,
                                          "The similarity at which learned frames are one pattern."),
                      recall_threshold_parameter("The least similarity that recognises a frame."),
                      real_parameter("hysteresis", 0.05, 0, 1,
                                     "A new pattern that beats the expected one by this much similarity "
                                     "always counts as a change."),
                      lanes_parameter(), engines_parameter(), bus_parameter(), pipeline_parameter()},
       .statistics = {{"patterns", "patterns", "Patterns that it can recognise."},
                      {"holds", "steps",
                       "Steps in which the cue repeated its pattern, so the line did not shift."}},
       .delay = [](const Parameters& parameters) { return Steps{parameters.whole("steps")}; },
       .keeps_binary = always_binary},
      [](const Setup& setup) { return std::make_unique<VariableDelay>(setup); });
}

}  // namespace tapline
