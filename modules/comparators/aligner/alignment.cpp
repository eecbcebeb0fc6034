#include "modules/comparators/aligner/alignment.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <numeric>

namespace tapline {
namespace {

using kernels::block_places;
using kernels::chunk_places;
using kernels::pair_of;

std::size_t whole_blocks(std::size_t places) { return ceil_div(places, block_places) * block_places; }

/// Puts the value among the sorted `least`, whose last drops out. For so few, that is faster than a heap.
template <typename Value>
void keep_if_less(std::span<Value> least, Value value) {
  if (value >= least.back()) return;
  for (Value& entry : least) {
    const Value old = entry;
    entry = std::min(old, value);
    value = std::max(old, value);
  }
}

}  // namespace

bool LearnedPlaces::are_labelled() const {
  for (Place place = 0; place < size(); ++place) {
    if (replies[place].source == AlignerAnswer::Source::frames ||
        replies[place] != replies[map.run_of(place).first])
      return false;
  }
  return size() > 0;
}

kernels::DistanceRule distance_rule(std::uint64_t power, std::size_t pixels) {
  // A larger frame is scaled down to 16 pixels, so that its costs fit. Absolute differences and the test of
  // equality are scaled up, so that rounding does not spoil the forgetting of a small cost.
  constexpr int fraction_bits = 4;
  constexpr int unequal_bits = 6;
  const int right = std::max(static_cast<int>(std::bit_width(pixels - 1)) - 4, 0);
  if (power != 1) return {.power = power, .right = right, .left = power == 0 ? unequal_bits : 0};
  return {
      .power = 1, .right = std::max(right - fraction_bits, 0), .left = std::max(fraction_bits - right, 0)};
}

MeanRule::MeanRule(std::size_t pixels)
    : shift(std::bit_width(pixels - 1) + 7), factor((std::uint64_t{1} << shift) / pixels) {}

Features::Features(const AlignerSettings& settings, std::size_t pixels, Bits bits)
    : settings_(settings),
      rule_(distance_rule(settings.power, pixels)),
      mean_(pixels),
      pairs_(settings.level > 0 && settings.slope > 0 ? pixels : ceil_div(pixels, 2)) {
  const std::size_t top = (std::size_t{1} << bits.count) - 1;
  for (std::size_t value = 0; value < levels_.size(); ++value)
    levels_[value] = static_cast<std::uint8_t>((2 * value * top + 255) / 510);
  // A last pixel that has no partner is paired with 0.
  for (std::vector<std::int16_t>& frame : history_) frame.resize(pixels + pixels % 2);
}

void Features::add(Pixels frame) {
  if (frame.empty()) {
    restart();
    return;
  }
  std::vector<std::int16_t>& now = history_[held_++ % history_.size()];
  std::ranges::transform(frame, now.begin(), [&](std::uint8_t pixel) { return levels_[pixel]; });
  if (settings_.centre > 0) {
    const std::span pixels{now.data(), frame.size()};
    const auto mean = static_cast<int>(mean_.of(std::accumulate(pixels.begin(), pixels.end(), 0U)));
    for (std::int16_t& pixel : pixels) pixel = static_cast<std::int16_t>(pixel - mean);
  }
  const std::vector<std::int16_t>& before = held_ > slope_steps ? back(slope_steps) : now;
  const auto slope = [&, weight = static_cast<int>(settings_.slope)](std::size_t pixel) {
    return weight * (now[pixel] - before[pixel]);
  };
  const auto fill = [&](const auto& pair_at) {
    for (std::size_t pair = 0; pair < pairs_.size(); ++pair) pairs_[pair] = pair_at(pair);
  };
  if (settings_.slope == 0) {
    fill([&](std::size_t pair) { return pair_of(now[2 * pair], now[2 * pair + 1]); });
  } else if (settings_.level == 0) {
    fill([&](std::size_t pair) { return pair_of(slope(2 * pair), slope(2 * pair + 1)); });
  } else {
    fill([&](std::size_t pair) { return pair_of(now[pair], slope(pair)); });
  }
}

kernels::FeaturePair Features::known_halves() const {
  if (held_ > (settings_.slope == 0 ? 0 : slope_steps)) return kernels::both_halves;
  return held_ == 0 || settings_.level == 0 ? 0 : kernels::first_half;
}

std::uint64_t Features::motion() const {
  if (held_ < 2 || settings_.level == 0) return 0;
  const std::vector<std::int16_t>& now = back(0);
  const std::vector<std::int16_t>& before = back(1);
  std::uint64_t sum = 0;
  for (std::size_t pixel = 0; pixel < now.size(); ++pixel) sum += term(now[pixel] - before[pixel]);
  return scaled(sum);
}

std::uint64_t Features::distance_to(std::span<const kernels::FeaturePair> other) const {
  std::uint64_t sum = 0;
  for (std::size_t pair = 0; pair < pairs_.size(); ++pair) {
    sum += term(static_cast<std::int16_t>(pairs_[pair]) - static_cast<std::int16_t>(other[pair])) +
           term((pairs_[pair] >> 16) - (other[pair] >> 16));
  }
  return scaled(sum);
}

std::uint64_t Features::term(int difference) const {
  return settings_.power == 2 ? difference * difference : std::abs(difference);
}

std::uint64_t Features::scaled(std::uint64_t sum) const {
  const std::uint64_t whole = ceil_div(sum, std::uint64_t{1} << rule_.right);
  return (rule_.power == 0 ? std::min<std::uint64_t>(whole, 1) : whole) << rule_.left;
}

TypicalStep::TypicalStep(const LearnedPlaces& places, const AlignerSettings& settings) {
  constexpr std::size_t most_samples = 512;
  Features features{settings, places.store.pixels(), places.bits};
  std::vector<std::uint64_t> steps;
  std::vector<kernels::FeaturePair> before;
  const std::size_t samples = std::min(places.size(), most_samples);
  for (std::size_t sample = 0; sample < samples; ++sample) {
    // The offset keeps the samples from falling at one position of every sequence.
    const std::size_t stride = places.size() / samples;
    const auto place = static_cast<Place>(sample * places.size() / samples + sample * sample % stride);
    if (places.keys[place] == no_slot || !places.continues(place)) continue;
    Place first = place - 1;
    while (place - first <= slope_steps && places.continues(first)) --first;
    features.restart();
    for (Place at = first; at < place; ++at) features.add(places.key(at));
    before.assign(features.pairs().begin(), features.pairs().end());
    features.add(places.key(place));
    steps.push_back(features.distance_to(before));
  }
  if (steps.empty()) return;
  std::ranges::sort(steps);
  mean = std::max<std::uint64_t>(std::reduce(steps.begin(), steps.end()) / steps.size(), 1);
  median = steps[steps.size() / 2];
}

Distances::Distances(const LearnedPlaces& places, const AlignerSettings& settings)
    : places_(places),
      settings_(settings),
      cue_(settings, places.store.pixels(), places.bits),
      key_(cue_),
      by_frame_(settings.slope == 0 && cue_.pairs().size() > 2 && 2 * places.frames.size() <= places.size()) {
  grow();
}

void Distances::grow() {
  values_.resize(whole_blocks(places_.size()));
  if (by_frame_) {
    table_.resize(whole_blocks(std::max<std::size_t>(places_.frames.size(), 1)));
    rows_.resize(values_.size());
  }
  stored_.resize((by_frame_ ? table_ : values_).size() * key_.pairs().size());
  for (; by_frame_ && known_frames_ < places_.frames.size(); ++known_frames_) {
    key_.add(places_.store[places_.frames[static_cast<Slot>(known_frames_)]]);
    add_row(known_frames_);
  }
  for (; known_places_ < places_.size(); ++known_places_) {
    const auto place = static_cast<Place>(known_places_);
    if (places_.keys[place] == no_slot) continue;
    if (by_frame_) {
      rows_[place] = static_cast<std::int32_t>(places_.keys[place]);
      continue;
    }
    if (!places_.continues(place)) key_.restart();
    key_.add(places_.key(place));
    add_row(place);
  }
}

void Distances::add_row(std::size_t row) {
  const std::span<const kernels::FeaturePair> pairs = key_.pairs();
  std::int32_t* column = &stored_[(row - row % block_places) * pairs.size() + row % block_places];
  for (std::size_t pair = 0; pair < pairs.size(); ++pair) column[pair * block_places] = pairs[pair];
}

void Distances::measure(Pixels frame) {
  cue_.add(frame);
  if (cue_.known_halves() == 0) {
    std::ranges::fill(values_, 0);
    return;
  }
  kernels::measure_distances(by_frame_ ? table_ : values_, stored_.data(), cue_.pairs(), cue_.known_halves(),
                             distance_rule(settings_.power, frame.size()));
  if (by_frame_) kernels::gather_distances(values_, table_.data(), rows_.data());
}

void Distances::bar(Place first, Place end) {
  std::fill(values_.begin() + first, values_.begin() + end, places_.ceiling);
}

std::uint64_t Distances::motion() const {
  return std::min<std::uint64_t>(cue_.motion(), places_.ceiling) * (cue_.held() == 2 ? 2 : 1);
}

Alignment::Alignment(const LearnedPlaces& places, const AlignerSettings& settings, bool free_start)
    : places_(places),
      rule_{.warp = at_most(settings.warp, places.ceiling),
            .forget = static_cast<int>(settings.forget),
            .ceiling = places.ceiling,
            .keyless = free_start ? 0 : places.ceiling},
      slack_(static_cast<PathCost>(settings.slack)),
      edge_(settings.edge),
      needs_changes_(settings.forecast == by_changes) {
  grow();
}

void Alignment::grow() {
  const std::size_t padded = whole_blocks(places_.size());
  costs_.resize(padded + block_places, rule_.ceiling);
  starts_.resize(padded);
  shapes_.resize(padded, kernels::keyless_place);
  chunk_least_.resize(ceil_div(padded, chunk_places), rule_.ceiling);
  found_.resize(padded);
  const auto known = static_cast<Place>(std::exchange(known_places_, places_.size()));
  if (known == places_.size()) return;

  // A sequence that has grown ends later, so its older places have more `edge` costs after them.
  const Place grown = places_.map.run_of(known).first;
  if (grown < known) last_places_.pop_back();
  const Place changed = edge_ > 0 ? grown : known;
  for (Place place = changed; place < places_.size(); ++place) {
    const PlaceRun& run = places_.map.run_of(place);
    const Place after = run.first + run.length - 1 - place;
    const bool keyless = places_.keys[place] == no_slot;
    if (places_.continues(place)) starts_[place] = at_most(starts_[place - 1] + edge_, rule_.ceiling);
    shapes_[place] = at_most(after * edge_, rule_.ceiling) << kernels::shape_flag_bits |
                     (keyless ? kernels::keyless_place : 0) |
                     (place == run.first ? kernels::first_place : 0) |
                     (place - run.first < 2 ? kernels::unskippable_to : 0);
    wraps_ = wraps_ || (place == run.first && !keyless);
    if (after == 0) last_places_.push_back(place);
  }
  if (changed == known) return;
  for (auto place = static_cast<Place>(changed - changed % chunk_places); place < known; ++place) {
    PathCost& least = chunk_least_[place / chunk_places];
    least = place % chunk_places == 0 ? total(place) : std::min(least, total(place));
  }
  best_ = std::ranges::min(chunk_least_);
}

bool Alignment::advance(const Distances& distances) {
  // No total is below its cost, so the first test spares most steps the second.
  const bool halves = !fresh_ && best_ >= halving_cost && std::ranges::min(costs()) >= halving_cost;
  if (halves) {
    for (PathCost& cost : costs()) cost = halved(cost, rule_.ceiling);
  }
  if (fresh_) std::ranges::copy(starts_, costs().begin());
  rule_.moves = !std::exchange(fresh_, false);
  rule_.wrap = rule_.ceiling;
  if (wraps_) {
    for (const Place place : last_places_) rule_.wrap = std::min(rule_.wrap, costs()[place]);
  }
  kernels::renew_costs(costs(), distances.values().data(), shapes_.data(), rule_, chunk_least_.data());
  best_ = std::ranges::min(chunk_least_);
  return halves;
}

PathCost Alignment::total(Place place) const {
  return std::min(costs_[block_places + place] + (shapes_[place] >> kernels::shape_flag_bits), rule_.ceiling);
}

std::size_t Alignment::find_in_chunk(std::size_t chunk, PathCost bound, Place* places) {
  if (chunk_least_[chunk] > bound) return 0;
  const std::size_t first = chunk * chunk_places;
  return kernels::totals_within(costs().subspan(first, std::min(chunk_places, shapes_.size() - first)),
                                &shapes_[first], bound, static_cast<Place>(first), places);
}

std::span<Place> Alignment::find_within(PathCost bound) {
  bound = std::min(bound, rule_.ceiling - 1);
  std::size_t count = 0;
  for (std::size_t chunk = 0; chunk < chunk_least_.size(); ++chunk)
    count += find_in_chunk(chunk, bound, found_.data() + count);
  return std::span{found_}.first(count);
}

std::span<const Place> Alignment::leaders() { return find_within(best_); }

std::span<const Place> Alignment::voters() { return find_within(voting_bound(best_, slack_)); }

Place ReplyVote::winner(const LearnedPlaces& places, std::span<const Place> voters) {
  const auto slots = static_cast<Slot>(std::max(places.frames.size(), places.labels.size()));
  votes_.resize(AlignerAnswer{.slot = slots + 1}.number());
  Place winner = no_place;
  std::uint32_t most = 0;
  // Neighbouring voters often share a label, so their votes are added at once.
  for (std::size_t at = voters.size(); at > 0;) {
    const std::size_t from = at;
    const AlignerAnswer reply = places.replies[voters[at - 1]];
    while (at > 0 && places.replies[voters[at - 1]] == reply) --at;
    std::uint32_t& votes = votes_[reply.number()];
    if (votes == 0) voted_.push_back(reply.number());
    votes += static_cast<std::uint32_t>(from - at);
    if (votes > most) std::tie(most, winner) = std::pair{votes, voters[at]};
  }
  for (const std::uint64_t number : voted_) votes_[number] = 0;
  voted_.clear();
  return winner;
}

PathCost Alignment::rival() {
  const Place leader = leaders().back();
  PathCost rival = rule_.ceiling;
  const auto consider = [&](Place place) {
    if (places_.replies[place] != places_.replies[leader]) rival = std::min(rival, total(place));
  };
  // In a series, the leader's neighbours are cheap and reply otherwise, so few places remain to be looked at.
  if (leader > 0) consider(leader - 1);
  if (leader + 1 < known_places_) consider(leader + 1);
  for (std::size_t chunk = 0; chunk < chunk_least_.size(); ++chunk)
    std::ranges::for_each(std::span{found_}.first(find_in_chunk(chunk, rival - 1, found_.data())), consider);
  return rival;
}

std::vector<PathCost> Alignment::label_totals() const {
  std::vector<PathCost> totals(places_.labels.size(), rule_.ceiling);
  for (Place place = 0; place < known_places_; ++place) {
    const AlignerAnswer reply = places_.replies[place];
    if (reply.source == AlignerAnswer::Source::labels)
      totals[reply.slot] = std::min(totals[reply.slot], total(place));
  }
  return totals;
}

std::span<const Place> Alignment::nearest(std::size_t count) {
  const auto has_frame = [&](Place place) {
    return places_.replies[place].source == AlignerAnswer::Source::frames;
  };
  const auto is_usable = [&](Place place) {
    return has_frame(place) &&
           (!needs_changes_ || (place != places_.map.run_of(place).first && has_frame(place - 1)));
  };
  constexpr std::uint64_t none = std::numeric_limits<std::uint64_t>::max();
  // Each of the cheapest chunks holds a place within the bound, but it may not be usable.
  for (const std::size_t chunks : {count, 2 * count, chunk_least_.size() + 1}) {
    cheapest_.assign(chunks, rule_.ceiling);
    if (chunks <= chunk_least_.size()) {
      for (const PathCost least : chunk_least_) keep_if_less<std::uint64_t>(cheapest_, least);
    }
    const auto bound = static_cast<PathCost>(cheapest_.back());
    // These now sort by total, and then newest first.
    cheapest_.assign(count, none);
    for (const Place place : find_within(bound)) {
      const std::uint64_t key = static_cast<std::uint64_t>(total(place)) << 32U | ~place;
      if (key < cheapest_.back() && is_usable(place)) keep_if_less<std::uint64_t>(cheapest_, key);
    }
    if (cheapest_.back() != none || bound == rule_.ceiling) break;
  }
  if (cheapest_.front() >> 32U == 0) std::ranges::fill(cheapest_, std::uint64_t{cheapest_.front()});
  std::erase(cheapest_, none);
  static_assert(block_places >= 8, "`found_` has room for the most neighbours");
  std::ranges::transform(cheapest_, found_.begin(),
                         [](std::uint64_t key) { return ~static_cast<Place>(key); });
  return std::span{found_}.first(cheapest_.size());
}

void mean_reply(const LearnedPlaces& places, std::span<const Place> nearest,
                std::vector<std::uint8_t>& mean) {
  const unsigned dropped_bits = 8 - static_cast<unsigned>(places.bits.count);
  const unsigned top = 255U >> dropped_bits;
  std::vector<std::uint16_t> sums(places.store.pixels(), static_cast<std::uint16_t>(nearest.size() / 2));
  for (const Place place : nearest) {
    // The high bits of a stored pixel are its rounded value.
    const Pixels frame = places.store[places.frames[places.replies[place].slot]];
    for (std::size_t pixel = 0; pixel < sums.size(); ++pixel)
      sums[pixel] = static_cast<std::uint16_t>(sums[pixel] + (frame[pixel] >> dropped_bits));
  }
  mean.resize(sums.size());
  std::ranges::transform(sums, mean.begin(), [&, halvings = std::countr_zero(nearest.size())](unsigned sum) {
    return static_cast<std::uint8_t>(top == 255 ? sum >> halvings
                                                : (510 * (sum >> halvings) + top) / (2 * top));
  });
}

void add_mean_change(const LearnedPlaces& places, std::span<const Place> nearest, Pixels last,
                     Bits pixel_bits, std::vector<std::uint8_t>& forecast) {
  const int dropped_bits = 8 - static_cast<int>(pixel_bits.count);
  const int top = 255 >> dropped_bits;
  std::vector<int> sums(places.store.pixels(), static_cast<int>(nearest.size() / 2));
  const auto add = [&](Pixels frame, int weight) {
    for (std::size_t pixel = 0; pixel < frame.size(); ++pixel)
      sums[pixel] += weight * (frame[pixel] >> dropped_bits);
  };
  add(last, static_cast<int>(nearest.size()));
  for (const Place place : nearest) {
    add(places.pixels_of(places.replies[place]), 1);
    // A place's key is the reply of the place before.
    if (!last.empty()) add(places.pixels_of(places.replies[place - 1]), -1);
  }
  forecast.resize(sums.size());
  std::ranges::transform(sums, forecast.begin(), [&, halvings = std::countr_zero(nearest.size())](int sum) {
    return static_cast<std::uint8_t>(std::clamp(sum >> halvings, 0, top) * (255 / top));
  });
}

}  // namespace tapline
