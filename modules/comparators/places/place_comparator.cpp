#include <algorithm>

#include "modules/comparators/places/place_vote.hpp"

namespace tapline {
namespace {

class PlaceComparator final : public Comparator {
 public:
  explicit PlaceComparator(const Setup& setup) : vote_(setup), inputs_(setup.ports.at("in").delays.size()) {}

  Cycles take(std::size_t /*input*/, const Answer& answer) override {
    if (answer.mode != Mode::recall || answer.content == Content::blank) return Cycles{1};
    if (answer.last) ++voters_;
    if (answer.content == Content::unknown) return Cycles{1};
    count_votes(answer);
    places_offered_ += answer.places.size();
    return Cycles{1 + answer.places.size()} + vote_.hold_frame();
  }

  Verdict decide(Mode mode) override {
    if (mode == Mode::learn) ++places_;
    if (mode != Mode::recall) return {};
    const Verdict verdict = vote_.decide(static_cast<std::uint32_t>(best_ - zero_), voters_, places_);
    zero_ = best_;
    voters_ = 0;
    return verdict;
  }

  Cost cost() const override {
    // Equal frames are told by comparing each with the leader's as it streams in; alike ones must be kept.
    const std::uint64_t frames = vote_.agreement().exact() ? 2 : vote_.most_held();
    const Bits counter = address_bits(inputs_ + 1);
    return vote_.work(counter) +
           Cost{.stored = places_ * counter + frames * (vote_.ram().frame_bits() + Bits{1}),
                .read = places_offered_ * counter,
                .written = places_offered_ * counter,
                .adds = places_offered_};
  }

  Statistics statistics() const override {
    return {{"places", places_}, {"places_offered", places_offered_}};
  }

  /// The wiped counters rather than their number, so that a file cannot claim more places than it holds.
  State save() const override { return {{{"counters", Wholes(places_)}}}; }
  void load(const State& state) override { places_ = state.get<Wholes>("counters").size(); }

 private:
  void count_votes(const Answer& answer) {
    check_places(answer.places, places_);
    if (votes_.size() <= answer.places.back()) votes_.resize(std::size_t{answer.places.back()} + 1);
    std::uint64_t most = 0;
    Place leader = 0;
    for (const Place place : answer.places) {
      const std::uint64_t votes = votes_[place] = std::max(votes_[place], zero_) + 1;
      if (votes > most) {
        most = votes;
        leader = place;
      }
    }
    if (most > best_) vote_.drop_nominees();
    if (most >= best_) vote_.nominate(leader, answer.frame);
    best_ = std::max(best_, most);
  }

  PlaceVote vote_;
  std::size_t inputs_;
  std::uint64_t places_ = 0;
  /// Counted from `zero_`, which each step raises past them all, so the host never has to wipe them.
  std::vector<std::uint64_t> votes_;
  std::uint64_t zero_ = 0;
  std::uint64_t best_ = 0;
  std::uint32_t voters_ = 0;
  std::uint64_t places_offered_ = 0;
};

}  // namespace

Kind place_comparator_kind() {
  return comparator_kind(
      {.name = "place_comparator",
       .description =
           "Gives a place one vote for each network that offers it, and outputs the winner's frame.",
       .parameters = PlaceVote::parameters(),
       .statistics = {{"places", "places", "Steps learned; each has a counter."},
                      {"places_offered", "places", "Votes cast."}},
       .keeps_binary = always_binary,
       .needs = Extra::places,
       .voting = VotingRule::on_places},
      [](const Setup& setup) { return std::make_unique<PlaceComparator>(setup); });
}

}  // namespace tapline
