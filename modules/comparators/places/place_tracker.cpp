#include <algorithm>

#include "modules/comparators/places/fit_counts.hpp"
#include "modules/comparators/places/place_patterns.hpp"

namespace tapline {
namespace {

class PlaceTracker final : public Comparator {
 public:
  explicit PlaceTracker(const Setup& setup)
      : vote_(setup), patterns_(setup, vote_), counts_(map_), delays_(setup.ports.at("in").delays) {
    heard_ = static_cast<std::size_t>(std::ranges::min_element(delays_) - delays_.begin());
  }

  Cycles take(std::size_t input, const Answer& answer) override {
    if (input != heard_) return Cycles{1};
    if (answer.mode == Mode::learn) return Cycles{1} + patterns_.learn(answer.frame);
    if (answer.mode != Mode::recall) return Cycles{1};
    offers_.cover(map_.size());
    if (answer.content == Content::blank) return Cycles{1};
    if (answer.last) longest_count_ = std::max(longest_count_, ++frames_);
    if (answer.content == Content::unknown) return Cycles{1};
    offers_.add(answer.places, answer.frame);
    places_offered_ += answer.places.size();
    return Cycles{1 + answer.places.size()} + (exact() ? Cycles{} : vote_.hold_frame());
  }

  Verdict decide(Mode mode) override {
    map_.observe(mode);
    if (mode != Mode::recall) {
      counts_.clear();
      frames_ = 0;
      return {};
    }
    counts_.step(offers_);
    for (const Place place : counts_.leaders()) {
      vote_.nominate(place, pattern_at(place));
      if (vote_.surely_tied()) break;
    }
    offers_.end_step();
    return vote_.decide(counts_.best(), frames_, map_.size());
  }

  Cost cost() const override {
    // A place has a count, flags for the end of a sequence and for wrapping, and a mark for being on offer.
    const Bits mark = address_bits(vote_.most_held() + 1);
    const Bits counter = address_bits(std::uint64_t{longest_count_} + 1) + Bits{2} + mark;
    return patterns_.cost() + vote_.work(counter + patterns_.number_bits()) +
           Cost{.stored = map_.size() * counter + vote_.most_held() * vote_.ram().frame_bits(),
                .written = places_offered_ * mark};
  }

  Statistics statistics() const override {
    return {{"places", map_.size()},
            {"patterns", patterns_.patterns()},
            {"places_offered", places_offered_},
            {"longest_count", longest_count_}};
  }

  std::vector<std::string> warnings() const override {
    if (delays_.size() == 1) return {};
    return {"a tracker needs one network, so it ignores all but the one with the shortest delay"};
  }

  State save() const override {
    State state;
    map_.save(state);
    patterns_.save(state);
    return state;
  }

  void load(const State& state) override {
    patterns_.load(state);
    map_.load(state, patterns_.places());
  }

 private:
  bool exact() const { return vote_.agreement().exact(); }

  /// After noisy training the network's mean is the better one: it blends only frames that followed one CS.
  FrameId pattern_at(Place place) const {
    const Offers::Offer* offer = exact() ? nullptr : offers_.find(place);
    return offer ? offer->frame : patterns_.at(place);
  }

  PlaceVote vote_;
  PlaceMap map_;
  PlacePatterns patterns_;
  Offers offers_;
  FitCounts counts_;
  std::vector<Steps> delays_;
  std::size_t heard_ = 0;     ///< The input that counts.
  std::uint32_t frames_ = 0;  ///< Since the last clear, without gaps.
  std::uint32_t longest_count_ = 0;
  std::uint64_t places_offered_ = 0;
};

}  // namespace

Kind place_tracker_kind() {
  std::vector<ParameterSpec> parameters = PlaceVote::parameters();
  parameters.push_back(engines_parameter());
  return comparator_kind(
      {.name = "place_tracker",
       .description =
           "Counts how many of the frames so far fit each place, and outputs the best place's frame.",
       .parameters = std::move(parameters),
       .statistics = {{"places", "places", "Steps learned; each has a counter."},
                      {"patterns", "frames", "Distinct patterns that the places name."},
                      {"places_offered", "places", "Counts raised."},
                      {"longest_count", "frames", "The most frames in one entry, which sizes the counters."}},
       .keeps_binary = [](const Parameters& values) { return values.real("agreement") == 1; },
       .needs = Extra::places,
       .voting = VotingRule::tracking},
      [](const Setup& setup) { return std::make_unique<PlaceTracker>(setup); });
}

}  // namespace tapline
