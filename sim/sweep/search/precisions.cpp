#include "sim/sweep/search/precisions.hpp"

#include <utility>

namespace tapline::sweeps {
namespace {

/// A later precision may have to grow with an earlier one, as the width of a sum does with that of its terms.
/// So each is lowered only while all the later ones are at their highest.
class Descent {
 public:
  Descent(const Precisions& highest, const std::function<PrecisionTrial(const Precisions&)>& trial)
      : highest_(highest), trial_(trial) {}

  /// If the precisions are accurate, lowers each from `first` on.
  std::optional<Precisions> lowered(Precisions precisions, std::size_t first) const {
    if (!trial_(precisions).is_accurate) return std::nullopt;
    for (std::size_t at = first; at < precisions.size(); ++at) precisions = bisected(precisions, at);
    return precisions;
  }

  /// The smallest design in which one of the precisions from `first` on is lower than in `start`.
  std::optional<Precisions> undercut(const Precisions& start, std::size_t first) const {
    std::optional<Precisions> best;
    for (std::size_t at = first; at < start.size(); ++at) {
      if (start[at] == 0) continue;
      Precisions precisions = start;
      --precisions[at];
      for (std::size_t later = at + 1; later < start.size(); ++later) precisions[later] = highest_[later];
      const std::optional<Precisions> found = lowered(precisions, at);
      if (found && (!best || is_smaller(*found, *best))) best = found;
    }
    return best;
  }

  /// Raises one precision, alone or in order to lower later ones, for as long as that makes the design
  /// smaller. Alone it can, since a slightly larger memory may move from flip-flops into a RAM block.
  Precisions traded(Precisions best) const {
    for (std::size_t at = 0; at < best.size();) {
      Precisions raised = best;
      std::optional<Precisions> found;
      if (++raised[at] <= highest_[at])
        found = trial_(raised).is_accurate && is_smaller(raised, best) ? raised : undercut(raised, at + 1);
      if (found && is_smaller(*found, best)) {
        best = *found;
        at = 0;
      } else {
        ++at;
      }
    }
    return best;
  }

 private:
  /// The lowest accurate value need not give the smallest design: saving RAM may take logic.
  Precisions bisected(Precisions precisions, std::size_t at) const {
    Precisions best = precisions;
    for (std::size_t lowest = 0, enough = precisions[at]; lowest < enough;) {
      precisions[at] = (lowest + enough) / 2;
      if (trial_(precisions).is_accurate) {
        enough = precisions[at];
        if (!is_smaller(best, precisions)) best = precisions;
      } else {
        lowest = precisions[at] + 1;
      }
    }
    return best;
  }

  bool is_smaller(const Precisions& one, const Precisions& other) const {
    const PrecisionTrial first = trial_(one);
    const PrecisionTrial second = trial_(other);
    return std::pair{first.overflow, first.area} < std::pair{second.overflow, second.area};
  }

  const Precisions& highest_;
  const std::function<PrecisionTrial(const Precisions&)>& trial_;
};

}  // namespace

std::optional<Precisions> lowest_precisions(const Precisions& highest, const std::optional<Precisions>& rival,
                                            const std::function<PrecisionTrial(const Precisions&)>& trial) {
  const Descent descent(highest, trial);
  const std::optional<Precisions> found = rival ? descent.undercut(*rival, 0) : descent.lowered(highest, 0);
  return found ? std::optional{descent.traded(*found)} : std::nullopt;
}

}  // namespace tapline::sweeps
