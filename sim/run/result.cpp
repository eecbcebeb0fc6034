#include "sim/run/result.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace tapline {

std::string_view name_of(Seen seen) {
  constexpr std::array names{"stored", "unseen", "mixed"};
  return names.at(static_cast<std::size_t>(seen));
}

std::optional<double> ValueError::mean() const {
  if (frames == 0) return std::nullopt;
  return std::accumulate(totals.begin(), totals.end(), 0.0) / static_cast<double>(frames * totals.size());
}

EvaluationResult total_of(const std::vector<EvaluationResult>& evaluations) {
  const auto is_stored = [](const EvaluationResult& evaluation) {
    // A stream without events has nothing to add.
    return evaluation.seen == Seen::stored || (evaluation.listening && !evaluation.listening->counts);
  };
  const bool all_stored = std::ranges::all_of(evaluations, is_stored);
  EvaluationResult total;
  for (const EvaluationResult& evaluation : evaluations) {
    if (is_stored(evaluation) && !all_stored) continue;
    total.seen = std::max(total.seen, evaluation.seen);
    total.right += evaluation.right;
    total.wrong += evaluation.wrong;
    total.ambiguous += evaluation.ambiguous;
    total.unknown += evaluation.unknown;
    total.unlearned += evaluation.unlearned;
    total.false_accepts += evaluation.false_accepts;
    if (evaluation.listening && evaluation.listening->counts) {
      if (!total.listening) total.listening = Listening{.counts = DetectionCounts{}};
      *total.listening->counts += *evaluation.listening->counts;
    }
    total.error.frames += evaluation.error.frames;
    const std::vector<double>& totals = evaluation.error.totals;
    total.error.totals.resize(std::max(total.error.totals.size(), totals.size()));
    for (std::size_t pixel = 0; pixel < totals.size(); ++pixel) total.error.totals[pixel] += totals[pixel];
  }
  return total;
}

double novelty_of(const Token& answer) {
  if (answer.place != no_place) return answer.novelty;
  return answer.novelty +
         (answer.voters == 0 ? 1 : std::max(0.0, 1 - static_cast<double>(answer.votes) / answer.voters));
}

}  // namespace tapline
