#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "modules/core/behaviour.hpp"
#include "modules/core/signals.hpp"
#include "sim/experiment/script.hpp"
#include "sim/run/frame_source.hpp"
#include "sim/run/listening_result.hpp"
#include "sim/run/stepper.hpp"

namespace tapline {

/// How far output frames are from those that they should be, in levels of 255.
struct PixelError {
  std::uint64_t frames = 0;
  std::uint64_t pixels = 0;
  std::uint64_t changed = 0;  ///< Pixels that differ at all.
  std::uint64_t total = 0;    ///< The sum of the absolute differences.
  std::uint64_t worst = 0;

  /// These two need `frames` above 0.
  double changed_share() const { return static_cast<double>(changed) / static_cast<double>(pixels); }
  double mean() const { return static_cast<double>(total) / static_cast<double>(pixels); }
};

/// What every script entry reports.
struct EntryResult {
  std::size_t entry = 0;  ///< Its index in the script.
  Cycles cycles;
  FrameSource cue;                      ///< As shown to the system: with noise, gaps and held frames.
  std::optional<bool> expectation_met;  ///< None if the entry expects nothing.
  PixelError pixel_error;
  std::string advice;  ///< If nearly every answer was declined: why, and what to try.
};

struct RecallResult : EntryResult {
  Sequence output;
  Stop stop = Stop::steps;
};

struct PredictionResult : EntryResult {
  std::vector<Token> answers;  ///< One for each frame of the cue.
};

struct ClassificationResult : EntryResult {
  Token answer;  ///< A label's frame, or why there is none.
};

struct ListResult : EntryResult {
  Sequence associations;  ///< Each once, in the order offered. `no_frame` is the end marker.
};

/// Whether the system had learned what it was tested on.
enum class Seen : std::uint8_t { stored, unseen, mixed };

std::string_view name_of(Seen seen);

/// How far answers are from the truth, in the data's own units.
struct ValueError {
  std::uint64_t frames = 0;
  std::vector<double> totals;  ///< Of the absolute differences, for each pixel of a frame.

  std::optional<double> mean() const;
};

/// How one labelled sequence, or a cue from it, was answered.
struct LabelTrial {
  FrameId label = no_frame;
  Token answer;
};

/// A trial that did not get its label. Declining a label that was never learned is no mistake.
struct Mistake {
  const StoredSequence* sequence = nullptr;  ///< It belongs to the experiment.
  std::size_t test = 0;                      ///< Among the sequences that the entry tests.
  std::size_t start = 0;                     ///< Of the cue, in that sequence.
  Token answer;
};

/// Every step of a sequence that was shown whole.
struct Trace {
  std::size_t test = 0;                ///< Among the entry's given sequences.
  std::vector<std::size_t> positions;  ///< For each step, the position in that sequence.
  std::vector<Token> answers;
};

/// Each trial counts once. A `wrong` one gave a wrong frame or ended at the wrong place. An `ambiguous` or
/// `unknown` one declined before it had made any error.
struct EvaluationResult : EntryResult {
  std::uint64_t right = 0;
  std::uint64_t wrong = 0;
  std::uint64_t ambiguous = 0;
  std::uint64_t unknown = 0;
  Seen seen = Seen::stored;
  ValueError error;
  std::vector<LabelTrial> labels;
  std::vector<Mistake> mistakes;
  /// The trials whose label was never learned, and how many of those got a label all the same.
  std::uint64_t unlearned = 0;
  std::uint64_t false_accepts = 0;
  std::vector<Trace> traces;  ///< The first forecast; or the first right and the first failed classification.
  /// Set for a stream. Its hits count as `right`, and its misses as `unknown`.
  std::optional<Listening> listening{};

  std::uint64_t trials() const { return right + wrong + ambiguous + unknown; }
  std::uint64_t answered() const { return right + wrong; }
};

/// Adds up the evaluations on data that was not learned. If there are none, it adds up those on the learned
/// data instead. Of a `listening`, it has only the counts.
EvaluationResult total_of(const std::vector<EvaluationResult>& evaluations);

/// The answer's own novelty. Without a place, the share of votes that the best candidate missed is added.
double novelty_of(const Token& answer);

/// The share of a module's work that was done in recall, from 0 to 1. The keys are the parts' names.
struct RecallShares {
  double busy = 0;
  std::map<std::string, double> rams{};
  std::map<std::string, double> lanes{};
};

struct ModuleResult {
  /// These three add up to the run's cycles.
  Cycles busy;
  Cycles stalled;
  Cycles idle;
  Cost cost;
  Statistics statistics;
  Hardware hardware{};
  /// With `RunOptions::preload`: whether the loaded memory holds anything of this module, and that as RAM
  /// images.
  bool has_learned = false;
  Preload preload{};
  RecallShares recall_shares{};
};

struct Result : CycleCounts {
  std::vector<RecallResult> recalls;
  std::vector<PredictionResult> predictions;
  std::vector<ClassificationResult> classifications;
  std::vector<ListResult> lists;
  std::vector<EvaluationResult> evaluations;
  std::vector<ModuleResult> modules;  ///< In the netlist's order.
  std::vector<std::string> warnings;
  std::size_t unmet_expectations = 0;
  /// With `RunOptions::keep_memory`: what each module has learned, in the netlist's order.
  std::vector<State> states;
  Cycles recall_entry_cycles;  ///< Those of recall, and of the clears before it.
};

}  // namespace tapline
