#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/analysis/analysis.hpp"
#include "sim/experiment/experiment.hpp"

namespace tapline {

/// An analysis, with what it takes to name its frames.
struct Findings {
  const Workload& workload;
  const Instance* unknown_rule = nullptr;  ///< The module for whose sake no ambiguous steps are counted.
  std::vector<const StoredSequence*> sequences;
  Analysis analysis;

  std::uint64_t frames() const;
  /// The names of a run of a sequence's CS frames. It goes round the sequence.
  std::vector<std::string> names(std::size_t sequence, std::size_t start, std::size_t length) const;
  /// The names of the `length` frames before an ambiguous step.
  std::vector<std::string> context(const AmbiguousStep& step, std::size_t length) const;
  /// None for the end marker.
  std::optional<std::string> target_name(FrameId target) const;
  /// The topology whose ambiguous steps these are.
  std::string design() const;
};

}  // namespace tapline
