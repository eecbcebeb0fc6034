#include "modules/comparators/places/fit_counts.hpp"

#include <algorithm>
#include <limits>

namespace tapline {

void FitCounts::clear() {
  for (const Place index : in_use_) counters_[index] = {};
  in_use_.clear();
  leaders_.clear();
  waiting_.clear();
  now_ = counted_ = best_ = 0;
}

void FitCounts::step(const Offers& offers) {
  ++now_;
  for (const Offers::Offer& offer : offers.all()) waiting_.push_back(offer.association);
  waiting_.push_back(no_place);
  move_leaders();

  const auto passed_over = [&](Place place) { return offers.find(place) == nullptr; };
  if (best_ == 0) {
    lead_with(offers);
  } else if (leaders_.empty()) {
    best_ = 0;
    catch_up(offers);
    find_leaders();
  } else if (std::ranges::all_of(leaders_, passed_over)) {
    if (!offers.all().empty()) catch_up(offers);
  } else {
    std::erase_if(leaders_, passed_over);
    ++best_;
  }
}

void FitCounts::lead_with(const Offers& offers) {
  for (const Offers::Offer& offer : offers.all()) {
    for (Place place = offer.association; place != no_place; place = offers.next(place))
      leaders_.push_back(place);
    best_ = 1;
  }
}

void FitCounts::move_leaders() {
  for (Place& leader : leaders_) leader = map_.after(leader).value_or(no_place);
  std::erase(leaders_, no_place);
}

void FitCounts::catch_up(const Offers& offers) {
  counters_.resize(map_.size());
  for (const Place association : waiting_) {
    if (association == no_place) {
      ++counted_;
    } else {
      count(association, counted_ + 1, offers);
    }
  }
  waiting_.clear();
}

void FitCounts::count(Place association, std::uint32_t step, const Offers& offers) {
  PlaceRun run;
  std::uint32_t turn = 0;
  for (Place place = association; place != no_place; place = offers.next(place)) {
    if (!run.holds(place)) {
      run = map_.run_of(place);
      turn = step % run.length;
    }
    const std::uint32_t offset = place - run.first;
    const Place index = place - turn + (offset < turn ? run.length : 0);
    Counter& counter = counters_[index];
    if (counter.count == 0) in_use_.push_back(index);
    if (counter.expiry <= step) {
      counter = {0, run.cyclic ? std::numeric_limits<std::uint32_t>::max() : step + run.length - offset};
    }
    if (++counter.count == best_ && step == now_) leaders_.push_back(place);
  }
}

void FitCounts::find_leaders() {
  std::size_t kept = 0;
  for (const Place index : in_use_) {
    Counter& counter = counters_[index];
    if (counter.expiry <= now_) {
      counter = {};
      continue;
    }
    in_use_[kept++] = index;
    if (counter.count < best_) continue;
    if (counter.count > best_) leaders_.clear();
    best_ = counter.count;
    const PlaceRun& run = map_.run_of(index);
    leaders_.push_back(run.first + (index - run.first + now_) % run.length);
  }
  in_use_.resize(kept);
}

}  // namespace tapline
