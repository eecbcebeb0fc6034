#include "sim/analysis/findings.hpp"

namespace tapline {

std::uint64_t Findings::frames() const {
  std::uint64_t total = 0;
  for (const StoredSequence* sequence : sequences) total += sequence->cs.size();
  return total;
}

std::vector<std::string> Findings::names(std::size_t sequence, std::size_t start, std::size_t length) const {
  const Sequence& cs = sequences[sequence]->cs;
  std::vector<std::string> run;
  run.reserve(length);
  for (std::size_t position = start; position < start + length; ++position) {
    run.push_back(workload.patterns->name_of(cs[position % cs.size()]).value_or(""));
  }
  return run;
}

std::vector<std::string> Findings::context(const AmbiguousStep& step, std::size_t length) const {
  const std::size_t period = sequences[step.sequence]->cs.size();
  return names(step.sequence, step.position + period - length % period, length);
}

std::optional<std::string> Findings::target_name(FrameId target) const {
  return target == no_frame ? std::nullopt : workload.us_patterns->name_of(target);
}

std::string Findings::design() const {
  return analysis.ambiguity && analysis.ambiguity->voting == Voting::on_places ? "tagged" : "mann";
}

}  // namespace tapline
