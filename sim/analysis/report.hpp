#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/analysis/analysis.hpp"
#include "sim/experiment/experiment.hpp"

namespace tapline {

/// What `tapline analyze` prints: an analysis, and the names of its frames.
struct AnalysisReport {
  const Workload& workload;
  const Instance* unknown_rule = nullptr;  ///< A module whose rule the analysis does not model.
  std::vector<const StoredSequence*> sequences;
  Analysis analysis;

  /// For the terminal, with the settings that each design needs.
  std::string text() const;
  /// docs/exact-recall.md lists the keys.
  std::string json() const;

  std::uint64_t frames() const;
  /// The names of a run of a sequence's CS frames. It wraps around at the end.
  std::vector<std::string> names(std::size_t sequence, std::size_t start, std::size_t length) const;
  /// The names of the `length` frames before an ambiguous step.
  std::vector<std::string> context(const AmbiguousStep& step, std::size_t length) const;
  /// None for the end marker.
  std::optional<std::string> successor_name(FrameId successor) const;
  /// The topology whose ambiguous steps these are.
  std::string design() const;
};

}  // namespace tapline
