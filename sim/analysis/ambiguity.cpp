#include "sim/analysis/ambiguity.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <set>

#include "sim/analysis/rival_sieve.hpp"

namespace tapline {
namespace {

/// Counts ambiguous steps, and keeps the rivals of the earliest few.
class AmbiguityTally {
 public:
  AmbiguityTally(const Corpus& corpus, std::size_t examples)
      : corpus_(corpus), examples_(examples), seen_(corpus.size()) {}

  /// Returns where to put the step's rivals, if they are wanted.
  std::set<Symbol>* add(Spot step) {
    if (!seen_[step.index]) ++count_;
    seen_[step.index] = true;
    if (first_.size() == examples_ && (first_.empty() || step.index > first_.rbegin()->first)) return nullptr;
    std::set<Symbol>& rivals = first_[step.index];
    if (first_.size() > examples_) first_.erase(std::prev(first_.end()));
    return &rivals;
  }

  std::uint64_t count() const { return count_; }

  std::vector<AmbiguousStep> examples() const {
    std::vector<AmbiguousStep> steps;
    for (const auto& [index, rivals] : first_) {
      const Corpus::Strand& strand = corpus_.strand_of({index});
      steps.push_back(
          {strand.sequence, index - strand.first, corpus_.frame_of_target(corpus_.target(index))});
      for (const Symbol rival : rivals) steps.back().rivals.push_back(corpus_.frame_of_target(rival));
    }
    return steps;
  }

 private:
  const Corpus& corpus_;
  std::size_t examples_;
  std::vector<bool> seen_;
  std::uint64_t count_ = 0;
  std::map<std::uint32_t, std::set<Symbol>> first_;
};

void tally_pattern_votes(const Corpus& corpus, const Delays& delays, AmbiguityTally& tally) {
  Budget unlimited{std::numeric_limits<std::uint64_t>::max()};
  RivalSieve sieve(corpus, unlimited);
  for (std::size_t batch = 0; batch < sieve.batches(); ++batch) {
    sieve.run(batch, delays);
    for (const auto& [step, bits] : sieve.contests()) {
      if (std::set<Symbol>* rivals = tally.add(step)) {
        sieve.for_each_target(bits, [&](Symbol rival) { rivals->insert(rival); });
      }
    }
  }
}

/// A step, among those that have had the same frames at every delay so far.
struct GroupMember {
  Spot step;
  Symbol target = no_symbol;
  Symbol cs = no_symbol;
};
using StepGroup = std::span<GroupMember>;

/// Adds the parts that still have more than one target.
void split_group(const Corpus& corpus, StepGroup group, Distance delay, std::vector<StepGroup>& parts) {
  for (GroupMember& member : group) member.cs = corpus.before(member.step, delay);
  std::ranges::sort(group, {}, &GroupMember::cs);
  for (auto first = group.begin(), last = first; first != group.end(); first = last) {
    bool mixed = false;
    for (; last != group.end() && last->cs == first->cs; ++last)
      mixed = mixed || last->target != first->target;
    if (mixed && first->cs != no_symbol) parts.emplace_back(first, last);
  }
}

void tally_place_votes(const Corpus& corpus, const Delays& delays, AmbiguityTally& tally) {
  std::vector<GroupMember> members;
  members.reserve(corpus.steps().size());
  for (const Spot step : corpus.steps()) members.push_back({step, corpus.target(step.index)});
  std::vector<StepGroup> groups{members};
  for (const Distance delay : delays) {
    std::vector<StepGroup> parts;
    for (const StepGroup group : groups) split_group(corpus, group, delay, parts);
    groups = std::move(parts);
  }
  for (const StepGroup group : groups) {
    // Taken in order, only a group's first few steps can become examples.
    std::ranges::sort(group, {}, [](const GroupMember& member) { return member.step.index; });
    for (const GroupMember& member : group) {
      std::set<Symbol>* rivals = tally.add(member.step);
      if (rivals == nullptr) continue;
      for (const GroupMember& other : group) rivals->insert(other.target);
      rivals->erase(member.target);
    }
  }
}

}  // namespace

Ambiguity find_ambiguity(const Corpus& corpus, Voting voting, const Delays& delays, std::size_t examples) {
  AmbiguityTally tally(corpus, examples);
  (voting == Voting::on_places ? tally_place_votes : tally_pattern_votes)(corpus, delays, tally);
  return {voting, delays, corpus.steps_with_context(delays.back()), tally.count(), tally.examples()};
}

}  // namespace tapline
