#include "modules/comparators/comparator.hpp"
#include "modules/frames/similarity.hpp"

namespace tapline {

Verdict judge(FrameId best, std::uint32_t votes, std::uint32_t voters, bool tied, Fraction confidence) {
  Verdict verdict{.votes = votes, .voters = voters};
  if (votes == 0 || !confidence.met_by(votes, voters)) {
    verdict.content = Content::unknown;
  } else if (tied) {
    verdict.content = Content::ambiguous;
  } else {
    verdict.content = best == no_frame ? Content::end : Content::frame;
    verdict.frame = best;
  }
  return verdict;
}

std::vector<ParameterSpec> vote_parameters() {
  return {fraction_parameter("confidence", {2, 3}, "The share of the votes that the best candidate needs."),
          following_upstream(metric_parameter(), "similarity"),
          following_upstream(
              threshold_parameter("agreement", 1, "The similarity at which two answers count as one."),
              "us_vigilance")};
}

}  // namespace tapline
