#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "modules/core/behaviour.hpp"
#include "modules/core/signals.hpp"
#include "sim/experiment/script.hpp"

namespace tapline {

/// How far output frames are from those that they should be, in levels of 255.
struct PixelError {
  std::uint64_t frames = 0;
  std::uint64_t pixels = 0;
  std::uint64_t changed = 0;  ///< Pixels that differ at all.
  std::uint64_t total = 0;    ///< The sum of the absolute differences.
  std::uint64_t worst = 0;

  /// These two need a frame.
  double changed_share() const { return static_cast<double>(changed) / static_cast<double>(pixels); }
  double mean() const { return static_cast<double>(total) / static_cast<double>(pixels); }
};

/// What every script entry reports.
struct EntryResult {
  std::size_t entry = 0;  ///< Its index in the script.
  Cycles cycles;
  Sequence cue;                         ///< As shown to the system: with noise, gaps and held frames.
  std::optional<bool> expectation_met;  ///< None if the entry expects nothing.
  PixelError pixel_error;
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

/// Each trial counts once. `wrong` has a wrong frame or a misplaced end; the last two stopped before any
/// error.
struct EvaluationResult : EntryResult {
  std::uint64_t right = 0;
  std::uint64_t wrong = 0;
  std::uint64_t ambiguous = 0;
  std::uint64_t unknown = 0;

  std::uint64_t trials() const { return right + wrong + ambiguous + unknown; }
};

/// The steps of one mode.
struct StepTimes {
  Steps steps;
  Cycles total;
  Cycles worst;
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
};

struct Result {
  Cycles cycles;
  StepTimes learning;
  StepTimes recalling;
  StepTimes overhead;  ///< Clearing, priming and settling. The three totals add up to `cycles`.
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
};

}  // namespace tapline
