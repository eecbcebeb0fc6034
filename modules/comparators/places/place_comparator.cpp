#include <algorithm>

#include "modules/comparators/places/place_map.hpp"
#include "modules/comparators/places/place_vote.hpp"

namespace tapline {
namespace {

class PlaceComparator final : public VotingComparator {
 public:
  explicit PlaceComparator(const Setup& setup)
      : vote_(setup),
        lanes_(setup.parameters.whole("counter_lanes")),
        capacity_(setup.parameters.whole("place_capacity")) {}

  Hardware hardware(const Capacity& /*upstream*/) const override {
    const FrameChoice& choice = vote_.choice();
    const Bits counter = link_bits(choice.inputs);
    const std::uint64_t places = std::max(capacity_, places_);
    // Equal frames are told by comparing each with the leader's as it streams in; alike ones must be kept.
    Hardware parts = vote_.hardware();
    parts.capacity.places = places;
    parts += constant_division(3, link_bits(places), lanes_);
    parts +=
        {.rams = {vote_.held_frames(choice.agreement.exact() ? 1 : vote_.most_held()),
                  {"votes", ceil_div(places, lanes_), lanes_ * counter, places_offered_ * counter,
                   (places_offered_ + wiped_) * counter, 1, 0, lanes_}},
         .registers = {{"place count", 2 * link_bits(places)}, {"voted place", link_bits(places)}},
         .lanes = {{"counter", Operation::select, lanes_, counter},
                   {"inputs", Operation::select, choice.inputs - 1, link_bits(places)},
                   {"lane", Operation::gate, lanes_, Bits{1}},
                   {"votes", Operation::add, 1, counter, places_offered_}},
         .parameters = {{"LANES", choice.ram.word_pixels()}, {"COUNTER_LANES", lanes_}, {"PLACES", places}}};
    return parts += quorum_parameters(choice.confidence);
  }

  Statistics statistics() const override {
    return {{"places", places_}, {"places_offered", places_offered_}};
  }

  /// The wiped counters rather than their number, so that a file cannot claim more places than it holds.
  State save() const override { return {{{"counters", Wholes(places_)}}}; }

  void load(const State& state) override {
    places_ = state.get<Wholes>("counters").size();
    require_room(places_, capacity_, "place_capacity");
  }

  Preload preload(const State& state, const Capacity& /*upstream*/) const override {
    return {.parameters = {{"LOADED", state.get<Wholes>("counters").size()}}};
  }

 private:
  Cycles count(std::size_t /*input*/, const Answer& answer) override {
    count_votes(answer);
    places_offered_ += answer.places.size();
    return Cycles{answer.places.size()} + vote_.hold_frame();
  }

  Verdict elect(std::uint32_t voters) override {
    Verdict verdict = vote_.decide(static_cast<std::uint32_t>(best_ - zero_), voters);
    verdict.cycles += Cycles{ceil_div(places_, lanes_)};
    wiped_ += places_;
    return verdict;
  }

  Cycles rest(Mode mode) override {
    if (mode == Mode::learn && (capacity_ == 0 || places_ < capacity_)) ++places_;
    return {};
  }

  void clear_votes() override {
    vote_.end_step();
    zero_ = best_;
  }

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
  std::uint64_t lanes_;
  std::uint64_t capacity_;  ///< 0: no limit.
  std::uint64_t places_ = 0;
  std::uint64_t wiped_ = 0;
  /// Counted from `zero_`, which each step raises past them all, so the host never has to wipe them.
  std::vector<std::uint64_t> votes_;
  std::uint64_t zero_ = 0;
  std::uint64_t best_ = 0;
  std::uint64_t places_offered_ = 0;
};

}  // namespace

Kind place_comparator_kind() {
  return FrameChoice::describe(
      {.name = "place_comparator",
       .description =
           "Gives a place one vote for each network that offers it, and outputs the winner's frame.",
       .parameters = place_parameters(),
       .statistics = {{"places", "places", "Steps learned; each has a counter."},
                      {"places_offered", "places", "Votes cast."}},
       .keeps_binary = always_binary,
       .needs = Extra::places,
       .voting = VotingRule::on_places,
       .verilog = Verilog{.module = "tapline_place_comparator",
                          .lacks = counter_lanes_in_verilog,
                          .reports_full = true,
                          .place_wires = true}},
      [](const Setup& setup) { return std::make_unique<PlaceComparator>(setup); });
}

}  // namespace tapline
