#include <algorithm>
#include <limits>
#include <map>
#include <set>

#include "modules/core/heartbeat.hpp"
#include "sim/analysis/rivals.hpp"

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
    if (!may_be_example(step)) return nullptr;
    std::set<Symbol>& rivals = first_[step.index];
    if (first_.size() > examples_) first_.erase(std::prev(first_.end()));
    return &rivals;
  }

  /// Whether further rivals of the step would change nothing.
  bool is_settled(Spot step) const { return seen_[step.index] && !may_be_example(step); }
  std::uint64_t count() const { return count_; }

  std::vector<AmbiguousStep> examples() const {
    std::vector<AmbiguousStep> steps;
    for (const auto& [index, rivals] : first_) {
      const Corpus::Strand& strand = corpus_.strand_of({index});
      steps.push_back(
          {strand.sequence, index - strand.first, corpus_.frame_of_successor(corpus_.successor(index))});
      for (const Symbol rival : rivals) steps.back().rivals.push_back(corpus_.frame_of_successor(rival));
    }
    return steps;
  }

 private:
  bool may_be_example(Spot step) const {
    return first_.size() < examples_ || (!first_.empty() && step.index <= first_.rbegin()->first);
  }

  const Corpus& corpus_;
  std::size_t examples_;
  std::vector<bool> seen_;
  std::uint64_t count_ = 0;
  std::map<std::uint32_t, std::set<Symbol>> first_;
};

/// Whether the CS of a typical step is far commoner than the average CS, as with the words of a text.
bool has_common_symbols(const Corpus& corpus) {
  std::uint64_t squares = 0;
  for (Symbol cs = 1; cs <= corpus.symbol_count(); ++cs) {
    const std::uint64_t count = corpus.spots_with_symbol(cs).size();
    squares += count * count;
  }
  return squares / corpus.size() > 4 * corpus.size() / corpus.symbol_count();
}

/// Lists each unsettled step under its rarest CS at the first few delays. A common CS offers some successor
/// of nearly every batch, so its steps would go through the sieve every time.
std::vector<RivalSieve::Entrants> entrants_of(const Corpus& corpus, const Delays& delays,
                                              const AmbiguityTally& tally) {
  constexpr std::size_t most_lists = 4;
  const auto choices = std::span{delays}.first(std::min(delays.size(), most_lists));
  std::vector<std::vector<Spot>> steps(choices.size());
  std::vector<Symbol> rarest(corpus.size());
  for (const Spot step : corpus.steps()) {
    if (tally.is_settled(step)) continue;
    const auto frequency = [&](Distance delay) {
      return corpus.spots_with_symbol(corpus.before(step, delay)).size();
    };
    const auto delay = std::ranges::min_element(choices, {}, frequency);
    rarest[step.index] = corpus.before(step, *delay);
    steps[delay - choices.begin()].push_back(step);
  }
  std::vector<RivalSieve::Entrants> lists;
  lists.reserve(choices.size());
  for (const Distance delay : choices)
    lists.push_back({delay, {steps[lists.size()], rarest, corpus.symbol_count()}});
  return lists;
}

void tally_pattern_votes(const Corpus& corpus, const Delays& delays, AmbiguityTally& tally) {
  Budget unlimited{std::numeric_limits<std::uint64_t>::max()};
  RivalSieve sieve(corpus, unlimited);
  std::vector<RivalSieve::Entrants> entrants;
  for (std::size_t batch = 0; batch < sieve.batches(); ++batch) {
    // The first batches have the commonest successors, and settle most of the steps that are ambiguous.
    if (batch == 4 && has_common_symbols(corpus)) entrants = entrants_of(corpus, delays, tally);
    entrants.empty() ? sieve.start(batch, delays.front()) : sieve.start(batch, entrants);
    sieve.sift(std::span{delays}.subspan(entrants.empty() ? 1 : 0));
    for (const auto& [step, bits] : sieve.contests()) {
      if (std::set<Symbol>* rivals = tally.add(step)) {
        sieve.for_each_successor(bits, [&](Symbol rival) { rivals->insert(rival); });
      }
    }
  }
}

/// A group holds the steps that have the same CS at every delay tried so far.
struct GroupMember {
  Spot step;
  Symbol successor = no_symbol;
  Symbol cs = no_symbol;
};
using StepGroup = std::span<GroupMember>;

/// Splits a group by the CS at one more delay, and adds the parts that still have more than one successor.
void split_group(const Corpus& corpus, StepGroup group, Distance delay, std::vector<StepGroup>& parts) {
  for (GroupMember& member : group) member.cs = corpus.before(member.step, delay);
  std::ranges::sort(group, {}, &GroupMember::cs);
  for (auto first = group.begin(), last = first; first != group.end(); first = last) {
    bool mixed = false;
    for (; last != group.end() && last->cs == first->cs; ++last)
      mixed = mixed || last->successor != first->successor;
    if (mixed && first->cs != no_symbol) parts.emplace_back(first, last);
  }
}

void tally_place_votes(const Corpus& corpus, const Delays& delays, AmbiguityTally& tally) {
  std::vector<GroupMember> members;
  members.reserve(corpus.steps().size());
  for (const Spot step : corpus.steps()) members.push_back({step, corpus.successor(step.index)});
  std::vector<StepGroup> groups{members};
  for (const Distance delay : delays) {
    heartbeat();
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
      for (const GroupMember& other : group) rivals->insert(other.successor);
      rivals->erase(member.successor);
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
