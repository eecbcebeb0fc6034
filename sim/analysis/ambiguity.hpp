#pragma once

#include <cstdint>
#include <vector>

#include "sim/analysis/corpus.hpp"

namespace tapline {

enum class Voting : std::uint8_t { on_patterns, on_places };

struct AmbiguousStep {
  std::size_t sequence = 0;
  std::size_t position = 0;
  FrameId right = no_frame;  ///< Here and among the rivals, `no_frame` is the end marker.
  Sequence rivals{};
};

/// Among the steps whose context reaches the longest delay.
struct Ambiguity {
  Voting voting = Voting::on_patterns;
  Delays delays;
  std::uint64_t steps = 0;
  std::uint64_t ambiguous = 0;
  std::vector<AmbiguousStep> first{};
};

/// Counts the ambiguous steps, and describes the first `examples` of them.
Ambiguity find_ambiguity(const Corpus& corpus, Voting voting, const Delays& delays, std::size_t examples);

}  // namespace tapline
