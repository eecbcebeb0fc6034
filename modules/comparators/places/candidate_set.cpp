#include "modules/comparators/places/candidate_set.hpp"

#include <utility>

namespace tapline {
namespace {

/// A range this short is quicker as a list.
constexpr std::uint32_t short_range = 8;
/// Handling this many places, per step and per association, takes little time beside the handshakes.
constexpr std::uint64_t step_allowance = 32;
constexpr std::uint64_t offer_allowance = 4;
/// Indexing a place takes about as long as handling this many listed candidates.
constexpr std::uint64_t indexing_work = 32;

}  // namespace

void CandidateSet::assign(std::span<const Place> places) {
  now_.clear();
  now_.listed.assign(places.begin(), places.end());
}

std::pair<Place, Place> CandidateSet::extent() const {
  Place lowest = no_place;
  Place highest = 0;
  for (const Place place : now_.listed) {
    lowest = std::min(lowest, place);
    highest = std::max(highest, place);
  }
  for (const Range range : now_.ranges) {
    lowest = std::min(lowest, index_->lowest(range));
    highest = std::max(highest, index_->highest(range));
  }
  // Only the lowest candidate's own sequence can wrap to a place below it.
  const PlaceRun& run = map_.run_of(lowest);
  const Place last = run.first + run.length - 1;
  const bool wraps = run.cyclic && (in_ranges(last) || std::ranges::count(now_.listed, last) > 0);
  return {wraps ? run.first : lowest, highest};
}

void CandidateSet::move_on() {
  next_.clear();
  add_moved();
  join_next_ranges();
  std::swap(now_, next_);
}

bool CandidateSet::move_on_to(Offers& offers) {
  next_.clear();
  for (const Place place : now_.listed) {
    const Place next = map_.after(place);
    if (offers.has(next)) next_.listed.push_back(next);
  }
  if (!now_.ranges.empty()) {
    const Offers::Division& offered = offers.divide();
    for (const Offers::Key key : offered.keys) {
      for (const Range range : now_.ranges) add_next(index_->after(range, key));
    }
    for (const std::span<const Place> loose : offered.loose) {
      const auto indexed_end = std::ranges::lower_bound(loose, index_->size());
      step_work_ += static_cast<std::uint64_t>(indexed_end - loose.begin());
      std::copy_if(loose.begin(), indexed_end, std::back_inserter(next_.listed),
                   [this](Place place) { return in_ranges(map_.before(place)); });
    }
  }
  if (next_.empty()) return false;
  join_next_ranges();
  std::swap(now_, next_);
  return true;
}

void CandidateSet::widen(Offers& offers) {
  next_.clear();
  add_moved();
  std::ranges::copy_if(now_.listed, std::back_inserter(next_.listed),
                       [&](Place place) { return !offers.has(place); });
  std::ranges::sort(next_.listed);
  next_.listed.erase(std::ranges::unique(next_.listed).begin(), next_.listed.end());
  next_.ranges.insert(next_.ranges.end(), now_.ranges.begin(), now_.ranges.end());

  const Offers::Division& offered = offers.divide();
  for (const Offers::Key key : offered.keys) add_next(index_->with_key(key));
  for (const std::span<const Place> loose : offered.loose)
    next_.listed.insert(next_.listed.end(), loose.begin(), loose.end());
  join_next_ranges();
  std::swap(now_, next_);
}

void CandidateSet::review(Offers& offers) {
  const std::uint64_t work = std::exchange(step_work_, 0) + now_.listed.size();
  excess_ += work - std::min(work, step_allowance + offer_allowance * offers.offered().size());
  if (excess_ > indexing_work * map_.size()) regroup(offers);
}

/// Renews the index if its keys are stale, and turns listed candidates into ranges where it can.
void CandidateSet::regroup(Offers& offers) {
  excess_ = 0;
  std::vector<bool> held(map_.size());
  for (const Place place : now_.listed) held[place] = true;
  for (const Range range : now_.ranges) {
    for (const Place place : index_->places(range)) held[place] = true;
  }
  if (offers.keys_are_stale()) index_.emplace(map_, offers, pattern_of_);

  next_.clear();
  const auto indexed = static_cast<std::uint32_t>(index_->size());
  const std::span<const Place> order = index_->places({0, indexed});
  for (Range equal{0, index_->with_key(Offers::no_key).end}; equal.end < indexed;) {
    equal.begin = equal.end;
    while (equal.end < indexed && index_->position_of(order[equal.end]) == equal.begin) ++equal.end;
    if (!std::ranges::all_of(index_->places(equal), [&](Place place) { return held[place]; })) continue;
    for (const Place place : index_->places(equal)) held[place] = false;
    next_.ranges.push_back(equal);
  }
  join_next_ranges();
  for (Place place = 0; place < held.size(); ++place) {
    if (held[place]) next_.listed.push_back(place);
  }
  std::swap(now_, next_);
}

bool CandidateSet::in_ranges(Place place) const {
  if (now_.ranges.empty() || place >= index_->size()) return false;
  const std::uint32_t position = index_->position_of(place);
  const auto range = std::ranges::upper_bound(now_.ranges, position, {}, &Range::end);
  return range != now_.ranges.end() && range->begin <= position;
}

void CandidateSet::add_next(Range range) {
  if (range.size() > short_range && range.begin >= index_->with_key(Offers::no_key).end) {
    next_.ranges.push_back(range);
  } else {
    std::ranges::copy(index_->places(range), std::back_inserter(next_.listed));
  }
}

void CandidateSet::add_moved() {
  for (const Place place : now_.listed) {
    if (const Place next = map_.after(place); next != no_place) next_.listed.push_back(next);
  }
  for (const Range range : now_.ranges)
    index_->for_each_next_key(range, [&](Offers::Key key) { add_next(index_->after(range, key)); });
}

void CandidateSet::join_next_ranges() {
  std::vector<Range>& ranges = next_.ranges;
  if (ranges.size() < 2) return;
  std::ranges::sort(ranges, {}, &Range::begin);
  std::size_t last = 0;
  for (const Range range : ranges) {
    if (range.begin > ranges[last].end) ranges[++last] = range;
    ranges[last].end = std::max(ranges[last].end, range.end);
  }
  ranges.resize(last + 1);
}

}  // namespace tapline
